"""The `--at TIME` option."""

import argparse
from datetime import date, datetime, time


def moment(text: str) -> float:
    """ISO 8601 as seconds since 1970: local unless it has an offset; a bare date is its end."""
    text = text.strip()
    try:
        try:
            return datetime.combine(date.fromisoformat(text), time.max).timestamp()
        except ValueError:
            return datetime.fromisoformat(text.upper()).timestamp()
    except (ValueError, OverflowError, OSError):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a time such as 2026-05-01T23:59 or 2026-05-01T23:59-04:00"
        ) from None


def add_at_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--at",
        type=moment,
        metavar="TIME",
        help="count only the games that had ended by then: ISO 8601, local unless it has an "
        "offset; a date alone means the end of that day",
    )
