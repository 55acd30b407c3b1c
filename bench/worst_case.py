"""Finds the longest that any command, route or WebSocket message holds the event loop.

It walks the command registry and the route table, and tries each with costly arguments, on a server
with 10,000 players online and games as long as the rules allow. It does so twice: with everyone
playing, and with everyone idle, seeking, watching and listening to all that there is to hear.

It prints the worst of each as JSON, and exits with 1 if a turn of the loop took over 20 ms of CPU.
With --count it counts function calls instead, which does not depend on the machine.
"""

import argparse
import asyncio
import gc
import json
import logging
import re
import selectors
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import lru_cache, partial
from pathlib import Path

from costly_requests import requests
from full_server import FirstMoveThinker, StillTime, World, fill
from launch import LONGEST_GAME, database, shuffle

from ics.core.terms import Terms
from ics.rules.variants import VARIANTS
from ics.runtime import workload
from ics.server import running
from ics.settings import Settings

MOST_MS = 20
MOST_CALLS = 50_000  # which take about that long

Worst = dict[str, tuple[float, str]]
"""For each kind of request, the most that it cost, and with which arguments."""


class Meter(selectors.DefaultSelector):
    """The event loop's selector, which it calls between any two turns."""

    def __init__(self, *, count: bool) -> None:
        super().__init__()
        # As a profiler this counts its calls in C, at half the cost of a function of ours.
        self._counter = lru_cache(maxsize=0)(slice) if count else None
        self._before = self._most = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        self._most = max(self._most, self._spent() - self._before)
        ready = super().select(timeout)
        self._before = self._spent()
        return ready

    async def longest_turn(self, request: Callable[[], Awaitable[object]], world: World) -> float:
        """From the request to the end of its effects."""
        await asyncio.sleep(0)
        self._most = 0
        sys.setprofile(self._counter)
        await request()
        await world.quiet()
        await asyncio.sleep(0)
        sys.setprofile(None)
        return self._most

    def _spent(self) -> float:
        # The profiler is told of each call and of its return.
        return self._counter.cache_info().misses / 2 if self._counter else time.thread_time() * 1000


async def walk(
    folder: Path, longest: int, args: argparse.Namespace, meter: Meter, playing: bool
) -> Worst:
    sections = {
        "server": {"port": 0, "data": folder},
        "web": {"port": 0},
        "pool": {"house_games": 0},
        "limits": {"commands_at_once": 10**6, "work_seconds": 86_400},
    }
    time_source, worst = StillTime(), Worst()
    settings, thinker = Settings.model_validate(sections), FirstMoveThinker()
    async with running(settings, time_source=time_source, thinker=thinker) as server:
        await server.house
        world = World(server, time_source, args.record, playing)
        async for what, arguments, request in requests(world, longest):
            if re.fullmatch(args.only, what):
                if what not in worst:
                    print(what, file=sys.stderr)
                await world.restore()
                cost = await meter.longest_turn(request, world)
                worst[what] = max(worst.get(what, (0, "")), (round(cost, 1), arguments[:60]))
    return worst


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1_000_000, help="to store first")
    parser.add_argument("--match-games", type=int, default=20, help="in a round robin of 64")
    parser.add_argument("--variant", choices=VARIANTS, default="suicide", help="of the long games")
    parser.add_argument("--plies", type=int, default=LONGEST_GAME, help="of the long games")
    parser.add_argument("--count", action="store_true", help="function calls, and not time")
    parser.add_argument("--only", default=".*", help="a pattern for the requests to try")
    args = parser.parse_args()
    args.record = shuffle(args.plies, Terms(300, 300, variant=VARIANTS[args.variant]))
    worst = Worst()
    workload.REST_SECONDS = 0  # which would only make this slower
    logging.disable(logging.WARNING)
    gc.disable()  # as in a server, which collects in small steps of its own
    with tempfile.TemporaryDirectory() as name:
        longest = fill(folder := Path(name, "data"), args.games, args.match_games, args.record)
        for playing in (False, True):
            meter = Meter(count=args.count)
            with asyncio.Runner(loop_factory=partial(asyncio.SelectorEventLoop, meter)) as runner:
                found = runner.run(walk(folder, longest, args, meter, playing))
            with database(folder) as connection:  # or its games would resume in the next walk
                connection.executescript("""
                    UPDATE games SET status = 'aborted' WHERE status = 'interrupted';
                    UPDATE tournaments SET ended_at = 1;
                """)
            for what, cost in found.items():
                worst[what] = max(worst.get(what, cost), cost)
    limit = MOST_CALLS if args.count else MOST_MS
    ranked = dict(sorted(worst.items(), key=lambda entry: entry[1], reverse=True))
    over = [what for what, (cost, _) in ranked.items() if cost > limit]
    print(json.dumps({"limit": limit, "over": over, "worst": ranked}))
    return int(bool(over))


if __name__ == "__main__":
    raise SystemExit(main())
