"""The opening book and the tablebases."""

import random
import shutil
import types

import chess
import chess.gaviota
import chess.polyglot
import chess.syzygy
import pytest

from engine import Engine, Request, Solver
from tests.engine.games import play_out, request_for

ROOK_ENDING = "8/8/8/4k3/8/8/8/KR6 w - - 0 1"


def test_the_book_is_followed_with_variety_and_then_left(gnuchess_book):
    engine = Engine(book=gnuchess_book)
    with chess.polyglot.open_reader(gnuchess_book) as book:
        weights = {entry.move.uci(): entry.weight for entry in book.find_all(chess.Board())}
    answers = [engine.think(Request(seed=seed, depth=1)) for seed in range(30)]
    assert {answer.source for answer in answers} == {"book"}
    assert len({answer.move for answer in answers}) > 1
    assert {answer.move for answer in answers} <= weights.keys()
    assert weights[engine.think(Request(depth=1)).move] == max(weights.values())
    for request in (
        Request(moves=("a2a4", "h7h5", "a1a3"), depth=2),
        Request(analysis=True, depth=2),
    ):
        assert engine.think(request).source == "search"


def test_the_book_castles(gnuchess_book):
    ruy_lopez = ("e2e4", "e7e5", "g1f3", "b8c6", "f1b5", "a7a6", "b5a4", "g8f6")
    engine = Engine(book=gnuchess_book)
    assert engine.think(Request(moves=ruy_lopez, depth=1)).move == "e1g1"
    assert engine.think(Request(moves=ruy_lopez, level=4)).source == "search"


@pytest.mark.parametrize("content", [b"", b"1. e4 e5", random.Random(1).randbytes(1600)])
def test_a_file_that_is_no_book_is_refused(tmp_path, content):
    (tmp_path / "book.bin").write_bytes(content)
    with pytest.raises(ValueError, match="not a Polyglot book"):
        Engine(book=tmp_path / "book.bin")


def test_missing_files_are_named(tmp_path):
    with pytest.raises(OSError, match=r"no book file .*nothing"):
        Engine(book=tmp_path / "nothing")
    with pytest.raises(OSError, match=r"no tablebase folder .*nothing"):
        Engine(tablebases=[tmp_path / "nothing"])
    with pytest.raises(ValueError, match="has no Gaviota"):
        Engine(tablebases=[tmp_path])


