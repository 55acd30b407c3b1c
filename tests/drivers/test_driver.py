import asyncio
import random

import chess
import psutil
import pytest

from ics.drivers import driver as driver_module
from ics.drivers import xboard as xboard_module
from ics.drivers.driver import Driver
from ics.drivers.failures import BrokeTheRules, Crashed, Hung
from ics.drivers.program import Program
from ics.drivers.protocol import Limits, TimeLeft
from ics.errors import UserError
from ics.rules.notation import IllegalMove, parse_move
from ics.rules.scores import MATE
from tests.drivers import engines
from tests.outside import program

BLITZ = Limits(TimeLeft(180, 170, 2))
PATIENCE = 60


def board_after(moves, fen=chess.STARTING_FEN):
    board = chess.Board(fen)
    for san in moves.split():
        board.push_san(san)
    return board


async def ask(engine, board=None, limits=BLITZ, patience=PATIENCE, options=()):
    async with Driver(Program.parse(engine).with_options(list(options))) as driver:
        return await driver.think(board or chess.Board(), limits, patience)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("command", "protocol", "name"),
    [
        ("stockfish", "UCI", "Stockfish"),
        ("glaurung", "UCI", "Glaurung"),
        ("gnuchess", "UCI", "GNU Chess"),
        ("gnuchessx", "UCI", "GNU Chess"),
        ("phalanx -l-", "XBoard", "Phalanx"),
        ("sjeng", "XBoard", "Sjeng"),
        ("fairymax", "XBoard", "Fairy-Max"),
    ],
)
async def test_a_real_engine_is_recognised_and_follows_games(
    command, protocol, name, tmp_path, monkeypatch
):
    program(command.split()[0])
    monkeypatch.setenv("HOME", str(tmp_path))  # some keep what they learn
    limits = Limits(TimeLeft(2, 2))
    async with Driver(Program.parse(command)) as driver:
        await driver.new_game()
        assert (driver.protocol, driver.name[: len(name)]) == (protocol, name)
        board = board_after("f3")
        board.push((await driver.think(board, limits, PATIENCE)).move)
        board.push(next(iter(board.legal_moves)))
        assert (await driver.think(board, limits, PATIENCE)).move in board.legal_moves
        # Not the same game, and Black is to move in a position that has to be set up.
        mate_in_one = chess.Board("r5k1/5ppp/8/8/8/8/5PPP/6K1 b - - 0 30")
        assert (await driver.think(mate_in_one, limits, PATIENCE)).move.uci() == "a8a1"


async def test_latin1_in_the_greeting_and_a_capital_promotion(tmp_path):
    engine = engines.uci(
        tmp_path, b"bestmove g2g1R ponder (none)\r", b"id name Caf\xe9\r\nid author J\xf6rg\r"
    )
    async with Driver(Program.parse(engine)) as driver:
        reply = await driver.think(chess.Board("k7/8/8/8/8/8/K5p1/8 b - - 0 1"), BLITZ, PATIENCE)
        assert (driver.name, reply.move.uci()) == ("Café", "g2g1r")


async def test_uci_is_told_the_game_the_clocks_and_the_options(tmp_path):
    greeting = b"option name Hash Size type spin default 1 min 1 max 64"
    engine = engines.uci(tmp_path, b"bestmove b8c6", greeting)
    limits = Limits(TimeLeft(1.5, 0, 0.05, base=2, period=40), nodes=500)
    await ask(engine, board_after("e4 e5 Nf3"), limits, options=["hash size=8"])
    assert engines.heard(tmp_path) == [
        "uci",
        "setoption name Hash Size value 8",
        "isready",
        "ucinewgame",
        "isready",
        "position startpos moves e2e4 e7e5 g1f3",
        "go wtime 1 btime 1500 winc 50 binc 50 movestogo 39 nodes 500",
        "quit",
    ]


@pytest.mark.parametrize(
    ("option", "complaint"),
    [("Hsah=8", "no option 'Hsah'; it has Hash"), ("Hash=65", "from 1 to 64"), ("Hash", "NAME=")],
)
async def test_a_wrong_option_is_refused(option, complaint, tmp_path):
    engine = engines.uci(tmp_path, b"", b"option name Hash type spin default 1 min 1 max 64")
    with pytest.raises(UserError, match=complaint):
        await ask(engine, options=[option])


async def test_uci_scores_and_commands(tmp_path):
    said = (
        b"info depth 7 seldepth 9 multipv 1 score mate -3 pv e2e4\n"
        b"info depth 7 multipv 2 score cp 5\ninfo string my score cp 1\n"
        b"info string kibitz Oh dear\ninfo string tellics tell Ann hi\nbestmove e2e4"
    )
    reply = await ask(engines.uci(tmp_path, said))
    assert (reply.score, reply.depth) == (3 - MATE, 7)
    assert reply.commands == ["kibitz Oh dear", "tell Ann hi"]


