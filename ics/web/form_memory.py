"""What a browser's session keeps between a form and the page that follows."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ics.app.staff import Plan
from ics.course.classlist import ListedStudent
from ics.text.reports import Row


class Receipt(NamedTuple):
    text: str = ""
    notes: Sequence[str] = ()
    passwords: Sequence[Row] = ()
    refused: Mapping[str, str] | None = None
    """What was typed, so that it need not be typed again."""


class Upload(NamedTuple):
    name: str
    entries: list[ListedStudent]
    notes: list[str]


@dataclass(slots=True)
class FormMemory:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    last: Mapping[str, str] | None = None
    """The form that was last carried out, which a double click sends again."""
    receipt: Receipt = field(default_factory=Receipt)
    made: str = ""
    """The page of what that form made."""
    secret: str = ""
    """A new token, until it has been shown."""
    upload: Upload | None = None
    preview: tuple[str, Plan] | None = None
    """What the upload would change, after the token of the page that shows that."""
