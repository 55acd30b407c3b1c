"""The hall by itself, with no sockets or database, for tests that play thousands of games."""

import itertools
import random

from ics.core.account import Account
from ics.core.hall import Hall
from ics.core.ratings import Rating
from ics.rules.variants import Category
from ics.settings import Settings
from tests.doubles import HandClock


class BareClock(HandClock):
    def call_soon(self, callback):
        self.call_later(0, callback)


class HandLedger:
    """Commits when it is told to."""

    def __init__(self):
        self.settled = []
        self._waiting = []

    def revise(self, record):
        pass

    log_move = revise

    def remember(self, account, *fields):
        pass

    def settle(self, record, entries, then):
        self.settled.append((record, record.outcome))
        self._waiting.append(then)

    def commit(self):
        while self._waiting:
            self._waiting.pop(0)()


class Inbox(list):
    receive = list.append
    __hash__ = object.__hash__


class BareHall(Hall):
    def __init__(self, seed=1, **sections):
        self.clock = BareClock()
        settings = Settings.model_validate(sections)
        super().__init__(settings, self.clock, HandLedger(), rng=random.Random(seed))
        self._account_ids = itertools.count(1)

    def enter(self, name, rating=None, *, guest=False, **flags):
        account = Account(name, None if guest else next(self._account_ids), **flags)
        if rating:
            account.ratings[Category.POOL] = Rating(rating, rd=60)
        player = self.arrivals.arrive(account, Inbox())
        self.arrivals.make_ready(player)
        return player

    def advance(self, seconds):
        self.events.deliver()
        self.ledger.commit()
        for _ in self.clock.ticks(seconds):
            self.ledger.commit()
