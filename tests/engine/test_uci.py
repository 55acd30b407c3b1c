import subprocess
import sys
from dataclasses import replace

import chess
import chess.engine
import pytest

from engine import warm_up, weights
from tests.engine.games import is_over
from tests.engine.talk import COMMAND, ROOT, Talk


@pytest.fixture(scope="module")
def running():
    warm_up()
    with Talk() as talk:
        talk.ask("uci", until="uciok")
        yield talk


@pytest.fixture
def uci(running):
    running.ask("ucinewgame", "position startpos", "isready", until="readyok")
    return running


def test_the_handshake_does_not_wait_for_the_compiler(tmp_path):
    with Talk(NUMBA_CACHE_DIR=str(tmp_path)) as talk:
        lines = talk.ask("uci", until="uciok")
        assert "option name Skill Level type spin default 20 min 1 max 20" in lines
        assert "compiling" in talk.until("info string")[-1]
    assert not list(tmp_path.glob("*/ready-*"))


@pytest.mark.parametrize("ending", [b"", b"quit\r\n"])
def test_piped_commands_are_all_answered(ending):
    script = (
        b"\xef\xbb\xbfposition startpos moves e2e4\r\n\r\ngo perft 3\r\ngo depth 3\r\n" + ending
    )
    lines = subprocess.check_output(COMMAND, cwd=ROOT, input=script).decode().splitlines()
    assert "Nodes searched: 13160" in lines
    assert lines[-1].startswith("bestmove")


@pytest.mark.parametrize(
    "limit",
    [
        "depth 4",
        "nodes 500",
        "movetime 20",
        "wtime 300 btime 1000000",
        "wtime 200 btime 200 winc 10 binc 10",
        "wtime 100 btime 100 movestogo 1",
        "wtime -50 btime 0 movestogo 0",
    ],
)
def test_every_kind_of_limit_gives_a_move(uci, limit):
    *_, info, best = uci.ask(f"go {limit}", until="bestmove")
    assert chess.Board().parse_uci(best.split()[1]).uci() == info.split(" pv ")[1][:4]


def test_go_mate_and_searchmoves(uci):
    uci.send("position fen kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1")
    *_, info, best = uci.ask("go mate 2", until="bestmove")
    assert "score mate 2" in info and best.startswith("bestmove a1a6")
    assert "a1a2" in uci.ask("go searchmoves a1a2 depth 3", until="bestmove")[-1]


@pytest.mark.parametrize(
    ("go", "release"), [("infinite", "stop"), ("ponder wtime 100 btime 100", "ponderhit")]
)
def test_an_answer_is_held_until_it_is_due(uci, go, release):
    uci.send("position fen k7/8/8/8/8/8/8/K7 w - - 0 1", f"go {go} depth 2")
    assert not any("bestmove" in line for line in uci.ask("isready", "isready", until="readyok"))
    assert not any("bestmove" in line for line in uci.until("readyok"))
    assert uci.ask(release, until="bestmove")[-1].startswith("bestmove a1")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("flibber\xff", "unknown command"),
        ("position", "expected: position"),
        ("position fen 8/8 w", "8 ranks"),
        ("position fen k7/8/8/8/8/8/8/R6K w - -", "in check"),
        ("position startpos moves e2e4 e2e4", "illegal move 'e2e4'"),
        ("position startpos moves e2e4 f7f6 d1h5 0000", "illegal move '0000'"),
        ("go depth", "needs a number"),
        ("go movetime soon", "'soon' is not a number"),
        ("go searchmoves e2e5", "illegal move"),
        ("go perft -1", "depth must be"),
        ("setoption", "expected: setoption"),
        ("setoption name Colour value red", "no option 'Colour'"),
        ("setoption name Hash value 0", "from 1 to"),
        ("setoption name Ponder value maybe", "true or false"),
        ("setoption name Book File value no  such.bin", "no book file no  such.bin"),
        ("setoption name SyzygyPath value /nowhere", "no tablebase folder"),
        ("setoption name EvalFile value nowhere.npz", "nowhere.npz"),
        ("setoption name EvalFile value README.md", "README.md is not a network"),
    ],
)
def test_a_mistake_gets_a_message_and_play_goes_on(uci, line, message):
    assert message in uci.ask(line, "isready", until="readyok")[0]
    assert "0000" not in uci.ask("position startpos", "go depth 1", until="bestmove")[-1]


