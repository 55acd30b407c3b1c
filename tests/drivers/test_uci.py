"""What UCI allows an engine to say, and what it is owed."""

import chess
import pytest

from ics.drivers.driver import Driver
from ics.drivers.failures import EngineFailure
from ics.drivers.program import Program
from ics.errors import UserError
from tests.drivers import engines
from tests.drivers.test_driver import BLITZ, PATIENCE, ask, board_after

PONDERS = b"option name Ponder type check default false"


@pytest.mark.parametrize(
    "said",
    [
        b" info\tdepth  7\t score  cp\t31\n\tbestmove \t e2e4\t ponder  e7e5 ",
        b"info depth 7 score cp 31\rbestmove e2e4\r",
        b"info depth 7\ninfo score cp 31 lowerbound\ninfo depth 8\nbestmove e2e4 draw",
        b"joho info depth 7 score cp 31\njoho bestmove e2e4",
        b"info depth 7 score cp 31\ninfo string bestmove a2a3 score cp 1\nbestmove e2e4",
        b"info depth 7 score cp 31\nso far, bestmove a2a3\nbestmove e2e4",
    ],
)
async def test_spellings_of_an_answer(said, tmp_path):
    reply = await ask(engines.uci(tmp_path, said))
    assert (reply.move.uci(), reply.score, reply.depth) == ("e2e4", 31, 7)


async def test_spellings_of_a_greeting(tmp_path):
    greeting = (
        b"\xef\xbb\xbfid \tname  Deep  One\r"
        b"option\tname Play  Style type combo var Very Solid var Risky default Risky\r"
        b"option name Clear Hash type button\roption name Threads type spin max 8 min 2\r uciok "
    )
    engine = Program.parse(engines.uci(tmp_path, b"", uci=greeting, isready=b"\treadyok\t"))
    options = ["play style=very solid", "Clear Hash"]
    async with Driver(engine.with_options(options), defaults={"Threads": "1"}) as driver:
        await driver.new_game()
    assert driver.name == "Deep One"
    assert engines.heard(tmp_path)[1:4] == [
        "setoption name Play Style value Very Solid",
        "setoption name Clear Hash",
        "isready",
    ]
    for option, complaint in ("Play Style=Wild", "one of Very Solid, Risky"), ("Threads=1", "2 to"):
        with pytest.raises(UserError, match=complaint):
            await ask(engines.uci(tmp_path, b"", uci=greeting), options=[option])


@pytest.mark.parametrize("banner", [b"error: no uci.ini", b"info string unknown uci setting"])
async def test_a_banner_is_not_taken_for_a_complaint_about_uci(banner, tmp_path):
    assert (await ask(engines.uci(tmp_path, b"bestmove e2e4", banner))).move.uci() == "e2e4"


async def test_a_print_for_debugging_gets_one_hint(tmp_path):
    engine, hints = engines.uci(tmp_path, b"nodes: 20\nnodes: 40\nbestmove e2e4"), []
    async with Driver(Program.parse(engine), hints.append) as driver:
        for _ in range(2):
            await driver.think(chess.Board(), BLITZ, PATIENCE)
    [hint] = hints
    assert "printed 'nodes: 20', which is not UCI" in hint


async def test_registration_is_put_off_and_failed_copy_protection_is_final(tmp_path):
    unregistered, hints = b"registration checking\nregistration error", []
    engine = engines.uci(tmp_path, b"", uci=b"uciok\n" + unregistered, register=unregistered)
    async with Driver(Program.parse(engine), hints.append) as driver:
        await driver.new_game()
    assert engines.heard(tmp_path).count("register later") == 1
    assert "is not registered" in hints[0]
    with pytest.raises(EngineFailure, match="copy protection"):
        await ask(engines.uci(tmp_path, b"", uci=b"uciok\ncopyprotection error"))


async def ponder_then(engine, moves, ponders=True):
    """The engine opens 1. e4, expecting e5. Returns its answer to the moves."""
    async with Driver(Program.parse(engine), ponders=ponders) as driver:
        await driver.think(chess.Board(), BLITZ, PATIENCE)
        driver.ponder(board_after("e4"), BLITZ)
        if moves == "new game":
            await driver.new_game()
            moves = "d4 d5"
        return (await driver.think(board_after(moves), BLITZ, PATIENCE)).move.uci()


@pytest.mark.parametrize(
    ("moves", "answer", "dialogue"),
    [
        ("e4 e5", "g1f3", "ponderhit quit"),
        ("e4 c5", "b1c3", "stop isready position go quit"),
        ("new game", "b1c3", "stop isready ucinewgame isready position go quit"),
    ],
)
async def test_pondering(moves, answer, dialogue, tmp_path):
    searches = [b"bestmove e2e4 ponder e7e5", b"info depth 1", b"bestmove b1c3"]
    ends = {"ponderhit": b"bestmove g1f3", "stop": b"bestmove a2a3"}
    assert await ponder_then(engines.uci(tmp_path, searches, PONDERS, **ends), moves) == answer
    heard = engines.heard(tmp_path)
    assert heard[1] == "setoption name Ponder value true"
    assert heard[7:9] == [
        "position startpos moves e2e4 e7e5",
        "go ponder wtime 180000 btime 170000 winc 2000 binc 2000",
    ]
    assert [line.split()[0] for line in heard[9:]] == dialogue.split()


@pytest.mark.parametrize(("moves", "answer"), [("e4 e5", "g1f3"), ("e4 c5", "b1c3")])
async def test_an_engine_that_stops_pondering_by_itself(moves, answer, tmp_path):
    searches = [b"bestmove e2e4 ponder e7e5", b"bestmove g1f3", b"bestmove b1c3"]
    assert await ponder_then(engines.uci(tmp_path, searches, PONDERS), moves) == answer


@pytest.mark.parametrize(("guess", "ponders"), [(b"e7e5", False), (b"e7e4", True), (b"", True)])
async def test_no_pondering_unasked_or_on_an_illegal_move(guess, ponders, tmp_path):
    engine = engines.uci(tmp_path, [b"bestmove e2e4 ponder " + guess, b"bestmove b1c3"], PONDERS)
    assert await ponder_then(engine, "e4 e5", ponders) == "b1c3"
    assert not [line for line in engines.heard(tmp_path) if "ponder" in line]


async def test_an_engine_that_cannot_ponder_is_refused(tmp_path):
    with pytest.raises(UserError, match="Script 1 cannot ponder: it has no option Ponder"):
        await ponder_then(engines.uci(tmp_path, b""), "")
