"""Reads a time that someone has typed."""

from datetime import date, datetime, time

from ics.errors import UserError


def read_moment(text: str) -> float:
    """ISO 8601 as seconds since 1970: local unless it has an offset; a bare date is its end."""
    text = text.strip()
    try:
        try:
            return datetime.combine(date.fromisoformat(text), time.max).timestamp()
        except ValueError:
            return datetime.fromisoformat(text.upper()).timestamp()
    except (ValueError, OverflowError, OSError):
        raise UserError(
            f"{text[:40]!r} is not a time such as 2026-05-01T23:59 or 2026-05-01T23:59-04:00"
        ) from None
