import argparse
import csv
import io
import json
from datetime import UTC, datetime

import pytest

from ics.text.reports import add_format_argument, write_rows


def written(rows, form, columns=None):
    out = io.StringIO()
    write_rows(rows, columns or list(rows[0]), form, out)
    return out.getvalue()


def test_the_default_format_is_a_table():
    parser = argparse.ArgumentParser()
    add_format_argument(parser)
    assert parser.parse_args([]).format == "table"
    assert parser.parse_args(["--format", "csv"]).format == "csv"


def test_a_table_puts_numbers_right_and_text_left():
    rows = [
        {"name": "李雷", "rating": 987, "games": [1, 2]},
        {"name": "Annabel", "rating": None, "games": []},
    ]
    assert written(rows, "table").splitlines() == [
        "name     rating  games",
        "李雷        987  1 2",
        "Annabel",
    ]


def test_a_table_cannot_command_the_terminal():
    assert written([{"name": "a\x1b[2J\nb\u202ec"}], "table") == "name\na [2J b c\n"


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("\t@SUM(A1)", "' @SUM(A1)"),
        ("-2+3", "'-2+3"),
        (["+1", "x"], "'+1 x"),
        ("a;=1+1", "a;'=1+1"),
        ('O"Neil, Jo-Ann', 'O"Neil, Jo-Ann'),
        (-2.5, "-2.5"),
        (None, ""),
    ],
)
def test_csv_holds_no_formula_and_keeps_numbers(value, cell):
    text = written([{"a": value, "b": 1}], "csv")
    assert list(csv.reader(io.StringIO(text))) == [["a", "b"], [cell, "1"]]


def test_csv_on_windows_is_utf8_with_one_carriage_return_a_line():
    out = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\r\n")
    write_rows([{"name": "李"}], ["name"], "csv", out)
    out.flush()
    assert out.buffer.getvalue() == "name\r\n李\r\n".encode()


def test_json_keeps_values_as_they_are():
    row = {"a": "=1\n", "b": [1, 2], "c": float("inf"), "d": datetime(2026, 1, 2, tzinfo=UTC)}
    assert json.loads(written([row | {"unasked": 1}], "json", [*"abcde"])) == [
        {"a": "=1\n", "b": [1, 2], "c": None, "d": "2026-01-02T00:00:00+00:00", "e": None}
    ]


@pytest.mark.parametrize(
    ("form", "text"), [("table", "a  b\n"), ("csv", "a,b\n"), ("json", "[]\n")]
)
def test_no_rows(form, text):
    assert written([], form, ["a", "b"]) == text
