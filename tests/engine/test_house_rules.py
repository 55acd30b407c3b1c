"""AntiBach's house rules, and its plain count of pieces."""

import random

import pytest

from engine import Engine, Request, Solver, warm_up
from engine.boards import new_board
from engine.request import START_FEN
from tests.engine.games import play_out, request_for
from tests.engine.talk import Talk

ALL = "superqueen noenpassant queenonly"
PASSED = "8/8/8/pP6/8/8/8/8 w - a6 0 1"
WALLED_IN = "QBBBBBBB/PPPPPPPP/8/8/8/8/8/7k w - - 0 1"
SCRAMBLED = "1qQ1n2R/p1b2Pp1/1PN1p1kB/r1P2p1Q/2pK1P1p/P1n1R1p1/1Pb1p1PB/r4N2 w - - 0 1"


@pytest.mark.parametrize(
    ("rules", "fen", "moves"),
    [
        ("superqueen", "8/8/8/8/8/1p6/2p5/Q7 w - - 0 1", "a1b3 a1c2"),
        ("superqueen", WALLED_IN, "a8b6"),
        ("", WALLED_IN, ""),
        ("", PASSED, "b5a6"),
        ("noenpassant", PASSED, "b5b6"),
        ("", "8/P7/8/8/8/8/8/7k w - - 0 1", "a7a8q a7a8r a7a8b a7a8n a7a8k"),
        ("queenonly", "8/P7/8/8/8/8/8/7k w - - 0 1", "a7a8q"),
        ("queenonly", "1r6/P7/8/8/8/8/8/7k w - - 0 1", "a7b8q"),
    ],
)
def test_the_moves_are_as_worked_out_by_hand(bach, rules, fen, moves):
    legal = set(bach.perft(Request(fen, variant=f"suicide {rules}"), 1))
    assert legal == set(moves.split())


@pytest.mark.parametrize("rules", [*ALL.split(), ALL])
def test_the_protocols_board_agrees_along_random_games(bach, rules):
    dice, differences = random.Random(3), 0
    for _ in range(15):
        board, usual = (new_board(START_FEN, variant=f"antichess {each}") for each in (rules, ""))
        while board.ply() < 100:
            legal = sorted(move.uci() for move in board.legal_moves)
            assert sorted(bach.perft(request_for(board), 1)) == legal, board.fen()
            differences += legal != sorted(move.uci() for move in usual.legal_moves)
            if not legal:
                break
            usual.push(board.push_uci(dice.choice(legal)))
    assert differences


def test_a_queen_that_can_only_leap_is_not_stalemated(bach):
    fen = WALLED_IN.replace(" w ", " b ")
    assert bach.think(Request(fen, variant="antichess", depth=1)).mate == -1
    assert bach.think(Request(fen, variant="antichess superqueen", depth=1)).mate is None


@pytest.mark.parametrize("same_value", [False, True])
@pytest.mark.parametrize("fen", [START_FEN, SCRAMBLED])
def test_every_level_plays_by_them(bach, fen, same_value):
    for level in range(1, 21):
        board = new_board(fen, variant=f"suicide {ALL}")
        side = {"level": level, "seed": level, "nodes": 500, "same_value": same_value}
        play_out(bach, board, side, side)  # the board refuses an illegal move
        assert board.ply() > 10


def test_the_book_is_only_for_the_usual_game(bach):
    def source(variant, **more):
        return bach.think(Request(variant=variant, depth=2, **more)).source

    assert source("suicide") == "book"
    assert source("suicide superqueen") == source("suicide", same_value=True) == "search"


def test_same_value_counts_pieces_whatever_they_are():
    bach = Engine()

    def score(board, same_value):
        fen = f"{board} w - - 0 1"
        return bach.think(Request(fen, variant="suicide", depth=1, same_value=same_value)).score

    boards = "5kkk/8/8/8/8/8/P7/8", "5nnr/8/8/8/8/8/P7/8"
    assert len({score(board, False) for board in boards}) == 2
    assert [score(board, True) for board in boards] == [200, 200]
    assert score("7k/8/8/8/8/8/PP6/8", True) == -100


def test_the_solver_knows_them():
    fen = "8/8/8/8/8/8/2n5/Q7 w - - 0 1"  # the superqueen must take the last piece
    found = Solver(memory_mb=16).solve(Request(fen, variant="suicide superqueen", nodes=10_000))
    assert (found.proof, found.line) == ("loss", ("a1c2",))


def test_both_protocols_have_options_for_them():
    warm_up()
    warm_up("antichess")
    with Talk() as talk:
        assert "option name Same Value type check default false" in talk.ask("uci", until="uciok")
        talk.send("setoption name No En Passant value true", "setoption name Same Value value true")
        talk.send("setoption name UCI_Variant value suicide", f"position fen {PASSED}")
        assert talk.ask("go depth 1", until="bestmove")[-1].startswith("bestmove b5b6")
        talk.send("setoption name OwnBook value false")  # which would vary the opening
        talk.send("position fen 5kkk/8/8/8/8/8/P7/8 w - - 0 1")
        assert " score cp 200 " in talk.ask("go depth 1", until="bestmove")[-2]
    with Talk() as talk:
        features = talk.ask("xboard", "protover 2", until="feature done=1")
        assert 'feature option="Superqueen -check 0"' in features
        talk.send("option Superqueen=1", "new", "variant giveaway", "force", "sd 1")
        talk.send("setboard 6k1/8/8/8/8/8/2n5/Q7 w - - 0 1")
        assert talk.ask("go", until="move")[-1] == "move a1c2"
