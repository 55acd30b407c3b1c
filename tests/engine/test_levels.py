from dataclasses import replace
from itertools import pairwise

import chess
import pytest

from engine import Engine, Request
from engine.levels import BACHS, LEVELS, handicap
from tests.engine.games import play_out


def test_each_level_is_held_back_less_than_the_last():
    handicaps = [handicap(Request(level=level), 40, (30, 30)) for level in LEVELS]
    for weaker, stronger in pairwise(handicaps):
        assert stronger.nodes is None or weaker.nodes < stronger.nodes
        assert weaker.noise >= stronger.noise and weaker.blindness >= stronger.blindness
    assert list(BACHS.values()) == sorted(BACHS.values(), reverse=True)


@pytest.mark.parametrize(("stronger", "weaker"), [(7, 1), (12, 4), (17, 9)])
def test_a_bach_beats_those_well_below_it(bach, stronger, weaker):
    results = [
        play_out(bach, chess.Board(), {"level": weaker, "seed": n}, {"level": stronger, "seed": n})
        for n in range(4)
    ]
    assert results.count("0-1") >= 3


def test_a_weak_level_gains_nothing_from_earlier_searches(bach):
    request = Request(moves=("e2e4", "e7e5"), level=9, seed=1)
    fresh = Engine().think(request)
    bach.think(Request(moves=request.moves, depth=13))
    assert replace(bach.think(request), seconds=0) == replace(fresh, seconds=0)


@pytest.mark.parametrize("level", [1, 12, 20])
def test_seeds_vary_the_opening(bach, level):
    def opening(seed):
        moves = ()
        bach.new_game()
        for _ in range(4):
            moves += (bach.think(Request(moves=moves, level=level, depth=8, seed=seed)).move,)
        return moves

    assert len({opening(seed) for seed in range(10)}) >= 5
    assert opening(3) == opening(3)


@pytest.mark.parametrize(
    "fen",
    [
        "8/8/8/4k3/8/8/8/KQ6 w - - 0 1",
        "8/8/8/4k3/8/8/8/KR6 w - - 0 1",
        "8/8/8/4k3/8/8/8/KBB5 w - - 0 1",
        "8/8/4k3/8/8/4K3/4P3/8 w - - 0 1",
        "8/5p2/5k2/8/8/8/8/KR6 w - - 0 1",
    ],
)
def test_the_weakest_level_finishes_a_won_ending_against_good_defence(bach, fen):
    assert play_out(bach, chess.Board(fen), {"level": 1, "seed": 1}, {"nodes": 10_000}) == "1-0"


def test_a_strong_level_mates_with_bishop_and_knight(bach):
    board = chess.Board("8/8/8/4k3/8/8/8/KBN5 w - - 0 1")
    assert play_out(bach, board, {"level": 19}, {"nodes": 10_000}) == "1-0"
