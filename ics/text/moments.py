"""Reads a time that someone has typed, and writes one for them."""

from datetime import UTC, date, datetime, time

from ics.errors import UserError


def read_moment(text: str, *, start_of_day: bool = False) -> float:
    """ISO 8601 as seconds since 1970: local unless it has an offset; a bare date is its end."""
    text, hour = text.strip(), time.min if start_of_day else time.max
    try:
        try:
            return datetime.combine(date.fromisoformat(text), hour).timestamp()
        except ValueError:
            return datetime.fromisoformat(text.upper()).timestamp()
    except (ValueError, OverflowError, OSError):
        raise UserError(
            f"{text[:40]!r} is not a time such as 2026-05-01T23:59 or 2026-05-01T23:59-04:00"
        ) from None


def local_moment(when: float) -> datetime:
    """To the second, in this machine's time zone."""
    return datetime.fromtimestamp(int(when), UTC).astimezone()


def spell_moment(when: float) -> str:
    return f"{local_moment(when):%Y-%m-%d %H:%M %Z}"