def test_gaviota_tables_mate_in_the_fewest_moves(gaviota):
    engine, board = Engine(tablebases=[gaviota]), chess.Board(ROOK_ENDING)
    answer = engine.think(Request(ROOK_ENDING, depth=1))
    with chess.gaviota.open_tablebase(str(gaviota)) as tables:
        plies = tables.probe_dtm(board)
    assert (answer.source, answer.mate) == ("tablebase", (plies + 1) // 2)
    assert play_out(engine, board, {"depth": 1}, {"depth": 1}) == "1-0"
    assert board.ply() == plies


def test_gaviota_tables_hold_a_draw_that_a_shallow_search_would_lose(gaviota):
    board = chess.Board("8/8/8/4k3/8/4K3/4P3/8 w - - 0 1")
    assert play_out(Engine(tablebases=[gaviota]), board, {"depth": 1}, {"depth": 1}) == "1/2-1/2"


@pytest.mark.parametrize("name", ["krk.gtb.cp4", "KRvK.rtbw", "KRvK.rtbz"])
@pytest.mark.parametrize("size", [0, 80])
def test_a_file_that_is_no_table_is_refused(tmp_path, name, size):
    (tmp_path / name).write_bytes(random.Random(1).randbytes(size))
    with pytest.raises(ValueError, match=f"{name} is damaged"):
        Engine(tablebases=[tmp_path])


def test_a_table_damaged_within_leaves_the_move_to_the_search(tmp_path, gaviota):
    table = (gaviota / "krk.gtb.cp4").read_bytes()
    (tmp_path / "krk.gtb.cp4").write_bytes(table[:60] + b"\xff" * (len(table) - 60))
    assert Engine(tablebases=[tmp_path]).think(Request(ROOK_ENDING, depth=3)).source == "search"


def test_a_missing_table_leaves_the_move_to_the_search(tmp_path, gaviota):
    shutil.copy(gaviota / "kqk.gtb.cp4", tmp_path)
    assert Engine(tablebases=[tmp_path]).think(Request(ROOK_ENDING, depth=3)).source == "search"


def test_syzygy_distances_win_and_respect_the_fifty_move_rule(wdl_and_dtz, syzygy):
    engine, board = Engine(tablebases=wdl_and_dtz), chess.Board(ROOK_ENDING)
    with chess.syzygy.open_tablebase(str(syzygy)) as tables:
        plies = tables.probe_dtz(board)
    board.halfmove_clock = 101 - plies
    assert engine.think(request_for(board, depth=1)).source == "search"
    board.halfmove_clock = 100 - plies
    answer = engine.think(request_for(board, depth=1))
    assert (answer.source, answer.mate, answer.score) == ("tablebase", None, 20_000)
    assert play_out(engine, board, {"depth": 1}, {"depth": 1}) == "1-0"


def pawn_endings(count):
    rng = random.Random(1)
    while count:
        board = chess.Board.empty()
        board.set_piece_map(
            dict(
                zip(rng.sample(chess.SQUARES, 3), map(chess.Piece.from_symbol, "KPk"), strict=True)
            )
        )
        board.turn = rng.choice(chess.COLORS)
        if board.is_valid() and not board.is_game_over():
            count -= 1
            yield board


@pytest.mark.parametrize("folders", [1, 2], ids=["wdl alone", "both"])
def test_syzygy_keeps_results_that_a_shallow_search_throws_away(folders, wdl_and_dtz, syzygy, bach):
    informed, boards = Engine(tablebases=wdl_and_dtz[:folders]), list(pawn_endings(250))
    with chess.syzygy.open_tablebase(str(syzygy)) as tables:

        def errs(engine, board):
            after = board.copy()
            after.push_uci(engine.think(request_for(board, depth=1)).move)
            return tables.probe_wdl(after) != -tables.probe_wdl(board)

        assert any(errs(bach, board) for board in boards)
        assert not any(errs(informed, board) for board in boards)


def test_distances_alone_are_refused(wdl_and_dtz):
    with pytest.raises(ValueError, match=r"need the folder of its \.rtbw"):
        Engine(tablebases=wdl_and_dtz[1:])


@pytest.mark.parametrize("slow", ["probe_wdl", "probe_dtz"])
def test_a_slow_table_leaves_the_search_its_share(slow, syzygy, monkeypatch):
    now, real = [0], getattr(chess.syzygy.Tablebase, slow)

    def probe(tables, board):
        now[0] += 10 * (len(board.move_stack) == 1)  # a probe calls itself for the replies
        return real(tables, board)

    monkeypatch.setattr(chess.syzygy.Tablebase, slow, probe)
    monkeypatch.setattr("engine.timing.time", types.SimpleNamespace(perf_counter=lambda: now[0]))
    answer = Engine(tablebases=[syzygy]).think(Request(ROOK_ENDING, seconds=100, depth=5))
    assert (answer.source, answer.depth, now[0]) == ("search", 5, 50)


def test_the_solver_proves_from_syzygy_what_gaviota_says(wdl_and_dtz, gaviota):
    solver = Solver(memory_mb=16, tablebases=wdl_and_dtz)
    with chess.gaviota.open_tablebase(str(gaviota)) as tables:
        for board in pawn_endings(12):
            solution = solver.solve(request_for(board, nodes=20_000))
            truth = {1: "win", 0: "draw", -1: "loss"}[tables.probe_wdl(board)]
            assert (solution.proof, solution.method) == (truth, "tablebases"), board.fen()


def test_results_alone_prove_a_win_only_where_the_fifty_moves_begin_anew(wdl_and_dtz):
    solver = Solver(memory_mb=16, tablebases=wdl_and_dtz[:1])
    late = solver.solve(Request(ROOK_ENDING.replace("0 1", "90 99"), nodes=2000))
    assert late.proof != "win"
    capture = solver.solve(Request("8/8/8/4k3/8/1r6/8/KR6 w - - 90 99", nodes=2000))
    assert (capture.proof, capture.line, capture.method) == ("win", ("b1b3",), "tablebases")
