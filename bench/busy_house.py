"""Keeps 50 games going against BachChoy and JackBach and 5 against JSBach, all at 3 2.

The people take a second or two over a move, and play like level 14, so that games last. A search
is cut short only when it is due, which is never under two seconds after it was asked for, or when
another of its lane has waited half of that. So a slowest reply under a second means full budgets.
"""

import argparse
import asyncio
import contextlib
import random
import re
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import chess
from icsload import percentiles
from launch import launch

from engine import Engine, Request, warm_up

OPPONENTS = {"BachChoy": 25, "JackBach": 25, "JSBach": 5}
RESULT = re.compile(r"\{Game \d+ \(.*\) (.*)\} [01*]")


@dataclass
class Tally:
    own_moves: list[float] = field(default_factory=list)
    """Seconds from sending a move to seeing it on the board."""
    replies: list[float] = field(default_factory=list)
    least_clock: float = 180
    endings: list[str] = field(default_factory=list)


async def play(port: int, bot: str, tally: Tally, engine: Engine, rng: random.Random) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    challenge, board, sent = f"match {bot} 3 2 white\n".encode(), chess.Board(), 0.0
    writer.write(b"guest\n\nstyle 12\n" + challenge)
    with contextlib.closing(writer):
        async for raw in reader:
            line = raw.decode().strip()
            if ended := RESULT.search(line):
                tally.endings.append(ended[1])
                board.reset()
                writer.write(challenge)
            elif line.startswith("<12>"):
                fields, waited = line.split(), time.perf_counter() - sent
                if fields[29] != "none":
                    board.push_san(fields[29])
                    (tally.replies if board.turn else tally.own_moves).append(waited)
                tally.least_clock = min(tally.least_clock, int(fields[25]))
                if board.turn and not (board.is_game_over() or board.is_repetition()):
                    moves = tuple(move.uci() for move in board.move_stack)
                    move = engine.think(Request(moves=moves, level=14, seed=rng.getrandbits(32)))
                    await asyncio.sleep(rng.uniform(1, 2))
                    writer.write(f"{move.move}\n".encode())
                    sent = time.perf_counter()


async def keep_playing(port: int, seconds: float) -> dict[str, Tally]:
    tallies: dict[str, Tally] = defaultdict(Tally)
    engine, rng = Engine(), random.Random(1)
    bots = [bot for bot, games in OPPONENTS.items() for _ in range(games)]
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds), asyncio.TaskGroup() as group:
            for bot in bots:
                group.create_task(play(port, bot, tallies[bot], engine, rng))
    return tallies


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=240)
    args = parser.parse_args()
    warm_up()
    with tempfile.TemporaryDirectory() as name, launch(Path(name)) as server:
        tallies = asyncio.run(keep_playing(server.port, args.seconds))
        overloads = (Path(name) / "server.log").read_text().count("overload")
    flags = 0
    for bot, tally in tallies.items():
        flags += sum(ending.startswith(bot) and "time" in ending for ending in tally.endings)
        print(
            f"{bot:9} {len(tally.replies)} moves, {len(tally.endings)} games ended, slowest reply "
            f"{max(tally.replies):.2f} s, lowest clock {tally.least_clock} s"
        )
    delays = percentiles([each for tally in tallies.values() for each in tally.own_moves])
    print(f"people's moves, in ms: {delays}; flags: {flags}; overloads logged: {overloads}")
    return int(flags > 0)


if __name__ == "__main__":
    raise SystemExit(main())
