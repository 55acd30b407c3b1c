"""Browsers' logins, so that they outlast a restart. Only the hashes of their cookies are stored.

The server reads them once, and goes by its memory from then on. The database follows in the
background, so that players can log in and out while it takes no writes.
"""

import asyncio
from typing import NamedTuple

from sqlalchemy import bindparam, select

from ics.runtime.tasks import TaskSet
from ics.store.database import Database, persistently
from ics.store.tables import accounts, browser_logins

LOGIN_SECONDS = 30 * 86_400
MOST_FOR_AN_ACCOUNT = 20
WAIT_SECONDS = 1.0  # for a write, before the browser is answered without it

ALL = (
    select(
        *browser_logins.c["digest", "account_id"],
        accounts.c.handle,
        *browser_logins.c["password_digest", "created_at"],
    )
    .join(accounts)
    .order_by(browser_logins.c.created_at)
)
FORGET = browser_logins.delete().where(browser_logins.c.digest == bindparam("old"))


class BrowserLogin(NamedTuple):
    account_id: int
    handle: str
    password_digest: str
    """Of the password's hash as it was, so that a new password ends the login."""
    created_at: float


class BrowserLogins:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._logins: dict[str, BrowserLogin] = {}
        self._by_account: dict[int, list[str]] = {}
        self._unsaved: set[str] = set()
        self._saving, self._writes = asyncio.Lock(), TaskSet()

    async def load(self, now: float) -> None:
        expired = browser_logins.c.created_at < now - LOGIN_SECONDS
        async with self._database.write() as connection:
            await connection.execute(browser_logins.delete().where(expired))
            for digest, *login in await connection.execute(ALL):
                self._keep(digest, BrowserLogin(*login))

    def get(self, digest: str, now: float) -> BrowserLogin | None:
        login = self._logins.get(digest)
        return login if login and now - login.created_at <= LOGIN_SECONDS else None

    def add(self, digest: str, login: BrowserLogin) -> None:
        """An account with too many loses its oldest."""
        self.remove(digest)
        self._keep(digest, login)
        self._note_change(digest)
        for old in self._by_account[login.account_id][:-MOST_FOR_AN_ACCOUNT]:
            self.remove(old)

    def remove(self, digest: str) -> None:
        if login := self._logins.pop(digest, None):
            self._by_account[login.account_id].remove(digest)
            self._note_change(digest)

    async def flush_briefly(self) -> None:
        if self._writes:
            await asyncio.wait(self._writes, timeout=WAIT_SECONDS)

    async def close(self) -> None:
        await self.flush_briefly()
        await self._writes.cancel()

    def _keep(self, digest: str, login: BrowserLogin) -> None:
        self._logins[digest] = login
        self._by_account.setdefault(login.account_id, []).append(digest)

    def _note_change(self, digest: str) -> None:
        if not self._unsaved:
            self._writes.start(self._save())
        self._unsaved.add(digest)

    async def _save(self) -> None:
        async def write() -> None:
            async with self._database.write() as connection:
                await connection.execute(FORGET, [{"old": digest} for digest in changed])
                if rows:
                    await connection.execute(browser_logins.insert(), rows)

        async with self._saving:
            changed, self._unsaved = self._unsaved, set()
            rows = [
                {
                    "digest": digest,
                    "account_id": login.account_id,
                    "password_digest": login.password_digest,
                    "created_at": login.created_at,
                }
                for digest in changed
                if (login := self._logins.get(digest))
            ]
            await persistently(write)
