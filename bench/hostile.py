"""Measures people's moves on a quiet server, and again beside clients that behave badly.

Those are one that never reads, one that floods, one that sends lines of a megabyte, and 200
registered players who log in at the same instant. Each starts again as soon as it is done or
dropped. The people are icsload.py's.
"""

import argparse
import asyncio
import contextlib
import itertools
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path

from launch import PASSWORD, Launched, handle, launch, register
from server_speed import Report, load

CROWD = 200
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


@contextlib.asynccontextmanager
async def logged_in(port: int, name: str = "guest", password: str = "") -> AsyncIterator[Streams]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        writer.write(f"{name}\n{password}\n".encode())
        await reader.readuntil(b"fics% ")
        with contextlib.suppress(ConnectionError):  # the server has dropped us
            yield reader, writer
    finally:
        writer.transport.abort()


async def never_read(port: int) -> None:
    async with logged_in(port) as (_, writer):
        writer.write(b"".join(b"observe %d\n" % game for game in range(1, 31)))
        while not writer.is_closing():
            writer.write(b"games\nwho\nhelp commands\n")
            await asyncio.sleep(0.2)


async def flood(port: int) -> None:
    async with logged_in(port) as (reader, writer):
        while not reader.at_eof():
            writer.write(b"who\ngames\nshout hello\nhelp\n" * 250)
            await writer.drain()
            await reader.read(1 << 20)


async def send_a_megabyte(port: int) -> None:
    async with logged_in(port) as (reader, writer):
        writer.write(b"x" * 1_000_000 + b"\ndate\n")
        await reader.readuntil(b"Server time")
        await asyncio.sleep(0.1)


async def log_in_at_once(port: int) -> None:
    async def visit(name: str) -> None:
        async with logged_in(port, name, PASSWORD):
            pass

    await asyncio.gather(*(visit(handle(number)) for number in range(CROWD)))


async def beside(
    server: Launched, options: list[str], *habits: Callable[[int], Awaitable[None]]
) -> tuple[Report, Counter[str]]:
    rounds: Counter[str] = Counter()

    async def keep_at(habit: Callable[[int], Awaitable[None]]) -> None:
        for number in itertools.count(1):
            rounds[habit.__name__] = number
            await habit(server.port)

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(keep_at(habit)) for habit in habits]
        report = await asyncio.to_thread(load, server.port, server.process.pid, options)
        for task in tasks:
            task.cancel()
    return report, rounds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", default="100")
    parser.add_argument("--seconds", default="30")
    args = parser.parse_args()
    options = ["--games", args.games, "--think", "0.5", "--seconds", args.seconds]
    bad = (never_read, flood, send_a_megabyte, log_in_at_once)
    with tempfile.TemporaryDirectory() as name:
        register(Path(name), map(handle, range(CROWD)))
        with launch(Path(name)) as server:
            # Twice, to show that the memory does not go on growing.
            for title, habits in (("quiet", ()), ("hostile", bad), ("hostile again", bad)):
                report, rounds = asyncio.run(beside(server, options, *habits))
                delay, memory = report["relay_ms"], report["server_rss_mb"]
                print(f"{title:14} p50 {delay['p50']} ms, p99 {delay['p99']} ms, {memory} MB")
                for habit, count in rounds.items():
                    print(f"{'':16}{habit}: {count} times", flush=True)


if __name__ == "__main__":
    main()
