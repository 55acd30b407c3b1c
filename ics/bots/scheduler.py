"""Decides whose search runs next, and for how long, so that no house bot loses on time.

There are two lanes. A search at full strength takes seconds, and one at a lower level usually
milliseconds; in a single lane, the quick would spend their clocks waiting behind the slow.
"""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

from engine import Answer, Request, levels
from ics.bots.thinker import Lost, Result, Skill, Thinker, is_deep
from ics.core.hall import Hall
from ics.core.timers import Timer

log = logging.getLogger(__name__)

FULL_STRENGTH = levels.FULL_STRENGTH
SHORTEST_SEARCH_MS = 10
WATCH_AGAIN_MS = 100
QUIET_LOG_MS = 60_000


@dataclass(slots=True, eq=False)
class Job:
    request: Request
    due: int
    """When the answer is wanted."""
    done: Callable[[Answer | None], None]
    background: bool = False
    """Whether it gives way to others, for as long as it can afford to."""
    started: int = 0
    stop: Callable[[], None] | None = None
    watchdog: Timer | None = None
    displaced: bool = False
    cancelled: bool = False


class Scheduler:
    def __init__(self, hall: Hall, thinker: Thinker) -> None:
        self._deep, self._quick = Lane(hall, thinker, deep=True), Lane(hall, thinker, deep=False)
        self._thinker = thinker
        self.skills: set[Skill] = set()
        """Those that are ready. A request for another would stall its lane while it compiled."""
        self._compiling: asyncio.Task[bool] | None = None
        self.advising = 0
        """How many of the jobs are advice for people."""

    @property
    def waiting(self) -> int:
        return len(self._deep) + len(self._quick)

    @property
    def places(self) -> int:
        """For searches at full strength."""
        return self._thinker.places(deep=True)

    def compiling_for(self, rules: str) -> asyncio.Task[bool] | None:
        """What a search must wait for, if it needs the part that is compiled on demand.

        To ask is to have that begun. The task says whether it succeeded.
        """
        if Skill.VARIANTS in self.skills or Skill.VARIANTS not in Skill.needed_for(rules):
            return None
        if self._compiling is None or self._compiling.done():
            self._compiling = asyncio.create_task(self._compile())
        return self._compiling

    async def _compile(self) -> bool:
        try:
            await self._thinker.prepare(Skill.VARIANTS)
        except Exception:
            log.exception("the engine could not be compiled for the variants")
            return False
        self.skills.add(Skill.VARIANTS)
        return True

    async def close(self) -> None:
        if self._compiling:
            self._compiling.cancel()
            await asyncio.wait([self._compiling])

    def submit(self, job: Job) -> None:
        self._lane(job).submit(job)

    def cancel(self, job: Job) -> None:
        """Its answer, if one comes, is dropped."""
        self._lane(job).cancel(job)

    def _lane(self, job: Job) -> "Lane":
        return self._deep if is_deep(job.request) else self._quick


class Lane:
    def __init__(self, hall: Hall, thinker: Thinker, *, deep: bool) -> None:
        self._hall, self._thinker, self._deep = hall, thinker, deep
        self._waiting: list[Job] = []
        self._running: list[Job] = []
        self._logged_at = -QUIET_LOG_MS

    def __len__(self) -> int:
        return len(self._waiting)

    def submit(self, job: Job) -> None:
        self._enqueue(job)
        self._dispatch()
        if job in self._waiting and not job.background:
            idler = next((j for j in self._running if j.background and not j.displaced), None)
            if idler and idler.stop:
                idler.displaced = True
                idler.stop()

    def cancel(self, job: Job) -> None:
        job.cancelled = True
        if job in self._waiting:
            self._dequeue(job)
        elif job.stop:
            job.stop()

    def _enqueue(self, job: Job) -> None:
        self._waiting.append(job)
        self._watch(job, soonest=0)

    def _watch(self, job: Job, soonest: int) -> None:
        halfway = max(soonest, (job.due - self._hall.now()) // 2)
        job.watchdog = self._hall.call_later(halfway, lambda: self._make_room(job))

    def _dequeue(self, job: Job) -> None:
        self._waiting.remove(job)
        if job.watchdog:
            job.watchdog.cancel()

    def _make_room(self, job: Job) -> None:
        """The job has waited half of its time, so the search that has run longest is cut short."""
        job.background = False
        self._dispatch()  # the thinker may have gained places since it was last asked
        if job not in self._waiting:
            return
        self._watch(job, WATCH_AGAIN_MS)  # a place on a worker may go with the search that had it
        longest = min(self._running, key=lambda other: other.started)
        if longest.stop and longest.due > job.due:
            longest.stop()
            self._note_overload()

    def _dispatch(self) -> None:
        while self._waiting and len(self._running) < self._thinker.places(self._deep):
            job = min(self._waiting, key=lambda job: (job.background, job.due))
            self._dequeue(job)
            self._start(job)

    def _start(self, job: Job) -> None:
        job.started = self._hall.now()
        budget = job.due - job.started
        if self._deep:  # it would take all that it is given, so it shares
            rivals = sum(not other.background for other in self._waiting)
            budget //= 1 + rivals // self._thinker.places(self._deep)
        seconds = max(budget, SHORTEST_SEARCH_MS) / 1000
        if budget < SHORTEST_SEARCH_MS:
            self._note_overload()
        request = replace(job.request, seconds=min(seconds, job.request.seconds or seconds))
        self._running.append(job)
        job.stop = self._thinker.start(request, lambda result: self._finish(job, result))

    def _finish(self, job: Job, result: Result) -> None:
        self._running.remove(job)
        displaced, job.displaced, job.stop = job.displaced, False, None
        if job.cancelled:
            self._dispatch()
        elif displaced or isinstance(result, Lost):
            self.submit(job)
        else:
            self._dispatch()
            job.done(result)

    def _note_overload(self) -> None:
        if self._hall.now() - self._logged_at >= QUIET_LOG_MS:
            self._logged_at = self._hall.now()
            log.warning("overload: searches are cut short, with %d waiting", len(self._waiting))
