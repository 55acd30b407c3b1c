"""The compiled move generator, against published counts and against python-chess."""

import random

import chess
import pytest

from engine.boards import new_board
from engine.notation import read_fen, write_move
from engine.request import MATE_SCORE
from engine.searcher import Searcher
from tests.outside import data_file


@pytest.fixture(scope="module")
def searcher():
    return Searcher()


def perft_cases(name):
    for line in data_file(name).read_text().splitlines():
        word, _, rest = line.partition(" ")
        if word == "epd":
            fen = rest
        elif word == "perft":
            depth, leaves = map(int, rest.split())
            yield fen, depth, leaves


@pytest.mark.parametrize(("name", "most"), [("tricky.perft", 2e7), ("chess960.perft", 5e4)])
def test_perft_is_exact(searcher, name, most):
    cases = [case for case in perft_cases(name) if case[2] <= most]
    assert len(cases) > 50
    for fen, depth, leaves in cases:
        searcher.set_position(read_fen(fen, chess960=True))
        assert sum(searcher.perft(move, depth) for move in searcher.legal_moves()) == leaves, fen


@pytest.mark.parametrize("chess960", [False, True])
def test_random_games_agree_with_python_chess(searcher, chess960):
    dice = random.Random(1)
    for _ in range(25):
        board = chess.Board.from_chess960_pos(dice.randrange(960)) if chess960 else chess.Board()
        searcher.set_position(read_fen(board.fen(), chess960))
        while board.ply() < 200 and (legal := sorted(move.uci() for move in board.legal_moves)):
            assert sorted(write_move(move, chess960) for move in searcher.legal_moves()) == legal
            assert searcher.in_check == board.is_check()
            move = dice.choice(legal)
            board.push_uci(move)
            searcher.play([move])


@pytest.mark.parametrize("variant", ["suicide", "antichess"])
def test_perft_is_exact_in_losing_chess(searcher, variant):
    cases = list(perft_cases("antichess.perft"))
    assert len(cases) > 20
    for fen, depth, leaves in cases:
        searcher.set_position(read_fen(fen, variant=variant))
        assert sum(searcher.perft(move, depth) for move in searcher.legal_moves()) == leaves, fen


@pytest.mark.parametrize("variant", ["suicide", "antichess"])
def test_random_games_of_losing_chess_agree_with_python_chess(searcher, variant):
    dice, seen = random.Random(3), set()
    for _ in range(80):
        board = new_board(chess.Board.from_chess960_pos(dice.randrange(960)).fen(), variant=variant)
        searcher.set_position(read_fen(board.fen(), variant=variant))
        while board.ply() < 200:
            legal = sorted(move.uci() for move in board.legal_moves)
            assert sorted(write_move(move, False) for move in searcher.legal_moves()) == legal
            if not legal:
                won = board.is_variant_win() - board.is_variant_loss()
                assert searcher.verdict().score == won * MATE_SCORE
                seen.add("stalemate" if all(board.occupied_co) else "no pieces")
                break
            move = dice.choice(legal)
            seen |= {move[4:], "en passant" * board.has_legal_en_passant()}
            board.push_uci(move)
            searcher.play([move])
    assert seen >= {"k", "en passant", "stalemate", "no pieces"}


def test_a_position_has_one_key_however_it_was_reached(searcher):
    def key(fen, moves=()):
        searcher.set_position(read_fen(fen), moves)
        return int(searcher.state.frames[0].pos.key)

    dice, seen = random.Random(2), {}
    for _ in range(10):
        board = chess.Board()
        while board.ply() < 80 and not board.is_game_over():
            board.push(dice.choice(list(board.legal_moves)))
            played = key(chess.STARTING_FEN, [move.uci() for move in board.move_stack])
            assert played == key(board.fen(en_passant="fen"))
            assert seen.setdefault(played, board.epd()) == board.epd()
