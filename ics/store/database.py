"""Opens the database in the data folder, and brings its schema up to date."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import filelock
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, event
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from ics.config import shipped
from ics.errors import UserError

DATABASE_FILE = "chess-ics.sqlite3"
LOCK_SECONDS = 2.0  # longer than a subcommand holds the lock to migrate


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / DATABASE_FILE
        url = URL.create("sqlite+aiosqlite", database=str(self.path))
        self._engine = create_async_engine(url, hide_parameters=True)
        event.listen(self._engine.sync_engine, "connect", _configure)
        event.listen(self._engine.sync_engine, "begin", _begin)
        self._writing_engine = self._engine.execution_options(writes=True)
        self._writing = asyncio.Lock()

    def read(self) -> AsyncConnection:
        """A connection whose queries all see one state."""
        return self._engine.connect()

    @contextlib.asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncConnection]:
        """A transaction, the only one of this process that writes."""
        async with self._writing, self._writing_engine.begin() as connection:
            yield connection

    async def is_current(self) -> bool:
        async with self.read() as connection:
            revision = await connection.run_sync(_revision)
        scripts = ScriptDirectory.from_config(_alembic())
        if revision and revision not in {script.revision for script in scripts.walk_revisions()}:
            raise UserError(f"{self.path} is from a newer version of chess-ics; upgrade this one")
        return revision == scripts.get_current_head()

    async def migrate(self) -> None:
        async with self.write() as connection:
            await connection.run_sync(lambda sync: command.upgrade(_alembic(sync), "head"))

    async def close(self) -> None:
        await self._engine.dispose()


@contextlib.asynccontextmanager
async def open_database(
    folder: Path, *, serving: bool = False, create: bool = True
) -> AsyncIterator[Database]:
    """A server holds the folder's lock while it runs. Anyone else takes it only to migrate."""
    database = Database(folder)
    if not create:
        check_exists(folder)
    lock = filelock.FileLock(folder / "server.lock", timeout=LOCK_SECONDS)
    try:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if serving:
                lock.acquire()
            await _prepare(database, lock)
        except filelock.Timeout:
            if serving:
                raise UserError(f"another server is already using {folder}") from None
            raise UserError(f"an older server is using {folder}; stop it first") from None
        except OSError as error:
            cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise UserError(f"cannot use the data folder {folder}: {cause}") from None
        yield database
    except DBAPIError as error:
        raise UserError(f"cannot use the database {database.path}: {error.orig}") from None
    finally:
        await database.close()
        lock.release(force=True)


def check_exists(folder: Path) -> None:
    if not os.path.exists(folder / DATABASE_FILE):  # noqa: PTH110 - Path's raises if forbidden
        raise UserError(f"there is no database in {folder}; give the server's --data or --config")


async def _prepare(database: Database, lock: filelock.BaseFileLock) -> None:
    # A new file is set up under the lock: two processes cannot both switch it to WAL.
    if database.path.exists() and await database.is_current():
        return
    try:
        with lock:
            if not await database.is_current():
                await database.migrate()
    except filelock.Timeout:
        if not await database.is_current():  # unless a server that started just now has done it
            raise


def _configure(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # _begin does it, for schema changes too
    cursor = connection.cursor()
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


def _begin(connection: Connection) -> None:
    # A transaction that read before it wrote would fail at once if another process had written.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def _revision(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def _alembic(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
    return config
