"""The wild starts of FICS: castling from the d-file, and armies that no game could give."""

import random

import chess
import pytest

from engine import Request, warm_up
from engine.boards import new_board
from tests.engine.games import play_out, request_for
from tests.engine.talk import Talk

OPEN = "r2k3r/8/8/8/8/8/8/R3K2R b KQkq - 0 1"
WILD_0 = "rnbkqbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"


def moves_of(bach, fen, *moves, variant="wildcastle"):
    return set(bach.perft(Request(fen, moves, variant=variant), 1))


def test_a_king_on_the_d_file_castles_by_two_steps(bach):
    assert moves_of(bach, OPEN) - moves_of(bach, OPEN, variant="chess") == {"d8b8", "d8f8"}
    for move, rank in ("d8b8", "1kr4r"), ("d8f8", "r3rk2"), ("d8h8", "r3rk2"):
        after = Request(f"{rank}/8/8/8/8/8/8/R3K2R w KQ - 1 2", variant="wildcastle")
        assert bach.perft(Request(OPEN, (move,), variant="wildcastle"), 3) == bach.perft(after, 3)
        board = new_board(OPEN, variant="wildcastle")
        board.push(chess.Move.from_uci(move))
        assert board.fen() == after.fen
    assert new_board(OPEN, variant="wildcastle").parse_san("O-O").uci() == "d8b8"


@pytest.mark.parametrize(
    ("fen", "allowed"),
    [
        ("r2k2nr/8/8/8/8/8/8/4K3 b kq - 0 1", {"d8b8"}),  # the rook's way is blocked
        ("r2k3r/8/8/8/8/8/8/2R1K3 b kq - 0 1", {"d8f8"}),  # the king's is attacked
        ("r2k3r/8/8/8/8/8/8/4K1R1 b kq - 0 1", {"d8b8", "d8f8"}),  # only the rook's is
        ("r2k3r/8/8/8/8/8/8/3RK3 b kq - 0 1", set()),
        ("r2k3r/8/8/8/8/8/8/4K3 b k - 0 1", {"d8f8"}),
    ],
)
def test_castling_has_its_usual_conditions(bach, fen, allowed):
    assert moves_of(bach, fen) & {"d8b8", "d8f8"} == allowed
    assert moves_of(bach, fen) == {
        move.uci() for move in new_board(fen, variant="wildcastle").legal_moves
    }


def test_the_protocols_board_agrees_along_random_games(bach):
    dice, castled = random.Random(1), set()
    for game in range(30):
        fen = "r2k3r/pppppppp/8/8/8/8/PPPPPPPP/" + ("R2K3R", "R3K2R")[game % 2] + " w KQkq - 0 1"
        board = new_board(fen, variant="wildcastle")
        while board.ply() < 12 and (legal := list(board.legal_moves)):
            assert bach.perft(request_for(board), 1).keys() == {move.uci() for move in legal}
            move = dice.choice(legal + 2 * list(board.generate_castling_moves()))
            castled |= {move.uci()} if board.is_castling(move) else set()
            board.push(move)
    assert castled == {"d1b1", "d1f1", "e1c1", "e1g1", "d8b8", "d8f8"}


@pytest.mark.parametrize(
    ("variant", "fen"),
    [
        ("wildcastle", WILD_0),
        ("chess", "qqqkqqqq/pppppppp/8/8/8/8/PPPPPPPP/QQQKQQQQ w - - 0 1"),
        ("chess", "RNBKQBNR/PPPPPPPP/8/8/8/8/pppppppp/rnbkqbnr w - - 0 1"),
        ("chess", "rnbqkbnr/8/8/PPPPPPPP/pppppppp/8/8/RNBQKBNR w KQkq - 0 1"),
    ],
)
def test_a_strong_level_beats_a_weak_one(bach, variant, fen):
    board = new_board(fen, variant=variant)
    assert play_out(bach, board, {"nodes": 4000}, {"level": 3, "seed": 1}) == "1-0"


def test_both_protocols_take_the_castling():
    warm_up()
    with Talk() as talk:
        talk.send("setoption name UCI_Variant value wildcastle", f"position fen {OPEN} moves d8f8")
        # The rook has come to e8, so White has only four ways out of check.
        assert talk.ask("go perft 1", until="Nodes searched")[-1] == "Nodes searched: 4"
    with Talk() as talk:
        talk.send("xboard", "variant wildcastle", "force", "sd 2")
        talk.send("setboard r2k3r/8/8/8/8/8/8/6K1 b q - 0 1", "d8f8", "d8b8")
        assert talk.ask("ping 1", until="pong") == ["Illegal move: d8f8", "pong 1"]
