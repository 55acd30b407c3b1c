"""Keeps a repeated warning or error from flooding the log."""

import logging
from dataclasses import dataclass

MOST_REPEATS, PERIOD_SECONDS = 10, 60


@dataclass(slots=True)
class Repeats:
    since: float
    count: int = 0


class RepeatFilter(logging.Filter):
    """Passes the first few in a minute from each line of code. The next says how many it missed."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: dict[tuple[str, int], Repeats] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        if not hasattr(record, "passed"):  # each handler asks about the same record
            record.passed = self._passes(record)
        return bool(record.__dict__["passed"])

    def _passes(self, record: logging.LogRecord) -> bool:
        repeats = self._seen.setdefault((record.pathname, record.lineno), Repeats(record.created))
        if not 0 <= record.created - repeats.since < PERIOD_SECONDS:
            if (missed := repeats.count - MOST_REPEATS) > 0:
                record.msg = f"{record.msg} [{missed} more like this were left out]"
            repeats.since, repeats.count = record.created, 0
        repeats.count += 1
        return repeats.count <= MOST_REPEATS
