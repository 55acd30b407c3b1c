"""The `--at TIME` option."""

import argparse

from ics.errors import UserError
from ics.text.moments import read_moment


def moment(text: str, *, start_of_day: bool = False) -> float:
    try:
        return read_moment(text, start_of_day=start_of_day)
    except UserError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_at_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--at",
        type=moment,
        metavar="TIME",
        help="count only the games that had ended by then: ISO 8601, local unless it has an "
        "offset; a date alone means the end of that day",
    )
