"""Follows the workers as they come and go, and knows which of them are fit for work."""

import asyncio
import contextlib
import logging
import pickle
import pkgutil
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from operator import methodcaller
from typing import Any, Concatenate, ParamSpec, TypeVar

import engine
import ics
from ics.cluster import host
from ics.cluster.host import Host, Service
from ics.cluster.network import CLOSED, ClusterNetwork, RpcChannel, Unreachable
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

    def __init__(self, address: str, threads: int, line: RpcChannel, employer: str) -> None:
        self.address, self.threads = address, threads
        self.served = False
        """Whether it has ever been ready."""
        self._line, self._employer = line, employer
        self._engaged = False
        self._fault: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()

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

    def give_up(self, fault: Unreachable | UserError) -> None:
        if isinstance(fault, Unreachable):
            self._engaged = False
        if not self._fault.done():
            self._fault.set_result(fault)

    async def engage(self, make: Callable[[int], Service]) -> None:
        async with _answered_within(NEWCOMER_PATIENCE):
            await self._check_version("the engine", "engine:VERSION", engine.VERSION)
            await self._check_version("chess-ics", "ics:__version__", ics.__version__)
            await self._line.run(host.install)
            await self._order(Host.open, make, self.threads)
        self._engaged = True

    @contextlib.contextmanager
    def watched(self, patience: float) -> Iterator[None]:
        """Meanwhile, so many seconds without a heartbeat lose the worker, and end its calls."""

        async def keep_in_touch() -> None:
            try:
                while True:
                    async with _answered_within(patience):
                        await self._order(Host.beat)
            except (Unreachable, UserError) as error:
                self.give_up(error)
                await self._line.aclose()

        watch = asyncio.create_task(keep_in_touch())
        try:
            yield
        finally:
            watch.cancel()

    async def given_up(self) -> Exception:
        return await asyncio.shield(self._fault)

    async def dismiss(self) -> None:
        """Has our service there closed. If it is out of reach, its lease sees to that."""
        if not self._engaged:
            return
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
            pickled = await self._line.ask(host.HANDLER, order=order)
            if pickled is None:  # Dask's answer for a handler that it does not have
                raise Unreachable("it has been restarted")
            reply = pickle.loads(pickled)
            if isinstance(reply, Exception):
                raise reply
        except Unreachable as error:
            self.give_up(error)
            raise
        return reply


class WorkerPool:
    """Each worker gets a service of its own from `make`, which must pickle, and takes its threads.

    A worker is given up after `patience` seconds of silence. Raises UserError for bad settings.
    """

    def __init__(
        self, settings: ClusterSettings, make: Callable[[int], Service], patience: float
    ) -> None:
        self._network, self._scheduler = ClusterNetwork(settings), settings.scheduler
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
                raise UserError(self._away(error, first_try=True)) from None

    def start(self) -> None:
        self._following = self._following or asyncio.create_task(self._follow())

    async def close(self) -> None:
        self._listed = {}
        tasks = [*filter(None, [self._following]), *self._attending.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _away(self, error: Unreachable, first_try: bool) -> str:
        line = f"cluster: cannot reach the scheduler {self._scheduler}: {error}"
        if first_try and str(error) == CLOSED:
            line += ", as it is if the scheduler wants TLS, or another certificate"
        return line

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
                        log.warning("%s; still trying", self._away(error, reached is None))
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
            async with contextlib.aclosing(await self._network.line_to(address)) as line:
                worker = self._workers[address] = Worker(address, threads, line, self._employer)
                try:
                    fault = await self._employ(worker)
                finally:
                    del self._workers[address]
            lost = isinstance(fault, Unreachable)
            trouble = f"is {'lost' if lost else 'refused'}: {fault}"
            if trouble != told or worker.served:
                log.warning("cluster: worker %s %s", address, trouble)
            told = trouble
            await (asyncio.sleep(LOOK_EVERY) if lost else self._shun(address))

    async def _shun(self, address: str) -> None:
        self._refused.add(address)
        self.news.set()
        try:
            await asyncio.sleep(REFUSED_FOR)
        finally:
            self._refused.remove(address)

    async def _employ(self, worker: Worker) -> Exception:
        """Returns what ended it."""
        try:
            await worker.engage(self._make)
            log.info("cluster: worker %s has joined, and is getting ready", worker.address)
            with worker.watched(NEWCOMER_PATIENCE):
                await worker.call(Service.prepare)
            worker.served = True
            log.info("cluster: worker %s is ready; threads: %d", worker.address, worker.threads)
            self.news.set()
            with worker.watched(self._patience):
                return await worker.given_up()
        except (Unreachable, UserError) as error:
            worker.give_up(error)
            return await worker.given_up()
        finally:
            await worker.dismiss()


async def _list_workers(scheduler: RpcChannel) -> dict[str, int]:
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
