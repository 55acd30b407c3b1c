"""Writes rows as an aligned table, as CSV or as JSON, for every subcommand that reports."""

import argparse
import csv
import io
import json
import math
import re
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import date
from typing import TextIO

Row = Mapping[str, object]

# Controls, line and paragraph separators, format characters such as bidi overrides, surrogates.
UNPRINTABLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}
# In much of Europe a spreadsheet starts a new cell at each semicolon, so look there too.
FORMULA_START = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')


def add_format_argument(parser: argparse.ArgumentParser, *others: str) -> None:
    parser.add_argument(
        "--format",
        choices=[*WRITERS, *others],
        default="table",
        help="how to print (default: table)",
    )


def write_rows(
    rows: Sequence[Row], columns: Sequence[str], form: str, out: TextIO | None = None
) -> None:
    """Write these columns of each row to `out`, or to standard output. A missing cell is None."""
    cells = [[row.get(column) for column in columns] for row in rows]
    WRITERS[form](cells, columns, out or sys.stdout)


def printable(text: str) -> str:
    """The text on one line, with nothing in it that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(" " if unicodedata.category(c) in UNPRINTABLE else c for c in text)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case list() | tuple():
            return " ".join(map(as_text, value))
        case date():
            return value.isoformat()
        case _:
            return str(value)


def width(text: str) -> int:
    """How many columns of a terminal the text fills."""
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
        if not unicodedata.combining(c)
    )


def write_table(rows: list[list[object]], columns: Sequence[str], out: TextIO) -> None:
    lines = [[printable(as_text(cell)) for cell in row] for row in (columns, *rows)]
    for index in range(len(columns)):
        to_the_right = any(is_number(row[index]) for row in rows)
        widest = max(width(line[index]) for line in lines)
        for line in lines:
            padding = " " * (widest - width(line[index]))
            line[index] = padding + line[index] if to_the_right else line[index] + padding
    for line in lines:
        out.write("  ".join(line).rstrip() + "\n")


def spreadsheet_cell(value: object) -> str:
    """The value as text that no spreadsheet runs as a formula."""
    if is_number(value):
        return str(value)
    return FORMULA_START.sub("'", printable(as_text(value)))


def write_csv(rows: list[list[object]], columns: Sequence[str], out: TextIO) -> None:
    if isinstance(out, io.TextIOWrapper):
        out.reconfigure(encoding="utf-8", errors="backslashreplace")  # whatever the locale's is
    # A text stream on Windows turns "\n" into CRLF itself; csv's own CRLF would gain a second CR.
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows(map(spreadsheet_cell, row) for row in (columns, *rows))


def write_json(rows: list[list[object]], columns: Sequence[str], out: TextIO) -> None:
    def finite(cell: object) -> object:
        return None if isinstance(cell, float) and not math.isfinite(cell) else cell

    objects = [dict(zip(columns, map(finite, row), strict=True)) for row in rows]
    out.write(json.dumps(objects, indent=2, default=as_text) + "\n")


WRITERS = {"table": write_table, "csv": write_csv, "json": write_json}
