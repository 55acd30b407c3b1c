"""Time as the core sees it, so that a test can move it by hand."""

from collections.abc import Callable
from typing import Protocol


class Timer(Protocol):
    def cancel(self) -> None: ...


class TimeSource(Protocol):
    def now(self) -> int:
        """Monotonic milliseconds, for clocks. They stand still while the server is stalled."""

    def wall(self) -> float:
        """Seconds since 1970, for records."""

    def call_later(self, delay: int, callback: Callable[[], None]) -> Timer:
        """Calls back after `delay` milliseconds."""

    def call_soon(self, callback: Callable[[], None]) -> object:
        """Calls back once what has arrived on the sockets has been read."""


class Alarm:
    """A deadline that moves often. A later deadline keeps the old timer, so a move costs none."""

    __slots__ = ("_deadline", "_due", "_ring", "_time", "_timer")

    def __init__(self, time: TimeSource, ring: Callable[[], None]) -> None:
        self._time, self._ring = time, ring
        self._timer: Timer | None = None
        self._deadline = self._due = 0

    def set(self, deadline: int) -> None:
        self._deadline = deadline
        if self._timer is None or deadline < self._due:
            self.cancel()
            self._due = deadline
            self._timer = self._time.call_later(max(0, deadline - self._time.now()), self._wake)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def retire(self) -> None:
        """Lets go of its owner, who can then be freed without waiting for the collector."""
        self.cancel()
        self._ring = lambda: None

    def _wake(self) -> None:
        self._timer = None
        if self._time.now() >= self._deadline:
            self._ring()
        else:
            self.set(self._deadline)
