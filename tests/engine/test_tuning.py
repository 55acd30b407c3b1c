"""The tuners of the hand-made evaluation and of the search's margins."""

import random

import chess
import numpy as np
import pytest

from bench import engine_games, engine_margins, engine_tune
from engine import weights
from engine.core.memory import Table
from engine.searcher import Searcher
from tests.engine.test_evaluation import evaluation


@pytest.fixture(scope="module")
def searcher():
    return Searcher(weights.guessed())


@pytest.fixture(scope="module")
def games(searcher):
    dice = random.Random(1)
    return [engine_games.play_game(searcher, Table(1), 100, dice) for _ in range(60)]


def test_the_tuners_features_add_up_to_the_evaluation(searcher, games):
    guesses = np.array(weights.guessed(), float).ravel()
    checked = 0
    for game in games[:5]:
        # Sampling one searched position at a time shows which board each row belongs to.
        result, *record = game.split()
        moves, board = [each.partition(":")[0] for each in record], chess.Board()
        for ply, move in enumerate(moves):
            data = engine_tune.sample([" ".join([result, *moves[:ply], f"{move}:0"])], searcher)
            for for_white in engine_tune.evaluations(data, guesses):
                board.halfmove_clock = 0
                sign = 1 if board.turn else -1
                assert sign * for_white == pytest.approx(evaluation(searcher, board), abs=1)
                checked += 1
            board.push_uci(move)
    assert checked > 100


def test_the_tuner_recovers_a_planted_weight(searcher, games):
    data = engine_tune.sample(games, searcher)
    planted = np.array(weights.guessed(), float).ravel()
    planted[0] += 40  # the middlegame's tempo
    data.results[:] = engine_tune.expectation(engine_tune.evaluations(data, planted), 130)
    fitted = engine_tune.fit(data, scale=130, trust=0, straying=1e-5, roughness=1e-5)
    assert np.abs(fitted - planted).max() < 2


def test_one_match_tells_several_changes_apart():
    dice = np.random.default_rng(1)
    deals, planted = dice.integers(0, 2, (4000, 3)), np.array([30, 0, -20])
    elos = (2 * deals - 1) @ planted + dice.normal(0, 200, len(deals))
    gains, intervals = engine_margins.fit(deals.tolist(), elos)
    assert (np.abs(gains - planted) < intervals).all()
    assert intervals == pytest.approx(1.96 * 200 / 4000**0.5, rel=0.05)
