import io
import re

import chess
import chess.pgn
import pytest

from tests.clients.desktop import Desktop
from tests.course.school import School
from tests.harness import FOOLS_MATE
from tests.outside import program
from tests.waiting import until

# With en passant, an underpromotion and castling on both wings.
ODDITIES = "e4 d5 e5 f5 exf6 Nc6 fxg7 Be6 gxh8=N Qd7 Nf3 O-O-O Be2 a6 O-O"
ENDING = "4k3/8/8/8/8/8/r7/4K2R b K - 0 30"
GAMES = [
    ("Ann", "Bob", "1-0", ODDITIES),
    ("Ann", "Bob", "0-1", "Rb2 O-O"),
    ("Bob", "Cyd", "0-1", FOOLS_MATE),
]


@pytest.fixture
async def school(server):
    ann, bob = await server.start_game(moves="e4 d5")
    await server.advance(4.5)
    await server.play(ann, bob, ODDITIES.removeprefix("e4 d5"))
    await bob.ask("resign")
    await server.settle()
    await server.start_game(ann, bob, f"fen {ENDING}")
    await server.play(bob, ann, "Rb2 O-O")
    await ann.ask("resign")
    await server.settle()
    cyd = await server.login("Cyd", "style 12", 'set engine Mine "2" [beta]')
    await server.start_game(bob, cyd, moves=FOOLS_MATE)
    await server.settle()
    await server.start_game(ann, bob, moves="d4")  # unfinished, and so left out
    await server.settle()
    return School(server)


def read_all(text):
    file = io.StringIO(text)
    games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert not any(game.errors for game in games)
    return games


def outline(game):
    moves = " ".join(node.san() for node in game.mainline())
    return game.headers["White"], game.headers["Black"], game.headers["Result"], moves


async def test_python_chess_reads_back_the_moves_and_the_clocks(school):
    games = read_all((await school.run("export"))[1])
    assert [outline(game) for game in games] == GAMES
    times = [(node.clock(), node.emt()) for node in games[0].mainline()]
    assert times[:4] == [(180, 0), (180, 0), (177.5, 4.5), (182, 0)]
    assert games[1].board().fen() == ENDING
    assert games[2].headers["BlackEngine"] == "Mine '2' (beta)"


async def test_one_players_games(school):
    _, text = await school.run("export", "--player", "cyd")
    assert [outline(game) for game in read_all(text)] == GAMES[2:]
    assert await school.run("export", "--player", "Cid") == (1, "")
    assert 'Did you mean "Cyd"?' in school.said


async def test_xboard_reads_back_each_game(school, tmp_path):
    xboard, (_, exported) = program("xboard"), await school.run("export")
    desktop = Desktop(tmp_path / "home")
    (desktop.home / "export.pgn").write_text(exported)
    try:
        await desktop._open_display()
        for number, game in enumerate(read_all(exported), 1):
            log = desktop.home / f"{number}.log"
            log.touch()
            await desktop.launch(
                *(xboard, "-ncp", "-loadGameFile", "export.pgn", "-loadGameIndex", str(number)),
                *("-saveSettingsOnExit", "false", "-debug", "-nameOfDebugFile", log.name),
            )
            await until(lambda log=log: "LoadGame(): on exit" in log.read_text())
            parsed = log.read_text()
            moves = re.findall(r"^Parsed \S+ into (\S+)", parsed, re.MULTILINE)
            assert moves == [move.uci() for move in game.mainline_moves()]
            assert re.search(r"Parsed game end: .* (\S+)", parsed)[1] == GAMES[number - 1][2]
    finally:
        await desktop.close()


async def test_the_prompt_and_the_api_give_the_text_of_the_export(school, server, web):
    exported = (await school.run("export", "--player", "cyd"))[1].strip()
    assert (await web.get("/api/games/3/pgn")).page.strip() == exported
    person, program = await server.login("Dee", "style 1"), await server.login("Eve", "style 12")
    assert exported in await person.ask("pgn #3")
    assert exported.replace("Mine '2' (beta)", "Mine__2___beta_") in await program.ask("pgn #3")
