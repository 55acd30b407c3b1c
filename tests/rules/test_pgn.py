import io
import random

import chess
import chess.pgn
import pytest

from ics.rules.scoresheet import Scoresheet
from ics.rules.variants import VARIANTS


@pytest.mark.parametrize("fen", [chess.STARTING_FEN, "r3k2r/1P6/8/8/8/8/6p1/R3K2R b KQkq - 3 20"])
def test_python_chess_reads_back_what_was_played(fen):
    rng, record = random.Random(2), Scoresheet(chess.Board(fen), White="Ann\n[Black")
    comments = []
    while record.board.legal_moves and len(comments) < 120:
        comments.append(rng.choice(["", "[%clk 0:02:59]", "+0.35/12 0.204s"]))
        record.push(rng.choice(list(record.board.legal_moves)), comments[-1])
    game = chess.pgn.read_game(io.StringIO(record.pgn("0-1", "a } 1. e4 {")))
    assert not game.errors
    assert (game.headers["White"], game.headers["Result"]) == ("Ann [Black", "0-1")
    assert (game.board().fen(), list(game.mainline_moves())) == (fen, record.board.move_stack)
    assert ["".join(node.comments) for node in game.mainline()][:-1] == comments[:-1]
    assert game.end().comments[-1] == "a ) 1. e4 ("


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_a_fen_tag_comes_with_a_setup_tag(variant):
    pgn = Scoresheet(variant.board(None)).pgn("*", "")
    assert ("[FEN " in pgn) == ('[SetUp "1"]' in pgn)
