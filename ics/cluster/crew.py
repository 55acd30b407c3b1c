"""Follows the workers as they come and go, and knows which of them are fit for work."""

import asyncio
import contextlib
import logging
import pickle
import pkgutil
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from operator import methodcaller
from typing import Any, Concatenate, ParamSpec, TypeVar

import engine
import ics
from ics.cluster import host
from ics.cluster.host import Host, Service
from ics.cluster.network import Line, Network, Unreachable
from ics.errors import UserError
from ics.settings import ClusterSettings

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

# In seconds.
LOOK_EVERY = 1
SCHEDULER_PATIENCE = 5
NEWCOMER_PATIENCE = 30  # a worker that is importing or loading the engine is slow to answer
REFUSED_FOR = 30
FAREWELL_PATIENCE = 2


class Worker:
    """One spell of work for us. A worker that is lost and comes back is a new one."""

    def __init__(self, address: str, threads: int, line: Line, employer: str) -> None:
        self.address, self.threads = address, threads
        self.served = False
        """Whether it has ever been ready."""
        self._line, self._employer = line, employer
        self._fault: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    @property
    def ready(self) -> bool:
        return self.served and not self._fault.done()

    async def call(
        self, method: Callable[Concatenate[Any, P], Awaitable[T]], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Calls a method of our service there. Raises UserError if that fails.

        Raises Unreachable if the worker is lost, and by then it is no longer `ready`.
        """
        result: T = await self._order(Host.serve, methodcaller(method.__name__, *args, **kwargs))
        return result

    def give_up(self, reason: str) -> None:
        if not self._fault.done():
            self._fault.set_result(reason)

    async def engage(self, make: Callable[[int], Service]) -> None:
        async with _answered_within(NEWCOMER_PATIENCE):
            await self._check_version("the engine", "engine:VERSION", engine.VERSION)
            await self._check_version("chess-ics", "ics:__version__", ics.__version__)
            await self._line.run(host.install)
            await self._order(Host.open, make, self.threads)

    async def keep_in_touch(self, patience: float) -> None:
        try:
            while True:
                async with _answered_within(patience if self.ready else NEWCOMER_PATIENCE):
                    await self._order(Host.beat)
        except Unreachable as error:
            self.give_up(str(error))

    async def until_given_up(self) -> None:
        raise Unreachable(await asyncio.shield(self._fault))

    async def dismiss(self) -> None:
        """Has our service there closed. One that we have given up is left to its lease."""
        if self._fault.done():
            return
        self.give_up("it was dismissed")
        with contextlib.suppress(Unreachable, UserError):
            async with _answered_within(FAREWELL_PATIENCE):
                await self._order(Host.close)

    async def _check_version(self, what: str, name: str, ours: str) -> None:
        try:  # by way of the standard library, which is all that we can count on there
            theirs = await self._line.run(pkgutil.resolve_name, name)
        except UserError as error:
            raise UserError(f"chess-ics is not installed there ({error})") from None
        if theirs != ours:
            raise UserError(f"it has version {theirs} of {what}, and this machine has {ours}")

    async def _order(self, method: Callable[..., object], *arguments: object) -> Any:
        order = pickle.dumps((method, (self._employer, *arguments)))
        try:
            reply = pickle.loads(await self._line.ask(host.HANDLER, order=order))
            if isinstance(reply, Exception):
                raise reply
        except Unreachable as error:
            self.give_up(str(error))
            raise
        return reply


class Crew:
    """Each worker gets a service of its own from `make`, which must pickle, and takes its threads.

    A worker is given up after `patience` seconds of silence. Raises UserError for bad settings.
    """

    def __init__(
        self, settings: ClusterSettings, make: Callable[[int], Service], patience: float
    ) -> None:
        self._network, self._scheduler = Network(settings), settings.scheduler
        self._make, self._patience = make, patience + host.HEARTBEAT_SECONDS
        self._employer = uuid.uuid4().hex
        self._listed: dict[str, int] = {}  # the scheduler's workers, and their threads
        self._attending: dict[str, asyncio.Task[None]] = {}
        self._workers: dict[str, Worker] = {}
        self._refused: set[str] = set()
        self._following: asyncio.Task[None] | None = None
        self.news = asyncio.Event()
        """Set when a worker becomes ready or is refused. Whoever waits for it clears it."""

    @property
    def ready(self) -> list[Worker]:
        return [worker for worker in self._workers.values() if worker.ready]

    @property
    def all_refused(self) -> bool:
        return bool(self._listed) and self._refused.issuperset(self._listed)

    async def count(self) -> int:
        """How many workers the scheduler has. Raises UserError if it cannot be reached."""
        async with contextlib.aclosing(await self._network.line_to(self._scheduler)) as line:
            try:
                return len(await _list_workers(line))
            except Unreachable as error:
                raise UserError(self._away(error)) from None

    def start(self) -> None:
        self._following = self._following or asyncio.create_task(self._follow())

    async def close(self) -> None:
        tasks = [*filter(None, [self._following]), *self._attending.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _away(self, error: Unreachable) -> str:
        return f"cluster: cannot reach the scheduler {self._scheduler}: {error}"

    async def _follow(self) -> None:
        """While the scheduler is away, those workers that still answer are kept."""
        reached: bool | None = None
        async with contextlib.aclosing(await self._network.line_to(self._scheduler)) as line:
            while True:
                try:
                    self._listed = await _list_workers(line)
                    if not reached:
                        log.info("cluster: reached the scheduler %s", self._scheduler)
                    reached = True
                except Unreachable as error:
                    if reached is not False:
                        log.warning("%s; still trying", self._away(error))
                    self._listed, reached = {}, False
                self._attend_to_the_listed()
                await asyncio.sleep(LOOK_EVERY)

    def _attend_to_the_listed(self) -> None:
        for address in self._refused - self._listed.keys():
            self._attending[address].cancel()  # what next takes its address starts afresh
        self._attending = {at: task for at, task in self._attending.items() if not task.done()}
        for address in self._listed.keys() - self._attending.keys():
            self._attending[address] = asyncio.create_task(self._attend(address))

    async def _attend(self, address: str) -> None:
        """Employs a worker again and again while it is listed, and tells of each trouble once."""
        told = ""
        while threads := self._listed.get(address):
            line = await self._network.line_to(address)
            worker = self._workers[address] = Worker(address, threads, line, self._employer)
            try:
                await self._employ(worker)
            except* Unreachable as errors:
                trouble, refused = f"is lost: {errors.exceptions[0]}", False
            except* Exception as errors:
                trouble, refused = f"is refused: {errors.exceptions[0]}", True
            finally:
                del self._workers[address]
                await line.aclose()
            if trouble != told or worker.served:
                log.warning("cluster: worker %s %s", address, trouble)
            told = trouble
            await (self._shun(address) if refused else asyncio.sleep(LOOK_EVERY))

    async def _shun(self, address: str) -> None:
        self._refused.add(address)
        self.news.set()
        try:
            await asyncio.sleep(REFUSED_FOR)
        finally:
            self._refused.remove(address)

    async def _employ(self, worker: Worker) -> None:
        """Ends only by raising the reason."""
        await worker.engage(self._make)
        try:
            async with asyncio.TaskGroup() as watches:
                watches.create_task(worker.keep_in_touch(self._patience))
                watches.create_task(worker.until_given_up())
                watches.create_task(self._admit(worker))
        finally:
            await worker.dismiss()

    async def _admit(self, worker: Worker) -> None:
        log.info("cluster: worker %s has joined, and is getting ready", worker.address)
        await worker.call(Service.prepare)
        worker.served = True
        log.info("cluster: worker %s is ready; threads: %d", worker.address, worker.threads)
        self.news.set()


async def _list_workers(scheduler: Line) -> dict[str, int]:
    async with _answered_within(SCHEDULER_PATIENCE):
        identity = await scheduler.ask("identity")
    if "workers" not in identity:
        raise Unreachable("what answers there is not a scheduler")
    return {address: worker["nthreads"] for address, worker in identity["workers"].items()}


@contextlib.asynccontextmanager
async def _answered_within(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise Unreachable("it does not answer") from None
