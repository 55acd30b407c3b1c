"""From a class list, by way of real engines and real mishaps, to grades."""

import asyncio
import contextlib
import os
import shlex
import signal
import subprocess
import sys

import chess.pgn
import pytest

from tests.course.school import School
from tests.outside import program
from tests.waiting import until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs sh and signals")

CLASS_LIST = """\
Chess programming, spring term
id;name;team;manual
ann1;Ann Ames;;9,5
bob2;Bob Búi;;7
cyd3;Cyd Cole;Rooks;4
dee4;Dee Dunn;rooks;6
0055;Eve Eng;;
"""
PATIENCE = 120
HURRY = "nodestime=1"  # each position searched costs the engine a millisecond of its clock


class Wire:
    """Carries connections to the server, until it is cut."""

    def __init__(self, port):
        self.port, self.ends = port, []

    async def carry(self, near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.port)
        self.ends += [near_writer, far_writer]
        await asyncio.gather(self.copy(near_reader, far_writer), self.copy(far_reader, near_writer))

    async def copy(self, reader, writer):
        with contextlib.suppress(ConnectionError), contextlib.closing(writer):
            while data := await reader.read(65536):
                writer.write(data)

    def cut(self):
        for end in self.ends:
            end.transport.abort()


@contextlib.asynccontextmanager
async def connected(folder, port, student, engine, *options):
    """`chess-ics connect`, for two pool games. The engine leaves its process id in a file."""
    script = f"echo $$ > {student['id']}.pid; exec {shlex.quote(program(engine))}"
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "ics", "connect", "--host", "127.0.0.1", "--port", str(port)),
        *("--user", student["id"], "--pool", "--games", "2", "--pgn", f"{student['id']}.pgn"),
        *("--engine", shlex.join(["sh", "-c", script])),
        *(word for option in (HURRY, *options) for word in ("--option", option)),
        cwd=folder,
        env=os.environ | {"CHESS_ICS_PASSWORD": student["password"]},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
            print((await process.communicate())[0].decode())


async def middle_of_the_next_game(server):
    hall = server.hall
    await until(lambda: len(hall.pool.entries) == 2)
    while not hall.games.live:
        await server.advance(1)
    (game,) = hall.games.live.values()
    await until(lambda: len(game.record.plies) >= 4, pause=0)
    assert not game.settling
    return game.record


def saved(path):
    with path.open() as file:
        games = iter(lambda: chess.pgn.read_game(file), None)
        return [(game.headers["Result"], list(game.mainline_moves())) for game in games]


async def test_from_a_class_list_to_grades(house, tmp_path):
    school = School(house)
    students = await school.enrol(CLASS_LIST)
    ann, bob = students["ann1"], students["bob2"]

    wire = Wire(house.port)
    relay = await asyncio.start_server(wire.carry, "127.0.0.1", 0)
    async with (
        relay,
        connected(tmp_path, relay.sockets[0].getsockname()[1], ann, "stockfish") as anns,
        connected(tmp_path, house.port, bob, "fairy-stockfish", "Skill Level=-20") as bobs,
        asyncio.timeout(PATIENCE),
    ):
        first = await middle_of_the_next_game(house)
        wire.cut()
        second = await middle_of_the_next_game(house)
        os.kill(int((tmp_path / "bob2.pid").read_text()), signal.SIGKILL)
        anns_log, bobs_log = [(await each.communicate())[0].decode() for each in (anns, bobs)]
    assert (anns.returncode, bobs.returncode) == (0, 0)
    assert "Lost the server" in anns_log and "Taking up game" in anns_log
    assert "FEN: " in bobs_log and "Starting it again" in bobs_log

    # Neither mishap decided a game: both were played out, and all three records agree.
    played = [await house.store.archive.game(record.id) for record in (first, second)]
    assert [game.white.name for game in played] in (["ann", "bob"], ["bob", "ann"])
    results = []
    for game in played:
        board = chess.Board()
        for ply in game.plies:
            board.push_uci(ply.move.uci())
        if board.is_checkmate():
            assert game.outcome.result == ("0-1" if board.turn == chess.WHITE else "1-0")
        else:
            assert game.outcome.result == "1/2-1/2"
            assert game.outcome.ending in (
                "repetition",
                "hundred_plies",
                "stalemate",
                "no_material",
            )
        assert game.sides[game.color_of("ann")].engine.startswith("Stockfish")
        assert game.sides[game.color_of("bob")].engine.startswith("Fairy-Stockfish")
        results.append((game.outcome.result, board.move_stack))
    assert saved(tmp_path / "ann1.pgn") == saved(tmp_path / "bob2.pgn") == results

    # With those two, Ann and Bob have the twenty pool games that Eve is one short of.
    await school.pool_games("ann", "+" * 18)
    await school.pool_games("bob", "-" * 18)
    await school.pool_games("cyd", "+-" * 10)
    await school.pool_games("dee", "=" * 20)
    await school.pool_games("EveEng", "+" * 19)
    await house.register("Outsider")
    await school.pool_games("Outsider", "+" * 30)
    await school.games("ann", "BachChoy", "--" + "+++++=++-+")
    await school.games("ann", "JackBach", "-=+")
    await school.games("bob", "BachChoy", "+" + "=" * 10)
    await school.games("bob", "JackBach", "++", colors_picked=True)
    await school.games("cyd", "BachChoy", "++++")
    await school.games("cyd", "JackBach", "=")
    await school.games("dee", "BachChoy", "+--")
    await school.games("dee", "JackBach", "+++")
    await school.games("EveEng", "BachChoy", "+", rated=False)

    columns = ("BachChoy", "JackBach", "manual", "extra_credit", "total")
    grades = await school.rows("grades")
    assert {key: tuple(row[column] for column in columns) for key, row in grades.items()} == {
        "ann1": (59.5, 3, 9.5, 20, 92),  # 8.5 x 7, 1.5 x 2, first
        "bob2": (35, 0, 7, 18, 60),  # 5 x 7, no game that counts, third
        "cyd3": (28, 6, 6, 19, 59),  # Cyd's 4 x 7, Dee's 3 x 2 and 6, second as a team
        "dee4": (28, 6, 6, 19, 59),
        "0055": (0, 0, 0, 0, 0),
    }
