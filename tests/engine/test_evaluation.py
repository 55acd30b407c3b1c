"""The evaluation, and the tuner that fits it."""

import random

import chess
import numpy as np
import pytest

from bench import engine_games, engine_tune
from engine import weights
from engine.core.memory import Table
from engine.notation import read_fen
from engine.searcher import Searcher
from tests.engine.games import random_boards

# In the process that compiles the engine, Numba remarks that one tally extends the other.
pytestmark = pytest.mark.filterwarnings("ignore::numba.NumbaExperimentalFeatureWarning")


@pytest.fixture(scope="module")
def searcher():
    return Searcher(weights.guessed())


def evaluation(searcher, board):
    searcher.set_position(read_fen(board.fen()))
    searcher.forget()
    searcher.begin(Table(1))
    searcher.deepen(1)
    return int(searcher.state.frames[0].static)


def test_neither_colour_nor_wing_is_favoured():
    searcher = Searcher()
    for board in random_boards(150, seed=5):
        board.castling_rights = board.halfmove_clock = 0
        twins = board, board.mirror(), board.transform(chess.flip_horizontal)
        assert len({evaluation(searcher, twin) for twin in twins}) == 1, board.fen()


def test_weights_survive_their_file(tmp_path):
    weights.write(tmp_path / "weights.json", weights.read(), "a test")
    assert weights.read(tmp_path / "weights.json") == weights.read() != weights.guessed()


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
