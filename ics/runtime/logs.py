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
        repeats = self._seen.setdefault((record.pathname, record.lineno), Repeats(record.created))
        if not 0 <= record.created - repeats.since < PERIOD_SECONDS:
            if (missed := repeats.count - MOST_REPEATS) > 0:
                note = f" [{missed} more like this were left out]"
                record.msg = str(record.msg).removesuffix(note) + note  # once, for all handlers
            repeats.since, repeats.count = record.created, 0
        repeats.count += 1
        return repeats.count <= MOST_REPEATS
