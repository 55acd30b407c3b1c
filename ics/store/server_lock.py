"""Keeps a PostgreSQL database to one server, from whatever machine or data folder.

The server holds an advisory lock, on the one connection that it writes through. So it cannot write
without the lock, and the lock goes when the server does. It also goes when the database restarts,
and for that the table `claim` holds a token of the server's:

- A newcomer that finds a token leaves its owner time to come back for the lock.
- An owner that comes back and finds its token gone never writes again: another server has been
  there, and the ratings and game ids in its own memory are stale.
"""

import secrets

from sqlalchemy import func, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.store import schema
from ics.store.database import Unavailable
from ics.store.tables import claim

LOCK = int.from_bytes(b"ics:serv")
TRY_LOCK = select(func.pg_try_advisory_lock(LOCK))
END_OLD_SESSIONS = text(
    "SELECT pg_terminate_backend(pid, 1000) FROM pg_stat_activity"
    " WHERE application_name = :name AND pid != pg_backend_pid()"
)


class ServerLock:
    def __init__(self) -> None:
        self._token = secrets.token_hex(16)
        self.session_name = f"chess-ics {self._token}"
        """For the connection that writes, so that its successor can find it."""

    async def lock(self, connection: AsyncConnection) -> bool:
        """For as long as the connection lasts. False if another has the lock."""
        connection.info[self] = await connection.scalar(TRY_LOCK)
        return bool(connection.info[self])

    async def store_token(self, connection: AsyncConnection) -> None:
        await connection.execute(claim.delete())
        await connection.execute(claim.insert(), {"token": self._token})

    async def regain(self, connection: AsyncConnection) -> None:
        """Takes the lock again if the connection is a new one.

        The old session is then over, and so a commit that it left in doubt has been decided.
        """
        if connection.info.get(self):
            return
        # The database may not have noticed that we lost it.
        await connection.execute(END_OLD_SESSIONS, {"name": self.session_name})
        locked = await connection.scalar(TRY_LOCK)
        if await connection.scalar(select(claim.c.token)) != self._token:
            await connection.execute(select(func.pg_advisory_unlock_all()))
            raise Unavailable("another server has taken it over, so this one must be stopped")
        if not locked:
            raise Unavailable("another connection holds the server's lock")
        connection.info[self] = True

    async def give_up(self, connection: AsyncConnection) -> None:
        await connection.execute(claim.delete())
        await connection.execute(select(func.pg_advisory_unlock_all()))


async def has_token(connection: AsyncConnection) -> bool:
    """Whether a server has the database, or had it and did not stop in order."""
    if claim.name not in await schema.table_names(connection):
        return False
    return await connection.scalar(select(claim.c.token)) is not None


async def shut_out_servers(connection: AsyncConnection) -> bool:
    """Until the transaction ends. False if one is running."""
    if not await connection.scalar(select(func.pg_try_advisory_xact_lock(LOCK))):
        return False
    if await has_token(connection):
        await connection.execute(claim.delete())
    return True
