"""Reads a user's file as text, however an editor or a spreadsheet saved it."""

import re
import sys
from contextlib import nullcontext
from pathlib import Path

import charset_normalizer

from ics.errors import UserError

# Left to choose among all, the library misreads short files in Windows-1252.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\u00ad]")


def read_bytes(path: Path | str, most_mb: int) -> bytes:
    """The path "-" is standard input."""
    most = most_mb * 1_000_000
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            raw = file.read(most + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if len(raw) > most:
        raise UserError(f"{path} is over {most_mb} MB, which is too large")
    return raw


def as_text(path: Path | str, raw: bytes) -> str:
    """With plain line ends and spaces."""
    found = charset_normalizer.from_bytes(raw, cp_isolation=ENCODINGS, threshold=1).best()
    if found is None or "\0" in (text := str(found).rstrip("\0\x1a")):
        raise UserError(f"{path} is not text in a known encoding; save it as UTF-8")
    lines = re.sub(r"\r+\n|\r", "\n", text)
    return INVISIBLE.sub("", lines).replace("\N{NO-BREAK SPACE}", " ")


def read_text(path: Path, most_mb: int) -> str:
    return as_text(path, read_bytes(path, most_mb))
