"""Reads a table of text, however a spreadsheet or a registrar's system saved it."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ics.errors import UserError
from ics.text.files import as_text, read_bytes

LARGEST_FILE_MB = 5
SEPARATORS = ",;\t|"
LINES_ABOVE_THE_HEADER = 50
SAVE_AS_CSV = 'open it in your spreadsheet, choose "Save As" and then "CSV UTF-8"'
NOT_TEXT = {
    b"PK\x03\x04": "a workbook (.xlsx, .ods or .numbers)",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"%PDF": "a PDF",
}
# How a cell is marked as text, so that it keeps its leading zeros or is not run as a formula.
MARKED_AS_TEXT = re.compile(r"""="(.*)"|'([-=+@0-9].*)""")


class SheetRow(NamedTuple):
    number: int
    cells: list[str]


def read_sheet(path: str, is_header: Callable[[list[str]], bool]) -> list[SheetRow]:
    """The header and the rows under it, without the empty ones. Nothing if there is no header."""
    raw = read_bytes(path, LARGEST_FILE_MB)
    for start, kind in NOT_TEXT.items():
        if raw.startswith(start):
            raise UserError(f"{path} is {kind}, not text; {SAVE_AS_CSV}")
    text = as_text(path, raw)
    top = "".join(io.StringIO(text).readlines()[:LINES_ABOVE_THE_HEADER])
    headers = [
        (line, separator)
        for separator in SEPARATORS
        for line in _lines(path, top, separator, strict=False)
        if is_header(line.cells)
    ]
    if not headers:
        return []
    # A title may look like a header too, but it has fewer cells.
    header, separator = max(headers, key=lambda h: (sum(map(bool, h[0].cells)), -h[0].number))
    below = "".join(io.StringIO(text).readlines()[header.number - 1 :])
    return list(_lines(path, below, separator, strict=True, first=header.number))


def _lines(
    path: str, text: str, separator: str, *, strict: bool, first: int = 1
) -> Iterator[SheetRow]:
    if strict:  # spaces after a closing quote are the one fault that can be forgiven
        text = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
    lines = io.StringIO(text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = first
    try:
        for row in reader:
            if any(cells := [_tidy(cell) for cell in row]):
                yield SheetRow(number, cells)
            number = first + reader.line_num
    except csv.Error as error:
        if strict:
            long = "field limit" in str(error)
            cause = "a cell is far too long" if long else "a quotation mark is unmatched"
            raise UserError(f"{path}, line {number}: {cause}") from None


def _tidy(cell: str) -> str:
    cell = " ".join(unicodedata.normalize("NFC", cell).split())
    marked = MARKED_AS_TEXT.fullmatch(cell)
    return (marked[1] or marked[2] or "") if marked else cell
