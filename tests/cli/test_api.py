import asyncio
import json
import socket

import pytest

from ics.cli.main import main


@pytest.fixture
def api(house, capsys):
    async def run(*words, port=house.running.web_port):
        """The exit status, the JSON that was printed, and the complaint."""
        status = await asyncio.to_thread(main, ["api", "--url", f"127.0.0.1:{port}/", *words])
        out, err = capsys.readouterr()
        return status, json.loads(out or "null"), err

    return run


async def test_a_game_is_played_from_the_shell(api):
    assert await api("creategame") == (0, {"success": True, "gameID": 1}, "")
    black = (await api("joingame", "1", "--color", "black"))[1]
    white = (await api("joingame", "1"))[1]
    assert (white["player"], black["player"]) == ("white", "black")
    assert (await api("domove", "1", white["playerID"], "e2e4"))[0] == 0
    assert await api("domove", "1", black["playerID"], "e7e4") == (
        1,
        {"success": False, "error": "invalid move"},
        "chess-ics: invalid move\n",
    )
    await api("resign", "1", black["playerID"])
    state = (await api("gamestate", "1"))[1]["gameState"]
    assert (state["history"], state["result"]) == (["e2e4"], "1-0")


async def test_the_terms_reach_the_server(api):
    await api("creategame", "--opponent", "ReBach", "--level", "2", "--minutes", "5")
    await api("joingame", "1")
    state = (await api("gamestate", "1"))[1]["gameState"]
    assert (state["black"]["name"], state["level"], state["minutes"]) == ("ReBach", 2, 5)


async def test_an_id_is_never_read_as_a_path(api):
    assert (await api("gamestate", "../rankings/211"))[1]["error"] == "game doesn't exist"


async def test_a_wrong_port_is_one_clear_line(api, house):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        status, printed, complaint = await api("creategame", port=unheard.getsockname()[1])
    assert (status, printed) == (1, None) and "cannot reach http://127.0.0.1" in complaint
    assert "is not the web port" in (await api("creategame", port=house.port))[2]
