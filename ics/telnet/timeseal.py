"""Timeseal: a client stamps each line with its own clock, so that lag need not cost it time.

The encoding hides nothing from anyone who knows it, and the client can lie; ics.rules.clock
bounds what that gains.
"""

import re

KEY = b"Timestamp (FICS) v1.0 - programmed by Henrik Gram."
GROUP = 12
SHUFFLE = (11, 1, 9, 3, 7, 5, 6, 4, 8, 2, 10, 0)  # its own inverse
STAMPS_WRAP_AT = 10_000_000
GREETINGS = {b"TIMESTAMP|": 1, b"TIMESEAL2|": 2}
PINGS = {1: b"[G]\n\r", 2: b"[G]\0"}
ACKNOWLEDGEMENT = b"\x029"
STAMPED = re.compile(rb"(.*)\x18(-?[0-9]{1,19})\x19", re.DOTALL)
# XBoard's answers to our telnet commands pass through its helper program, and lose their top bit.
SEALED_TELNET_COMMAND = re.compile(rb"\x7f[\x7b-\x7e].", re.DOTALL)


def unseal(frame: bytes) -> tuple[bytes, int] | None:
    """The text and the stamp of an encoded line, or None if it is not one."""
    if len(frame) % GROUP != 1 or not 0 <= (offset := frame[-1] - 0x80) < len(KEY):
        return None
    mixed = [((b + 32) ^ KEY[(i + offset) % len(KEY)]) & 0x7F for i, b in enumerate(frame[:-1])]
    plain = bytes(mixed[start + i] for start in range(0, len(mixed), GROUP) for i in SHUFFLE)
    found = STAMPED.match(plain)
    return (SEALED_TELNET_COMMAND.sub(b"", found[1]), int(found[2])) if found else None


def version_of(greeting: bytes) -> int:
    return GREETINGS.get(greeting[:10], 0)


class Stopwatch:
    """Times a turn by the client's clock: from its answer to our ping, to its move."""

    __slots__ = ("_began", "_pinged_at", "_unanswered", "lag_ms")

    def __init__(self) -> None:
        self._unanswered = self._pinged_at = 0
        self.lag_ms: float | None = None
        self._began: int | None = None

    def pinged(self, now: int) -> None:
        self._unanswered += 1
        self._began, self._pinged_at = None, now

    def acknowledged(self, stamp: int, now: int) -> None:
        if self._unanswered == 1:  # so it answers the latest
            self._began, lag = stamp, now - self._pinged_at
            self.lag_ms = lag if self.lag_ms is None else 0.75 * self.lag_ms + 0.25 * lag
        self._unanswered = max(0, self._unanswered - 1)

    def elapsed(self, stamp: int) -> int | None:
        return None if self._began is None else (stamp - self._began) % STAMPS_WRAP_AT
