"""Runs the garbage collector little and often, and never over a busy server's old objects.

To walk through all that 10,000 connections hold takes a second. There is no need: a connection, a
page or a game that is over leaves no reference cycle, and is freed at once. tests/test_garbage.py
holds the server to that.
"""

import asyncio
import gc
from collections.abc import Callable

STEP_SECONDS = 0.05


class Collector:
    def __init__(self, connections: Callable[[], int]) -> None:
        self._connections = connections
        self._was_used = False

    async def run(self) -> None:
        gc.freeze()  # Numba's objects are many, and last for good
        gc.disable()
        try:
            while True:
                await asyncio.sleep(STEP_SECONDS)
                self.step()
        finally:
            gc.enable()

    def step(self) -> None:
        """Looks at old objects too when the last client has left, for any cycle of a library's."""
        was_used, self._was_used = self._was_used, self._connections() > 0
        gc.collect(2 if was_used and not self._was_used else 1)
