"""The server's time, which stands still while the server does.

A timer ticks many times a second. If a tick is overdue, the process has been stopped, starved or
blocked, and could not have read a move. Time then stays where it was last read, until a tick
comes punctually, by when all that arrived meanwhile has been read. Every clock, limit and wait
runs on this time, so none of them is charged for a stall.
"""

import asyncio
import logging
import time
from collections.abc import Callable

log = logging.getLogger(__name__)

TICK_MS = 20
STALL_MS = 100  # between ticks; a shorter delay is not told apart from the network's


class LoopTime:
    def __init__(self, monotonic_ns: Callable[[], int] = time.monotonic_ns) -> None:
        self._loop, self._monotonic_ns = asyncio.get_running_loop(), monotonic_ns
        self.call_soon, self.wall = self._loop.call_soon, time.time
        self._ticked_at = self._now = self._real()
        self._runs_until = self._now + STALL_MS
        self._lost = 0
        self._stalled = False

    def now(self) -> int:
        if (real := self._monotonic_ns() // 1_000_000) < self._runs_until:
            self._now = real - self._lost
        return self._now

    def call_later(self, delay: int, callback: Callable[[], None]) -> "LoopTimer":
        return LoopTimer(self, self.now() + delay, callback)

    async def watch(self, on_lag: Callable[[float], None], on_stall: Callable[[int], None]) -> None:
        """Time passes only while this runs. It reports each tick's lag, and each stall's length."""
        self._ticked_at = self._real()
        self._lost = self._ticked_at - self._now  # the time that starting took is no stall
        self.tick()
        while True:
            await asyncio.sleep(TICK_MS / 1000)
            on_lag(max(0, self._real() - self._ticked_at - TICK_MS) / 1000)
            if stall := self.tick():
                log.warning("the server stalled for %.1f s, which is on no clock", stall / 1000)
                on_stall(stall)

    def tick(self) -> int:
        """The length of the stall that has just ended, or 0."""
        real = self._real()
        late, self._ticked_at = real - self._ticked_at >= STALL_MS, real
        stall = real - self._lost - self._now if self._stalled and not late else 0
        self._stalled, self._lost = late, self._lost + stall
        if not late:
            self._runs_until, self._now = real + STALL_MS, real - self._lost
        return stall

    def _real(self) -> int:
        return self._monotonic_ns() // 1_000_000


class LoopTimer:
    """The event loop's timers run on real time, so one that a stall has made early is set again."""

    __slots__ = ("_callback", "_due", "_handle", "_time")

    def __init__(self, source: LoopTime, due: int, callback: Callable[[], None]) -> None:
        self._time, self._due = source, due
        self._callback: Callable[[], None] | None = callback
        self._set()

    def cancel(self) -> None:
        self._handle.cancel()
        self._callback = None

    def _set(self) -> None:
        delay = max(1, self._due - self._time.now())
        self._handle = asyncio.get_running_loop().call_later(delay / 1000, self._ring)

    def _ring(self) -> None:
        if self._time.now() < self._due:
            self._set()
        elif callback := self._callback:
            self.cancel()  # it lets go of its owner, who can then be freed at once
            callback()
