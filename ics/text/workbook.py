"""Reads a workbook in a child process, since a small file can claim a sheet that fills memory."""

import contextlib
import io
import json
import subprocess
import sys

from ics.errors import UserError

STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MOST_CELLS, MEMORY_MB, SECONDS = 1_000_000, 1000, 10
TOO_LARGE = 3  # the child's status


def read_workbook(name: str, raw: bytes) -> list[list[list[str]]]:
    """The rows of each sheet."""
    command = [sys.executable, "-P", "-m", __name__]
    try:
        child = subprocess.run(command, input=raw, capture_output=True, timeout=SECONDS)
        status = child.returncode
    except subprocess.TimeoutExpired:
        status = TOO_LARGE
    if status == 1:
        raise UserError(f"{name} is no .xlsx, .xls or .ods that can be read; save it as CSV UTF-8")
    if status:
        raise UserError(f"{name} has over {MOST_CELLS:,} cells, counting the empty ones between")
    sheets: list[list[list[str]]] = json.loads(child.stdout)
    return sheets


def _text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _convert() -> None:
    from python_calamine import CalamineError, CalamineWorkbook

    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OSError):  # macOS has no such limit
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MB * 2**20,) * 2)
    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets, cells = [], 0
    for name in book.sheet_names:
        try:
            sheet = book.get_sheet_by_name(name)
        except CalamineError as error:
            sys.exit(TOO_LARGE if "limit" in str(error) else 1)
        last_row, last_column = sheet.end or (0, 0)
        if (cells := cells + (last_row + 1) * (last_column + 1)) > MOST_CELLS:
            sys.exit(TOO_LARGE)
        sheets.append([list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)])
    json.dump(sheets, sys.stdout)


if __name__ == "__main__":
    _convert()
