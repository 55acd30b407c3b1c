"""The variants with other people's engines: in `connect`, `arena` and `play`, and as house bots."""

import io
import itertools
import random

import pytest

from ics.arena.openings import own_openings
from ics.cli.main import main
from ics.client.engine_check import positions
from ics.rules.pgn_files import find_games, read_game, start_of
from ics.rules.scoresheet import playable
from ics.rules.variants import VARIANTS, find_variant
from tests.drivers import engines
from tests.outside import program

RULED = "antichess superqueen noenpassant queenonly scrambled 3"
DROPS_FIRST = "return min(board.legal_moves, key=lambda move: (not move.drop, str(move)))"


@pytest.mark.parametrize("name", [*VARIANTS, RULED, "suicide queenonly"])
def test_it_has_openings_and_test_positions(name):
    variant = find_variant(name)
    boards = list(itertools.islice(own_openings(random.Random(1), variant), 6))
    assert len({playable(board, variant).epd() for board in boards}) > 4
    assert len(positions(variant)) >= 2


@pytest.mark.parametrize("name", ["crazyhouse", "losers", "wild 3"])
def test_the_arena_plays_it_with_fairy_stockfish(name, tmp_path, capsys):
    fish, pgn = program("fairy-stockfish"), tmp_path / "games.pgn"
    options = [f"--variant={name}", "--games=2", "--depth=1", "--seed=1", f"--pgn={pgn}"]
    assert main(["arena", fish, fish, "--concurrency=1", *options]) == 0
    assert "forfeit" not in capsys.readouterr().err
    games = [read_game(text) for _, text in find_games(pgn.read_text())]
    assert [start_of(game)[0] for game in games] == [find_variant(name)] * 2


def test_an_engine_without_a_house_rule_is_refused(capsys):
    assert main(["play", program("fairy-stockfish"), "--variant=antichess superqueen"]) == 1
    assert "no option for superqueen" in capsys.readouterr().err


def test_play_shows_the_pockets_and_takes_a_drop(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("N@f3\n"))
    options = ["--variant=zh", "--fen=4k3/8/8/8/8/8/8/4K3[NQb] w - - 0 1"]
    assert main(["play", engines.python_file(tmp_path, DROPS_FIRST), *options]) == 0
    out = capsys.readouterr().out
    assert "White holding: [NQ]\nBlack holding: [B]" in out and "plays B@a1." in out


async def test_connect_learns_the_pockets_of_a_start_and_drops(server, connect, tmp_path):
    engine = engines.python_file(tmp_path, DROPS_FIRST)
    bot = await connect("--python", engine, "--variant", "crazyhouse", "--games", "1")
    await bot.expect("Waiting for challenges")
    ann = await server.login("Ann")
    ann.send("match Bot black crazyhouse fen 6k1/8/8/8/8/8/8/Q~3K3[NP] w - - 0 9")
    await ann.expect(r"\) N@a2 ")
    ann.send("Kf8")
    await ann.expect(r"\) P@a3 ")
    ann.send("resign")
    assert await bot.status() == 0


async def test_connect_gives_a_python_engine_the_house_rules(server, connect, tmp_path):
    engine = engines.python_file(tmp_path)
    bot = await connect("--python", engine, "--variant", "suicide superqueen", "--games", "1")
    await bot.expect("Waiting for challenges")
    ann = await server.login("Ann")
    ann.send("match Bot black suicide")
    await ann.expect("I play only suicide superqueen")
    ann.send("match Bot black suicide superqueen fen 8/8/8/8/8/1p6/8/Q7 w - - 0 1")
    await ann.expect(r"Ann wins by losing all material")
    assert await bot.status() == 0


async def test_connect_enters_only_a_pool_of_its_own_variant(unstarted, connect, tmp_path):
    server, engine = (
        await unstarted.start(pool={"variant": "wild 5"}),
        engines.python_file(tmp_path),
    )
    bot = await connect("--python", engine, "--pool")
    assert await bot.status() == 1 and 'for --variant wild/5 --clock "3 2"' in bot.output
    assert not server.hall.pool.entries
    bot = await connect("--python", engine, "--pool", "--variant", "wild 5")
    await bot.expect("Waiting in the 211 pool")


async def test_fairy_stockfish_is_seated_as_the_manual_says(unstarted):
    fairy = {"command": program("fairy-stockfish"), "plays": ["losers", "horde", "racingkings"]}
    ann = await (await unstarted.start(more_bots={"Fairy": fairy})).login("Ann")
    ann.send("match Fairy 1 0 black horde")
    await ann.expect(r"<12> (\S+ ){8}B ")
