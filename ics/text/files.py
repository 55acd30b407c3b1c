"""Reads a user's file as text, however an editor or a spreadsheet saved it."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from contextlib import nullcontext
from pathlib import Path
from typing import IO

import charset_normalizer

from ics.errors import UserError
from ics.text.reports import printable

# Left to choose among all, the library misreads short files in Windows-1252.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\u00ad]")
DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError)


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


def read_unpacked(path: Path | str, most_mb: int) -> str:
    """A file of games or positions, which may be packed with zip, gzip, bzip2 or xz."""
    raw, most = read_bytes(path, most_mb), most_mb * 1_000_000
    try:
        with _unpacking(path, raw) as file:
            raw = file.read(most + 1)
    # RuntimeError is zipfile's for a password, and for a method that it lacks.
    except (OSError, EOFError, ValueError, RuntimeError, *DAMAGED) as error:
        raise UserError(f"cannot unpack {path}: {printable(str(error))[:200]}") from None
    if len(raw) > most:
        raise UserError(f"{path} unpacks to over {most_mb} MB, which is too large")
    return as_text(path, raw)


def _unpacking(path: Path | str, raw: bytes) -> IO[bytes] | io.BufferedIOBase:
    packed = io.BytesIO(raw)
    if raw.startswith(b"\x1f\x8b"):
        return gzip.open(packed)
    if re.match(b"BZh[1-9]1AY", raw):
        return bz2.open(packed)
    if raw.startswith(b"\xfd7zXZ"):
        return lzma.open(packed)
    if raw.startswith((b"(\xb5/\xfd", b"P*M\x18", b"7z\xbc\xaf", b"Rar!\x1a")):
        raise UserError(f"{path} is packed with zstd, 7-Zip or RAR; unpack it first")
    if not raw.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return packed
    archive = zipfile.ZipFile(packed)
    files = [n for n in archive.namelist() if not (n.endswith("/") or n.startswith("__MACOSX/"))]
    wanted = [name for name in files if name.lower().endswith((".pgn", ".epd", ".fen"))] or files
    if len(wanted) != 1:
        raise UserError(f"{path} holds {len(wanted)} files, not one; unpack the one that you want")
    return archive.open(wanted[0])
