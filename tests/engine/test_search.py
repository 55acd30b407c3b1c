"""What the search must get exactly right: mates, draws, and positions at the limits."""

import threading

import chess
import pytest

from engine import Engine, Request, benchmark
from tests.engine.games import random_boards, request_for
from tests.outside import data_file

# Change this only with the search or the evaluation, and measure the change with the arena.
BENCH_NODES = 858892


def test_bench_searches_a_fixed_number_of_nodes():
    lines = []
    benchmark.run(lines.append)
    assert lines[-2] == f"Nodes searched: {BENCH_NODES}"


@pytest.mark.parametrize(
    ("fen", "move", "mate"),
    [
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", "a1a8", 1),
        ("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", "a1a6", 2),  # by zugzwang
        ("8/5P1k/5K2/8/8/8/8/8 w - - 0 1", "f7f8r", 2),  # a queen would stalemate
        ("r6k/6pp/8/6N1/2Q5/8/8/6K1 w - - 0 1", "g5f7", 4),  # smothered
        ("7k/8/6K1/8/8/8/8/R7 b - - 0 1", "h8g8", -1),
    ],
)
def test_mates_are_counted_exactly(bach, fen, move, mate):
    answer = bach.think(Request(fen, depth=22))
    assert (answer.move, answer.mate) == (move, mate)
    board = chess.Board(fen)
    for each in answer.pv:
        board.push_uci(each)
    assert board.is_checkmate()


def forces_mate(board, moves):
    """By brute force."""

    def after(move, test):
        board.push(move)
        try:
            return test()
        finally:
            board.pop()

    def is_lost():
        if moves == 1 or board.is_game_over():
            return board.is_checkmate()
        replies = list(board.legal_moves)
        return all(after(reply, lambda: forces_mate(board, moves - 1)) for reply in replies)

    return any(after(move, is_lost) for move in list(board.legal_moves))


def test_short_mates_agree_with_brute_force(bach):
    seen = set()
    for board in random_boards(120, seed=3):
        mate = bach.think(request_for(board, depth=6)).mate
        assert (mate == 1) == forces_mate(board, 1), board.fen()
        if mate != 1 and board.occupied.bit_count() <= 20:
            assert (mate == 2) == forces_mate(board, 2), board.fen()
        seen.add(mate)
    assert {1, 2, None} <= seen


def test_a_search_for_mate_ends_when_there_is_none(bach):
    answer = bach.think(Request(mate=3))
    assert (answer.mate, answer.depth) == (None, 5)


def test_a_finished_game_has_no_move(bach):
    mated = bach.think(Request(moves=("f2f3", "e7e5", "g2g4", "d8h4")))
    assert (mated.move, mated.mate, mated.pv) == (None, 0, ())
    stalemated = bach.think(Request("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1"))
    assert (stalemated.move, stalemated.mate, stalemated.score) == (None, None, 0)


QUEEN_DOWN = "1n2k3/8/8/8/8/8/PPP5/1K1Q2N1 w - - 0 1"
THERE_AND_BACK = ("g1f3", "b8c6", "f3g1", "c6b8")


def test_the_losing_side_takes_a_third_repetition_but_does_not_count_on_a_second(bach):
    third = bach.think(Request(QUEEN_DOWN, (THERE_AND_BACK * 2)[:-1], depth=6))
    assert (third.move, third.score) == ("c6b8", 0)
    bach.new_game()
    assert bach.think(Request(QUEEN_DOWN, THERE_AND_BACK[:-1], depth=6)).score < -500


def test_perpetual_check_saves_a_lost_game(bach):
    answer = bach.think(Request("6k1/6p1/8/8/8/1r6/qr2Q1PP/7K w - - 0 1", depth=12))
    assert (answer.move, answer.score) == ("e2e8", 0)


def test_the_fifty_move_rule_draws_unless_the_last_move_mates(bach):
    assert bach.think(Request("8/8/8/4k3/8/8/8/KQ6 w - - 99 90", depth=8)).score == 0
    assert bach.think(Request("7k/8/6K1/8/8/8/8/R7 w - - 99 90", depth=8)).mate == 1


@pytest.mark.parametrize("halfmoves", [99, 100, 150, 123456])
def test_a_pawn_move_keeps_a_win_alive(bach, halfmoves):
    answer = bach.think(Request(f"8/8/8/4k3/8/8/P7/KQ6 w - - {halfmoves} 90", depth=6))
    assert answer.move.startswith("a2")
    assert answer.score > 500


@pytest.mark.parametrize(
    "fen",
    [
        "8/8/8/4k3/8/8/8/KB6 w - - 0 1",
        "8/8/8/4k3/8/8/8/KNN5 w - - 0 1",
        "7k/8/8/7P/8/8/8/KB6 w - - 0 1",  # the wrong bishop
    ],
)
def test_drawn_endings_are_known(bach, fen):
    assert abs(bach.think(Request(fen, depth=8)).score) < 60


@pytest.mark.parametrize(
    "fen",
    [
        "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1",  # 218 moves
        "QQQQQQBk/Q5RB/Q6Q/Q6Q/8/8/8/K7 w - - 0 1",
        "knq1q1q1/nnq1q1q1/q1q1q3/8/8/3Q1Q1Q/1Q1Q1QNN/1Q1Q1QNK w - - 0 1",  # endless captures
    ],
)
@pytest.mark.parametrize("level", [1, 20])
def test_crowded_positions_are_safe(bach, fen, level):
    legal = {move.uci() for move in chess.Board(fen).legal_moves}
    assert bach.perft(Request(fen), 1).keys() == legal
    answer = bach.think(Request(fen, level=level, nodes=20_000))
    assert answer.move in legal
    assert answer.nodes < 21_000


def test_a_game_may_be_very_long(bach):
    answer = bach.think(Request(moves=("g1f3", "g8f6", "f3g1", "f6g8") * 600, depth=5))
    assert chess.Move.from_uci(answer.move) in chess.Board().legal_moves


def test_the_search_may_reach_its_greatest_depth(bach):
    assert bach.think(Request("k7/8/8/8/8/8/8/K7 w - - 0 1")).depth == 100


@pytest.mark.parametrize("threads", [1, 3])
def test_every_line_is_legal(threads):
    engine = Engine(hash_mb=1, threads=threads)
    for board in random_boards(25, seed=threads):
        answer = engine.think(request_for(board, depth=7, lines=3))
        lines = [answer, *answer.alternatives]
        assert len({line.move for line in lines}) == min(3, board.legal_moves.count())
        assert [line.score for line in lines] == sorted((x.score for x in lines), reverse=True)
        for line in lines:
            board.variation_san([chess.Move.from_uci(move) for move in line.pv])


@pytest.mark.parametrize("number", [55, 293])
def test_given_no_limit_it_soon_sees_a_mate_in_four_behind_a_sacrifice(bach, number):
    line = data_file("win-at-chess.epd").read_text().splitlines()[number - 1]
    stop = threading.Event()

    def watch(answer):
        if answer.mate or answer.nodes > 1_500_000:
            stop.set()

    bach.new_game()
    answer = bach.think(Request(chess.Board.from_epd(line)[0].fen()), stop, on_progress=watch)
    assert answer.mate and answer.mate > 0 and answer.nodes < 1_500_000
