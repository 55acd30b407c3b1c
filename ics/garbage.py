"""Runs the garbage collector little and often, so that a full server is seldom stopped for it.

Left alone, Python waits for the number of objects to grow. In steady play it hardly does, so by
then every game holds new objects, and walking through them all takes longer than a move may wait.
To walk through the old ones too takes up to a second, and finds little but closed connections.
"""

import asyncio
import gc
from collections.abc import Sequence

from ics.telnet.door import Door

STEP_SECONDS = 0.1
MOST_STEPS = 36_000  # between full collections, however few leave
FEWEST_DEPARTURES = 500


class Collector:
    def __init__(self, doors: Sequence[Door]) -> None:
        self._doors = doors
        self._steps = self._departures = 0

    async def run(self) -> None:
        gc.freeze()  # Numba's objects are many, and last for good
        while True:
            await asyncio.sleep(STEP_SECONDS)
            self.step()

    def step(self) -> None:
        """Looks at old objects too once as many have left as are here, so at most half is waste."""
        self._steps += 1
        departures = sum(door.departures for door in self._doors)
        enough = max(FEWEST_DEPARTURES, sum(door.inside for door in self._doors))
        if departures - self._departures >= enough or self._steps >= MOST_STEPS:
            self._steps, self._departures = 0, departures
            gc.collect()
        else:
            gc.collect(1)
