"""Plays games through the lichess Bot API, and then as many by telnet, and prints the medians.

Each bot has its own token, and three connections: its events, its game, and one for its calls.
A move's delay runs from when one bot sends it until the other has the state.

    python bench/bot_api.py --games 500 --think 1
"""

import argparse
import asyncio
import json
import random
import resource
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import chess
import uvloop
from icsload import HOST, make_script, now, percentiles, usage
from launch import NO_REVIEWS, Launched, database, handle, launch, register
from server_speed import Report, run_server

from ics.store.database import open_database
from ics.store.tokens import Tokens

WARMUP_SECONDS, SETTING_UP_AT_ONCE = 2.0, 8


class HttpConnection(asyncio.Protocol):
    """Read only for the JSON objects in it: a full client would cost more than the server."""

    def __init__(self, token: str, on_object: Callable[[dict[str, Any]], None]) -> None:
        self._token, self._on_object, self._unread = token, on_object, b""
        self.answered = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def request(self, method: str, path: str) -> None:
        head = f"Host: {HOST}\r\nAuthorization: Bearer {self._token}\r\nContent-Length: 0\r\n"
        self.transport.write(f"{method} /api{path} HTTP/1.1\r\n{head}\r\n".encode())

    def data_received(self, data: bytes) -> None:
        self.answered.set()
        *lines, self._unread = (self._unread + data).split(b"\n")
        if self._unread.endswith(b"}"):  # the answer to a call has no line end
            lines, self._unread = [*lines, self._unread], b""
        for line in lines:
            if line.startswith(b"{"):
                self._on_object(json.loads(line))


class Table:
    """Two bots, who replay one seeded game after another."""

    def __init__(self, load: "Load", number: int) -> None:
        self._load, self._names = load, [handle(2 * number), handle(2 * number + 1)]
        self._heard: list[asyncio.Queue[dict[str, Any]]] = [asyncio.Queue(), asyncio.Queue()]

    async def _open(self, side: int) -> HttpConnection:
        def note(message: dict[str, Any]) -> None:
            if "error" in message:
                self._load.errors[message["error"]] += 1
                print(message["error"], file=sys.stderr)
            elif "type" in message:
                self._heard[side].put_nowait(message | {"at": now()})

        line = HttpConnection(self._load.tokens[self._names[side]], note)
        await asyncio.get_running_loop().create_connection(lambda: line, HOST, self._load.port)
        return line

    async def _next(self, side: int, kind: str) -> dict[str, Any]:
        async with asyncio.timeout(30):
            while (message := await self._heard[side].get())["type"] != kind:
                pass
        return message

    async def play(self, seated: asyncio.Event) -> None:
        load, sides = self._load, (0, 1)
        async with load.setting_up:
            events, calls, games = [[await self._open(side) for side in sides] for _ in range(3)]
            for line in events:
                line.request("GET", "/stream/event")
                await line.answered.wait()
        while True:
            async with load.setting_up:
                terms = "rated=true&color=white&clock.limit=300&clock.increment=2"
                calls[0].request("POST", f"/challenge/{self._names[1]}?{terms}")
                game_id = (await self._next(1, "challenge"))["challenge"]["id"]
                calls[1].request("POST", f"/challenge/{game_id}/accept")
                for side in sides:
                    await self._next(side, "gameStart")
                    games[side].request("GET", f"/bot/game/stream/{game_id}")
                    await self._next(side, "gameFull")
            seated.set()
            await asyncio.sleep(load.think * load.rng.random())  # spread the tables out
            for ply, uci in enumerate(load.rng.choice(load.scripts)):
                calls[ply % 2].request("POST", f"/bot/game/{game_id}/move/{uci}")
                sent, states = now(), [await self._next(side, "gameState") for side in sides]
                load.delays.append(states[1 - ply % 2]["at"] - sent)
                if any(state["moves"].split()[ply:] != [uci] for state in states):
                    load.errors["wrong moves"] += 1
                await asyncio.sleep(load.think)
            calls[0].request("POST", f"/bot/game/{game_id}/resign")
            for side in sides:
                await self._next(side, "gameState")


class Load:
    def __init__(self, server: Launched, tokens: dict[str, str], think: float) -> None:
        self.port, self._pid, self.tokens = server.web_port, server.process.pid, tokens
        self.think, self.rng = think, random.Random(1)
        self.scripts = [_in_uci(self.rng) for _ in range(48)]
        self.setting_up = asyncio.Semaphore(SETTING_UP_AT_ONCE)
        self.delays: list[float] = []
        self.errors: Counter[str] = Counter()

    async def measure(self, seconds: float) -> Report:
        seated = [asyncio.Event() for _ in range(len(self.tokens) // 2)]
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(Table(self, n).play(each)) for n, each in enumerate(seated)]
            for each in seated:
                await each.wait()
            await asyncio.sleep(WARMUP_SECONDS)
            self.delays, (before, _) = [], usage(self._pid)
            await asyncio.sleep(seconds)
            cpu = usage(self._pid)[0] - before
            for task in tasks:
                task.cancel()
        if self.errors:
            raise SystemExit(f"the run had errors: {dict(self.errors)}")
        return {
            "server_cpu_us_per_move": cpu / len(self.delays) * 1e6,
            "moves_per_s": len(self.delays) / seconds,
            "relay_ms": percentiles(self.delays),
        }


def _in_uci(rng: random.Random) -> list[str]:
    """A game such as the telnet clients play."""
    board = chess.Board(chess960=True)
    for command, _ in make_script(rng):
        text = command.decode().strip().replace("=", "")
        board.push(board.parse_san(text.upper()) if text[0] == "o" else board.parse_uci(text))
    return [move.uci() for move in board.move_stack]


async def _make_tokens(folder: Path) -> dict[str, str]:
    with database(folder) as connection, connection:
        connection.execute("UPDATE accounts SET computer = 1")
        keys = connection.execute("SELECT handle, id FROM accounts").fetchall()
    async with open_database(folder) as opened:
        return {name: await Tokens(opened).add(key, "", False, 0) for name, key in keys}


def run_api(games: int, think: float, seconds: float) -> Report:
    with tempfile.TemporaryDirectory() as name:
        register(folder := Path(name), map(handle, range(2 * games)))
        tokens = asyncio.run(_make_tokens(folder))
        with launch(folder, NO_REVIEWS) as server:
            return uvloop.run(Load(server, tokens, think).measure(seconds))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=500)
    parser.add_argument("--think", type=float, default=1, help="seconds a move")
    parser.add_argument("--seconds", type=float, default=75, help="enough for some games to end")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    options = [f"--{name}={getattr(args, name)}" for name in ("games", "think", "seconds")]
    runs = []
    for run in range(args.runs):
        print(f"run {run + 1} of {args.runs}", file=sys.stderr)
        reports = run_api(args.games, args.think, args.seconds), run_server(options, 2 * args.games)
        runs.append([report | report["relay_ms"] for report in reports])
    print(f"{'':24}{'Bot API':>10}{'telnet':>10}{'ratio':>8}")
    for key in ("server_cpu_us_per_move", "moves_per_s", "p50", "p99", "max"):
        api, telnet = (statistics.median(run[side][key] for run in runs) for side in (0, 1))
        print(f"{key:24}{api:10.1f}{telnet:10.1f}{api / telnet:8.2f}")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