def test_no_move_is_given_for_a_position_that_was_refused(uci):
    assert uci.ask("position startpos moves e2e5", "go", until="bestmove")[-1] == "bestmove 0000"


def test_a_search_that_fails_is_answered():
    script = (
        "import pathlib, engine.__main__ as bach, engine.weights as weights;"
        "weights.SHIPPED_NETWORK = pathlib.Path('README.md'); bach.main()"
    )
    with Talk([sys.executable, "-c", script]) as talk:
        *_, error, best = talk.ask("go depth 1", until="bestmove")
        assert "README.md is not a network" in error and best == "bestmove 0000"


def test_eval_file_replaces_the_network_until_it_is_emptied(uci, tmp_path):
    def score(network):
        uci.send(f"setoption name EvalFile value {network}", "position startpos")
        return uci.ask("go depth 4", until="bestmove")[-2].split(" nps ")[0]

    shipped, path = weights.shipped_network(), tmp_path / "mine.npz"
    replace(shipped, outputs=-shipped.outputs).write(path)
    other, usual = score(path), score("<empty>")
    shipped.write(path)
    assert other != usual == score(path) == score("<empty>")


def test_a_position_may_extend_or_retract_the_last(uci):
    for moves, legal in ("e2e4", 20), ("e2e4 e7e5", 29), ("e2e4 d7d5", 31), ("", 20):
        lines = uci.ask(f"position startpos moves {moves}", "go perft 1", until="Nodes")
        assert lines[-1] == f"Nodes searched: {legal}"


@pytest.mark.parametrize(("moves", "legal"), [("e2e4 0000", 30), ("0000 e7e5 0000", 30)])
def test_a_side_may_pass(uci, moves, legal):
    lines = uci.ask(f"position startpos moves {moves}", "go perft 1", until="Nodes")
    assert lines[-1] == f"Nodes searched: {legal}"


def test_a_library_that_reads_standard_input_as_it_loads_does_not_hold_up_readyok():
    script = (
        "import os, engine.__main__ as bach, engine.protocols.session as session;"
        "session.warm_up = lambda _: bach.say(repr(os.read(0, 1))); bach.main()"
    )
    with Talk([sys.executable, "-c", script]) as talk:
        assert talk.ask("isready", until="readyok") == ["b''", "readyok"]


def test_python_chess_uses_every_feature(gnuchess_book, gaviota):
    with chess.engine.SimpleEngine.popen_uci(COMMAND, cwd=ROOT, timeout=200) as bach:
        bach.configure({"Hash": 2, "Threads": 2, "Move Overhead": 5})
        lines = bach.analyse(chess.Board(), chess.engine.Limit(depth=6), multipv=4)
        assert len({line["pv"][0] for line in lines}) == 4

        bach.configure({"Book File": str(gnuchess_book), "GaviotaTbPath": str(gaviota)})
        for fen, source in (chess.STARTING_FEN, "book"), ("8/8/8/4k3/8/8/8/KR6 w", "tablebase"):
            played = bach.play(chess.Board(fen), chess.engine.Limit(1), info=chess.engine.INFO_ALL)
            assert played.info["string"] == f"{source} move"

        bach.configure({"Skill Level": 5})
        board = chess.Board.from_chess960_pos(17)
        while not is_over(board) and board.ply() < 80:
            limit = chess.engine.Limit(white_clock=5, black_clock=5)
            board.push(bach.play(board, limit, ponder=True).move)
        assert board.ply() > 10
