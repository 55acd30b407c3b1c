"""Decides whose search runs next, and for how long, so that no house bot loses on time.

There are two lanes. A search at full strength takes seconds, and one at a lower level usually
milliseconds; in a single lane, the quick would spend their clocks waiting behind the slow.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

from engine import Answer, Request
from ics.bots.thinker import Skill, Thinker
from ics.core.hall import Hall
from ics.core.timers import Timer

log = logging.getLogger(__name__)

FULL_STRENGTH = 20
SHORTEST_SEARCH_MS = 10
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
        self._deep, self._quick = Lane(hall, thinker), Lane(hall, thinker)
        self.skills: set[Skill] = set()
        """Those that are ready. A request for another would stall its lane while it compiled."""
        self.advising = 0
        """How many of the jobs are advice for people."""

    @property
    def waiting(self) -> int:
        return len(self._deep) + len(self._quick)

    def submit(self, job: Job) -> None:
        self._lane(job).submit(job)

    def cancel(self, job: Job) -> None:
        """Its answer, if one comes, is dropped."""
        self._lane(job).cancel(job)

    def _lane(self, job: Job) -> "Lane":
        return self._deep if job.request.level == FULL_STRENGTH else self._quick


class Lane:
    def __init__(self, hall: Hall, thinker: Thinker) -> None:
        self._hall, self._thinker = hall, thinker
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
        halfway = max(0, job.due - self._hall.now()) // 2
        job.watchdog = self._hall.call_later(halfway, lambda: self._make_room(job))

    def _dequeue(self, job: Job) -> None:
        self._waiting.remove(job)
        if job.watchdog:
            job.watchdog.cancel()

    def _make_room(self, job: Job) -> None:
        """The job has waited half of its time, so the search that has run longest is cut short."""
        job.background = False
        longest = min(self._running, key=lambda other: other.started)
        if longest.stop and longest.due > job.due:
            longest.stop()
            self._note_overload()

    def _dispatch(self) -> None:
        while self._waiting and len(self._running) < self._thinker.threads:
            job = min(self._waiting, key=lambda job: (job.background, job.due))
            self._dequeue(job)
            self._start(job)

    def _start(self, job: Job) -> None:
        job.started = self._hall.now()
        budget = job.due - job.started
        if job.request.level == FULL_STRENGTH:  # it would take all that it is given, so it shares
            rivals = sum(not other.background for other in self._waiting)
            budget //= 1 + rivals // self._thinker.threads
        seconds = max(budget, SHORTEST_SEARCH_MS) / 1000
        if budget < SHORTEST_SEARCH_MS:
            self._note_overload()
        request = replace(job.request, seconds=min(seconds, job.request.seconds or seconds))
        self._running.append(job)
        job.stop = self._thinker.start(
            request, lambda answer: self._hall.run(lambda: self._finish(job, answer))
        )

    def _finish(self, job: Job, answer: Answer | None) -> None:
        self._running.remove(job)
        job.stop = None
        again, job.displaced = job.displaced and not job.cancelled, False
        if again:
            self._enqueue(job)
        self._dispatch()
        if not (again or job.cancelled):
            job.done(answer)

    def _note_overload(self) -> None:
        if self._hall.now() - self._logged_at >= QUIET_LOG_MS:
            self._logged_at = self._hall.now()
            log.warning("overload: searches are cut short, with %d waiting", len(self._waiting))