async def test_xboard_is_told_only_the_new_moves(tmp_path):
    said = b"4 -12 1 99 Nf6\ntellall Hello\noffer draw\nmove Nf6"
    engine = engines.xboard(tmp_path, said, b"usermove=1 san=1")
    async with Driver(Program.parse(engine)) as driver:
        reply = await driver.think(board_after("e4"), Limits(TimeLeft(90, 80, 2)), PATIENCE)
        await driver.think(
            board_after("e4 Nf6 d3 Ng8 a3"), Limits(TimeLeft(7, 6, 2, base=90)), PATIENCE
        )
    assert (reply.move.uci(), reply.score, reply.depth) == ("g8f6", -12, 4)
    assert reply.commands == ["kibitz Hello", "draw"]
    assert "|".join(engines.heard(tmp_path)).endswith(
        "new|force|easy|post|level 0 1:30 2|usermove e4|time 9000|otim 8000|go|force"
        "|usermove d3|usermove Ng8|usermove a3|time 700|otim 600|go|force|quit"
    )


async def test_a_result_from_before_it_thought_is_no_resignation(tmp_path):
    words = b"0-1 {Black mates}\n1 0 0 20 e4\n1-0 {White wins}\nmove e2e4"
    assert (await ask(engines.xboard(tmp_path, words))).move.uci() == "e2e4"


@pytest.mark.parametrize(
    "words",
    [
        b"resign",
        b"tellics resign",
        b"0-1 {White resigns}",
        b"40 -999998 0 83 e4\n0-1 {Black Mates}",
    ],
)
async def test_an_xboard_engine_may_resign(words, tmp_path):
    assert (await ask(engines.xboard(tmp_path, words))).move is None


@pytest.mark.parametrize(
    "answers",
    [
        {"protover": b"feature done=1"},  # silent about `uci`
        {"protover": b"feature done=1", "uci": 3},  # dies of it
        {"uci": b"Illegal move: uci"},  # version 1
    ],
)
async def test_awkward_xboard_engines_are_recognised(answers, tmp_path, monkeypatch):
    if "uci" not in answers:
        monkeypatch.setattr(driver_module, "UCI_WAIT", 0.05)
    monkeypatch.setattr(xboard_module, "FEATURE_WAIT", 0.05)
    reply = await ask(engines.scripted(tmp_path, answers | {"go": b"move e2e4"}))
    assert reply.move.uci() == "e2e4"


async def test_a_program_that_is_no_engine(tmp_path, monkeypatch):
    monkeypatch.setattr(driver_module, "GREETING_WAIT", 0.2)
    with pytest.raises(Hung, match="neither `uci` nor `xboard`") as hang:
        await ask(engines.scripted(tmp_path, {}))
    assert "flush" in hang.value.explain("It")


@pytest.mark.parametrize(
    ("go", "failure", "message"),
    [
        (7, Crashed, "exited with status 7"),
        (b"bestmove e2e5", BrokeTheRules, "played e2e5"),
        (b"bestmove 0000", BrokeTheRules, "played 0000"),
        (b"bestmove (none)", BrokeTheRules, r"played \(none\)"),
        (b"bestmove", BrokeTheRules, "played nothing"),
    ],
)
async def test_failures_are_told_apart(go, failure, message, tmp_path):
    with pytest.raises(failure, match=message):
        await ask(engines.uci(tmp_path, go))


async def test_a_slow_engine_is_asked_for_its_best_move_so_far(tmp_path, monkeypatch):
    monkeypatch.setattr(driver_module, "HURRY_WAIT", PATIENCE)
    answers = {"uci": b"uciok", "isready": b"readyok", "stop": b"bestmove d2d4"}
    reply = await ask(engines.scripted(tmp_path, answers), patience=0.05)
    assert reply.move.uci() == "d2d4"
    assert reply.seconds > 0.04


async def test_python_gets_the_history_and_the_clocks_and_may_print(tmp_path):
    body = """
        print("bestmove a7a6")
        os.write(1, b"bestmove h7h6\\n")
        kibitz(f"{len(board.move_stack)} {my_time}\\n{their_time}")
        board.clear()
        return "Nc6"
    """
    engine = engines.python_file(tmp_path, body, top="from ics.client import kibitz")
    printed = []
    async with Driver(Program.parse(engine), printed.append) as driver:
        await driver.think(board_after("d4"), BLITZ, PATIENCE)
        reply = await driver.think(board_after("e4 e5 Nf3"), BLITZ, PATIENCE)
    assert (reply.move.uci(), reply.commands) == ("b8c6", ["kibitz 3 180.0 170.0"])
    assert printed == ["bestmove a7a6", "bestmove h7h6"] * 2


