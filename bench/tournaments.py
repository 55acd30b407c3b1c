"""Plays a Swiss of 500 and an arena of 1,000 on a real server, beside 50 other games.

A tournament game is a few quick moves and a resignation. `pairing_s` runs from the last result
of a round until every entrant has been told of the next, and `wait_s` from a player's result in
the arena until their next game. `moves_ms` is the delay of the other games' moves throughout.
"""

import argparse
import asyncio
import json
import random
import re
import resource
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import uvloop
from launch import NO_REVIEWS, PASSWORD, Launched, database, handle, launch, register
from server_speed import Report, load

MOVES = [f"{file}{rank}" for file in "abcdefgh" for rank in "36"]
ROUND = re.compile(r"Tournament \d+, round (\d+)")
now = time.perf_counter


class Field:
    def __init__(self, server: Launched, think: float) -> None:
        self._server, self._think, self._rng = server, think, random.Random(1)
        self.last_result = 0.0
        self.pairings: defaultdict[int, list[float]] = defaultdict(list)
        self.waits: list[float] = []
        self.over = asyncio.Event()

    async def log_in(self, name: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        reader, writer = await asyncio.open_connection("127.0.0.1", self._server.port)
        writer.write(f"{name}\n{PASSWORD}\nset seek 0\nstyle 12\n".encode())
        await reader.readuntil(b"Style 12 set")
        return reader, writer

    async def play(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        loop, free_since = asyncio.get_running_loop(), 0.0
        async for data in reader:
            line = data.decode(errors="replace").strip().removeprefix("fics% ")
            self._note(line, free_since)
            if re.match(r"\{Game .*\} [01]", line):
                self.last_result = free_since = now()
            elif line.startswith("<12>") and (fields := line.split())[19] == "1":
                ply = 2 * int(fields[26]) - 2 + (fields[9] == "B")
                goes_on = ply < 4 or (ply < len(MOVES) and self._rng.random() > 0.15)
                command = f"{MOVES[ply] if goes_on else 'resign'}\n".encode()
                loop.call_later(self._think * self._rng.uniform(0.5, 1.5), writer.write, command)

    def _note(self, line: str, free_since: float) -> None:
        if found := ROUND.match(line):
            self.pairings[int(found[1])].append(now() - self.last_result)
        elif line.startswith("Creating:") and free_since:
            self.waits.append(now() - free_since)
        elif 'See "tournament' in line:
            self.over.set()


async def run(server: Launched, size: int, words: str, think: float, seconds: int) -> Report:
    field = Field(server, think)
    players = [await field.log_in(handle(number)) for number in range(size)]
    tasks = [asyncio.create_task(field.play(*player)) for player in players]
    options = ["--games", "50", "--think", "0.25", "--seconds", str(seconds)]
    others = asyncio.create_task(asyncio.to_thread(load, server.port, server.process.pid, options))
    await asyncio.sleep(5)
    field.last_result = began = now()
    players[0][1].write(f"starttournament {words} @class\n".encode())
    await field.over.wait()
    report = {"took_s": round(now() - began), "moves_ms": (await others)["relay_ms"]}
    for task in tasks:
        task.cancel()
    if field.pairings:
        return report | {"pairing_s": [round(max(each), 1) for each in field.pairings.values()]}
    waits = {"median": statistics.median(field.waits), "longest": max(field.waits)}
    return report | {"games": len(field.waits) // 2, "wait_s": waits}


def measure(size: int, words: str, think: float, seconds: int) -> Report:
    with tempfile.TemporaryDirectory() as name:
        register(folder := Path(name), map(handle, range(size)), light=True)
        with database(folder) as connection, connection:
            connection.executescript("""
                UPDATE accounts SET admin = 1 WHERE id = 1;
                INSERT INTO roster (account_id, course_id, name, email, team, enrolled)
                    SELECT id, handle, handle, '', '', 1 FROM accounts;
            """)
        with launch(folder, NO_REVIEWS) as server:
            return uvloop.run(run(server, size, words, think, seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", nargs="+", default=["swiss", "arena"])
    systems = parser.parse_args().systems
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    if "swiss" in systems:
        print(json.dumps({"swiss": measure(500, "swiss games 1 rounds 5", 0.3, 90)}), flush=True)
    if "arena" in systems:
        print(json.dumps({"arena": measure(1000, "arena minutes 1", 1, 80)}))


if __name__ == "__main__":
    main()
