"""The scheduler against searches that take simulated time."""

import chess
import pytest

from engine import Request
from ics.bots.house import HouseBot
from ics.bots.scheduler import Job, Scheduler
from ics.bots.thinker import LOST
from ics.core.account import Account
from ics.core.terms import Terms
from ics.rules.outcome import Ending, Outcome
from ics.settings import BACHS
from tests.core.bare import BareHall
from tests.doubles import ScriptedThinker


class SlowThinker(ScriptedThinker):
    """Level 20 takes all the time that it is given, and the others `quick_ms`."""

    def __init__(self, hall, quick_ms=20):
        super().__init__()
        self.hall, self.quick_ms, self.busy_ms, self.shortened = hall, quick_ms, 0, 0

    def start(self, request, done):
        def finish():
            nonlocal timer
            timer.cancel()
            self.busy_ms += self.hall.now() - began
            self.shortened += request.level < 20 and self.hall.now() - began < self.quick_ms
            timer = None
            done(self.answer(request))

        wanted = self.quick_ms
        if request.level == 20:
            clock = request.clock
            wanted = 1000 * (clock.remaining / 20 + clock.increment) if clock else 10**9
        began = self.hall.now()
        self.requests.append(request)
        timer = self.hall.call_later(round(min(wanted, request.seconds * 1000)), finish)
        return lambda: self.hall.call_later(1, lambda: timer and finish())


@pytest.fixture
def hall():
    hall = BareHall(pool={"house_games": 0})
    hall.thinker = SlowThinker(hall)
    hall.scheduler = Scheduler(hall, hall.thinker)
    return hall


def submit(hall, answered, name, level, due, **options):
    job = Job(Request(level=level), due, lambda _: answered.append((name, hall.now())), **options)
    hall.scheduler.submit(job)
    return job


def test_the_most_urgent_request_goes_first_and_a_cancelled_one_not_at_all(hall):
    answered = []
    for name, due in (("first", 9000), ("late", 8000), ("urgent", 1000)):
        submit(hall, answered, name, 5, due)
    hall.scheduler.cancel(submit(hall, answered, "cancelled", 5, 500))
    hall.advance(10)
    assert answered == [("first", 20), ("urgent", 40), ("late", 60)]


def test_a_quick_search_does_not_wait_behind_a_deep_one(hall):
    answered = []
    submit(hall, answered, "deep", 20, 60_000), submit(hall, answered, "quick", 4, 5000)
    hall.advance(1)
    assert answered == [("quick", 20)]


def test_a_long_search_is_cut_short_for_one_that_cannot_wait_and_that_is_logged(hall, caplog):
    answered = []
    submit(hall, answered, "leisurely", 20, 100_000), submit(hall, answered, "bullet", 20, 1000)
    hall.advance(2)
    assert answered == [("leisurely", 501), ("bullet", 1000)]
    assert "overload" in caplog.text


def test_background_work_gives_way_at_once_and_is_done_again(hall):
    answered = []
    submit(hall, answered, "house", 20, 20_000, background=True)
    submit(hall, answered, "entrant", 20, 3000)
    hall.advance(30)
    assert answered == [("entrant", 3000), ("house", 20_000)]


def bot(hall, name):
    account = Account(name, 1000 + len(hall.presence), house=True, computer=True)
    return HouseBot(hall, hall.scheduler, account, BACHS[name]).player


def test_in_overload_no_bot_loses_on_time_and_the_weak_get_their_full_budgets(hall):
    js, choy = bot(hall, "JSBach"), bot(hall, "BachChoy")
    tables = [(js, Terms(1, 0))] * 4 + [(js, Terms(60, 0))] + [(choy, Terms(3, 2))] * 12
    games = [hall.games.start(hall.enter(f"P{n}"), *table) for n, table in enumerate(tables)]
    hall.events.deliver()
    for _ in range(400):
        for game in games:
            if len(game.record.plies) == 90:
                hall.games.end(game, Outcome(Ending.AGREED_DRAW))
            if not game.settling and game.turn == chess.WHITE:
                hall.games.move(game, hall.rng.choice(list(game.position.board.legal_moves)))
        hall.advance(0.2)
    endings = [game.record.outcome for game in games if game.record.outcome]
    assert not [o for o in endings if o.side == chess.BLACK and o.ending is not Ending.CHECKMATE]
    assert sum(len(game.record.plies) for game in games[:4]) > 200
    assert hall.thinker.shortened == 0


def test_a_game_between_the_strongest_bots_thinks_an_eighth_of_the_time(hall):
    hall.thinker.quick_ms = 300
    game = hall.games.start(bot(hall, "JSBach"), bot(hall, "StrongBach"), Terms(3, 2))
    hall.advance(200)
    assert game.record.outcome is None
    assert 0.10 < hall.thinker.busy_ms / hall.now() < 0.135


class FickleThinker(SlowThinker):
    """Its first search is on a worker that hangs: when stopped it is lost, and its place too."""

    threads = 2

    def start(self, request, done):
        def lose():
            self.threads = 1
            done(LOST)

        if self.requests:
            return super().start(request, done)
        self.requests.append(request)
        self.lose = lose
        return lambda: self.hall.call_later(1, lose)


def test_a_lost_search_is_done_again_in_the_time_that_is_left(hall):
    answered, thinker = [], FickleThinker(hall)
    hall.scheduler = Scheduler(hall, thinker)
    submit(hall, answered, "move", 20, 5000)
    hall.advance(2)
    thinker.lose()
    hall.advance(10)
    assert answered == [("move", 5000)]
    assert [request.seconds for request in thinker.requests] == [5, 3]


def test_an_urgent_request_gets_a_place_though_the_first_one_cleared_for_it_is_lost(hall):
    answered = []
    hall.scheduler = Scheduler(hall, FickleThinker(hall))
    for name, due in (("hung", 100_000), ("leisurely", 100_000), ("bullet", 1000)):
        submit(hall, answered, name, 20, due)
    hall.advance(2)
    assert dict(answered)["bullet"] <= 1000


def test_a_new_place_is_used_before_any_search_is_cut_short(hall):
    answered = []
    submit(hall, answered, "leisurely", 20, 9000), submit(hall, answered, "bullet", 20, 1000)
    hall.thinker.threads = 2
    hall.advance(10)
    assert answered == [("bullet", 1000), ("leisurely", 9000)]
