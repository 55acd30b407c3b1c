"""The solver's proofs, against known results and against brute force."""

import doctest
import random
import threading

import chess
import chess.gaviota
import pytest

from engine import Clock, Engine, Request, Solver
from engine.boards import board_of, new_board
from engine.core.memory import Table
from engine.losing.searcher import LosingSearcher
from engine.notation import read_fen
from engine.request import START_FEN
from engine.solving.tree import ProofTree
from tests.engine.games import is_over, request_for
from tests.engine.talk import ROOT
from tests.outside import data_file

QUEEN_ENDING = "8/8/8/8/8/2k5/8/K2Q4 w - - {} 90"
MATE_IN_TWO = "k7/8/2K5/8/8/8/8/7R w - - {} 90"
PAWN_DRAW = "k7/8/K7/P7/8/8/8/8 b - - 0 1"


@pytest.fixture(scope="module")
def solver():
    return Solver(memory_mb=128)


def test_the_manuals_example_holds():
    results = doctest.testfile(str(ROOT / "docs" / "authors" / "solver.md"), module_relative=False)
    assert (results.failed, results.attempted) == (0, 3)


def follow(request, line):
    board = board_of(request)
    for move in line:
        assert not is_over(board)
        board.push_uci(move)
    return board


@pytest.mark.parametrize("opening", ["e2e4", "d2d4", "d2d3"])
def test_three_openings_lose_in_antichess(solver, opening):
    request = Request(moves=(opening,), variant="antichess", nodes=1_000_000)
    solution = solver.solve(request)
    assert solution.proof == "win"
    assert follow(request, solution.line).result() == "0-1"


@pytest.mark.parametrize(
    ("fen", "moves"),
    [
        ("6k1/5ppp/8/8/8/8/8/R5K1 w - - 99 80", 1),
        ("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", 2),  # Morphy's, by a quiet sacrifice
        ("r1b1kb1r/pppp1ppp/5q2/4n3/3KP3/2N3PN/PPP4P/R1BQ1B1R b kq - 0 1", 3),
        ("4r2k/6pp/8/6N1/2Q5/8/8/K7 w - - 0 1", 4),
        ("2q1nk1r/4Rp2/1ppp1P2/6Pp/3p1B2/3P3P/PPP1Q3/6K1 w - - 0 1", 5),
    ],
)
def test_it_finds_the_shortest_mate(solver, fen, moves):
    solution = solver.solve(Request(fen, nodes=20_000_000))
    assert (solution.proof, solution.plies) == ("win", 2 * moves - 1)
    assert follow(Request(fen), solution.line).is_checkmate()
    if moves > 1:
        after = solver.solve(Request(fen, solution.line[:1], nodes=20_000_000))
        assert (after.proof, after.plies) == ("loss", 2 * moves - 2)


def test_it_agrees_with_the_published_suicide_endings(solver):
    proved = 0
    for line in data_file("suicide-endings.epd").read_text().splitlines():
        distance = int(line.split()[-1].rstrip(";"))
        request = Request(" ".join(line.split()[:4]), variant="suicide", nodes=300_000)
        proof = solver.solve(request).proof
        assert proof in (None, "win" if distance > 0 else "loss" if distance else "draw"), line
        proved += proof is not None
    assert proved >= 28


def three_piece_boards(letters, seed):
    dice = random.Random(seed)
    for letter in letters:
        board = chess.Board.empty()
        while not board.is_valid() or board.is_game_over():
            pieces = map(chess.Piece.from_symbol, f"Kk{letter}")
            board.set_piece_map(dict(zip(dice.sample(chess.SQUARES, 3), pieces, strict=True)))
            board.turn = dice.choice(chess.COLORS)
        yield board


def test_it_agrees_with_gaviota_without_the_tables_and_with_them(solver, gaviota):
    tables = chess.gaviota.PythonTablebase()
    tables.add_directory(str(gaviota))
    informed, seen = Solver(memory_mb=16, tablebases=[gaviota]), set()
    for board in three_piece_boards("QQQQPPPPPPPPR", seed=1):
        distance = tables.probe_dtm(board)
        truth = "win" if distance > 0 else "loss" if distance else "draw"
        told = informed.solve(Request(board.fen(), nodes=10_000))
        assert (told.proof, told.plies or 0, told.method) == (truth, abs(distance), "tablebases")
        assert not distance or follow(Request(board.fen()), told.line).is_checkmate()
        found = solver.solve(Request(board.fen(), nodes=500_000))
        assert found.proof in (None, truth), board.fen()
        assert not found.plies or found.plies >= abs(distance)
        assert not found.shortest or found.plies == abs(distance)
        seen.add(found.proof)
    assert seen >= {"win", "draw"}


def brute_force(board, plies):
    """The result for the side to move by the very rules, if they end the game in time."""
    if is_over(board):
        over = board.outcome()
        return 0 if not over or over.winner is None else 1 if over.winner == board.turn else -1
    if not plies:
        return None
    results = set()
    for move in board.legal_moves:
        board.push(move)
        results.add(brute_force(board, plies - 1))
        board.pop()
        if -1 in results:
            return 1
    return None if None in results else -min(results)


