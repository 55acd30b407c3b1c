"""What the server tells Prometheus about itself."""

import asyncio
from collections.abc import Callable

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector

SECONDS = (0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0)
PULSE_SECONDS = 0.25


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.move_seconds = Histogram(
            "chess_ics_move_seconds",
            "From taking up a telnet move to having its boards ready for everyone",
            buckets=SECONDS,
            registry=registry,
        )
        self._loop_lag = Histogram(
            "chess_ics_loop_lag_seconds",
            "How late the event loop runs a timer, and so how long a move waits to be taken up",
            buckets=SECONDS,
            registry=registry,
        )

    def gauge(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(f"chess_ics_{name}", meaning, registry=self.registry).set_function(read)

    async def watch_the_loop(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            due = loop.time() + PULSE_SECONDS
            await asyncio.sleep(PULSE_SECONDS)
            self._loop_lag.observe(max(0.0, loop.time() - due))
