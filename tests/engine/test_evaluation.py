"""The evaluation, hand-made and with its network."""

import itertools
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
    assert weights.shipped_network().made_by.startswith("python -m engine.training.train ")


def test_a_file_that_is_no_network_is_refused(tmp_path):
    np.savez(tmp_path / "other.npz", inputs=np.zeros(3))
    (tmp_path / "text.npz").write_text("weights")
    (tmp_path / "cut.npz").write_bytes(weights.SHIPPED_NETWORK.read_bytes()[:1000])
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match=f"{path.name} is not a network"):
            weights.read_trained(path)


def fresh_sums(pos, inputs):
    """For White and for Black."""
    sums = np.zeros((2, network.NEURONS), int)
    for side in range(2):
        king = chess.lsb(int(pos.sides[side] & pos.pieces[5]))
        turning = 56 * side + 7 * (chess.square_file(king) > 3)
        king_rank, king_file = divmod(king ^ turning, 8)
        pieces = sorted(
            (*divmod(square ^ turning, 8), owner ^ side, kind)
            for owner, kind in itertools.product(range(2), range(6))
            for square in chess.scan_forward(int(pos.sides[owner] & pos.pieces[kind]) % 2**64)
        )
        on_squares = inputs[: network.OFFSET_INPUTS].reshape(2, 6, 8, 8, -1)
        offsets = inputs[network.OFFSET_INPUTS : network.PAIR_INPUTS].reshape(2, 6, 15, 15, -1)
        pairs = inputs[network.PAIR_INPUTS : network.TERM_INPUTS].reshape(2, 2, 6, 8, 6, 3, -1)
        for rank, file, opposing, kind in pieces:
            sums[side] += on_squares[opposing, kind, rank, file]
            sums[side] += offsets[opposing, kind, 7 + rank - king_rank, 7 + file - king_file]
        pawns = [(rank, file, opposing) for rank, file, opposing, kind in pieces if not kind]
        for (rank, file, owner), (rank2, file2, owner2) in itertools.combinations(pawns, 2):
            if abs(file2 - file) < 2:
                sums[side] += pairs[owner, owner2, rank - 1, file, rank2 - rank, 1 + file2 - file]
    return sums


def test_what_was_evaluated_before_changes_no_evaluation():
    searcher, fresh = NeuralSearcher(), NeuralSearcher()
    blank = fresh.state.tally.copy()
    for board in random_game(chess.Board(), seed=7):
        fresh.state.tally = blank
        assert evaluation(searcher, board) == evaluation(fresh, board), board.fen()


def test_the_incremental_sums_equal_fresh_ones_along_random_games():
    searcher, inputs = NeuralSearcher(), weights.shipped_network().inputs
    kept, seen = searcher.state.tally.accumulators, set()
    for seed in range(6):
        for board in random_game(chess.Board.from_chess960_pos(100 * seed + 18), seed):
            evaluation(searcher, board)
            assert (kept.of_pieces.neurons == fresh_sums(kept.pos, inputs)).all(), board.fen()
            seen.add(int(kept.pos.key))
    assert len(seen) > 500


CORRECTIONS = """
import numba
from engine.core import jit, network
from engine import weights
import numpy as np

dice, trained = np.random.default_rng(1), weights.shipped_network()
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
