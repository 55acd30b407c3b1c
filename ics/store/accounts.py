"""Registered accounts."""

from collections.abc import Collection, Sequence
from typing import NamedTuple
from weakref import WeakSet, WeakValueDictionary

from sqlalchemy import (
    RowMapping,
    bindparam,
    case,
    func,
    or_,
    select,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.core.account import Account, Series
from ics.core.ratings import Rating
from ics.errors import UserError
from ics.rules.variants import VARIANTS, Category
from ics.runtime.workload import paced
from ics.settings import BotSettings
from ics.store import rows
from ics.store.audit import AuditEntry, add_to_audit
from ics.store.database import Database, insert_row
from ics.store.tables import accounts, history, ratings, roster
from ics.text.handles import check_handle, team_key

HOUSE_BOT_RD = 100.0  # its first rating was measured, and is not a guess
MOST_LISTED = 200
HOUSE = select(accounts.c.id).where(accounts.c.house).correlate(None)
OPPONENT = select(accounts.c.handle).where(accounts.c.id == history.c.opponent_id).scalar_subquery()
# For each opponent, whether the last game as White was the last game of all.
LAST_AS_WHITE = func.max(case((history.c.white, history.c.number), else_=0))
BY_OPPONENT = (
    select(OPPONENT, func.max(history.c.number) == LAST_AS_WHITE)
    .where(history.c.account_id == bindparam("account"), history.c.opponent_id.is_not(None))
    .group_by(history.c.opponent_id)
)
BY_SERIES = (
    BY_OPPONENT.add_columns(history.c.series)
    .where(history.c.opponent_id.in_(HOUSE), history.c.series.is_not(None))
    .group_by(history.c.series)
)
WITH_TEAM = (
    select(accounts, roster.c.team)
    .outerjoin(roster, (roster.c.account_id == accounts.c.id) & roster.c.enrolled)
    .where(accounts.c.id == bindparam("account"))
)
TEAMS = select(*roster.c["account_id", "team"]).where(roster.c.enrolled)
_NAMED = (column.in_(bindparam("names")) for column in accounts.c["handle_key", "login_key"])
STAFF = select(*accounts.c["handle", "admin"]).where(
    or_(accounts.c.admin, accounts.c.assistant, *_NAMED)
)
STAFF = STAFF.order_by(accounts.c.admin.desc(), accounts.c.id).limit(MOST_LISTED)
SANCTIONED = select(*accounts.c["handle", "banned", "muted"]).limit(MOST_LISTED)
SANCTIONED = SANCTIONED.where(accounts.c.banned | accounts.c.muted).order_by(accounts.c.handle_key)


class Login(NamedTuple):
    id: int
    handle: str
    password_hash: str | None
    house: bool
    name: str
    """The handle, or the course id if that was given: one must not give the other away."""


class Accounts:
    """There is one `Account` for a player while anything holds it, so no copy can go stale."""

    def __init__(
        self, database: Database, reserved: Collection[str], staff: Collection[str]
    ) -> None:
        self._database = database
        self._reserved = {name.lower() for name in reserved}
        self.staff = {name.lower() for name in staff}
        """The names that the settings make assistants."""
        self._seen: dict[str, str] = {}
        self._held: WeakValueDictionary[int, Account] = WeakValueDictionary()
        self._loaded: WeakSet[Account] = WeakSet()

    async def login(self, name: str) -> Login | None:
        """Who answers to that handle or course id, in any letter case."""
        async with self._database.read() as connection:
            login = await find_login(connection, name)
        if login:
            self._seen[login.handle.lower()] = login.handle
        return login

    async def note_handles(self) -> None:
        self._seen = {handle.lower(): handle for handle in await self.handles()}

    def seen_handle(self, name: str) -> str | None:
        """Without a query, and so without those that a subcommand added and nobody has used."""
        return self._seen.get(name.lower())

    async def named(self, handle: str) -> Account | None:
        """Never by a course id, which is private."""
        login = await self.login(handle)
        return await self.find(login.id) if login and login.name == login.handle else None

    async def load(self, account_id: int) -> Account:
        """With the colours that are due, which take a look at the whole history."""
        account = await self.find(account_id)
        if not (account.house or account in self._loaded):  # a bot's opponents remember for it
            async with self._database.read() as connection:
                account.last_color = await _last_colors(connection, account) | account.last_color
            self._loaded.add(account)
        return account

    async def find(self, account_id: int) -> Account:
        """To look at or to change. One who is to play needs `load`."""
        held = self._held.get(account_id)
        async with self._database.read() as connection:
            row = (await connection.execute(WITH_TEAM, {"account": account_id})).mappings().one()
            account = self._held.setdefault(account_id, held or await _read(connection, row))
        # A subcommand may have set these.
        named = not self.staff.isdisjoint((row["handle_key"], row["login_key"]))
        account.admin, account.assistant = row["admin"], row["assistant"] or named
        account.computer, account.organiser = row["computer"], row["organiser"]
        account.team = None if row["team"] is None else team_key(row["team"])
        return account

    async def refresh_teams(self) -> None:
        """Brings the accounts that are in use up to date with the roster."""
        async with self._database.read() as connection:
            result = await connection.execute(TEAMS)
        teams = {key: team_key(team) async for key, team in paced(result)}
        async for reference in paced(self._held.valuerefs()):
            if account := reference():
                account.team = teams.get(account.id)

    async def handles(self, prefix: str = "", most: int | None = None) -> list[str]:
        query = select(accounts.c.handle).order_by(accounts.c.handle_key).limit(most)
        query = query.where(accounts.c.handle_key.startswith(prefix.lower(), autoescape=True))
        async with self._database.read() as connection:
            return list(await connection.scalars(query))

    async def staff_members(self) -> dict[str, bool]:
        """For each handle, whether it is an administrator's. Those come first."""
        async with self._database.read() as connection:
            return dict((await connection.execute(STAFF, {"names": list(self.staff)})).all())

    async def sanctioned(self) -> Sequence[tuple[str, bool, bool]]:
        """Each handle, and whether it is banned and muted."""
        async with self._database.read() as connection:
            return list(await connection.execute(SANCTIONED))

    async def listing(self) -> Sequence[RowMapping]:
        async with self._database.read() as connection:
            query = select(accounts).order_by(accounts.c.handle_key)
            return (await connection.execute(query)).mappings().all()

    def is_reserved(self, handle: str) -> bool:
        """Whether it is a house bot's, even one that has yet to log in for the first time."""
        return handle.lower() in self._reserved

    async def check_available(self, handle: str) -> None:
        async with self._database.read() as connection:
            await self._check_available(connection, handle)

    async def _check_available(self, connection: AsyncConnection, handle: str) -> None:
        check_handle(handle)
        if self.is_reserved(handle):
            raise UserError(f"{handle} is the name of a house bot.")
        if taken := await find_login(connection, handle):
            raise UserError(f"{taken.name} is already registered.")

    async def create(
        self,
        handle: str,
        password_hash: str,
        when: float,
        *,
        admin: bool = False,
        computer: bool = False,
        assistant: bool = False,
        organiser: bool = False,
        audited: AuditEntry | None = None,
    ) -> int:
        async with self._database.write() as connection:
            await self._check_available(connection, handle)
            account_id = await insert_account(
                connection,
                handle,
                when,
                password_hash=password_hash,
                admin=admin,
                computer=computer,
                assistant=assistant,
                organiser=organiser,
            )
            await add_to_audit(connection, audited)
        self._seen[handle.lower()] = handle
        return account_id

    async def update(
        self, account_id: int, audited: AuditEntry | None = None, **columns: object
    ) -> None:
        """For the columns that the hall does not own: the password hash, and the roles."""
        async with self._database.write() as connection:
            await connection.execute(accounts.update().where(accounts.c.id == account_id), columns)
            await add_to_audit(connection, audited)

    async def house_bot(
        self, handle: str, bot: BotSettings, when: float, pool_variant: str
    ) -> Account:
        """A house bot's account, which has its first rating in any category it has yet to play."""
        async with self._database.write() as connection:
            login = await find_login(connection, handle)
            if login and not login.house:
                raise UserError(f"the house bot {handle} needs another name: a player has that one")
            if login:
                key = login.id
            else:
                key = await insert_account(connection, handle, when, house=True, computer=True)
            own = ratings.c.account_id == key
            await connection.execute(
                ratings.delete().where(own, ratings.c.played_at.is_(None), ratings.c.voided == 0)
            )
            played = set(await connection.scalars(select(ratings.c.category).where(own)))
            categories = {c for name in bot.plays for c in VARIANTS[name].categories}
            if pool_variant in bot.plays:
                categories.add(Category.POOL)
            unplayed = categories - played
            first = Rating(bot.rating, HOUSE_BOT_RD)
            if new := [rows.rating_row(key, category, first) for category in unplayed]:
                await connection.execute(ratings.insert(), new)
        return await self.load(key)


async def find_login(connection: AsyncConnection, name: str) -> Login | None:
    key = name.lower()
    query = select(accounts.c.id, accounts.c.handle, accounts.c.password_hash, accounts.c.house)
    query = query.where(or_(accounts.c.handle_key == key, accounts.c.login_key == key))
    row = (await connection.execute(query)).first()
    return Login(*row, row.handle if row.handle.lower() == key else key) if row else None


async def insert_account(
    connection: AsyncConnection, handle: str, when: float, **columns: object
) -> int:
    values = {"handle": handle, "handle_key": handle.lower(), "created_at": when, **columns}
    return await insert_row(connection, accounts, values)


async def _read(connection: AsyncConnection, row: RowMapping) -> Account:
    account = rows.account_of(row)
    result = await connection.execute(select(ratings).where(ratings.c.account_id == account.id))
    account.ratings = {Category(r["category"]): rows.rating_of(r) for r in result.mappings()}
    own, last = history.c.account_id == account.id, func.max(history.c.number)
    account.games_finished = await connection.scalar(select(last).where(own)) or 0
    return account


async def _last_colors(connection: AsyncConnection, account: Account) -> dict[str | Series, bool]:
    asked = {"account": account.id}
    colors: dict[str | Series, bool] = dict((await connection.execute(BY_OPPONENT, asked)).all())
    result = await connection.execute(BY_SERIES, asked)
    return colors | {rows.series_against(bot, series): white for bot, white, series in result}
