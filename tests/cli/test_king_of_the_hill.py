"""King of the hill is one class in ics/rules/variants. These show that it is enough."""

import io

import chess.pgn
import pytest

from ics.cli.main import main
from tests.drivers import engines
from tests.outside import program

RACE = "e3 a6 Ke2 a5 Kd3 a4 Kd4"
VICTORY = "wins by bringing the king to the centre"
CLIMBER = """
line = ["e2e3", "e1e2", "e2d3", "d3d4"] if board.turn else ["a7a6", "a6a5", "a5a4"]
assert board.uci_variant == "kingofthehill"
return line[board.fullmove_number - 1]
"""


async def test_it_is_played_at_the_prompt_and_kept(server, web):
    ann, bob = await server.login("Ann"), await server.login("Bob")
    await ann.ask("match Bob rated kingofthehill w")
    assert "a king that reaches d4" in await bob.ask("accept")
    await server.play(ann, bob, RACE)
    await bob.expect(f"Ann {VICTORY}}} 1-0")
    await server.restart()
    state = (await web.api("/games/1"))["gameState"]
    assert (state["status"], state["rated"], state["result"]) == ("variantEnd", True, "1-0")
    game = chess.pgn.read_game(io.StringIO((await web.get("/api/games/1/pgn")).page))
    assert game.end().board().is_variant_loss()


async def test_it_is_played_on_the_pages(house, web):
    assert "King of the Hill" in (await web.get("/play")).page
    bob, tab = await house.login("Bob"), await web.arrive()
    assert "plays only chess" in await tab.refused(
        "challenge", "BestChess", variant="kingofthehill"
    )
    await tab.act("challenge", "Bob", variant="kingofthehill", color="white")
    await bob.ask("accept")
    assert "Bring your king" in (await web.get("/games/1")).page
    board = await web.tab("game=1")
    for ply, move in enumerate(RACE.split()):
        await (bob.ask(move) if ply % 2 else board.act("move", move))
    assert VICTORY in (await board.next("game", result="1-0"))["reason"]


async def test_a_client_made_for_fics_is_never_sent_it(server):
    xboard = await server.login("Old", "set interface xboard 4.9.1", "style 12", "set gin 1")
    ann, bob = await server.login("Ann"), await server.login("Bob")
    assert "cannot follow" in await ann.ask("match Old kingofthehill", "seek kingofthehill")
    await server.start_game(ann, bob, "kingofthehill")
    heard = await xboard.ask("sought all", "observe 1", "refresh 1", "moves 1")
    await server.play(ann, bob, "e3 a6")
    heard += await xboard.heard()
    assert "cannot follow" in heard
    assert not any(word in heard for word in ("<12>", "Creating", "seeking"))


async def test_connect_plays_it(server, connect, tmp_path):
    bot = await connect(
        "--python", engines.python_file(tmp_path), "--variant", "kingofthehill", "--games", "1"
    )
    await bot.expect("Waiting for challenges")
    ann = await server.login("Ann")
    ann.send("match Bot white kingofthehill")
    for move in RACE.split()[::2]:
        await ann.expect(r"<12> (\S+ ){8}W ")
        ann.send(move)
    assert await bot.status() == 0 and f"Ann {VICTORY}" in bot.output


def test_the_arena_plays_it(tmp_path, capsys):
    (start := tmp_path / "start.epd").write_text("7k/8/8/8/8/4K3/P7/8 w - -\n")
    fish = program("fairy-stockfish")
    options = ["--variant=kingofthehill", "--games=2", "--depth=3", f"--openings={start}"]
    assert main(["arena", fish, fish, *options]) == 0
    assert capsys.readouterr().err.count(f"White {VICTORY}") == 2


@pytest.mark.parametrize(("opponent", "status"), [("climber", 0), ("glaurung", 1)])
def test_play_plays_it_against_an_engine_that_can(opponent, status, tmp_path, capsys, monkeypatch):
    opponent = (
        engines.python_file(tmp_path, CLIMBER) if opponent == "climber" else program(opponent)
    )
    monkeypatch.setattr("sys.stdin", io.StringIO("e3\nKe2\nKd3\nKd4\n"))
    assert main(["play", opponent, "--variant=kingofthehill"]) == status
    out, err = capsys.readouterr()
    assert "cannot play kingofthehill" in err if status else f"White {VICTORY}" in out
