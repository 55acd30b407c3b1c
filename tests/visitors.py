"""Comes to a server in every way that there is, does what people do, and leaves in every way.

python -m tests.visitors PORT WEB_PORT
"""

import asyncio
import sys
from types import SimpleNamespace

from ics.commands.registry import COMMANDS
from tests.harness import FOOLS_MATE, PASSWORD, TestServer
from tests.web.clients import Web

PAGES = ["/", "/games", "/games/1", "/play", "/rankings", "/players/Ann", "/grades", "/grades/Bob"]
PAGES += ["/tournaments", "/tournaments/1", "/api/games/1/pgn", "/api/games/1/evaluation"]
PAGES += ["/staff", "/staff/fairplay", "/staff/games", "/staff/server", "/staff/audit"]
PAGES += ["/api/games/1/review", "/players/Ann/report", "/analysis", "/api/explorer"]
PAGES += ["/grades.csv?format=canvas", "/password"]
PAGES += ["/metrics", "/static/icon.svg", "/nothing", "/logout"]
ENDING_OR_ASKING = {"quit", "shutdown", "password", "resetpassword", "addplayer", "kick", "ban"}


async def on_telnet(server):
    ann, bob = [
        await server._enter(await server.connect(), [n, PASSWORD], ()) for n in ("Ann", "Bob")
    ]
    watcher = await server.guest("guest", "follow Ann", "seek", "shout hello")
    await server.start_game(ann, bob, moves=FOOLS_MATE)
    await watcher.ask(
        "examine Ann 1",
        "hint",
        "e9",
        "match BachChoy black",
        "draw",
        "resign",
        "match BachChoy black",
    )
    watcher.writer.transport.abort()
    await bob.ask("message Ann hello")
    await ann.ask("starttournament knockout Bob BachChoy")
    for name in sorted(COMMANDS.keys() - ENDING_OR_ASKING, key=lambda name: "clear" in name):
        await ann.ask(name, f"{name} Bob", f"{name} 1", "resign")
    ann.send("match Bob", "211", "211 leave", "password")
    await ann.expect("Present password")
    ann.writer.close()
    bob.send("quit")
    await bob.until_closed()
    for lines in ([], ["Ann", "wrong"], ["guest"]):
        stranger = await server.connect()
        stranger.send(*lines)
        await stranger.expect("login: ")
        stranger.writer.close()


async def in_a_browser(server):
    web = Web(server)
    tab = await web.arrive()
    await tab.act("challenge", "BachChoy", color="white")
    game = await web.tab(f"game={(await tab.next('started'))['gameID']}")
    await game.act("move", "e4")
    await game.refused("move", "e9")
    await game.act("resign")
    await game.next("game", status="resigned")
    await tab.close()
    await web.post_form("/login", name="Ann", password="wrong")
    await web.post_form("/login", name="Ann", password=PASSWORD)
    for page in PAGES:
        await web.get(page)
    for action in ("void", "unvoid", "unvoid"):
        await web.post_form("/staff", do=action, game="1", reason="a test")
    path = f"/games/{(await web.api('/games', {'opponent': 'BachChoy'}))['gameID']}"
    seat = {"playerID": (await web.api(f"{path}/join", {}))["playerID"]}
    await web.refusal(f"{path}/moves", seat | {"move": "e2e5"})
    await web.api(f"{path}/resign", seat)
    await web.tab("lobby=home")
    await web.post_form("/logout")
    await web.session.close()


async def main(port, web_port):
    server = TestServer(None)
    server.port, server.running = port, SimpleNamespace(web_port=web_port)
    await on_telnet(server)
    await in_a_browser(server)


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
