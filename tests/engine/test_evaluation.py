"""The evaluation, hand-made and with its network."""

import platform
import re

import chess
import numpy as np
import pytest

from engine import weights
from engine.core import network
from engine.core.memory import Table
from engine.notation import read_fen
from engine.searcher import NeuralSearcher, Searcher
from tests.engine.games import random_boards, random_game
from tests.engine.test_player import python

TABLE = Table(1)


def evaluation(searcher, board):
    searcher.set_position(read_fen(board.fen(), board.chess960))
    searcher.forget()
    TABLE.clear()
    searcher.begin(TABLE)
    searcher.deepen(1)
    return int(searcher.state.frames[0].static)


@pytest.mark.parametrize("kind", [Searcher, NeuralSearcher])
def test_neither_colour_nor_wing_is_favoured(kind):
    searcher = kind()
    for board in random_boards(150, seed=5):
        board.castling_rights = board.halfmove_clock = 0
        twins = board, board.mirror(), board.transform(chess.flip_horizontal)
        assert len({evaluation(searcher, twin) for twin in twins}) == 1, board.fen()


def test_weights_survive_their_file(tmp_path):
    weights.write(tmp_path / "weights.json", weights.read(), "a test")
    assert weights.read(tmp_path / "weights.json") == weights.read() != weights.guessed()


def test_the_shipped_network_is_small_and_says_what_made_it():
    assert weights.SHIPPED_NETWORK.stat().st_size < 2_000_000
    assert weights.read_trained().made_by.startswith("python -m engine.training.train ")


def test_a_file_that_is_no_network_is_refused(tmp_path):
    np.savez(tmp_path / "other.npz", inputs=np.zeros(3))
    (tmp_path / "text.npz").write_text("weights")
    (tmp_path / "cut.npz").write_bytes(weights.SHIPPED_NETWORK.read_bytes()[:1000])
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match=f"{path.name} is not a network"):
            weights.read_trained(path)


def fresh_sums(pos, inputs):
    """For White, White mirrored, Black, and Black mirrored."""
    sums = np.zeros((4, network.NEURONS), int)
    for view, turning in enumerate((0, 7, 56, 63)):
        for side in range(2):
            for kind in range(6):
                squares = int(pos.sides[side] & pos.pieces[kind]) % 2**64
                for square in chess.scan_forward(squares):
                    opposing = side != view // 2
                    sums[view] += inputs[64 * (6 * opposing + kind) + (square ^ turning)]
    return sums


def test_what_was_evaluated_before_changes_no_evaluation():
    searcher, fresh = NeuralSearcher(), NeuralSearcher()
    blank = fresh.state.tally.copy()
    for board in random_game(chess.Board(), seed=7):
        fresh.state.tally = blank
        assert evaluation(searcher, board) == evaluation(fresh, board), board.fen()


def test_the_incremental_sums_equal_fresh_ones_along_random_games():
    searcher, inputs = NeuralSearcher(), weights.read_trained().inputs
    kept, seen = searcher.state.tally.accumulators, set()
    for seed in range(6):
        for board in random_game(chess.Board.from_chess960_pos(100 * seed + 18), seed):
            evaluation(searcher, board)
            assert (kept.views == fresh_sums(kept.pos, inputs)).all(), board.fen()
            seen.add(int(kept.pos.key))
    assert len(seen) > 500


CORRECTIONS = """
import numba
from engine.core import jit, network
from engine import weights
import numpy as np

dice, trained = np.random.default_rng(1), weights.read_trained()
net, kept, terms, pawns, pos = map(jit.allocate, (
    network.Network, network.Accumulators, network.Terms, network.Hidden, network.Position
))
net.inputs[:], net.outputs[:] = trained.inputs, trained.outputs
terms.length, terms.of_pawns = 60, 20
terms.listed[:] = 1 << 16 | dice.integers(0, 900, len(terms.listed))
pos.sides[:] = 0xFF10, 0x02FF << 48
pos.pieces[0], pos.pieces[5] = 0xFF << 48 | 0xFF00, 2 << 56 | 16
pos.board[4] = pos.board[57] = 5
run = numba.njit(_nrt=False)(lambda *records: network.corrections(*records))
print(run(net, kept, terms, pawns, pos))
print(*run.inspect_asm().values())
"""


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="it reads x86-64 code")
def test_it_uses_vector_instructions_and_is_right_without_them():
    answer, code = python(CORRECTIONS).split("\n", 1)
    assert re.search("pmaddwd|vpdpwssd", code) and "paddw" in code
    bare = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "-sse,-sse2,-mmx"}
    plain_answer, plain_code = python(CORRECTIONS, **bare).split("\n", 1)
    assert not re.search("%[xyz]?mm", plain_code)
    assert plain_answer == answer != "(0, 0)"