async def test_python_may_have_its_own_modules_and_dataclasses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "engine.py").write_text("MOVE = 'e2e4'")
    (tmp_path / "queue.py").write_text("raise SystemExit")
    (tmp_path / "my bot.py").write_text(
        "\ufefffrom __future__ import annotations\r\n"
        "import dataclasses, pickle, engine\r\n"
        "NAME, VERSION = 'Bot', 2\r\n"
        "@dataclasses.dataclass\r\n"
        "class Choice: move: str\r\n"
        "def compute_move(board, a, b, increment):\r\n"
        "    assert increment == 2\r\n"
        "    return pickle.loads(pickle.dumps(Choice(engine.MOVE))).move\r\n"
        "if __name__ == '__main__': raise SystemExit",
        encoding="utf-8",
    )
    async with Driver(Program.parse("my bot.py")) as driver:
        assert (await driver.think(chess.Board(), BLITZ, PATIENCE)).move.uci() == "e2e4"
        assert driver.name == "Bot 2"


async def test_a_python_crash_shows_the_authors_traceback_alone(tmp_path):
    with pytest.raises(Crashed) as crash:
        await ask(engines.python_file(tmp_path, "return 1 / 0"))
    story = crash.value.explain("It", chess.STARTING_FEN)
    assert 'mine.py", line 4, in compute_move' in story
    assert story.endswith("ZeroDivisionError: division by zero")
    assert chess.STARTING_FEN in story
    assert "host.py" not in story


@pytest.mark.parametrize(
    ("source", "words"),
    [("def compute_move(:", "SyntaxError"), ("x = 1", "does not define compute_move")],
)
async def test_a_python_file_that_cannot_start(source, words, tmp_path):
    (tmp_path / "bad.py").write_text(source)
    with pytest.raises(Crashed) as crash:
        await ask(str(tmp_path / "bad.py"))
    assert words in crash.value.explain("It")


async def test_a_hung_engine_says_where_is_killed_and_starts_again(tmp_path):
    body = f"""
        if not board.move_stack:
            open({str(tmp_path / "pid")!r}, "w").write(str(os.getpid()))
            time.sleep(600)
        return "e5"
    """
    async with Driver(Program.parse(engines.python_file(tmp_path, body))) as driver:
        with pytest.raises(Hung) as hang:
            await driver.think(chess.Board(), BLITZ, 1)
        assert "time.sleep(600)" in hang.value.explain("It")
        assert not is_running(int((tmp_path / "pid").read_text()))
        assert (await driver.think(board_after("e4"), BLITZ, PATIENCE)).move.uci() == "e7e5"


async def test_the_answer_to_an_abandoned_question_is_never_used(tmp_path):
    body = """
        if not board.move_stack:
            print("thinking")
            time.sleep(0.3)
            return "a3"
        return "h3"
    """
    thinking = asyncio.Event()
    engine = Program.parse(engines.python_file(tmp_path, body))
    async with Driver(engine, lambda line: thinking.set()) as driver:
        abandoned = asyncio.create_task(driver.think(chess.Board(), BLITZ, PATIENCE))
        await thinking.wait()
        abandoned.cancel()
        await asyncio.wait([abandoned])
        assert (await driver.think(board_after("e4 e5"), BLITZ, PATIENCE)).move.uci() == "h2h3"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("no-such-engine", "cannot find"),
        ("", "empty"),
        ('a "b', "no closing quotation"),
        ("missing.py", "no file"),
        ("level:21", "from 1 to 20"),
    ],
)
def test_a_player_that_cannot_be_run(text, complaint):
    with pytest.raises(UserError, match=complaint):
        Program.parse(text)


@pytest.mark.parametrize("text", ["e1g1", "e1h1", "O-O", "o-o", "0-0", "oo", "E1G1", "e1-g1"])
def test_spellings_of_castling(text):
    assert parse_move(chess.Board("4k3/8/8/8/8/8/8/4K2R w K - 0 1"), text).uci() == "e1g1"


@pytest.mark.parametrize("text", ["", "--", "0000", "Z0", "a1a1", "c8=K", "c7c8k", "P@e4", "0"])
def test_what_is_no_move(text):
    with pytest.raises(IllegalMove):
        parse_move(chess.Board("8/2P5/8/8/8/8/7k/K7 w - - 0 1"), text)


def test_every_legal_move_is_read_back_from_each_spelling():
    rng, board = random.Random(1), chess.Board()
    while not board.is_game_over() and board.ply() < 200:
        for move in board.legal_moves:
            for text in (move.uci(), board.san(move), board.lan(move)):
                assert parse_move(board, text) == move
        board.push(rng.choice(list(board.legal_moves)))
