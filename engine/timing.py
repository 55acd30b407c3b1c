"""How long to think, and stopping on time."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from engine.request import Clock, Request
from engine.variants import rules_of

_PATIENCE = 0.01  # how soon the watchdog notices a ponder hit, or that it is no longer needed
_INSTANT = 0.001  # not worth starting a watchdog for


def allot(clock: Clock, overhead: float, variant: str = "chess") -> tuple[float, float]:
    """The seconds that a move should usually take, and the most that it may."""
    ahead = rules_of(variant).moves_ahead
    moves = min(max(clock.moves_to_go or ahead, 1), ahead)
    # Every move to come loses some time in transit, unless the increment covers it. On a busy
    # machine a few lose far more, so there is a reserve for eight moves that are never played.
    transit = max(overhead / 2 - clock.increment, 0) * (moves + 8)
    usable = max(clock.remaining - overhead - transit, (clock.remaining - overhead) / 8, 0)
    most = usable * (0.7 if moves == 1 else 0.4)
    share = usable / (moves + 0.5) + 0.8 * max(clock.increment, 0)
    return min(0.7 * share, most), min(3.5 * share, most)


class SearchTimer:
    """The time limits of one search. While the engine ponders they do not run."""

    def __init__(self, request: Request, overhead: float, ponder_hit: threading.Event | None):
        self._began = time.perf_counter()
        self._ponder_hit = ponder_hit
        self._pondered = 0.0
        self._usual = self._most = math.inf
        if request.clock:
            self._usual, self._most = allot(request.clock, overhead, request.variant)
        if request.seconds is not None:
            self._most = min(self._most, request.seconds)

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._began

    @property
    def pondering(self) -> bool:
        return self._ponder_hit is not None and not self._ponder_hit.is_set()

    def left(self) -> float:
        """Seconds until the search must be cut off."""
        if self.pondering:
            self._pondered = self.elapsed
            return math.inf
        return self._most - (self.elapsed - self._pondered)

    @property
    def usual(self) -> float:
        """The seconds that an ordinary move would take."""
        return min(self._usual, self._most)

    def is_enough(self, difficulty: float) -> bool:
        """Whether to move now, not start another iteration. Time spent pondering counts."""
        return not self.pondering and (self.elapsed >= self._usual * difficulty or self.left() <= 0)

    @contextmanager
    def watching(self, stop: threading.Event | None, halt: Callable[[], None]) -> Iterator[None]:
        """Have a thread call `halt` when `stop` is set or time is up, but never after the block."""
        signal = stop or threading.Event()
        lock, over = threading.Lock(), threading.Event()

        def watch() -> None:
            while not over.is_set():
                left = self.left()
                if left <= 0 or signal.wait(min(left, _PATIENCE)):
                    break
            with lock:
                if not over.is_set():
                    halt()

        if signal.is_set() or self.left() < _INSTANT:
            halt()
        elif stop or self._most < math.inf:
            threading.Thread(target=watch, name="bach-watchdog", daemon=True).start()
        try:
            yield
        finally:
            with lock:
                over.set()


def difficulty(effort: float, steady_for: int, drop: int) -> float:
    """By what to multiply the usual time, given how the iterations have gone.

    `effort` is the share of nodes that went to the best move, `steady_for` the iterations since
    it changed, and `drop` the centipawns that the score has lately lost.
    """
    contest = 2.0 - 1.45 * effort
    doubt = 1.35 - 0.09 * min(steady_for, 5)
    worry = 1 + min(max(drop, -10), 60) / 100
    return contest * doubt * worry
