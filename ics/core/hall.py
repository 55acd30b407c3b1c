"""The playing hall: everyone present, all that they are doing, and the events on their way."""

import logging
import random
from collections import defaultdict
from collections.abc import Callable

from ics.core.adjournments import Adjournments
from ics.core.challenges import Challenges
from ics.core.chat import Chat
from ics.core.delivery import EventQueue
from ics.core.events import ClocksHeld, Notice
from ics.core.examination import Examinations
from ics.core.games import Games
from ics.core.observers import Observers
from ics.core.offers import Offers
from ics.core.player import Receiver
from ics.core.pool import Pool
from ics.core.presence import Presence
from ics.core.requests import Requests
from ics.core.results import Ledger, Results
from ics.core.seeks import Seeks
from ics.core.tables import Tables
from ics.core.timers import Timer, TimeSource
from ics.core.topics import Topic
from ics.settings import Settings

log = logging.getLogger(__name__)

LEDGER_FAILING = (
    "The server cannot write to its database. Games go on, but results and new rated games wait."
)
NOTICEABLE_STALL_MS = 1000


class Hall:
    """Whoever changes the hall calls `deliver` afterwards, or makes the change through `run`.

    The hall is itself a time source, whose timers do that.
    """

    def __init__(
        self,
        settings: Settings,
        time: TimeSource,
        ledger: Ledger,
        *,
        next_game_id: int = 1,
        rng: random.Random | None = None,
    ) -> None:
        self.settings, self.ledger, self.rng = settings, ledger, rng or random.Random()
        self._time, self.now, self.wall = time, time.now, time.wall
        self.events = events = EventQueue(time.call_soon)
        self.send, self.broadcast, self.deliver = events.send, events.broadcast, events.deliver
        self.call_soon = time.call_soon
        self.closed = False
        self.ledger_fault: str | None = None
        """Why results cannot be stored, while they cannot."""
        self.audience: defaultdict[Topic, set[Receiver]] = defaultdict(set)
        self.results = Results(ledger, self.wall, self.run)
        self.tables = Tables()
        self.presence = Presence(self)
        self.games = Games(self, next_game_id)
        self.adjournments = Adjournments(self)
        self.offers = Offers(self)
        self.challenges = Challenges(self)
        self.requests = Requests(self)
        self.seeks = Seeks(self)
        self.pool = Pool(self)
        self.observers = Observers(self)
        self.examinations = Examinations(self)
        self.chat = Chat(self)

    def notify(self, receiver: Receiver, text: str) -> None:
        self.send(receiver, Notice(text))

    def run(self, change: Callable[[], None]) -> None:
        """Makes a change that nobody is waiting on, so that its failure is only logged."""
        try:
            change()
        except Exception:
            log.exception("a scheduled change failed")
        self.deliver()

    def call_later(self, delay: int, callback: Callable[[], None]) -> Timer:
        return self._time.call_later(delay, lambda: self.run(callback))

    @property
    def ledger_failing(self) -> bool:
        return self.ledger_fault is not None

    def note_ledger_trouble(self, cause: str | None) -> None:
        """While results cannot be stored, no rated game starts. Administrators are told why."""
        self.ledger_fault = cause
        text = LEDGER_FAILING if cause else "The database works again, and nothing was lost."
        self.broadcast(self.presence, Notice(f"**** {text} ****"))
        if cause:
            admins = (player for player in self.presence if player.account.admin)
            self.broadcast(admins, Notice(f"**** The cause: {cause} ****"))
        self.deliver()

    def note_stall(self, ms: int) -> None:
        """The clients' own clocks ran on through it, so those at a timed game are told."""
        if ms >= NOTICEABLE_STALL_MS:
            games = [game for game in self.games.live.values() if game.terms.timed]
            seated = [player for game in games for player in game.players.values()]
            text = f"The server stood still for {ms / 1000:.0f} s, which is on nobody's clock."
            self.broadcast(seated, Notice(f"**** {text} ****"))
            self.broadcast([each for game in games for each in game.gallery], ClocksHeld())
            self.deliver()

    def close(self) -> None:
        """Interrupts every game, and lets no other start."""
        self.closed = True
        self.games.interrupt_all()
