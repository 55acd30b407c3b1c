"""Makes what users type fit to keep and to pass on."""

import re
import sys
import unicodedata

from ics.errors import UserError
from ics.text.reports import UNPRINTABLE

LONGEST_TEXT = 400
LONGEST_LINE = 4096  # bytes: room for the longest text, with each character spelt as an entity
ENTITY = re.compile(r"&#(?:[xX]([0-9a-fA-F]{1,6})|([0-9]{1,7}));")
TERMINAL_ESCAPE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1bO[A-Z]")
JOINERS = "\u200c\u200d"  # format characters that scripts and emoji need


def clean(line: str) -> str:
    """The line without terminal escapes, control characters or overrides of writing direction."""
    if not line.isprintable():
        line = TERMINAL_ESCAPE.sub("", line).replace("\t", " ")
        line = "".join(
            c for c in line if c in JOINERS or unicodedata.category(c) not in UNPRINTABLE
        )
    return line.strip()


def user_text(typed: str) -> str:
    """Text for others to read, with the characters that a 7-bit client spelt `&#xe9;` restored."""
    text = clean(ENTITY.sub(_character, typed))
    if len(text) > LONGEST_TEXT:
        raise UserError(f"That is {len(text)} characters, and the limit is {LONGEST_TEXT}.")
    return text


def _character(entity: re.Match[str]) -> str:
    code = int(entity[1], 16) if entity[1] else int(entity[2])
    return chr(code) if code <= sys.maxunicode else entity[0]


def whole_number(word: str) -> int | None:
    """The word as a number, if it is plain digits, and few enough for any column to hold."""
    return int(word) if re.fullmatch(r"[0-9]{1,9}", word) else None


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
