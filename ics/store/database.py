"""What the store asks of a database, and the default one: SQLite, in the data folder."""

import asyncio
import contextlib
import logging
import os
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import filelock
from sqlalchemy import URL, Connection, Table, create_engine, event
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from ics.errors import Busy, UserError
from ics.runtime.workload import taking_a_turn
from ics.store import schema

log = logging.getLogger(__name__)

T = TypeVar("T")

DATABASE_FILE = "chess-ics.sqlite3"
READERS, RESERVED = 6, 2  # connections that read, and those of them that are kept for logins
ENGINE: dict[str, Any] = {"hide_parameters": True, "max_overflow": 0}
RETRY_SECONDS = 1.0
LOCK_SECONDS = 2.0  # longer than a subcommand holds the lock to migrate


class Unavailable(Busy):
    """The database is locked, full or away. A write may have been committed all the same."""

    def __init__(self, cause: str) -> None:
        super().__init__("The server cannot use its database just now. Try again shortly.")
        self.cause = cause
        """For the operator, and not for players."""


class Missing(UserError):
    """There is no database yet, and none was to be made."""


class Database(ABC):
    heartbeat: float | None = None
    """The seconds after which a server should write, even with nothing to store."""

    def __init__(self, name: str, place: str, readers: AsyncEngine, writer: AsyncEngine) -> None:
        self.name, self.place = name, place
        self._reading, self._writing = readers, writer
        self._readers = asyncio.Semaphore(READERS - RESERVED), asyncio.Semaphore(RESERVED)
        self._turn_to_write, self._turn_to_queue = asyncio.Lock(), asyncio.Semaphore()
        self._logged: str | None = None

    @contextlib.asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        """A connection whose queries all see one state."""
        with self._noting_outages():
            async with taking_a_turn(*self._readers), self._reading.connect() as connection:
                yield connection

    @contextlib.asynccontextmanager
    async def write(self, *, first: bool = False) -> AsyncIterator[AsyncConnection]:
        """A transaction, the only one of any process that writes, on a connection that none reads.

        With `first`, it waits for one other at most.
        """
        with self._noting_outages():
            async with (
                contextlib.nullcontext() if first else taking_a_turn(self._turn_to_queue),
                self._turn_to_write,
                self._writing.begin() as connection,
            ):
                yield connection
        self._logged = None

    async def write_results(self, work: Callable[[Connection], None]) -> None:
        """A transaction that goes ahead of others. `work` may run on another thread."""
        async with self.write(first=True) as connection:
            await connection.run_sync(work)

    async def is_current(self) -> bool:
        async with self.read() as connection:
            return await schema.is_current(connection, self.name)

    async def close(self) -> None:
        await self._writing.dispose()
        await self._reading.dispose()

    @abstractmethod
    def upsert(self, connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
        """Inserts whole rows, each in place of any with its primary key."""

    @abstractmethod
    def _outage(self, error: Exception) -> str | None:
        """The cause, if the same work could succeed later."""

    @contextlib.contextmanager
    def _noting_outages(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = error.cause if isinstance(error, Unavailable) else self._outage(error)
            if cause is None:
                raise
            if cause != self._logged:
                log.info("the database is unavailable: %s", cause)
                self._logged = cause
            raise Unavailable(cause) from error


class Sqlite(Database):
    def __init__(self, folder: Path) -> None:
        self.path = folder / DATABASE_FILE
        url = URL.create("sqlite+aiosqlite", database=str(self.path))
        readers, writer = (create_async_engine(url, pool_size=n, **ENGINE) for n in (READERS, 1))
        results = create_engine(url.set(drivername="sqlite"), pool_size=1, **ENGINE)
        for engine in (readers.sync_engine, writer.sync_engine, results):
            event.listen(engine, "connect", _configure)
            event.listen(engine, "begin", _begin)
        self._results = results.execution_options(writes=True)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="results")
        super().__init__(
            str(self.path), str(folder), readers, writer.execution_options(writes=True)
        )

    async def write_results(self, work: Callable[[Connection], None]) -> None:
        """All on one thread: aiosqlite would wait for a turn of a busy loop at every step."""

        def transact() -> None:
            with self._results.begin() as connection:
                work(connection)

        with self._noting_outages():
            async with self._turn_to_write:
                await asyncio.get_running_loop().run_in_executor(self._thread, transact)
        self._logged = None

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._results.dispose)
        await super().close()

    def upsert(self, connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
        """In one statement: for each row of several, sqlite3 takes Python's lock from the loop."""
        names = table.c.keys()
        marks = ", ".join([f"({', '.join('?' * len(names))})"] * len(rows))
        changes = ", ".join(f"{c.name} = excluded.{c.name}" for c in table.c if not c.primary_key)
        connection.exec_driver_sql(
            f"INSERT INTO {table.name} ({', '.join(names)}) VALUES {marks} "
            f"ON CONFLICT ({', '.join(table.primary_key.columns.keys())}) DO UPDATE SET {changes}",
            tuple(row[name] for row in rows for name in names),
        )

    def _outage(self, error: Exception) -> str | None:
        return str(error.orig) if isinstance(error, OperationalError) else None


async def insert_row(connection: AsyncConnection, table: Table, values: dict[str, Any]) -> int:
    """The new row's id. `returning` would need SQLite 3.35, which RHEL 9 and Debian 11 lack."""
    key = (await connection.execute(table.insert(), values)).inserted_primary_key
    assert key
    return int(key.id)


async def persistently(work: Callable[[], Awaitable[T]]) -> T:
    """Does it again until the database is there for it. It must be safe to repeat."""
    while True:
        try:
            return await work()
        except Unavailable:
            await asyncio.sleep(RETRY_SECONDS)


@contextlib.contextmanager
def explaining(database: Database) -> Iterator[None]:
    """Turns a failure of the database into one line for the operator."""
    try:
        yield
    except (Unavailable, DBAPIError) as error:
        cause = error.cause if isinstance(error, Unavailable) else error.orig
        raise UserError(f"cannot use the database {database.name}: {cause}") from None


@contextlib.asynccontextmanager
async def open_database(
    folder: Path, *, serving: bool = False, create: bool = True
) -> AsyncIterator[Sqlite]:
    """A server holds the folder's lock while it runs. Anyone else takes it only to migrate."""
    if not create:
        check_exists(folder)
    make_folder(folder)
    database = Sqlite(folder)
    lock = filelock.FileLock(folder / "server.lock", timeout=LOCK_SECONDS)
    try:
        with explaining(database):
            try:
                if serving:
                    lock.acquire()
                await _prepare(database, lock)
            except filelock.Timeout:
                if serving:
                    raise UserError(f"another server is already using {folder}") from None
                raise UserError(f"an older server is using {folder}; stop it first") from None
            except OSError as error:
                raise _unusable(folder, error) from None
            yield database
    finally:
        await database.close()
        lock.release(force=True)


def has_database(folder: Path) -> bool:
    return os.path.exists(folder / DATABASE_FILE)  # noqa: PTH110 - Path's raises if forbidden


def check_exists(folder: Path) -> None:
    if not has_database(folder):
        raise Missing(f"there is no database in {folder}; give the server's --data or --config")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from None


def _unusable(folder: Path, error: OSError) -> UserError:
    cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
    return UserError(f"cannot use the data folder {folder}: {cause}")


async def _prepare(database: Sqlite, lock: filelock.BaseFileLock) -> None:
    # A new file is set up under the lock: two processes cannot both switch it to WAL.
    if database.path.exists() and await database.is_current():
        return
    try:
        with lock:
            if not await database.is_current():
                async with database.write() as connection:
                    await schema.migrate(connection)
    except filelock.Timeout:
        if not await database.is_current():  # unless a server that started just now has done it
            raise


def _configure(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # _begin does it, for schema changes too
    cursor = connection.cursor()
    # Without fullfsync, macOS calls a commit done while it is still in the drive's cache.
    for pragma in (
        "journal_mode = WAL",
        "synchronous = FULL",
        "fullfsync = ON",
        "foreign_keys = ON",
    ):
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


def _begin(connection: Connection) -> None:
    # A transaction that read before it wrote would fail at once if another process had written.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
