"""What the server tells Prometheus about itself."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

SECONDS = (0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0)


class Durations(Collector):
    """A histogram without the locks of the library's own, which are dear at every move."""

    def __init__(self, name: str, meaning: str, registry: CollectorRegistry) -> None:
        self._name, self._meaning = f"chess_ics_{name}", meaning
        self._counts, self._total = [0] * (len(SECONDS) + 1), 0.0
        registry.register(self)

    def observe(self, seconds: float) -> None:
        self._counts[bisect_left(SECONDS, seconds)] += 1
        self._total += seconds

    def collect(self) -> Iterator[HistogramMetricFamily]:
        bounds = [*map(str, SECONDS), "+Inf"]
        buckets = list(zip(bounds, accumulate(self._counts), strict=True))
        yield HistogramMetricFamily(self._name, self._meaning, buckets, self._total)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.move_seconds = Durations(
            "move_seconds",
            "From taking up a telnet move to having its boards ready for everyone",
            registry,
        )
        self.loop_lag = Durations(
            "loop_lag_seconds",
            "How late the event loop runs a timer, and so how long a move waits to be taken up",
            registry,
        )
        self.refusals = Counter(
            "chess_ics_refused_requests", "Requests that were turned away", registry=registry
        )
        self._stalls = Counter(
            "chess_ics_stalls", "Times that the server stood still", registry=registry
        )
        self._stalled = Counter(
            "chess_ics_stall_seconds", "How long it stood still in all", registry=registry
        )

    def gauge(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(f"chess_ics_{name}", meaning, registry=self.registry).set_function(read)

    def note_stall(self, ms: int) -> None:
        self._stalls.inc()
        self._stalled.inc(ms / 1000)