@pytest.mark.parametrize("variant", ["chess", "suicide", "antichess"])
def test_near_the_fifty_move_limit_it_agrees_with_brute_force(solver, variant):
    dice, seen = random.Random(4), []
    while len(seen) < 40:
        board = new_board("8/8/8/8/8/8/8/8 w - - 0 90", variant=variant)
        letters = "KkR" if variant == "chess" else dice.choice(["Kk", "Rk", "Nn", "KKn", "Bk"])
        squares = dice.sample([square for square in range(32) if square % 8 < 4], len(letters))
        board.set_piece_map(dict(zip(squares, map(chess.Piece.from_symbol, letters), strict=True)))
        board.turn, board.halfmove_clock = dice.choice(chess.COLORS), dice.choice([97, 98, 99])
        if board.is_valid() and (truth := brute_force(board, 3)) is not None:
            proof = solver.solve(request_for(board, nodes=200_000)).proof
            assert proof == ("draw", "win", "loss")[truth], board.fen()
            seen.append(proof)
    assert len(set(seen)) > 1


@pytest.mark.parametrize("with_tables", [False, True])
@pytest.mark.parametrize(("count", "proof"), [(97, "win"), (98, "draw")])
def test_the_fifty_move_rule_decides(solver, gaviota, with_tables, count, proof):
    solver = Solver(memory_mb=16, tablebases=[gaviota]) if with_tables else solver
    assert solver.solve(Request(MATE_IN_TWO.format(count), nodes=10**6)).proof == proof


def test_a_draw_never_relies_on_a_count_that_castling_would_restart(solver):
    fen = "4k3/8/8/8/8/8/8/4K2R w {} - 98 90"
    assert solver.solve(Request(fen.format("-"), nodes=50_000)).proof == "draw"
    assert solver.solve(Request(fen.format("K"), nodes=50_000)).proof is None
    assert solver.solve(Request(fen.format("K"), ("e1g1",), nodes=50_000)).proof is None


@pytest.mark.parametrize("with_tables", [False, True])
def test_a_position_that_has_stood_twice_saves_the_defender(solver, gaviota, with_tables):
    solver = Solver(memory_mb=16, tablebases=[gaviota]) if with_tables else solver
    fen, round_trip = "1k6/8/1K6/8/8/8/8/7R w - - 0 1", ("h1h2", "b8a8", "h2h1", "a8b8")
    once = solver.solve(Request(fen, round_trip[:3], nodes=10**6))
    assert (once.proof, once.plies) == ("loss", 2)
    twice = solver.solve(Request(fen, (round_trip * 2)[:7], nodes=10**6))
    assert (twice.proof, twice.line) == ("draw", ("a8b8",))
    assert solver.solve(Request(fen, round_trip * 2, nodes=10**6)).method == "rules"


def test_a_capture_into_the_tables_is_a_proof(gaviota):
    solver = Solver(memory_mb=16, tablebases=[gaviota])
    solution = solver.solve(Request("8/8/8/4k3/8/8/8/K2R3r w - - 0 1", nodes=1000))
    assert (solution.proof, solution.line[0], solution.method) == ("win", "d1h1", "tablebases")


def test_without_a_proof_it_says_so_and_reports_progress(solver):
    reports = []
    solution = solver.solve(Request(nodes=200_000), on_progress=reports.append)
    assert (solution.proof, solution.line) == (None, ())
    assert solution.no_win_within >= 4
    assert len(reports) > 2
    assert 200_000 <= solution.nodes < 210_000


def test_a_proof_tree_too_large_for_its_memory_is_still_found():
    searcher = LosingSearcher()
    searcher.set_position(read_fen(START_FEN, variant="antichess"), ["d2d4"])
    searcher.begin(Table(1), 30_000_000)
    tree = ProofTree(searcher, 200_000)
    tree.plant(searcher.turn, searcher.legal_moves())
    while not tree.grow(100_000):
        assert tree.is_growing
        assert not searcher.is_spent
    assert searcher.nodes > 200_000 / 20


@pytest.mark.parametrize("megabytes", [0, 15, 10**6])
def test_an_impossible_memory_limit_is_refused(megabytes):
    with pytest.raises(ValueError, match="memory"):
        Solver(memory_mb=megabytes)


@pytest.mark.parametrize(
    "position",
    [
        Request(QUEEN_ENDING.format(70), nodes=8_000_000),
        Request(moves=("e2e4",), variant="antichess", nodes=600_000),
    ],
    ids=["queen", "antichess"],
)
def test_a_proved_win_is_finished_though_the_engine_forgets_between_moves(position):
    engine, board = Engine(), board_of(position)
    victor = board.turn
    while not is_over(board):
        engine.new_game()
        answer = engine.think(request_for(board, prove=True, nodes=position.nodes))
        assert answer.proof == ("win" if board.turn == victor else "loss"), board.fen()
        assert (answer.mate > 0) == (board.turn == victor)
        board.push_uci(answer.move)
    assert board.outcome().winner == victor


def test_a_proved_draw_is_held(bach):
    board = chess.Board(PAWN_DRAW)
    while not is_over(board):
        answer = bach.think(
            request_for(board, prove=not board.turn, nodes=400_000 if not board.turn else 2000)
        )
        assert answer.proof == (None if board.turn else "draw")
        board.push_uci(answer.move)
    assert not board.is_checkmate()


@pytest.mark.parametrize("variant", ["chess", "antichess"])
def test_without_a_proof_the_engine_moves_within_its_limits(bach, variant):
    stop = threading.Event()
    stop.set()
    answers = [
        bach.think(Request(variant=variant, prove=True), stop),
        bach.think(Request(variant=variant, prove=True, nodes=20_000)),
        bach.think(Request(variant=variant, prove=True, seconds=0.002)),
        bach.think(Request(variant=variant, prove=True, clock=Clock(0.05))),
    ]
    assert all(answer.move and answer.proof is None for answer in answers)
    assert max(answer.nodes for answer in answers[:2]) < 25_000
