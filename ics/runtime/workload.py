"""Shares out the event loop among requests, so that none of them holds up a move.

A request is a command, a page, an API call or a WebSocket message. All requests together get a
few milliseconds of each turn of the loop, and moves, which do not come through here, get the rest.
Whoever has used least lately goes first, after any player whose move may be waiting behind their
request. Long work stops between items with `paced`, and each client is charged for the time that
its requests take.
"""

import asyncio
import contextlib
import heapq
import itertools
import math
import time
import types
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Hashable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from ics.errors import Busy
from ics.runtime.stalls import STALL_MS

T = TypeVar("T")

SLICE_SECONDS = 0.002  # of each turn of the loop
REST_SECONDS = 0.001  # after a full slice
WOKEN_AT_ONCE = 16
PROMPT_TURNS = 16  # for each move that a player is to make, however much they have used
SECOND_LOOK_SECONDS = 0.05  # between looks for requests that should wait no longer
MEMORY_MS = 10_000  # in which the time that a client has used fades to about a third
LIGHT_SECONDS = 0.03  # a client that has used less lately keeps its place under overload
ROOM_FOR_HEAVY, ROOM_FOR_LIGHT = 16, 64  # long requests under way, at which another is refused
REFUSAL_SECONDS = 0.002  # charged for one, so that whoever insists does not count as light
DELIVERY_SECONDS = 0.00001  # charged for each receiver of a broadcast that is sent later
PROMPT, URGENT, ORDINARY = range(3)  # the ranks of the requests that wait


class OverBudget(Busy):
    """The client's own requests are the cause, and not the server's load."""


class Budget:
    """The seconds that one client's requests have taken lately."""

    __slots__ = ("_at", "_due", "_prompt_turns", "_used", "limit")

    def __init__(self, limit: float) -> None:
        self.limit, self._used, self._at = limit, 0.0, 0
        self._due: Hashable = None
        self._prompt_turns = 0

    def spend_a_prompt_turn(self, due: Hashable) -> bool:
        if due != self._due:
            self._due, self._prompt_turns = due, PROMPT_TURNS
        self._prompt_turns -= 1
        return self._prompt_turns >= 0

    def used(self, now: int) -> float:
        return self._used * math.exp(min(0, self._at - now) / MEMORY_MS)

    def charge(self, seconds: float, now: int) -> None:
        self._used, self._at = self.used(now) + seconds, now


class Requester(Protocol):
    """The player behind a request."""

    @property
    def playing(self) -> bool: ...

    @property
    def due(self) -> Hashable: ...

    def charge_stall(self, ms: int) -> None: ...


class Broadcasts(Protocol):
    deferred: int

    @property
    def congested(self) -> bool: ...


@dataclass(slots=True, order=True)
class Waiting:
    rank: int
    used: float
    order: int
    request: "MeteredRequest" = field(compare=False)
    turn: asyncio.Future[None] = field(compare=False, init=False)


class Workload:
    def __init__(
        self, now: Callable[[], int], broadcasts: Broadcasts, on_refusal: Callable[[], None]
    ) -> None:
        self.now, self.broadcasts, self.on_refusal = now, broadcasts, on_refusal
        self.spent = 0.0
        """By requests, in this turn of the loop."""
        self.long_requests = 0
        """Those that wait for the database, or for their next slice."""
        self._waiting: list[Waiting] = []
        self._looked_at = 0.0
        self._order = itertools.count()
        self._planned = False

    async def run(
        self,
        budget: Budget,
        work: Callable[[], Coroutine[Any, Any, T]],
        by: Requester | None = None,
        *,
        login: bool = False,
    ) -> T:
        """Does the work in its turn. It is not refused, unless it calls `admit`."""
        request = MeteredRequest(self, asyncio.current_task(), budget, by, login)
        token = _request.set(request)
        try:
            if self._waiting or self.spent >= SLICE_SECONDS:
                await self.wait_for_a_turn(request)
            return await _metered(request, work())
        finally:
            request.task = request.by = None  # timers and tasks that it started inherit it
            _request.reset(token)

    async def wait_for_a_turn(self, request: "MeteredRequest") -> None:
        rank = URGENT if request.urgent else ORDINARY
        place = (PROMPT, 0.0) if request.claim_a_prompt_turn() else (rank, request.used)
        waiting = Waiting(*place, next(self._order), request)
        while True:
            waiting.turn = asyncio.get_running_loop().create_future()
            heapq.heappush(self._waiting, waiting)
            self.spend(0)
            await waiting.turn
            if self.spent < SLICE_SECONDS:  # or those who were woken with it have had the slice
                return

    def spend(self, seconds: float) -> None:
        self.spent += seconds
        if not self._planned:
            self._planned = True
            asyncio.get_running_loop().call_soon(self._end_the_turn)

    def _end_the_turn(self) -> None:
        if self.spent < SLICE_SECONDS:
            self._begin_a_turn()
        else:  # a loop that never rests keeps Python's lock from the database's threads
            asyncio.get_running_loop().call_later(REST_SECONDS, self._begin_a_turn)

    def _begin_a_turn(self) -> None:
        self.spent, self._planned = 0.0, False
        if self._waiting and time.perf_counter() - self._looked_at > SECOND_LOOK_SECONDS:
            self._promote()
        for _ in range(min(WOKEN_AT_ONCE, len(self._waiting))):
            if not (first := heapq.heappop(self._waiting)).turn.done():
                first.turn.set_result(None)
        if self._waiting:
            self.spend(0)

    def _promote(self) -> None:
        """Players who are now to move, and whoever has waited longest, so that nobody starves."""
        self._looked_at = time.perf_counter()
        people = (each for each in self._waiting if each.request.by or each.request.login)
        waiting = [each for each in people if each.rank != PROMPT and not each.turn.done()]
        oldest = min(waiting, key=lambda each: each.order, default=None)
        for each in waiting:
            if each is oldest or each.request.claim_a_prompt_turn():
                each.rank, each.used = PROMPT, 0.0
        heapq.heapify(self._waiting)


