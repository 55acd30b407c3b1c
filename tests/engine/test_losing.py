"""The engine at losing chess, as a library and through both protocols."""

import threading

import chess
import chess.engine
import chess.variant
import pytest

from engine import Clock, Engine, Request, warm_up
from engine.boards import new_board
from engine.losing import book
from engine.request import START_FEN
from tests.engine.games import is_over, play_out
from tests.engine.talk import COMMAND, ROOT, Talk, popen_xboard

STALEMATING = "8/8/8/p1p5/P7/2P5/8/8 w - - 0 1"
KING_ME = "8/P7/8/8/8/5k2/8/7b w - - 0 1"  # only a new king wins


def start(variant="antichess"):
    return new_board(START_FEN, variant=variant)


def test_a_pawn_becomes_a_king_when_that_wins(bach):
    answer = bach.think(Request(KING_ME, variant="suicide", nodes=300_000))
    assert (answer.move, answer.mate) == ("a7a8k", 5)


@pytest.mark.parametrize(
    ("variant", "score", "mate"), [("suicide", 0, None), ("antichess", -1, -1)]
)
def test_the_variants_differ_about_stalemate(bach, variant, score, mate):
    answer = bach.think(Request(STALEMATING, variant=variant, depth=3))
    assert (answer.move, answer.mate) == ("c3c4", mate)
    assert (answer.score > 0) - (answer.score < 0) == score


@pytest.mark.parametrize(
    ("fen", "won"), [("8/8/8/8/8/8/8/7k w - - 0 1", True), ("8/8/8/8/8/8/8/7k b - - 0 1", False)]
)
def test_the_side_with_no_pieces_has_won(bach, fen, won):
    answer = bach.think(Request(fen, variant="antichess", depth=1))
    assert (answer.move, answer.mate, answer.score > 0) == (None, 0, won)


def test_there_is_no_castling_whatever_the_fen_says(bach):
    moves = ("g1f3", "a7a6", "g2g3", "a6a5", "f1g2", "a5a4")
    assert "e1g1" not in bach.perft(Request(moves=moves, variant="suicide"), 1)
    with pytest.raises(ValueError, match="illegal move 'e1g1'"):
        bach.think(Request(moves=(*moves, "e1g1"), variant="suicide", depth=1))


@pytest.mark.parametrize(
    ("request_", "complaint"),
    [
        (Request(variant="horde"), "variant must be one of"),
        (Request("8/8/8/8/8/8/8/8 w - - 0 1", variant="suicide"), "empty"),
        (Request(moves=("e2e4", "d7d5", "a2a3"), variant="suicide"), "illegal move 'a2a3'"),
        (Request(variant="suicide", level=21), "level"),
        (Request("8/P7/8/8/8/5k2/8/K7 w - - 0 1", ("a7a8k",)), "illegal move"),
    ],
)
def test_bad_requests_are_refused(bach, request_, complaint):
    with pytest.raises(ValueError, match=complaint):
        bach.think(request_)


@pytest.mark.parametrize(
    "fen",
    [
        "kkkkkkkk/8/8/8/8/8/8/KKKKKKKK w - - 0 1",
        "K~7/8/8/8/8/8/1p6/8 b - - 0 1",
        "qqqqqqqq/qqqqqqqq/8/8/8/8/QQQQQQQQ/QQQQQQQQ w - - 0 1",
        "bqnbrkrn/pppppppp/8/8/8/8/PPPPPPPP/BQNBRKRN w GEge - 0 1",
    ],
)
def test_it_plays_from_odd_positions(bach, fen):
    board = new_board(fen, variant="suicide")
    for move in bach.think(Request(fen, variant="suicide", nodes=20_000)).pv:
        board.push_uci(move)
    assert board.move_stack


def test_proof_numbers_find_a_win_far_beyond_the_depth_searched():
    answer = Engine().think(Request(moves=("d2d3",), variant="antichess", mate=40, nodes=10**7))
    assert answer.move == "g7g5"
    assert answer.mate > 12


def test_the_variants_share_a_table_without_confusion(bach):
    fen = "k7/8/1K6/8/8/8/8/7R w - - 0 1"
    alone = bach.think(Request(fen, variant="antichess", depth=6))
    assert bach.think(Request(fen, depth=6)).move == "h1h8"
    assert bach.think(Request(fen, variant="antichess", depth=6)).mate == alone.mate


