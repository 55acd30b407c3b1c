"""Reads a table, however a spreadsheet or a registrar's system saved it."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ics.errors import UserError
from ics.text import workbook
from ics.text.files import INVISIBLE, as_text

LARGEST_FILE_MB = 5
SEPARATORS = ",;\t|"
LINES_ABOVE_THE_HEADER = 50
# How a cell is marked as text, so that it keeps its leading zeros or is not run as a formula.
MARKED_AS_TEXT = re.compile(r"""="(.*)"|'([-=+@0-9].*)""")


class SheetRow(NamedTuple):
    number: int
    cells: list[str]


def read_sheet(path: str, raw: bytes, is_header: Callable[[list[str]], bool]) -> list[SheetRow]:
    """The header and the rows under it, without the empty ones. Nothing if there is no header."""
    if raw.startswith(b"%PDF"):
        raise UserError(f"{path} is a PDF; download the list as CSV or as a workbook")
    if raw.startswith(workbook.STARTS):
        for sheet in workbook.read_workbook(path, raw):
            rows = [SheetRow(n, [*map(_tidy, row)]) for n, row in enumerate(sheet, 1) if any(row)]
            if found := [row for row in rows[:LINES_ABOVE_THE_HEADER] if is_header(row.cells)]:
                start = rows.index(max(found, key=_fullness))
                return [row for row in rows[start:] if any(row.cells)]
        return []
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
    header, separator = max(headers, key=lambda found: _fullness(found[0]))
    below = "".join(io.StringIO(text).readlines()[header.number - 1 :])
    return list(_lines(path, below, separator, strict=True, first=header.number))


def _fullness(header: SheetRow) -> tuple[int, int]:
    """A title may look like a header too, but it has fewer cells."""
    return sum(map(bool, header.cells)), -header.number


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
    cell = " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", cell)).split())
    marked = MARKED_AS_TEXT.fullmatch(cell)
    return (marked[1] or marked[2] or "") if marked else cell
