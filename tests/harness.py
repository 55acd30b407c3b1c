"""A real server in this process, on a loopback port and a real database, with time moved by hand.

async def test_something(server):  # the fixture of conftest.py
    ann, bob = await server.start_game("Ann", "Bob", moves="e4 e5")
    await server.advance(181)
    assert "Ann forfeits on time" in await bob.heard()
"""

import asyncio
import contextlib
import functools
import itertools
import random
import re
import sqlite3
import tempfile
from pathlib import Path

import argon2

from ics.server import running
from ics.settings import HOUSE_BOTS, Settings
from ics.store.database import DATABASE_FILE, has_database, make_folder, open_database
from tests.doubles import HandClock, ScriptedThinker
from tests.store.postgres import query

PASSWORD = "secret"
PATIENCE = 30  # real seconds, after which a test gives up on an answer
FOOLS_MATE = "f3 e5 g4 Qh4#"
# A hash names its own cost, so the server checks this one as any other, but in no time.
PASSWORD_HASH = argon2.PasswordHasher(time_cost=1, memory_cost=8, parallelism=1).hash(PASSWORD)


def make_settings(folder, *, bots=False, **sections):
    """Defaults, but for a free port and no house games; house bots only if asked for."""
    sections["server"] = {"port": 0, "data": folder} | sections.get("server", {})
    sections["web"] = {"port": 0} | sections.get("web", {})
    sections["pool"] = {"house_games": 0} | sections.get("pool", {})
    sections["engine"] = {"review_games": False} | sections.get("engine", {})
    # Time stands still here, so no allowance would ever refill.
    sections["limits"] = {"commands_at_once": 10**6, "work_seconds": 86_400} | sections.get(
        "limits", {}
    )
    sections["bots"] = {name: {"enabled": bots} for name in HOUSE_BOTS} | sections.pop(
        "more_bots", {}
    )
    return Settings.model_validate(sections)


@functools.cache
def _new_database():
    """The file that the migrations make. To run them for each test would take most of its time."""

    async def migrate(folder):
        async with open_database(folder):
            pass

    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(migrate(Path(folder)))
        return Path(folder, DATABASE_FILE).read_bytes()


def run_sql(folder, statement):
    with contextlib.closing(sqlite3.connect(folder / DATABASE_FILE)) as connection, connection:
        return connection.execute(statement).fetchall()


def boards(text):
    """The fields of each style 12 line, numbered from 1 as the protocol's description has them."""
    return [line.split() for line in text.splitlines() if line.startswith("<12> ")]


def last_board(text):
    return boards(text)[-1]