@pytest.mark.parametrize(("weaker", "stronger"), [(1, 5), (4, 9), (8, 13)])
def test_higher_levels_win(bach, weaker, stronger):
    wins = 0
    for seed in range(8):
        weak, strong = ({"level": level, "seed": seed} for level in (weaker, stronger))
        wins += play_out(bach, start(), strong, weak) == "1-0"
        wins += play_out(bach, start(), weak, strong) == "0-1"
    assert wins >= 11


@pytest.mark.parametrize("level", [1, 8, 13])
def test_a_seed_varies_a_game_and_repeats_it(bach, level):
    def game(seed):
        board, side = start("suicide"), {"level": level, "seed": seed}
        play_out(bach, board, side, side)
        return tuple(board.move_stack)

    games = [game(seed) for seed in range(5)]
    assert len(set(games)) == 5
    assert game(0) == games[0]


def test_it_stops_when_told_and_keeps_to_its_clock(bach):
    stop = threading.Event()
    stop.set()
    endless = Request(variant="antichess", analysis=True)
    assert bach.think(endless, stop).nodes < 10_000
    assert bach.think(Request(variant="antichess", analysis=True, clock=Clock(0.05))).move


def test_several_threads_and_lines():
    answer = Engine(threads=2).think(Request(variant="antichess", depth=6, lines=3))
    assert len({each.move for each in (answer, *answer.alternatives)}) == 3


def test_the_book_holds_legal_moves_and_none_known_to_lose(bach):
    for epd, scores in book.read().items():
        legal = {move.uci() for move in new_board(epd, variant="antichess").legal_moves}
        assert scores.keys() <= legal
    answers = [bach.think(Request(variant="antichess", seed=seed, depth=1)) for seed in range(30)]
    assert {answer.source for answer in answers} == {"book"}
    openers = {answer.move for answer in answers}
    assert len(openers) > 1
    assert not openers & {"e2e4", "d2d4", "d2d3"}


@pytest.mark.parametrize(
    ("open_engine", "board_class"),
    [
        (chess.engine.SimpleEngine.popen_uci, chess.variant.AntichessBoard),
        (popen_xboard, chess.variant.SuicideBoard),
    ],
)
def test_python_chess_plays_a_game_and_then_ordinary_chess(open_engine, board_class):
    warm_up()
    warm_up("antichess")
    board = board_class(start().fen())
    with open_engine(COMMAND, cwd=ROOT, timeout=200) as engine:
        while not is_over(board):
            board.push(engine.play(board, chess.engine.Limit(depth=2)).move)
        mating = chess.Board("k7/8/1K6/8/8/8/8/7R w - - 0 1")
        assert engine.play(mating, chess.engine.Limit(depth=2), game=2).move.uci() == "h1h8"
    assert board.ply() > 20


def test_uci_offers_the_variants_and_refuses_others():
    warm_up("antichess")
    with Talk() as talk:
        offer = "combo default chess var chess var suicide var antichess"
        assert f"option name UCI_Variant type {offer}" in " ".join(talk.ask("uci", until="uciok"))
        refusal = talk.ask("setoption name UCI_Variant value horde", until="info string error")
        assert "'horde'" in refusal[-1]
        talk.send("setoption name UCI_Variant value Giveaway")
        assert talk.ask("go perft 4", until="Nodes searched")[-1] == "Nodes searched: 153299"


@pytest.fixture(scope="module")
def xboard():
    warm_up("antichess")
    with Talk() as talk:
        assert "suicide,giveaway" in talk.ask("xboard", "protover 2", until="feature done=1")[1]
        yield talk


@pytest.mark.parametrize(
    ("variant", "fen", "claim"),
    [
        ("suicide", STALEMATING, "1/2-1/2 {Stalemate}"),
        ("giveaway", STALEMATING, "0-1 {Stalemate}"),
        ("suicide", "8/8/8/8/8/8/8/Kk6 w - - 0 1", "0-1 {All pieces given away}"),
    ],
)
def test_xboard_is_told_the_result(xboard, variant, fen, claim):
    xboard.ask("new", f"variant {variant}", "force", f"setboard {fen}", "sd 2", "go", until="move")
    assert xboard.until(claim[0])[-1] == claim