@dataclass(slots=True)
class MeteredRequest:
    workload: Workload
    task: asyncio.Task[Any] | None
    budget: Budget
    by: Requester | None
    login: bool
    step_began: float = 0.0
    refusable: bool = False
    found_room: bool = False

    @property
    def used(self) -> float:
        return self.budget.used(self.workload.now())

    @property
    def urgent(self) -> bool:
        """A player's next move may be waiting behind this request, or their game for this login."""
        playing = self.by is not None and self.by.playing
        return (playing or self.login) and self.used < LIGHT_SECONDS

    def claim_a_prompt_turn(self) -> bool:
        due = self.by.due if self.by else None
        return due is not None and self.budget.spend_a_prompt_turn(due)

    @property
    def slice_is_over(self) -> bool:
        return self.workload.spent + time.perf_counter() - self.step_began >= SLICE_SECONDS

    def charge(self, seconds: float) -> None:
        self.budget.charge(seconds, self.workload.now())

    def refuse_if(self, overloaded: bool) -> None:
        """Raises Busy, too, if the client has used up its budget."""
        excess = self.used / self.budget.limit
        if excess > 1 or overloaded:
            self.workload.on_refusal()
        if excess > 1:
            wait = math.ceil(math.log(excess) * MEMORY_MS / 1000)
            reason = "Your requests have had their share of the server's time."
            raise OverBudget(f"{reason} Try again in {wait} s.", wait)
        if overloaded:
            self.charge(REFUSAL_SECONDS)
            raise Busy("The server is too busy for that just now. Try again shortly.")

    @contextlib.contextmanager
    def taking_long(self) -> Generator[None, None, None]:
        """A request is refused only the first time that it would take long, and not halfway."""
        workload = self.workload
        if self.refusable and not self.found_room:
            room = ROOM_FOR_LIGHT if self.used < LIGHT_SECONDS else ROOM_FOR_HEAVY
            self.refuse_if(workload.long_requests >= room and not self.urgent)
            self.found_room = True
        workload.long_requests += 1
        try:
            yield
        finally:
            workload.long_requests -= 1


_request: ContextVar[MeteredRequest | None] = ContextVar("request", default=None)


def _current() -> MeteredRequest | None:
    request = _request.get()
    return request if request and request.task is asyncio.current_task() else None


def charge_to(budget: Budget, by: Requester | None) -> None:
    """For what follows within the same `run`, such as a connection's next message."""
    if request := _current():
        request.budget, request.by = budget, by


def admit() -> None:
    """Raises Busy if the request must be turned away, and allows that if it later takes long."""
    if request := _current():
        congested = request.workload.broadcasts.congested
        request.refuse_if(congested and request.used >= LIGHT_SECONDS)
        request.refusable = True


def never_refuse() -> None:
    """Undoes `admit`, for the rest of a request."""
    if request := _current():
        request.refusable = request.found_room = False


async def pause() -> None:
    """Lets moves and other requests go first, if requests have had their share of this turn."""
    if (request := _current()) is None:
        await asyncio.sleep(0)
    elif request.slice_is_over:
        await request.workload.wait_for_a_turn(request)


async def paced(items: Iterable[T]) -> AsyncIterator[T]:
    """The items, with pauses between them. Anything may change meanwhile, so give it a copy.

    Raises Busy at the first pause, if the server has no room for another long request.
    """
    request, began = _current(), time.perf_counter()
    for item in items:
        yield item
        # Not at once, so that a short list is never taken for a long request.
        if time.perf_counter() - began < SLICE_SECONDS / 2:
            continue
        with request.taking_long() if request else contextlib.nullcontext():
            await pause()
        began = time.perf_counter()


@contextlib.asynccontextmanager
async def taking_a_turn(
    shared: asyncio.Semaphore, reserved: asyncio.Semaphore | None = None
) -> AsyncIterator[None]:
    """Takes one of the database's connections, and charges for the time that it is held.

    Logins, which cannot be refused, have the `reserved` ones: thousands at once must not stand in
    the queue before everyone else, nor one behind a flood.
    """
    if (request := _current()) is None or not request.refusable:
        async with reserved or shared:
            yield
        if request:
            await pause()
        return
    with request.taking_long():
        await pause()
        async with shared:
            began = request.workload.now()
            try:
                yield
            finally:
                request.charge((request.workload.now() - began) / 1000)
        await pause()


@types.coroutine
def _metered(request: MeteredRequest, work: Coroutine[Any, Any, T]) -> Generator[Any, Any, T]:
    """Awaits `work`, and charges for each stretch that it runs between two waits."""
    workload, error = request.workload, None
    while True:
        request.step_began, cpu = time.perf_counter(), time.thread_time()
        deferred = workload.broadcasts.deferred
        try:
            awaited = work.throw(error) if error else work.send(None)
        except StopIteration as done:
            result: T = done.value
            return result
        finally:
            error, seconds = None, time.perf_counter() - request.step_began
            workload.spend(seconds)
            if seconds * 1000 >= STALL_MS:  # by its CPU time, in case the process was stopped
                seconds = time.thread_time() - cpu
                if request.by and seconds * 1000 >= STALL_MS:
                    request.by.charge_stall(round(seconds * 1000))
            request.charge(seconds + (workload.broadcasts.deferred - deferred) * DELIVERY_SECONDS)
        try:
            yield awaited
        except BaseException as thrown:
            error = thrown
        del awaited  # its error's traceback would hold this frame, in a cycle
