"""The playing hall: everyone present, all that they are doing, and the events on their way."""

import logging
import random
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Protocol

import chess

from ics.core.account import Account
from ics.core.adjournments import Adjournments
from ics.core.challenges import Challenges
from ics.core.chat import Chat
from ics.core.events import Event, Notice
from ics.core.examination import Examinations
from ics.core.games import Games
from ics.core.observers import Observers
from ics.core.offers import Offers
from ics.core.player import Receiver
from ics.core.pool import Pool
from ics.core.presence import Presence
from ics.core.record import GameRecord
from ics.core.requests import Requests
from ics.core.seeks import Seeks
from ics.core.tables import Tables
from ics.core.timers import Timer, TimeSource
from ics.core.topics import Topic
from ics.settings import Settings

log = logging.getLogger(__name__)

LEDGER_FAILING = (
    "The server cannot write to its database. Games go on, but results and new rated games wait."
)


class Ledger(Protocol):
    """Where the hall's changes are made lasting. No call waits."""

    def open(self, record: GameRecord) -> None:
        """A new game has begun."""

    def log_move(self, record: GameRecord) -> None:
        """A live game has one more ply."""

    def revise(self, record: GameRecord) -> None:
        """A live game has changed in some other way."""

    def settle(
        self, record: GameRecord, accounts: dict[chess.Color, Account], then: Callable[[], None]
    ) -> None:
        """Commits a game's end and both players' ratings as one, and only then calls back."""

    def remember(self, account: Account, *fields: str) -> None:
        """Those fields of an account have changed."""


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
        self._outbox: deque[tuple[Receiver, Event]] = deque()
        self._delivering = False
        self.closed = False
        self.ledger_failing = False
        self.audience: defaultdict[Topic, set[Receiver]] = defaultdict(set)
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

    def send(self, receiver: Receiver, event: Event) -> None:
        self._outbox.append((receiver, event))

    def broadcast(self, receivers: Iterable[Receiver], event: Event) -> None:
        self._outbox.extend([(receiver, event) for receiver in receivers])

    def notify(self, receiver: Receiver, text: str) -> None:
        self.send(receiver, Notice(text))

    def deliver(self) -> None:
        """Hands out the queued events in order. Those that a receiver causes join the queue."""
        if self._delivering:
            return
        self._delivering = True
        try:
            while self._outbox:
                receiver, event = self._outbox.popleft()
                try:
                    receiver.receive(event)
                except Exception:
                    log.exception("could not deliver %s", type(event).__name__)
        finally:
            self._delivering = False

    def run(self, change: Callable[[], None]) -> None:
        """Makes a change that nobody is waiting on, so that its failure is only logged."""
        try:
            change()
        except Exception:
            log.exception("a scheduled change failed")
        self.deliver()

    def call_later(self, delay: int, callback: Callable[[], None]) -> Timer:
        return self._time.call_later(delay, lambda: self.run(callback))

    def note_ledger_trouble(self, failing: bool) -> None:
        """While results cannot be stored, no rated game starts."""
        self.ledger_failing = failing
        text = LEDGER_FAILING if failing else "The database works again, and nothing was lost."
        self.broadcast(self.presence, Notice(f"**** {text} ****"))
        self.deliver()

    def close(self) -> None:
        """Interrupts every game, and lets no other start."""
        self.closed = True
        self.games.interrupt_all()
