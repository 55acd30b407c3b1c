"""Plays games between simulated pages while a crowd of others watches, and prints the medians.

Each page is a WebSocket that pings as a real one does. A move's delay runs from when one player's
page sends it until the other's has the position. The crowd is in a process of its own, spread
evenly over the games, and checks that it misses no position.

    python bench/watchers.py --games 100 --pages 2000 --think 1
"""

import argparse
import asyncio
import contextlib
import json
import multiprocessing
import os
import random
import resource
import statistics
import sys
import tempfile
from collections.abc import AsyncIterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.synchronize import Event
from pathlib import Path
from typing import Any

import aiohttp
import uvloop
from icsload import HOST, make_script, now, percentiles, usage
from launch import NO_REVIEWS, Launched, launch

PING_SECONDS, WARMUP_SECONDS, LIMIT_MS = 2.5, 3.0, 25
Json = dict[str, Any]


class Page:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self.send, self._socket = socket.send_json, socket

    async def next(self, kind: str, **fields: object) -> Json:
        while True:
            message: Json = json.loads(await self._socket.receive_str())
            if message["type"] == "refusal":
                raise RuntimeError(message["text"])
            if message["type"] == kind and fields.items() <= message.items():
                return message


@contextlib.asynccontextmanager
async def opened(web: aiohttp.ClientSession, port: int, query: str) -> AsyncIterator[Page]:
    async def ping() -> None:
        await asyncio.sleep(PING_SECONDS * random.random())
        while True:
            await socket.send_str('{"do":"ping"}')
            await asyncio.sleep(PING_SECONDS)

    url = f"http://{HOST}:{port}"
    async with web.ws_connect(f"{url}/live?{query}", origin=url) as socket:
        pinging = asyncio.create_task(ping())
        try:
            yield Page(socket)
        finally:
            pinging.cancel()


def new_browser() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))


async def sit_down(stack: contextlib.AsyncExitStack, port: int) -> tuple[int, list[Page]]:
    """Two guests come to a game as through the Play page. White's page is the first."""
    browsers = [await stack.enter_async_context(new_browser()) for _ in range(2)]
    async with contextlib.AsyncExitStack() as lobbies:
        pages = []
        for web, color in zip(browsers, ("white", "black"), strict=True):
            await (await web.get(f"http://{HOST}:{port}/play")).read()
            pages.append(await lobbies.enter_async_context(opened(web, port, "")))
            await pages[-1].send({"do": "seek", "minutes": 30, "color": color})
        game_id = (await pages[0].next("started"))["gameID"]
    boards = [opened(web, port, f"game={game_id}") for web in browsers]
    return game_id, [await stack.enter_async_context(board) for board in boards]


async def play(pages: list[Page], moves: list[str], think: float, delays: list[float]) -> None:
    await asyncio.sleep(think * random.random())  # spread the tables out
    for ply, move in enumerate(moves):
        sent = now()
        await pages[ply % 2].send({"do": "move", "text": move, "ply": ply})
        await pages[1 - ply % 2].next("game", halfMoves=ply + 1)
        delays.append(now() - sent)
        await pages[ply % 2].next("game", halfMoves=ply + 1)
        await asyncio.sleep(think)
    raise RuntimeError("a game ran out of moves; give fewer --seconds")


async def watch(port: int, game_ids: list[int], pages: int, seated: Event, done: Event) -> int:
    """Returns the number of positions that the crowd was sent. Each is a guest with a cookie."""
    seen = 0

    async def follow(page: Page) -> None:
        nonlocal seen
        last = (await page.next("game"))["halfMoves"]
        while True:
            update = await page.next("game")
            if update["first"] > last:
                raise RuntimeError("a watcher missed a position")
            seen, last = seen + update["halfMoves"] - last, update["halfMoves"]

    async with contextlib.AsyncExitStack() as stack, asyncio.TaskGroup() as group:
        tasks = []
        for number in range(pages):
            web, game = (
                await stack.enter_async_context(new_browser()),
                game_ids[number % len(game_ids)],
            )
            await (await web.get(f"http://{HOST}:{port}/games/{game}")).read()
            page = await stack.enter_async_context(opened(web, port, f"game={game}"))
            tasks.append(group.create_task(follow(page)))
        seated.set()
        await asyncio.to_thread(done.wait)
        for task in tasks:
            task.cancel()
    return seen


def crowd(port: int, game_ids: list[int], pages: int, seated: Event, done: Event) -> int:
    os.nice(10)  # it stands for other people's machines, and must not take the server's core
    try:
        return uvloop.run(watch(port, game_ids, pages, seated, done))
    finally:
        seated.set()


async def measure(server: Launched, args: argparse.Namespace) -> dict[str, float]:
    rng, delays, port = random.Random(1), list[float](), server.web_port
    scripts = [[move.decode().strip() for move, _ in make_script(rng)] for _ in range(20)]
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(1, context) as pool:
        seated: Any = manager.Event()
        done: Any = manager.Event()
        async with contextlib.AsyncExitStack() as stack:
            stack.callback(done.set)
            tables = dict([await sit_down(stack, port) for _ in range(args.games)])
            watching = asyncio.wrap_future(
                pool.submit(crowd, port, list(tables), args.pages, seated, done)
            )
            # Meanwhile the players' sockets must be read, since the server pings them.
            reading = [
                asyncio.create_task(page.next("")) for pages in tables.values() for page in pages
            ]
            await asyncio.to_thread(seated.wait)
            for task in reading:
                task.cancel()
            await asyncio.wait(reading)
            async with asyncio.TaskGroup() as group:
                games = [
                    group.create_task(play(pages, rng.choice(scripts), args.think, delays))
                    for pages in tables.values()
                ]
                await asyncio.sleep(WARMUP_SECONDS)
                first, (before, _) = len(delays), usage(server.process.pid)
                await asyncio.sleep(args.seconds)
                cpu = usage(server.process.pid)[0] - before
                for game in games:
                    game.cancel()
            await asyncio.sleep(1)  # for the last positions to reach the crowd
            done.set()
            seen = await watching
    return {
        **(percentiles(delays[first:]) or {}),
        "moves_per_s": (len(delays) - first) / args.seconds,
        "watchers_per_move": seen / len(delays),
        "server_cpu": cpu / args.seconds,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--pages", type=int, default=2000, help="that watch")
    parser.add_argument("--think", type=float, default=1, help="seconds a move")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    # The crowd all comes from one address and at once, and the games wait for it.
    settings = f"{NO_REVIEWS}[play]\nfirst_move_seconds = 600\n[limits]\nwork_seconds = 60\n"
    runs = []
    for _ in range(args.runs):
        with tempfile.TemporaryDirectory() as folder, launch(Path(folder), settings) as server:
            runs.append(uvloop.run(measure(server, args)))
        print(json.dumps(runs[-1]), file=sys.stderr)
    medians = {key: round(statistics.median(run[key] for run in runs), 2) for key in runs[0]}
    print(json.dumps(medians))
    return int(medians["p99"] >= LIMIT_MS)


if __name__ == "__main__":
    raise SystemExit(main())
