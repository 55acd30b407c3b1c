import random
from dataclasses import replace

import chess
import pytest

from ics.client import wire
from ics.client.game import budget, same_position
from ics.rules.variants import CHESS
from tests.variants import ANTICHESS, CHESS960

BOARD = (
    "<12> rnbqkbnr ppp-p-pp -------- ---pPp-- -------- -------- PPPP-PPP RNBQKBNR"
    " W 5 1 0 0 1 0 7 Ann Bob 1 3 2 39 39 179500 60000 3 P/f7-f5 (0:01.250) f5 0 1 0"
)
END = "{Game 7 (Ann vs. Bob) Bob checkmated} 1-0"


def test_a_board():
    view = wire.parse(BOARD)
    assert view.board.fen() == "rnbqkbnr/ppp1p1pp/8/3pPp2/8/8/PPPP1PPP/RNBQKBNR w Kq f6 0 3"
    assert (view.number, view.minutes, view.increment, view.last_move) == (7, 3, 2, "f5")
    assert view.clocks == {chess.WHITE: 179.5, chess.BLACK: 60}


@pytest.mark.parametrize(
    "line", [BOARD, END, "<pf> 7 w=Ann t=draw p=#", "The game is suicide: so."]
)
def test_chat_cannot_pass_for_the_server(line):
    assert wire.parse(line)
    assert wire.parse(f"Eve tells you: {line}") is None


@pytest.mark.parametrize(
    ("terms", "clock", "variant"),
    [
        ("Ann (1500) [white] Bob (----) unrated blitz 2 12", (2, 12), CHESS),
        ("Ann (1500) Bob (1480) unrated untimed", (0, 0), CHESS),
        ("Ann (1500) Bob (1480) rated wild 2 12 Loaded from wild/fr", (2, 12), CHESS960),
        ("Ann (1500) Bob (1480) rated wild 2 12 Loaded from wild/7", (2, 12), None),
        ("Ann (1500) Bob (1480) rated suicide 2 12", (2, 12), ANTICHESS),
    ],
)
def test_a_challenge_has_a_clock_and_a_variant(terms, clock, variant):
    announced = wire.parse("The game is antichess: captures are compulsory.")
    offer = wire.parse(f"<pf> 7 w=Ann t=match p={terms}", announced=announced)
    assert (offer.clock, offer.variant) == (clock, variant)


def test_a_board_agrees_with_a_game_in_which_the_inner_rook_may_castle():
    ranks = "-------k" + " --------" * 6 + " RRK-----"
    shown = wire.parse(f"<12> {ranks} W -1 0 1 0 0 0 7{BOARD.partition(' 0 7')[2]}", CHESS960).board
    assert same_position(shown, CHESS960.board("7k/8/8/8/8/8/8/RRK5 w B - 0 3"))
    assert not same_position(shown, CHESS960.board("7k/8/8/8/8/8/8/RRK5 w - - 0 3"))


def test_the_engine_is_never_told_of_more_time_than_it_has():
    rng, view = random.Random(1), wire.parse(BOARD)
    for _ in range(1000):
        left, lag, elapsed = 10 ** rng.uniform(-1, 3.5), rng.random(), rng.random() / 20
        clocks = dict.fromkeys(chess.COLORS, left)
        limits, patience = budget(
            replace(view, clocks=clocks, increment=rng.randrange(30)), elapsed, lag
        )
        assert 0 < limits.clock.mine < left - elapsed
        assert 0 < patience < left - elapsed


def test_lag_is_kept_in_hand_when_there_is_no_increment():
    view = wire.parse(BOARD)
    assert budget(view, 1, 0.25)[0].clock.mine == 178
    assert budget(replace(view, increment=0), 1, 0.25)[0].clock.mine == 173


def test_a_long_clock_does_not_tempt_the_engine_past_the_first_move_limit():
    clocks = dict.fromkeys(chess.COLORS, 7200)
    limits, patience = budget(
        replace(wire.parse(BOARD), clocks=clocks, increment=60, ticking=False), 0, 0
    )
    assert limits.clock.mine / 30 + limits.clock.increment < patience < 15
