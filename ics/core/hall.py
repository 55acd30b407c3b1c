"""The playing hall: everyone present, all that they are doing, and the events on their way."""

import random

from ics.core.adjournments import Adjournments
from ics.core.arrivals import Arrivals
from ics.core.challenges import Challenges
from ics.core.chat import Chat
from ics.core.delivery import EventQueue
from ics.core.events import ClocksHeld, Notice
from ics.core.examinations import Examinations
from ics.core.games import Games
from ics.core.observers import Observers
from ics.core.offer import Challenge, Offer
from ics.core.offers import Offers
from ics.core.pool import Pool
from ics.core.presence import Presence
from ics.core.requests import Requests
from ics.core.results import Ledger, Results
from ics.core.seeks import Seeks
from ics.core.tables import Tables
from ics.core.timers import TimeSource
from ics.settings import Settings

LEDGER_FAILING = (
    "The server cannot write to its database. Games go on, but results and new rated games wait."
)
NOTICEABLE_STALL_MS = 1000


class Hall:
    """Joins the parts, each of which knows only those made before it."""

    def __init__(
        self,
        settings: Settings,
        time: TimeSource,
        ledger: Ledger,
        *,
        next_id: int = 1,
        rng: random.Random | None = None,
    ) -> None:
        self.settings, self.ledger = settings, ledger
        self.rng = rng = rng or random.Random()
        self.now, self.wall = time.now, time.wall
        self.call_later, self.call_soon = time.call_later, time.call_soon
        play, limits = settings.play, settings.limits
        self.events = events = EventQueue(time.call_soon)
        self.send, self.broadcast, self.notify = events.send, events.broadcast, events.notify
        self.results = results = Results(ledger, time.wall)
        self.tables = tables = Tables()
        self.presence = presence = Presence(rng, events)
        self.offers = offers = Offers(events)
        self.observers = Observers(limits, events)
        self.seeks = seeks = Seeks(limits, events, presence)
        self.chat = Chat(events, presence)
        self.adjournments = stored = Adjournments(events, presence, results)
        self.examinations = Examinations(events, tables, self.observers)
        activities = presence, offers, seeks, self.observers, self.examinations
        self.games = games = Games(
            play, limits, time, rng, ledger, events, results, tables, *activities, stored, next_id
        )
        self.challenges = Challenges(limits, offers, seeks, stored, games)
        self.requests = Requests(limits, offers, stored, games)
        self.pool = Pool(settings.pool, time, events, results, games)
        self.arrivals = Arrivals(
            play, time, ledger, events, *activities, self.chat, games, self.pool
        )

    def accept(self, offer: Offer) -> None:
        if isinstance(offer, Challenge):
            self.challenges.accept(offer)
        else:
            self.requests.accept(offer)

    def note_ledger_trouble(self, cause: str | None) -> None:
        """While results cannot be stored, no rated game starts. Administrators are told why."""
        self.results.fault = cause
        text = LEDGER_FAILING if cause else "The database works again, and nothing was lost."
        self.broadcast(self.presence, Notice(text, urgent=True))
        if cause:
            admins = (player for player in self.presence if player.account.admin)
            self.broadcast(admins, Notice(f"The cause: {cause}", urgent=True))

    def note_stall(self, ms: int) -> None:
        """The clients' own clocks ran on through it, so those at a timed game are told."""
        if ms >= NOTICEABLE_STALL_MS:
            games = [game for game in self.games.live.values() if game.terms.timed]
            seated = [player for game in games for player in game.players.values()]
            text = f"The server stood still for {ms / 1000:.0f} s, which is on nobody's clock."
            self.broadcast(seated, Notice(text, urgent=True))
            self.broadcast([each for game in games for each in game.spectators], ClocksHeld())
