"""Starts a server in a process of its own, for the benchmarks."""

import asyncio
import contextlib
import re
import sqlite3
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ics.passwords import hash_password
from ics.store.accounts import insert_account
from ics.store.database import DATABASE_FILE, open_database

PASSWORD = "secret"
SETTINGS = "[pool]\nhouse_games = 0\n"


@dataclass
class Launched:
    process: subprocess.Popen[str]
    port: int
    web_port: int


@contextlib.contextmanager
def launch(folder: Path, settings: str = SETTINGS) -> Iterator[Launched]:
    """A server that is ready. It is killed when the block ends."""
    config = folder / "config.toml"
    config.write_text(settings)
    command = [sys.executable, "-m", "ics", "serve", "--port", "0", "--config", str(config)]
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


def handle(number: int) -> str:
    """A different handle for each number: Playeraaaa, Playeraaab, ..."""
    return "Player" + "".join(chr(ord("a") + number // 26**place % 26) for place in (3, 2, 1, 0))


def register(folder: Path, handles: Iterable[str]) -> None:
    async def add() -> None:
        hashed = await hash_password(PASSWORD)
        async with open_database(folder) as database, database.write() as connection:
            for name in handles:
                await insert_account(connection, name, 0, password_hash=hashed)

    asyncio.run(add())


def database(folder: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(folder / DATABASE_FILE))
