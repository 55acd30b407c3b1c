"""The database on PostgreSQL, made to behave as the store expects of SQLite."""

import asyncio
import contextlib
import functools
import logging
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import asyncpg
from sqlalchemy import Connection, Table, event, exc, func, select
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine
from sqlalchemy.pool import ConnectionPoolEntry

from ics.errors import UserError
from ics.store import driver, schema
from ics.store.address import name_of
from ics.store.database import (
    READERS,
    Database,
    Missing,
    Unavailable,
    explaining,
    has_database,
    make_folder,
)
from ics.store.server_lock import ServerLock, has_token, shut_out_servers

log = logging.getLogger(__name__)

CONNECT_SECONDS = 5.0
SILENCE_SECONDS = 20.0  # after which a server gives a transaction up, and takes a new connection
HEARTBEAT_SECONDS = 1.0
GRACE_SECONDS = 3.0  # for a server to come back for its lock: longer than a heartbeat or a retry
WRITING_LOCK = int.from_bytes(b"ics:writ")
# The SQLSTATE classes that blame the change itself: its data, a constraint, a limit or a trigger.
REFUSALS = ("22", "23", "54", "P0")
SESSION = {
    # A machine that has died loses its locks in half a minute, and not in two hours.
    "tcp_keepalives_idle": "15",
    "tcp_keepalives_interval": "5",
    "tcp_keepalives_count": "3",
    "tcp_user_timeout": "30000",
    "jit": "off",  # to compile a query takes longer than to run any of ours
}
# No one plan suits both a house bot's history and a newcomer's.
READING = {"application_name": "chess-ics", "plan_cache_mode": "force_custom_plan"}


