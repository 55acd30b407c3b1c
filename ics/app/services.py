"""The parts of a running server that every front end works with."""

from dataclasses import dataclass, field

from ics.app.logins import Logins
from ics.app.metrics import Metrics
from ics.app.shutdown import Countdown
from ics.app.staff import Staff
from ics.bots.scheduler import Scheduler
from ics.core.account import Account
from ics.core.hall import Hall
from ics.course.grades import Gradebook
from ics.course.upkeep import Upkeep
from ics.hosting.service import Hosting
from ics.review.service import Reviewer
from ics.runtime.workload import Workload
from ics.store.store import Store
from ics.store.writer import Writer
from ics.tournaments.director import Director


@dataclass(slots=True)
class Services:
    hall: Hall
    store: Store
    writer: Writer
    countdown: Countdown
    started_at: float
    director: Director
    hosting: Hosting
    scheduler: Scheduler | None = None
    """None until the engine is ready."""
    web_port: int | None = None
    gradebook: Gradebook = field(init=False)
    reviewer: Reviewer = field(init=False)
    upkeep: Upkeep = field(init=False)
    logins: Logins = field(init=False)
    workload: Workload = field(init=False)
    metrics: Metrics = field(default_factory=Metrics)

    def __post_init__(self) -> None:
        self.logins = Logins(self.store.accounts, self.hall, self.hall.settings.limits)
        self.workload = Workload(self.hall.now, self.hall.events, self.metrics.refusals.inc)
        self.gradebook = Gradebook(self.store, self.hall.settings.course)
        self.reviewer = Reviewer(self.hall, self.store)
        self.upkeep = Upkeep(self.hall, self.store)

    def staff(self, member: Account) -> Staff:
        """Raises Forbidden for anyone else."""
        return Staff(self.store, self.hall.settings, member, self.hall.wall, self.upkeep.catch_up)