class Client:
    """One connection. Text comes back with plain line ends."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer
        self.name = None
        self.block = False
        self._unread = b""
        self._marks = itertools.count(1)

    def encode(self, line):
        return line.encode() + b"\n"

    def send(self, *lines):
        self.writer.write(b"".join(map(self.encode, lines)))

    async def expect_bytes(self, pattern):
        """All that arrives up to the end of the first match."""
        try:
            async with asyncio.timeout(PATIENCE):
                while not (found := re.search(pattern, self._unread)):
                    data = await self.reader.read(65536)
                    assert data, f"closed before {pattern!r}, after {self._unread[-2000:]!r}"
                    self._unread += data
        except TimeoutError:
            raise AssertionError(f"no {pattern!r} in {self._unread[-2000:]!r}") from None
        taken, self._unread = self._unread[: found.end()], self._unread[found.end() :]
        return taken

    async def expect(self, pattern):
        return as_text(await self.expect_bytes(pattern.encode()))

    async def ask_bytes(self, *lines):
        """Sends the lines, and returns all that has arrived by the time that they have run."""
        mark = f"zzmark{next(self._marks)}"
        self.send(*lines, f"999 ${mark}" if self.block else f"${mark}")
        end = rb"(\x15999\x16512\x16)?%b: Command not found[^%%]*%% " % mark.encode()
        return re.sub(end, b"", await self.expect_bytes(end))

    async def ask(self, *lines):
        return as_text(await self.ask_bytes(*lines))

    async def heard(self):
        return await self.ask()

    async def until_closed(self):
        async with asyncio.timeout(PATIENCE):
            with contextlib.suppress(ConnectionError):
                self._unread += await self.reader.read()
        return as_text(self._unread)


def as_text(data):
    return re.sub(rb"\xff[\xfb\xfc]\x01", b"", data).decode().replace("\n\r", "\n")


class TestServer:
    __test__ = False

    def __init__(self, folder, database_url=""):
        self.folder, self.database_url = folder, database_url
        self.clock, self.thinker = HandClock(), ScriptedThinker()
        self._stack = contextlib.AsyncExitStack()
        self._clients = []

    async def start(self, *, wait_for_bots=True, **settings):
        self._options = settings
        self.settings = make_settings(self.folder, database={"url": self.database_url}, **settings)
        if not (self.database_url or has_database(self.folder)):
            make_folder(self.folder)
            (self.folder / DATABASE_FILE).write_bytes(await asyncio.to_thread(_new_database))
        self.running = await self._stack.enter_async_context(
            running(
                self.settings, time_source=self.clock, thinker=self.thinker, rng=random.Random(1)
            )
        )
        self.port = self.running.port
        self.hall, self.store = self.running.services.hall, self.running.services.store
        if wait_for_bots:
            await self.running.house
        return self

    async def stop(self):
        await self._stack.aclose()

    async def restart(self, **settings):
        """Stops and starts on the same data, with the same settings unless others are given."""
        await self.stop()
        await self.start(**(settings or self._options))

    async def close(self):
        await self.stop()
        for client in self._clients:
            client.writer.close()

    def shell_options(self, toml=""):
        """What points a subcommand at this server's database, with any other settings."""
        config = self.folder.parent / "config.toml"
        config.write_text(f'{toml}\n[database]\nurl = "{self.database_url}"\n')
        return ["--data", str(self.folder), "--config", str(config)]

    async def sql(self, statement):
        """The rows of a statement that is run and committed from outside the server."""
        if self.database_url:
            return await query(self.database_url, statement)
        return await asyncio.to_thread(run_sql, self.folder, statement)

    async def settle(self):
        """Returns once the bots have moved, and all is committed."""
        self.hall.events.deliver()
        await self.running.writer.flush()
        self.hall.events.deliver()
        while self.thinker.busy:
            await asyncio.sleep(0)
            await self.running.writer.flush()
            self.hall.events.deliver()

    async def advance(self, seconds):
        await self.settle()
        for _ in self.clock.ticks(seconds):
            await self.settle()

    async def connect(self, kind=Client, **options):
        port = options.pop("port", self.port)
        client = kind(*await asyncio.open_connection("127.0.0.1", port, **options))
        self._clients.append(client)
        return client

    async def register(self, name, **flags):
        return await self.store.accounts.create(name, PASSWORD_HASH, self.hall.wall(), **flags)

    async def login(self, name, *setup, kind=Client, **flags):
        """Logs a player in, registering them first if need be. By default they ask for style 12.

        All that the login and the setup commands print is kept as the client's `greeting`.
        """
        if not await self.store.accounts.login(name):
            await self.register(name, **flags)
        return await self._enter(await self.connect(kind), [name, PASSWORD], setup)

    async def guest(self, name="guest", *setup):
        return await self._enter(await self.connect(), [name, ""], setup)

    async def _enter(self, client, answers, setup):
        client.greeting = await client.ask(*answers, *(setup or ["iset ms 1", "style 12"]))
        client.name = re.search(r"Starting FICS session as (\w+)", client.greeting)[1]
        return client

    async def drop(self, client):
        """Cuts the connection, and returns once the server has noticed."""
        client.writer.transport.abort()
        async with asyncio.timeout(PATIENCE):
            while self.hall.presence.get(client.name):
                await asyncio.sleep(0)
        await self.settle()

    async def start_game(self, white="Ann", black="Bob", terms="", moves=""):
        """Starts a game between two clients, or names to log in, and discards all they heard."""
        white, black = [await self.login(p) if isinstance(p, str) else p for p in (white, black)]
        clock, fen, position = terms.partition("fen")
        await white.ask(f"match {black.name} {clock} white {fen}{position}")
        assert "Creating:" in await black.ask("accept")
        await self.play(white, black, moves)
        await white.heard(), await black.heard()
        return white, black

    async def play(self, first, second, moves):
        """Makes the moves in turn, and returns what the last mover heard."""
        heard = ""
        for client, move in zip(itertools.cycle((first, second)), moves.split()):
            heard = await client.ask(move)
            assert not re.search("Illegal|Ambiguous|not your move|not playing", heard), heard
        return heard