class Postgres(Database):
    def __init__(self, url: str) -> None:
        self._url, self._lock, self._serving = url, ServerLock(), False
        name, writing = name_of(url), {"application_name": self._lock.session_name}
        super().__init__(
            name,
            place=name,
            readers=self._engine(READING, "REPEATABLE READ", pool_size=READERS),
            writer=self._engine(writing, "READ COMMITTED", pool_size=1),
        )

    @contextlib.asynccontextmanager
    async def write(self, *, first: bool = False) -> AsyncIterator[AsyncConnection]:
        async with super().write(first=first) as connection:
            if self._serving:
                await self._lock.regain(connection)
            # One writer at a time among all processes, so that what it has checked stays true.
            await connection.execute(select(func.pg_advisory_xact_lock(WRITING_LOCK)))
            yield connection

    async def check_encoding(self) -> None:
        async with self.read() as connection:
            encoding = await connection.scalar(select(func.current_setting("server_encoding")))
        if encoding not in ("UTF8", "SQL_ASCII"):  # the second passes any bytes through
            raise UserError(f"{self.name} is in {encoding}; create it with --encoding UTF8")

    async def is_empty(self) -> bool:
        async with self.read() as connection:
            return not await schema.table_names(connection)

    async def serve(self) -> None:
        """Claims the database until it is closed, and migrates it."""
        await self._let_a_server_come_back()
        async with self.write() as connection:
            if not await self._lock.lock(connection):
                raise UserError(f"another server is already using {self.name}")
            if not await schema.is_current(connection, self.name):
                await schema.migrate(connection)
            await self._lock.store_token(connection)
        self._serving, self.heartbeat = True, HEARTBEAT_SECONDS

    async def migrate(self) -> None:
        await self._let_a_server_come_back()
        async with self.write() as connection:
            if not await schema.is_current(connection, self.name):
                if not await shut_out_servers(connection):
                    raise UserError(f"an older server is using {self.name}; stop it first")
                await schema.migrate(connection)

    async def close(self) -> None:
        if self._serving:
            with contextlib.suppress(Unavailable):
                async with self.write() as connection:
                    await self._lock.give_up(connection)
        await super().close()

    def upsert(self, connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
        connection.execute(_upsert(table), rows)

    def _outage(self, error: Exception) -> str | None:
        cause = error.orig if isinstance(error, exc.DBAPIError) else error
        if isinstance(cause, TimeoutError | exc.TimeoutError):
            return "it does not answer"
        if isinstance(cause, ConnectionRefusedError):
            return "the connection was refused; is PostgreSQL running there?"
        if isinstance(cause, OSError):
            return cause.strerror or str(cause)
        if not isinstance(error, exc.DBAPIError | asyncpg.PostgresError | asyncpg.InterfaceError):
            return None
        if (getattr(cause, "sqlstate", None) or "").startswith(REFUSALS):
            return None
        return str(cause).partition("\n")[0]

    async def _let_a_server_come_back(self) -> None:
        async with self.read() as connection:
            staked = await has_token(connection)
        if staked:
            await asyncio.sleep(GRACE_SECONDS)

    def _engine(self, session: dict[str, str], isolation: str, pool_size: int) -> AsyncEngine:
        engine = create_async_engine(
            "postgresql+asyncpg://",
            # asyncpg reads the URL itself, and so knows sslmode, PGPASSWORD and ~/.pgpass.
            connect_args={
                "dsn": self._url,
                "connection_class": driver.PostgresConnection,
                "timeout": CONNECT_SECONDS,
                "server_settings": SESSION | session,
            },
            isolation_level=isolation,
            pool_size=pool_size,
            max_overflow=0,
            hide_parameters=True,
        )
        event.listen(engine.sync_engine, "connect", self._watch, insert=True)
        event.listen(engine.sync_engine, "connect", _configure)
        event.listen(engine.sync_engine, "checkout", _check_open)
        event.listen(engine.sync_engine, "checkout", self._watch)
        event.listen(engine.sync_engine, "checkin", _stop_watching)
        event.listen(engine.sync_engine, "close", _stop_watching)
        event.listen(engine.sync_engine, "invalidate", _cut)
        return engine

    def _watch(self, connection: Any, entry: ConnectionPoolEntry, *_: object) -> None:
        """Cuts a connection that is in use for too long. A timeout would wait to cancel it."""
        _stop_watching(connection, entry)
        if self._serving:
            cut = connection.driver_connection.terminate
            entry.info["watch"] = asyncio.get_running_loop().call_later(SILENCE_SECONDS, cut)


@contextlib.asynccontextmanager
async def connect(url: str) -> AsyncIterator[Postgres]:
    """The database as it is, with no look at its schema."""
    database = Postgres(url)
    try:
        with explaining(database):
            await database.check_encoding()
            yield database
    finally:
        await database.close()


@contextlib.asynccontextmanager
async def open_postgres(
    url: str, folder: Path, *, serving: bool = False, create: bool = True
) -> AsyncIterator[Postgres]:
    async with connect(url) as database:
        if await database.is_empty():
            if has_database(folder):
                raise UserError(
                    f"{database.name} is empty, and there is a SQLite database in {folder}; "
                    'run "chess-ics copy", or move that one away to start afresh'
                )
            if not create:
                raise Missing(f"{database.name} is empty; no server has used it yet")
        current = await database.is_current()
        if serving:
            make_folder(folder)  # for the log
            await database.serve()
            log.info("the database is %s", database.name)
        elif not current:
            await database.migrate()
        yield database


def _configure(connection: Any, _entry: ConnectionPoolEntry) -> None:
    connection.run_async(driver.PostgresConnection.allow_any_text)


def _check_open(connection: Any, *_: object) -> None:
    if connection.driver_connection.is_closed():
        raise exc.DisconnectionError  # on which the pool makes a new one


def _cut(connection: Any, *_: object) -> None:
    """To close a failed connection politely would wait on a database that may not answer."""
    connection.driver_connection.terminate()


def _stop_watching(_connection: Any, entry: ConnectionPoolEntry) -> None:
    if watch := entry.info.pop("watch", None):
        watch.cancel()


@functools.cache
def _upsert(table: Table) -> postgresql.Insert:
    insert = postgresql.insert(table)
    changes = {c.name: insert.excluded[c.name] for c in table.c if not c.primary_key}
    return insert.on_conflict_do_update(index_elements=table.primary_key, set_=changes)
