"""What hosting costs, and how fairly it shares its slots. It takes about a minute."""

import argparse
import asyncio
import heapq
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import chess
from launch import PASSWORD, SETTINGS, database, launch, register

from ics.drivers.driver import Driver
from ics.drivers.program import Program
from ics.drivers.protocol import Limits
from ics.drivers.starters import KITS, kit_files
from ics.hosting import jobs, queue
from ics.hosting.archive import to_zip
from ics.hosting.sandbox import Quota, sandbox_of

QUOTA = Quota(512, 100)
NODES = "go perft 5"  # the same five million nodes every time
RUBRIC = {"BachChoy": 10, "JackBach": 10}


def first_moves() -> None:
    """Each kit is handed in to an idle server. Its first move is read from the database."""
    for language in KITS:
        with tempfile.TemporaryDirectory() as name:
            register(folder := Path(name), ["Ann"])
            (folder / "kit.zip").write_bytes(to_zip(kit_files(language)))
            with launch(folder, f"{SETTINGS}[hosting]\nenabled = true\n") as server:
                command = [sys.executable, "-m", "ics", "submit", str(folder / "kit.zip")]
                command += ["--user", "Ann", "--url", f"http://127.0.0.1:{server.web_port}"]
                began, environment = time.monotonic(), os.environ | {"CHESS_ICS_PASSWORD": PASSWORD}
                subprocess.run(command, env=environment, check=True, capture_output=True)
                moved = "SELECT 1 FROM games WHERE moves LIKE '% %' UNION SELECT 1 FROM move_log"
                with database(folder) as connection:
                    while not connection.execute(f"{moved} WHERE lines LIKE '% %'").fetchone():
                        time.sleep(0.05)
                print(f"{language}: first move {time.monotonic() - began:.1f} s after `submit`")


async def confinement(rounds: int) -> None:
    """One binary of the C++ kit, in turn confined and not, on the same core."""
    built = (await jobs.build(to_zip(kit_files("cpp")), QUOTA, 120)).built
    assert built
    with tempfile.TemporaryDirectory() as folder, sandbox_of(built, QUOTA) as sandbox:
        subprocess.run(["tar", "-xz"], input=built, cwd=folder, check=True)
        free = Program("free", ("taskset", "-c", str(sandbox.core), f"{folder}/engine"))
        programs = free, sandbox.program("confined", ["./engine"])
        seconds: list[list[float]] = [[], []]
        processes = [await program.start(None) for program in programs]
        for _, (process, taken) in itertools.product(
            range(rounds), zip(processes, seconds, strict=True)
        ):
            process.send(NODES)
            await process.read()
            taken.append(process.heard_at - process.sent_at)
        for process in processes:
            await process.end()
        ratio = statistics.median(a / b for a, b in zip(*seconds, strict=True))
        print(f"Nodes a second, confined over free: {ratio:.3f}")
        async with Driver(programs[0]) as one, Driver(programs[1]) as other:
            replies = [
                (await driver.think(chess.Board(), Limits(move_time=1), 5)).seconds * 1000
                for driver in [one, other] * 500
            ]
        plain, confined = statistics.median(replies[::2]), statistics.median(replies[1::2])
        print(f"A move's round trip: {plain:.3f} ms free, {confined:.3f} ms confined")


def simulate(students: int, slots: int, hours: float, seed: int) -> tuple[list[int], list[float]]:
    """Each student's games, and the rating gap of each pool game, by the server's own queue.

    All hand in during the first tenth of the time. One in ten then hands in a new version after
    every game, and the others a few. A game takes 2 to 9 minutes.
    """
    rng, now, gaps = random.Random(seed), 0.0, []
    everyone = [queue.Contender(str(n), rating=rng.uniform(900, 2300)) for n in range(students)]
    joins = {each: rng.uniform(0, hours / 10) for each in everyone}
    for each in everyone:
        each.new, each.owed = True, RUBRIC
    playing: list[tuple[float, float, list[queue.Contender]]] = []
    while now < hours:
        here = [each for each in everyone if joins[each] <= now]
        busy = {each for *_, game in playing for each in game}
        waiting = queue.in_order([each for each in here if each not in busy], here)
        alone = sum(len(game) == 1 for *_, game in playing)
        game = queue.next_game(waiting, slots - len(busy), slots=slots, alone=alone, rematch=False)
        if game:
            heapq.heappush(playing, (now + rng.uniform(2, 9) / 60, rng.random(), game))
            gaps += [abs(game[0].rating - other.rating) for other in game[1:]]
            continue
        now, _, game = heapq.heappop(playing) if playing else (now + 0.01, 0, [])
        for each, other in zip(game, game[::-1], strict=True):
            each.had, each.new, each.recent = each.had + 1, False, [other.name, *each.recent[:3]]
            each.owed = dict(Counter(each.owed) - Counter([each.bot or ""]))
            if int(each.name) % 10 == 0 or rng.random() < 0.01:
                each.new, each.owed = True, RUBRIC
    return [each.had for each in everyone], gaps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=120)
    parser.add_argument("--slots", type=int, default=16)
    parser.add_argument("--hours", type=float, default=48, help="to simulate")
    parser.add_argument("--rounds", type=int, default=100, help="of counting nodes")
    args = parser.parse_args()
    games, gaps = simulate(args.students, args.slots, args.hours, seed=1)
    print(f"Games: fewest {min(games)}, median {statistics.median(games):g}, most {max(games)}")
    print(f"Median rating gap in the pool: {statistics.median(gaps or [0]):.0f}")
    asyncio.run(confinement(args.rounds))
    first_moves()


if __name__ == "__main__":
    main()
