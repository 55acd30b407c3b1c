"""Fills a database, and starts a server in a process of its own, for the benchmarks."""

import asyncio
import contextlib
import re
import socket
import sqlite3
import subprocess
import sys
import urllib.request
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import chess

from ics.app.passwords import hash_generated, hash_password
from ics.core.account import Account
from ics.core.record import GameRecord, Ply, Side
from ics.core.results import HistoryEntry
from ics.core.terms import POOL_TERMS, Terms
from ics.rules.outcome import Ending, Outcome
from ics.rules.variants import Category
from ics.store import rows
from ics.store.accounts import insert_account
from ics.store.database import DATABASE_FILE, open_database
from ics.store.rows import Row

PASSWORD = "secret"
LONGEST_GAME = 12_800  # plies: 100 for each pawn move, capture and castling that there can be
SETTINGS = "[pool]\nhouse_games = 0\n"
NO_REVIEWS = f"{SETTINGS}[engine]\nreview_games = false\n"  # which use any spare CPU


@dataclass
class Launched:
    process: subprocess.Popen[str]
    port: int
    web_port: int


@contextlib.contextmanager
def launch(
    folder: Path, settings: str = SETTINGS, ports: tuple[int, int] = (0, 0), files: int = 0
) -> Iterator[Launched]:
    """A server that is ready, and may open so many `files`. It is killed when the block ends."""
    config = folder / "config.toml"
    config.write_text(settings)
    command = [sys.executable, "-m", "ics", "serve", "--config", str(config)]
    command += ["--port", str(ports[0]), "--web-port", str(ports[1])]
    if files:
        command = ["prlimit", f"--nofile={files}", *command]
    with subprocess.Popen(
        [*command, "--data", str(folder)],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # it is all in server.log
        text=True,
    ) as process:
        try:
            ready = process.stdout.readline() if process.stdout else ""
            found = re.search(r"localhost:(\d+).* localhost (\d+)", ready)
            if not found:
                raise SystemExit(f"the server did not start; see {folder / 'server.log'}")
            yield Launched(process, int(found[2]), int(found[1]))
        finally:
            process.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def metrics(server: Launched) -> dict[str, float]:
    with urllib.request.urlopen(f"http://127.0.0.1:{server.web_port}/metrics") as response:
        lines = [line.rsplit(" ", 1) for line in response.read().decode().splitlines()]
    return {name.removeprefix("chess_ics_"): float(n) for name, n in lines if name[0] != "#"}


def handle(number: int) -> str:
    """A different handle for each number: Playeraaaa, Playeraaab, ..."""
    return "Player" + "".join(chr(ord("a") + number // 26**place % 26) for place in (3, 2, 1, 0))


def register(folder: Path, handles: Iterable[str], *, light: bool = False) -> None:
    """A `light` hash is for a benchmark that logs in often, and is not about logging in."""

    async def add() -> None:
        hashed = (
            (await hash_generated({0: PASSWORD}))[0] if light else await hash_password(PASSWORD)
        )
        async with open_database(folder) as database, database.write() as connection:
            for name in handles:
                await insert_account(connection, name, 0, password_hash=hashed)

    asyncio.run(add())


def database(folder: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(folder / DATABASE_FILE))


def insert(connection: sqlite3.Connection, table: str, batch: list[Row]) -> None:
    columns, marks = ", ".join(batch[0]), ", ".join("?" * len(batch[0]))
    values = (tuple(row.values()) for row in batch)
    connection.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", values)


def shuffle(plies: int, terms: Terms = POOL_TERMS) -> GameRecord:
    """A game of legal moves, in which the knights go back and forth, as only a stored one could."""
    moves = [*["g1f3", "g8f6", "f3g1", "f6g8"] * (plies // 4 - 1), "e2e3", "e7e6", "a2a3", "a7a6"]
    played = [Ply(chess.Move.from_uci(move), 1234, 123_456) for move in moves]
    sides = {color: Side("", None) for color in chess.COLORS}
    return GameRecord(0, terms, sides, 0, dict.fromkeys(chess.COLORS, 123_456), played)


def store_games(folder: Path, white: str, black: str, games: list[GameRecord]) -> None:
    """As draws, which are added to both players' histories."""
    with database(folder) as connection, connection:
        (last,) = connection.execute("SELECT coalesce(max(id), 0) FROM games").fetchone()
        latest = "SELECT coalesce(max(number), 0) FROM history WHERE account_id = accounts.id"
        query = f"SELECT handle, id, ({latest}) FROM accounts WHERE handle = ?"
        seats: dict[chess.Color, tuple[str, int, int]] = {
            color: connection.execute(query, [name]).fetchone()
            for color, name in zip(chess.COLORS, (white, black), strict=True)
        }
        sides = {color: Side(name, key) for color, (name, key, _) in seats.items()}
        for count, game in enumerate(games, 1):
            draw = Outcome(Ending.AGREED_DRAW)
            record = replace(game, id=last + count, sides=sides, outcome=draw, ended_at=1.0)
            insert(connection, "games", [rows.game_row(record)])
            for color, (name, key, played) in seats.items():
                entry = HistoryEntry(Account(name, key), color, played + count, Category.POOL, None)
                insert(connection, "history", [rows.history_row(record, entry)])
