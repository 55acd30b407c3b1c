"""Where a request to think is carried out. Here: by the engine, on threads of this process."""

import asyncio
import logging
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from typing import Final, Protocol

import engine
from engine import Answer, Engine, Request
from engine.levels import FULL_STRENGTH
from engine.variants import plays, rules_of
from ics.errors import UserError
from ics.settings import EngineSettings

log = logging.getLogger(__name__)

LANES = 2  # see ics.bots.scheduler


class Skill(Enum):
    """The parts of the engine that are compiled separately, in the order that they are wanted."""

    CHESS = ("chess", False)
    LOSING_CHESS = ("suicide", False)
    PROVING = ("chess", True)
    VARIANTS = ("atomic", False)
    """Compiled only once a game or an analysis needs it."""

    @classmethod
    def needed_for(cls, rules: str, *, prove: bool = False) -> "set[Skill]":
        if not plays(rules):
            raise UserError(f"The engine does not play {rules}.")
        build = rules_of(rules).build
        player = next(skill for skill in cls if rules_of(skill.value[0]).build == build)
        return {player, cls.PROVING} if prove else {player}


class Lost:
    """A search that came to nothing through no fault of its request, and may be started again."""


LOST: Final = Lost()
Result = Answer | Lost | None


def is_deep(request: Request) -> bool:
    """Which of the scheduler's two lanes it belongs in."""
    return request.level == FULL_STRENGTH


class Thinker(Protocol):
    def places(self, deep: bool) -> int:
        """How many searches that lane may run at once, just now. At least one."""

    def has_compiled(self, skill: Skill) -> bool:
        """Whether to prepare it is only to load it."""

    async def prepare(self, skill: Skill) -> None:
        """Returns once searches that need that skill can start."""

    def start(self, request: Request, done: Callable[[Result], None]) -> Callable[[], None]:
        """Starts a search, and returns a function that cuts it short.

        `done` is called once, later, on the event loop; with None if the search failed.
        """

    async def close(self) -> None: ...


class ThreadThinker:
    def __init__(self, settings: EngineSettings) -> None:
        for path in filter(None, (settings.book, *settings.tablebases)):
            if not os.path.exists(path):  # noqa: PTH110 - Path's raises if forbidden
                raise UserError(f"engine: there is no {path}")
        self._settings = settings
        self._threads = settings.threads or max(1, cores() - 1)
        self._pool = ThreadPoolExecutor(LANES * self._threads, thread_name_prefix="engine")
        self._local = threading.local()
        self._stops: set[threading.Event] = set()

    def places(self, deep: bool) -> int:
        return self._threads

    def has_compiled(self, skill: Skill) -> bool:
        variant, prove = skill.value
        return engine.is_compiled(variant, prove=prove)

    async def prepare(self, skill: Skill) -> None:
        def load() -> None:
            engine.warm_up(variant, prove=prove)
            self._engine()

        variant, prove = skill.value
        if not self.has_compiled(skill):
            what = skill.name.lower().replace("_", " ")
            log.info("compiling the engine for %s, once; its bots play when that is done", what)
            await _run_in_another_process(
                f"import engine; engine.warm_up({variant!r}, prove={prove})"
            )
        try:
            await asyncio.get_running_loop().run_in_executor(self._pool, load)
        except (OSError, ValueError) as error:
            raise UserError(f"the engine cannot start: {error}") from None

    def start(self, request: Request, done: Callable[[Answer | None], None]) -> Callable[[], None]:
        stop = threading.Event()
        self._stops.add(stop)

        def finish(search: asyncio.Future[Answer | None]) -> None:
            self._stops.discard(stop)
            if not search.cancelled():
                done(search.result())

        loop = asyncio.get_running_loop()
        loop.run_in_executor(self._pool, self.think, request, stop).add_done_callback(finish)
        return stop.set

    async def close(self) -> None:
        for stop in self._stops:
            stop.set()
        await asyncio.to_thread(self._pool.shutdown, cancel_futures=True)

    def think(self, request: Request, stop: threading.Event) -> Answer | None:
        """On the thread that calls it."""
        try:
            return self._engine().think(request, stop)
        except Exception:
            log.exception("the engine failed on %s", request)
            return None

    def _engine(self) -> Engine:
        """This thread's own."""
        own: Engine | None = getattr(self._local, "engine", None)
        if own is None:
            settings = self._settings
            own = self._local.engine = Engine(
                hash_mb=settings.hash_mb, book=settings.book, tablebases=settings.tablebases
            )
        return own


_on_this_worker: dict[str, ThreadThinker] = {}


async def prepare_all(settings: EngineSettings) -> None:
    """On a cluster's worker, before any `search` with those settings."""
    for skill in Skill:
        await _on_this_worker.setdefault(repr(settings), ThreadThinker(settings)).prepare(skill)


def search(settings: EngineSettings, request: Request, stop: threading.Event) -> Answer | None:
    return _on_this_worker[repr(settings)].think(request, stop)


async def _run_in_another_process(code: str) -> None:
    """To fill the cache. A thread would stall the event loop, and outlast a Ctrl-C."""
    quiet = asyncio.subprocess.DEVNULL  # a failure recurs when we load it, and is reported then
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-c", code, stdin=quiet, stdout=quiet, stderr=quiet
    )
    try:
        await child.wait()
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
