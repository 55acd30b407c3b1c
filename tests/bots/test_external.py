"""A house bot with a `command`."""

import pytest

from ics.config import load_settings
from ics.errors import UserError
from ics.server import running
from tests.drivers import engines

MATES = 'return "Qh4" if board.ply() == 3 else "e5"'


async def start(server, folder, body):
    return await server.start(
        more_bots={"Solution": {"command": engines.python_file(folder, body)}}
    )


async def test_it_plays_several_games_at_once_with_its_own_engine(unstarted, tmp_path):
    server = await start(unstarted, tmp_path, MATES)
    players = [await server.login(name) for name in ("Ann", "Bob")]
    assert "has no levels" in await players[0].ask("match Solution level 3")
    assert "my engine is mine.py" in await players[0].ask("finger Solution")
    for player in players:
        player.send("match Solution white", "f3")
    for player in players:
        await player.expect("e7-e5")
        player.send("g4")
        await player.expect("checkmated} 0-1")


async def test_its_failure_hands_nobody_a_win(unstarted, tmp_path):
    ann = await (await start(unstarted, tmp_path, "1 / 0")).login("Ann")
    ann.send("match Solution black")
    await ann.expect(r"Game aborted by server fault} \*")


async def test_an_engine_that_is_not_there_stops_the_start(tmp_path):
    (config := tmp_path / "config.toml").write_text('[bots.Solution]\ncommand = "./nowhere"')
    with pytest.raises(UserError, match=r"bots.Solution.command: cannot find the engine"):
        async with running(load_settings(config)):
            pass
