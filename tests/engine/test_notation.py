import random

import chess
import pytest

from engine import Request
from engine.notation import read_fen


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("", "expected board"),
        ("8/8/8/8/8/8/8/K6k", "expected board"),
        ("8/8/8/8/8/8/8/K6k w - - -1 1", "expected board"),
        ("8/8/8/8/8/8/K6k w - - 0 1", "8 ranks"),
        ("8/8/8/8/8/8/8/K7k w - - 0 1", "8 ranks"),
        ("8/8/8/8/8/8/8/KX5k w - - 0 1", "'X' is not a piece"),
        ("8/8/8/8/8/8/8/K7 w - - 0 1", "one king"),
        ("P7/8/8/8/8/8/8/K6k w - - 0 1", "pawn"),
        ("k7/8/8/8/8/NNNNNNNN/NNNNNNNN/K7 w - - 0 1", "more than 16"),
        ("k7/8/8/8/8/8/8/R6K w - - 0 1", "in check"),
    ],
)
def test_a_bad_fen_is_refused_with_its_cause(bach, fen, cause):
    with pytest.raises(ValueError, match=cause):
        bach.think(Request(fen, depth=1))


@pytest.mark.parametrize("move", ["e2e5", "0000", "", "e4", "e2e4q", "e1g1", "é2e4", "a1a1"])
def test_an_illegal_move_is_refused(bach, move):
    with pytest.raises(ValueError, match="illegal move"):
        bach.think(Request(moves=("g1f3", "g8f6", move), depth=1))


def test_a_fen_may_be_short_or_untidy():
    assert read_fen("\t8/8/8/8/8/8/8/K6k  b\r\n") == read_fen("8/8/8/8/8/8/8/K6k b - - 0 1")


def test_rights_that_the_board_rules_out_are_dropped():
    setup = read_fen("r2k3r/8/8/3P4/8/8/8/R3K1R1 w KQkq e6 0 1")
    assert (setup.castling, setup.en_passant) == (chess.BB_A1, 0)


def test_castling_is_read_either_way_and_written_as_asked(bach):
    fen = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
    assert bach.perft(Request(fen, ("e1g1",)), 2) == bach.perft(Request(fen, ("e1h1",)), 2)
    assert {"e1g1", "e1c1"} <= bach.perft(Request(fen), 1).keys()
    assert {"e1h1", "e1a1"} <= bach.perft(Request(fen, chess960=True), 1).keys()


def test_a_mangled_fen_is_refused_or_played_as_python_chess_would(bach):
    dice, played = random.Random(4), 0
    for _ in range(4000):
        fen = list("r3k2r/pP1p1ppp/n7/2pP4/4q3/b4N2/P1P1BPPP/R2QK2R w KQkq c6 0 9")
        for _ in range(dice.randint(1, 3)):
            fen[dice.randrange(len(fen))] = dice.choice("pnbrqkPNBRQK1123/ -w")
        fen = "".join(fen)
        try:
            board = chess.Board(fen)
        except ValueError:
            board = None
        valid = board is not None and board.is_valid()
        try:
            move = bach.think(Request(fen, depth=2)).move
        except ValueError:
            assert not valid, fen
            continue
        if valid:
            assert bach.perft(Request(fen), 1).keys() == {m.uci() for m in board.legal_moves}
            assert move is None or board.parse_uci(move)
            played += 1
    assert played > 100
