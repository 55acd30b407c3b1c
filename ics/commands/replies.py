"""What a command returns. A plain string is the server's own words, and never a user's."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ics.core.events import Event
from ics.core.record import GameRecord


@dataclass(slots=True, eq=False)
class Quote(Event):
    """A user's text behind a prefix at which clients stop looking for the server's markers."""

    prefix: str
    text: str


@dataclass(slots=True, eq=False)
class Label(Event):
    """A user's text behind a prefix that clients do not know."""

    prefix: str
    text: str
    suffix: str = ""


@dataclass(slots=True, eq=False)
class MoveListing(Event):
    record: GameRecord
    number: int | None = None
    """Of the table, for a game that is at one."""
    long: bool = False
    """Whether a move is written with both its squares."""


Part = str | Event
Reply = Part | Iterable[Part] | None
"""An iterator is drawn from while the reply is written, with pauses, so it may be long."""


class Response(NamedTuple):
    code: int
    """Tells a client in block mode which command this answers."""
    reply: Reply
    open_ended: bool = False
    """Whether PyChess waits for one more line before it believes that the reply is over."""
