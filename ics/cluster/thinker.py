"""A thinker whose searches are Dask tasks, and run here when the workers are busy or gone."""

import asyncio
import contextlib
import logging
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import cast

from engine import Request
from ics.bots.thinker import LOST, Result, Skill, ThreadThinker, is_deep, prepare_all, search
from ics.cluster.workers import Future, WorkerPool
from ics.errors import WorkLost
from ics.runtime.tasks import TaskSet
from ics.settings import ClusterSettings, EngineSettings

log = logging.getLogger(__name__)

# In seconds.
WORTH_SENDING = 0.1  # a search with less time than this has none to spare for the network
QUICK_SEARCH = 3  # far longer than a level under 20 takes, and leaves time to do it again
LEAST_GRACE, MOST_GRACE = 0.05, 0.25


class ClusterThinker:
    def __init__(self, cluster: ClusterSettings, engine: EngineSettings) -> None:
        self._local, self._settings, self._tasks = ThreadThinker(engine), engine, TaskSet()
        self._workers = WorkerPool(cluster, partial(prepare_all, engine))
        self._away: Counter[bool] = Counter()  # the searches on workers, by whether they are deep

    def places(self, deep: bool) -> int:
        return self._local.places(deep) + self._away[deep] + self._free().total()

    def has_compiled(self, skill: Skill) -> bool:
        return self._local.has_compiled(skill)

    async def prepare(self, skill: Skill) -> None:
        """Waits only for our own engine, which must be able to stand in for any worker."""
        self._workers.start()
        await self._local.prepare(skill)

    def start(self, request: Request, done: Callable[[Result], None]) -> Callable[[], None]:
        if not (free := self._free()) or (request.seconds or 1) < WORTH_SENDING:
            return self._local.start(request, done)
        work, stop = partial(search, self._settings, request), asyncio.Event()
        future = self._workers.submit(free.most_common(1)[0][0], "search", work)
        self._away[is_deep(request)] += 1
        self._tasks.start(self._follow(future, request, stop, done))
        return stop.set

    async def close(self) -> None:
        await self._tasks.cancel()
        await asyncio.gather(self._workers.close(), self._local.close())

    def _free(self) -> Counter[str]:
        return self._workers.free_threads() - self._workers.foreign

    async def _follow(
        self, future: Future, request: Request, stop: asyncio.Event, done: Callable[[Result], None]
    ) -> None:
        """Passes a stop on. A late search counts as lost, but holds its thread until it ends."""
        answer = self._tasks.start(self._answer(future))
        answer.add_done_callback(lambda _: stop.set())
        seconds = request.seconds if is_deep(request) else min(request.seconds or 60, QUICK_SEARCH)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await stop.wait()
        self._tasks.start(self._workers.stop(future))
        # A move is due within a third of the clock, so half as long again is still safe.
        await asyncio.wait([answer], timeout=min(max((seconds or 1) / 2, LEAST_GRACE), MOST_GRACE))
        self._away[is_deep(request)] -= 1
        if not answer.done():
            log.warning("cluster: worker %s is late with a search", self._workers.running[future])
        done(answer.result() if answer.done() else LOST)

    async def _answer(self, future: Future) -> Result:
        with contextlib.suppress(WorkLost):
            return cast(Result, await self._workers.result(future))
        return LOST
