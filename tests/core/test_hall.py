"""Random players do random things, and the hall must stay in order."""

import contextlib
import itertools
import logging
import random
from collections import Counter

import chess
import pytest

from ics.core.account import Account
from ics.core.events import GameEnded, Notice
from ics.core.offer import OfferKind, Seek
from ics.core.terms import Terms
from ics.errors import UserError
from ics.rules.outcome import Ending, Outcome, Status
from ics.rules.variants import VARIANTS
from tests.core.bare import BareHall, Inbox


class Crowd:
    def __init__(self, seed):
        self.rng, self.hall = random.Random(seed), BareHall(seed)
        self.guests = itertools.count()
        self.accounts = [self.hall.enter(f"P{n}", guest=n < 2).account for n in range(7)]

    def terms(self):
        rng = self.rng
        return Terms(rng.choice([0, 1]), 0, variant=rng.choice(list(VARIANTS.values())))

    def step(self):
        hall, rng = self.hall, self.rng
        account = rng.choice(self.accounts)
        me = hall.presence.get(account.name)
        if me is None or rng.random() < 0.01:
            if account.guest:  # who is someone new at each login
                place, account = self.accounts.index(account), Account(f"G{next(self.guests)}")
                self.accounts[place] = account
            hall.arrivals.arrive(account, Inbox())
            return
        other, table = rng.choice(list(hall.presence)), rng.choice([*hall.tables, None])
        deeds = [
            lambda: hall.challenges.issue(me, other, self.terms()),
            lambda: me.offers and hall.accept(rng.choice(me.offers)),
            lambda: hall.challenges.seek(Seek(next(hall.seeks.numbers), me, self.terms())),
            lambda: other.seeks and hall.challenges.take(other.seeks[0], me),
            lambda: hall.pool.enter(me, stay=rng.random() < 0.5),
            lambda: table and hall.observers.start(me, table),
            lambda: hall.observers.follow(me, other.name),
            lambda: table and hall.examinations.start(me, table.record),
            lambda: me.examining and hall.examinations.invite(me.examining, me, other),
            lambda: self.resume(me, other),
            lambda: rng.random() < 0.3 and hall.arrivals.depart(me),
            lambda: hall.advance(rng.choice([0.1, 3, 20])),
            hall.ledger.commit,
        ]
        if (game := me.game) and not game.settling and me.ready:
            kind = rng.choice([kind for kind in OfferKind if kind is not OfferKind.MATCH])
            deeds += [
                lambda: hall.games.move(game, rng.choice([*game.position.board.legal_moves]))
            ] * 5
            deeds += [
                lambda: hall.requests.ask(game, me, kind, int(kind is OfferKind.TAKEBACK))
            ] * 3
        with contextlib.suppress(UserError):
            rng.choice(deeds)()
        hall.events.deliver()

    def resume(self, me, other):
        if record := self.hall.adjournments.between(me.name, other.name):
            self.hall.challenges.issue(me, other, record.terms, resumes=record)

    def check(self):
        hall = self.hall
        seats = Counter(p.name for game in hall.games.live.values() for p in game.players.values())
        assert set(seats.values()) <= {1}
        for player in hall.presence:
            assert len(player.games) == seats[player.name]
            assert not (player.games and (player.examining or player.seeks))
            assert all(hall.tables.get(table.number) is table for table in player.observing)
            assert all(o in o.sender.offers and o in o.recipient.offers for o in player.offers)


@pytest.mark.parametrize("seed", range(4))
def test_nobody_is_in_two_games_and_every_game_ends_once(seed, caplog):
    crowd = Crowd(seed)
    for _ in range(6000):
        crowd.step()
        crowd.check()
    hall = crowd.hall
    hall.games.close()
    hall.advance(100)
    over = Counter(
        record.id
        for record, outcome in hall.ledger.settled
        if outcome.status in (Status.FINISHED, Status.ABORTED)
    )
    assert len(over) > 40 and set(over.values()) == {1}
    assert not hall.games.live
    assert [record for record in caplog.records if record.levelno >= logging.ERROR] == []


def test_nobody_hears_of_a_result_or_is_free_before_it_is_committed():
    hall = BareHall()
    ann, bob = hall.enter("Ann"), hall.enter("Bob")
    game = hall.games.start(ann, bob, Terms(rated=True))
    for move in ("f2f3", "e7e5", "g2g4"):
        hall.games.move(game, chess.Move.from_uci(move))
    hall.events.deliver()
    ann.receiver.clear()

    hall.games.move(game, chess.Move.from_uci("d8h4"))
    hall.games.end(game, Outcome(Ending.RESIGNATION, chess.BLACK))
    for _ in hall.clock.ticks(600):
        pass
    hall.events.deliver()
    assert ann.receiver == [] and not ann.free

    hall.ledger.commit()
    hall.events.deliver()
    board, end = ann.receiver
    assert board.view.diagram.san == "Qh4#" and board.view.white_ms == 182_000
    assert isinstance(end, GameEnded) and end.outcome == Outcome(Ending.CHECKMATE, chess.WHITE)
    assert ann.free


def test_one_receivers_fault_does_not_keep_an_event_from_the_next(caplog):
    class Broken:
        def receive(self, event):
            raise RuntimeError

    hall, inbox = BareHall(), Inbox()
    hall.broadcast([Broken(), inbox], Notice("hello"))
    hall.events.deliver()
    assert [event.text for event in inbox] == ["hello"]
    assert "could not deliver Notice" in caplog.text
