"""Floods a server on 127.0.0.1 until it is killed, and starts again whenever it is dropped.

  lists     150 requests a second for 200 finished games, over 5,400 open connections
  commands  the costliest commands, from 500 guests, each sent as soon as the last is answered
  idle      1,100 sockets on the web port that send nothing
  guesses   25 connections that guess at one player's password
  abuse     one client that never reads, one that pipelines, one that sends lines of a megabyte,
            and 200 registered players who log in at the same instant

It runs at a low priority, as if on another machine. At SIGTERM it prints its counts as JSON.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import os
import random
import re
import resource
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import uvloop
from launch import LONGEST_GAME, PASSWORD, handle, register, shuffle, store_games

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
FLOODS = ("lists", "commands", "idle", "guesses", "abuse")
CROWD = [f"Crowd{handle(number)}" for number in range(200)]
VICTIM = "Victim"
LIST = b"GET /api/games?status=finished&limit=200 HTTP/1.1\r\nHost: localhost\r\n\r\n"
COSTLY = [
    *("who " + "a" * 4000, "who", "games", "best", "rank 1", "tournaments", "sought all"),
    *(f"{command} {VICTIM}" for command in ("pgn", "smoves", "history", "examine")),
    *("forward 999999", "backward 1", "shout " + "x" * 400, "finger Guestzzzzz", "allobservers"),
]
counts: Counter[str] = Counter()


@contextlib.asynccontextmanager
async def connected(port: int) -> AsyncIterator[Streams]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=1 << 24)
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


@contextlib.asynccontextmanager
async def logged_in(port: int, name: str = "guest", password: str = "") -> AsyncIterator[Streams]:
    async with connected(port) as (reader, writer):
        writer.write(f"{name}\n{password}\n".encode())
        await reader.readuntil(b"fics% ")
        yield reader, writer


async def fetch_lists(port: int, due: asyncio.Semaphore) -> None:
    async with connected(port) as (reader, writer):
        while await due.acquire():
            writer.write(LIST)
            try:
                head = await reader.readuntil(b"\r\n\r\n")
            except (OSError, EOFError):  # it was closed while idle, so another asks instead
                due.release()
                raise
            await reader.readexactly(int(re.findall(rb"Content-Length: (\d+)", head)[0]))
            counts[f"lists answered {head.split()[1].decode()}"] += 1


async def keep_the_pace(due: asyncio.Semaphore) -> None:
    began = asyncio.get_running_loop().time()
    for number in itertools.count():
        await asyncio.sleep(began + number / 150 - asyncio.get_running_loop().time())
        due.release()


async def send_costly_commands(port: int) -> None:
    async with logged_in(port) as (reader, writer):
        writer.write(b"iset block 1\n")
        while True:
            writer.write(f"1 {random.choice(COSTLY)}\n".encode())
            reply = await reader.readuntil(b"\x17")
            refused = re.search(rb"Try again|too many commands", reply[-200:])
            counts["commands refused" if refused else "commands run"] += 1


async def sit_idle(port: int) -> None:
    async with connected(port) as (reader, _):
        counts["idle sockets opened"] += 1
        await reader.read()


async def guess(port: int) -> None:
    async with connected(port) as (reader, writer):
        while True:
            writer.write(f"{VICTIM}\n{random.random()}\n".encode())
            await reader.readuntil(b"Invalid password")
            counts["guesses"] += 1


async def never_read(port: int) -> None:
    async with logged_in(port) as (_, writer):
        writer.write(b"".join(b"observe %d\n" % game for game in range(1, 31)))
        while not writer.is_closing():
            writer.write(b"games\nwho\nhelp commands\n")
            await asyncio.sleep(0.2)


async def pipeline(port: int) -> None:
    async with logged_in(port) as (reader, writer):
        while not reader.at_eof():
            writer.write(b"who\ngames\nshout hello\nhelp\n" * 250)
            await writer.drain()
            await reader.read(1 << 20)


async def send_a_megabyte(port: int) -> None:
    async with logged_in(port) as (reader, writer):
        writer.write(b"x" * 1_000_000 + b"\ndate\n")
        await reader.readuntil(b"Server time")
        counts["megabytes"] += 1


async def log_in(port: int, name: str) -> None:
    async with logged_in(port, name, PASSWORD):
        counts["logins"] += 1


def clients(flood: str, port: int, web_port: int) -> list[Callable[[], Awaitable[None]]]:
    match flood:
        case "lists":
            due = asyncio.Semaphore(0)
            return [*[partial(fetch_lists, web_port, due)] * 5400, partial(keep_the_pace, due)]
        case "commands":
            return [partial(send_costly_commands, port)] * 500
        case "idle":
            return [partial(sit_idle, web_port)] * 1100
        case "guesses":
            return [partial(guess, port)] * 25
    habits = [partial(habit, port) for habit in (never_read, pipeline, send_a_megabyte)]
    return [*habits, *(partial(log_in, port, name) for name in CROWD)]


def prepare(folder: Path) -> None:
    """Gives a new database the floods' accounts, and 200 games, of which one is very long."""
    register(folder, [VICTIM, *CROWD])
    store_games(folder, VICTIM, CROWD[0], [shuffle(80)] * 199 + [shuffle(LONGEST_GAME)])


@contextlib.contextmanager
def flooding(floods: Iterable[str], port: int, web_port: int) -> Iterator[Counter[str]]:
    """Floods from another process. Once the block ends, the counts say how that fared."""
    command, fared = [sys.executable, __file__, str(port), str(web_port), *floods], Counter[str]()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield fared
        finally:
            process.terminate()
            fared.update(json.loads(process.communicate()[0] or "{}"))


async def run(floods: list[str], port: int, web_port: int) -> None:
    async def keep_at(client: Callable[[], Awaitable[None]]) -> None:
        while True:
            with contextlib.suppress(OSError, EOFError):
                await client()
            await asyncio.sleep(random.uniform(0.1, 1))

    stopping = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    everyone = [client for flood in floods for client in clients(flood, port, web_port)]
    tasks = [asyncio.create_task(keep_at(client)) for client in everyone]
    await stopping.wait()
    print(json.dumps(counts), flush=True)
    os._exit(any(task.done() for task in tasks))  # to close so many sockets politely is slow


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("port", type=int)
    parser.add_argument("web_port", type=int)
    parser.add_argument("floods", nargs="+", choices=FLOODS)
    args = parser.parse_args()
    os.nice(10)
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    uvloop.run(run(args.floods, args.port, args.web_port))


if __name__ == "__main__":
    main()
