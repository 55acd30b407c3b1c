"""Knows which of a cluster's workers are fit for one kind of work, and runs it there as tasks."""

import asyncio
import contextlib
import logging
import pickle
import uuid
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from ics.cluster import task
from ics.cluster.connection import check_settings, describe, new_client
from ics.errors import UserError, WorkLost
from ics.runtime.tasks import TaskSet
from ics.settings import ClusterSettings

log = logging.getLogger(__name__)

PRIORITIES = {"arena": 0, "hosted": 1, "build": 2, "prepare": 2, "search": 3}  # by the task's name
LOOK_EVERY, SOON, PATIENCE, REFUSED_FOR = 0.5, 0.05, 5, 30  # seconds
Work = Callable[..., Any]
Future = Any  # Dask's, which has no types


class WorkerPool:
    """A worker is used once `prepare` has run there. Raises UserError for bad settings."""

    def __init__(self, settings: ClusterSettings, prepare: Work) -> None:
        check_settings(settings)
        self._settings, self._prepare, self._id = settings, prepare, uuid.uuid4().hex[:8]
        self._client: Any = None
        self._demand: Future = None
        self._admitting: dict[str, asyncio.Task[None]] = {}
        self._background, self._queue = TaskSet(), asyncio.Lock()
        self.threads: Counter[str] = Counter()  # of the workers that are ready
        self.foreign: Counter[str] = Counter()  # the tasks that other clients have on each
        self.running: dict[Future, str] = {}
        self.refused: dict[str, str] = {}
        self.fault: str | None = None  # why there is no worker, unless one is yet to come

    def start(self) -> None:
        if not self._background:
            self._background.start(self._stay_connected())

    async def close(self) -> None:
        await self._background.cancel()

    @property
    def slots(self) -> int:
        return self.threads.total()

    def free_threads(self) -> Counter[str]:
        """On each worker. Dask queues a task behind other clients', by their priorities."""
        return self.threads - Counter(self.running.values())

    def ask_for_more(self) -> None:
        """Keeps one empty task in Dask's queue, so that adaptive scaling sees that work waits."""
        if self._client and not (self._demand and self._demand.status == "pending"):
            self._demand = self._client.submit(int, key=f"waiting-{self._id}{uuid.uuid4().hex}")

    async def free_worker(self) -> str:
        async with self._queue:
            while not (free := self.free_threads()):
                self.ask_for_more()
                await asyncio.sleep(SOON)
        return free.most_common(1)[0][0]

    async def run(self, name: str, work: Work) -> Any:
        return await self.result(self.submit(await self.free_worker(), name, work))

    def submit(self, worker: str, name: str, work: Work) -> Future:
        key = f"{name}-{self._id}{uuid.uuid4().hex}"
        # As bytes, so that the scheduler need not have chess-ics installed.
        call = pickle.dumps(partial(task.carry_out, key, task.VERSIONS, work))
        options = {"key": key, "workers": [worker], "priority": PRIORITIES[name]}
        future = self._client.submit(lambda call: pickle.loads(call)(), call, **options)
        self.running[future] = worker
        return future

    async def result(self, future: Future) -> Any:
        """Raises WorkLost, or the task's UserError. If this is cancelled, the task is stopped."""
        try:
            result = await future
        except asyncio.CancelledError:
            await self.stop(future)
            raise
        except Exception as error:
            raise WorkLost(f"{type(error).__name__}: {error}") from None
        finally:
            del self.running[future]
        if isinstance(result, Exception):
            raise result
        return result

    async def stop(self, future: Future) -> None:
        with contextlib.suppress(Exception):  # its worker may be out of reach
            async with asyncio.timeout(PATIENCE):
                while not future.done():  # a stop may overtake its task
                    await self._client.run(task.stop, future.key, workers=[self.running[future]])
                    await asyncio.sleep(SOON)

    async def _stay_connected(self) -> None:
        where = f"the scheduler {self._settings.scheduler}"
        while True:
            try:
                async with new_client(self._settings) as self._client:
                    log.info("cluster: reached %s", where)
                    while True:
                        async with asyncio.timeout(PATIENCE):
                            await self._look()
                        await asyncio.sleep(LOOK_EVERY)
            except Exception as error:  # what answers may not even be Dask
                self._client = self._demand = None
                await self._note_workers({})
                earlier, self.fault = self.fault, f"cannot reach {where}: {describe(error)}"
            await asyncio.sleep(LOOK_EVERY)
            if self.fault != earlier:
                log.warning("cluster: %s; still trying", self.fault)

    async def _look(self) -> None:
        threads, busy = await self._client.nthreads(), await self._client.processing()
        self.foreign = Counter(w for w in busy for key in busy[w] if self._id not in str(key))
        await self._note_workers(threads)
        self.fault = "every worker was refused" if 0 < len(threads) == len(self.refused) else None

    async def _note_workers(self, threads: dict[str, int]) -> None:
        for worker in threads.keys() - self._admitting.keys():
            self._admitting[worker] = self._background.start(self._admit(worker, threads[worker]))
        for worker in self._admitting.keys() - threads.keys():
            log.info("cluster: worker %s is lost", worker)
            self._admitting.pop(worker).cancel()
            self.threads.pop(worker, None), self.refused.pop(worker, None)
        for future in [each for each, worker in self.running.items() if worker not in threads]:
            with contextlib.suppress(Exception):  # a client that has closed has cancelled it
                await future.cancel()

    async def _admit(self, worker: str, threads: int) -> None:
        log.info("cluster: worker %s has joined, and is getting ready", worker)
        while worker not in self.threads:
            try:
                await self.result(self.submit(worker, "prepare", self._prepare))
                self.threads[worker] = threads
            except (UserError, WorkLost) as error:
                if self.refused.get(worker) != str(error):
                    log.warning("cluster: worker %s is refused: %s", worker, error)
                self.refused[worker] = str(error)
                await asyncio.sleep(REFUSED_FOR)
        self.refused.pop(worker, None)
        log.info("cluster: worker %s is ready; threads: %d", worker, threads)
