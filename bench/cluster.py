"""What a move on a cluster costs over a local one, and what a second worker adds.

It starts a scheduler and workers of one thread each on this machine, and takes about a minute.
"""

import argparse
import asyncio
import contextlib
import itertools
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace

import chess

from engine import Answer, Request
from ics.bots.thinker import Result, Skill, Thinker, ThreadThinker
from ics.cluster.thinker import ClusterThinker
from ics.settings import ClusterSettings, EngineSettings

ENGINE = EngineSettings(threads=1)
LOOPBACK_ONLY = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
JOIN_SECONDS = 900  # a worker may have to compile
LIGHT, HEAVY = 12, 19  # levels of a few hundred nodes, and of 80,000


@contextlib.contextmanager
def dask(*arguments: str) -> Iterator[None]:
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK_ONLY]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process,
    ):
        try:
            yield
        finally:
            process.terminate()


def positions(count: int) -> list[Request]:
    """After 10 to 60 plies of random play, each with its history, as a server would send it."""
    rng, found = random.Random(1), list[Request]()
    while len(found) < count:
        board = chess.Board()
        for _ in range(rng.randint(10, 60)):
            if not board.is_game_over():
                board.push(rng.choice(list(board.legal_moves)))
        if not board.is_game_over():
            found.append(Request(moves=tuple(map(str, board.move_stack)), seconds=60, seed=1))
    return found


async def think(thinker: Thinker, request: Request) -> float:
    """The milliseconds from the request to its answer."""
    result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
    began = time.perf_counter()
    thinker.start(request, result.set_result)
    if not isinstance(await result, Answer):
        raise SystemExit("a search was lost")
    return 1000 * (time.perf_counter() - began)


async def joined(thinker: Thinker, workers: int) -> None:
    async with asyncio.timeout(JOIN_SECONDS):
        while thinker.places(deep=False) < ENGINE.threads + workers:
            await asyncio.sleep(0.1)


async def latency(local: Thinker, remote: Thinker, requests: list[Request]) -> None:
    """Each request goes to both in turn. It is set in nodes, so both do the same work."""
    light = [replace(request, level=LIGHT) for request in requests]
    here, there = zip(
        *[(await think(local, r), await think(remote, r)) for r in light], strict=True
    )
    added = [far - near for near, far in zip(here, there, strict=True)]
    print(f"Milliseconds for a move at level {LIGHT}, over {len(light)} positions:")
    for name, times in (("local", here), ("on a worker", there), ("added", added)):
        cuts = statistics.quantiles(times, n=100, method="inclusive")
        print(f"  {name:12} median {cuts[49]:6.2f}   90% {cuts[89]:6.2f}   99% {cuts[98]:6.2f}")


async def throughput(
    thinker: Thinker, workers: int, requests: list[Request], seconds: float
) -> float:
    """Moves a second, with each worker kept busy and none left for the local thread."""
    heavy = itertools.cycle(replace(request, level=HEAVY) for request in requests)
    began = time.perf_counter()

    async def keep_busy() -> int:
        moves = 0
        while time.perf_counter() - began < seconds:
            await think(thinker, next(heavy))
            moves += 1
        return moves

    moves = sum(await asyncio.gather(*(keep_busy() for _ in range(workers))))
    return moves / (time.perf_counter() - began)


async def measure(moves: int, seconds: float) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    address, requests = f"tcp://127.0.0.1:{port}", positions(moves)
    local, remote = (
        ThreadThinker(ENGINE),
        ClusterThinker(ClusterSettings(scheduler=address), ENGINE),
    )
    with contextlib.ExitStack() as processes:
        processes.enter_context(dask("scheduler", "--port", str(port)))
        try:
            await local.prepare(Skill.CHESS)
            await remote.prepare(Skill.CHESS)
            rates = []
            for workers in (1, 2):
                processes.enter_context(dask("worker", address, "--nthreads=1", "--no-nanny"))
                await joined(remote, workers)
                if workers == 1:
                    await latency(local, remote, requests)
                    print(f"Moves a second at level {HEAVY}:")
                rates.append(await throughput(remote, workers, requests, seconds))
                print(f"  workers: {workers}   {rates[-1]:6.1f}   x{rates[-1] / rates[0]:.2f}")
        finally:
            await remote.close()
            await local.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=500, help="to time (default: %(default)s)")
    parser.add_argument(
        "--seconds", type=float, default=20, help="for each throughput (default: %(default)s)"
    )
    args = parser.parse_args()
    asyncio.run(measure(max(args.moves, 2), args.seconds))


if __name__ == "__main__":
    main()
