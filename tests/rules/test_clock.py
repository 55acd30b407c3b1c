import random

import chess
from hypothesis import given
from hypothesis import strategies as st

from ics.core.terms import Terms
from ics.rules.clock import LagQuota
from ics.rules.outcome import Ending, Outcome
from tests.core.bare import BareHall


@given(st.integers(1, 3), st.integers(0, 5), st.lists(st.integers(0, 29_999), max_size=30))
def test_the_clock_keeps_the_same_account_as_a_pencil(minutes, increment, thoughts):
    hall, rng = BareHall(), random.Random(3)
    game = hall.games.start(hall.enter("Ann"), hall.enter("Bob"), Terms(minutes, increment))
    left = dict.fromkeys(chess.COLORS, minutes * 60_000)
    for ply, thought in enumerate(thoughts):
        turn = game.turn
        if ply >= 2 and thought >= left[turn]:
            hall.advance((left[turn] - 1) / 1000)
            assert game.record.outcome is None
            hall.advance(0.001)
            assert game.record.outcome == Outcome(Ending.TIME, turn)
            assert game.record.clocks == left | {turn: 0}
            return
        hall.advance(thought / 1000)
        hall.games.move(game, rng.choice(list(game.position.board.legal_moves)))
        if ply >= 2:
            left[turn] += increment * 1000 - thought
        assert (game.record.outcome, game.record.clocks) == (None, left)


def test_a_move_that_comes_after_the_flag_loses_even_before_the_timer_rings():
    hall = BareHall()
    game = hall.games.start(hall.enter("Ann"), hall.enter("Bob"), Terms(1, 0))
    for move in ("f2f3", "e7e5", "g2g4"):
        hall.games.move(game, chess.Move.from_uci(move))
    hall.clock.ms += 60_000
    hall.games.move(game, chess.Move.from_uci("d8h4"))
    hall.ledger.commit()
    assert game.record.outcome == Outcome(Ending.TIME, chess.BLACK)
    assert len(game.record.plies) == 3


@given(st.lists(st.tuples(st.integers(0, 20_000), st.integers(-5000, 20_000)), max_size=60))
def test_no_claim_gains_more_than_the_quota(moves):
    quota = LagQuota(refill=150, reserve=1500)
    forgiven = [quota.forgive(measured, claimed) for measured, claimed in moves]
    assert all(0 <= lag <= min(1500, move[0]) for lag, move in zip(forgiven, moves, strict=True))
    assert sum(forgiven) <= 1500 + 150 * len(moves)


def test_steady_lag_within_the_refill_is_forgiven_for_ever():
    quota = LagQuota(refill=150, reserve=1500)
    assert {quota.forgive(2150, 2000) for _ in range(200)} == {150}
