"""A thinker whose searches run on the cluster's workers, and here when those are full or gone."""

import asyncio
import contextlib
import itertools
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from engine import Answer, Request
from ics.bots.thinker import LOST, Result, Skill, ThreadThinker, is_deep
from ics.cluster.network import Unreachable
from ics.cluster.workers import Worker, WorkerPool
from ics.errors import UserError
from ics.settings import ClusterSettings, EngineSettings

log = logging.getLogger(__name__)

# In seconds.
SILENCE = 3  # after which a worker is given up
WORTH_SENDING = 0.1  # a search with less time than this has none to spare for the network
LEAST_GRACE, MOST_GRACE = 0.05, 0.25
STOP_AGAIN = 0.05


class Searches:
    """The service on a worker."""

    def __init__(self, settings: EngineSettings, threads: int) -> None:
        self._thinker = ThreadThinker(settings.model_copy(update={"threads": threads}))
        self._stops: dict[int, Callable[[], None]] = {}

    async def prepare(self) -> None:
        for skill in Skill:
            await self._thinker.prepare(skill)

    async def think(self, number: int, request: Request) -> Answer:
        results: asyncio.Queue[Result] = asyncio.Queue()
        self._stops[number] = self._thinker.start(request, results.put_nowait)
        try:
            result = await results.get()
        finally:
            del self._stops[number]
        if not isinstance(result, Answer):
            raise UserError("its engine failed, and its log says why")
        return result

    async def stop(self, number: int) -> None:
        if stop := self._stops.get(number):
            stop()

    async def close(self) -> None:
        await self._thinker.close()


@dataclass(slots=True, eq=False)
class Errand:
    """A search that has been sent to a worker."""

    number: int
    request: Request
    done: Callable[[Result], None]
    stopping: asyncio.Event = field(default_factory=asyncio.Event)
    overdue: bool = False
    """It has been reported lost, and its worker gets nothing new until it answers."""


class ClusterThinker:
    def __init__(self, cluster: ClusterSettings, engine: EngineSettings) -> None:
        self._local = ThreadThinker(engine)
        self._workers = WorkerPool(cluster, partial(Searches, engine), SILENCE)
        self._here = {False: 0, True: 0}  # searches on our own threads, by whether they are deep
        self._errands: dict[Worker, set[Errand]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._numbers = itertools.count()

    def places(self, deep: bool) -> int:
        taken = sum(
            is_deep(errand.request) == deep and not errand.overdue
            for errands in self._errands.values()
            for errand in errands
        )
        free = sum(self._room(worker, deep) for worker in self._workers.ready)
        return self._local.places(deep) + taken + free

    async def prepare(self, skill: Skill) -> None:
        """Waits only for our own engine, which must be able to stand in for any worker."""
        self._workers.start()
        await self._local.prepare(skill)

    def start(self, request: Request, done: Callable[[Result], None]) -> Callable[[], None]:
        worker = self._choose(request)
        if worker is None:
            return self._start_here(request, done)
        errand = Errand(next(self._numbers), request, done)
        self._errands.setdefault(worker, set()).add(errand)
        task = asyncio.create_task(self._run(worker, errand))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return errand.stopping.set

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._workers.close()
        await self._local.close()

    def _room(self, worker: Worker, deep: bool) -> int:
        errands = self._errands.get(worker, ())
        if any(errand.overdue for errand in errands):
            return 0
        return worker.threads - sum(is_deep(errand.request) == deep for errand in errands)

    def _choose(self, request: Request) -> Worker | None:
        deep = is_deep(request)
        hurried = request.seconds is not None and request.seconds < WORTH_SENDING
        if hurried and self._here[deep] < self._local.places(deep):
            return None
        return min(
            (worker for worker in self._workers.ready if self._room(worker, deep)),
            key=lambda worker: len(self._errands.get(worker, ())) / worker.threads,
            default=None,
        )

    def _start_here(self, request: Request, done: Callable[[Result], None]) -> Callable[[], None]:
        def finish(result: Result) -> None:
            self._here[is_deep(request)] -= 1
            done(result)

        self._here[is_deep(request)] += 1
        return self._local.start(request, finish)

    async def _run(self, worker: Worker, errand: Errand) -> None:
        chaser = asyncio.create_task(_chase(worker, errand))
        result: Result = LOST
        try:
            result = await worker.call(Searches.think, errand.number, errand.request)
        except (Unreachable, UserError) as error:
            worker.give_up(error)
        finally:
            chaser.cancel()
            self._errands[worker].remove(errand)
            if not self._errands[worker]:
                del self._errands[worker]
        if not errand.overdue:
            errand.done(result)


async def _chase(worker: Worker, errand: Errand) -> None:
    """Passes a stop on, and reports the search lost if its answer does not soon follow."""

    def write_off() -> None:
        log.warning("cluster: worker %s is late, so its search is done again", worker.address)
        errand.overdue = True
        errand.done(LOST)

    seconds = errand.request.seconds
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await errand.stopping.wait()
    # A move is due within a third of the clock, so half as long again is still safe.
    grace = min(max((seconds or MOST_GRACE) / 2, LEAST_GRACE), MOST_GRACE)
    timer = asyncio.get_running_loop().call_later(grace, write_off)
    try:
        with contextlib.suppress(Unreachable):
            while True:  # a stop travels on another connection, and may overtake its search
                # Shielded, since a call that is cancelled takes its connection with it.
                await asyncio.shield(worker.call(Searches.stop, errand.number))
                await asyncio.sleep(STOP_AGAIN)
    finally:
        timer.cancel()
