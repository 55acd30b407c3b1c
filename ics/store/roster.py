"""The class list, and the games that its grades rest on."""

import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    FromClause,
    Select,
    and_,
    bindparam,
    exists,
    func,
    select,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.core.ratings import Rating, performance
from ics.core.terms import Terms
from ics.errors import UserError
from ics.rules.variants import Category
from ics.runtime.workload import paced
from ics.store import rows
from ics.store.accounts import insert_account
from ics.store.careers import SCORES, TALLY
from ics.store.database import Database
from ics.store.tables import MOST, SKIP, accounts, history, roster

DETAILS = ("course_id", "name", "email", "team", "manual", "enrolled")


@dataclass(frozen=True, slots=True)
class Student:
    account_id: int | None
    """None until the account has been made."""
    handle: str
    course_id: str
    name: str = ""
    email: str = ""
    team: str = ""
    manual: float | None = None
    enrolled: bool = True
    """False once dropped. The entry is kept, so that enrolling again finds the same account."""


class Holder(NamedTuple):
    """The account that answers to some name."""

    account_id: int
    handle: str
    admin: bool
    house: bool


class Register(NamedTuple):
    students: list[Student]
    """By course id, the dropped among them."""
    names: dict[str, Holder]
    """The names that log in, in lower case."""


class Change(NamedTuple):
    before: Student | None
    after: Student
    login_key: str | None = None
    """A second name for the account to log in under from now on."""
    note: str = ""

    @property
    def takes_an_account(self) -> bool:
        return self.before is None or self.before.account_id != self.after.account_id


class Window(NamedTuple):
    """Which of an account's games count: by when they ended, and by their hosted version."""

    since: float = 0
    until: float = 1e18
    lowest: int = 0
    """0 stands for a game that was not hosted."""
    highest: int = 2**30


class Played(NamedTuple):
    game_id: int
    score: float
    engine: str | None


class SeriesResults(NamedTuple):
    last: list[Played]
    """Oldest first."""
    scores: list[float]
    """Of all the games, in no order."""


class Roster:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def register(self, *, all_names: bool = False) -> Register:
        """With only the students' names, unless all are asked for, as a change needs them."""
        async with self._database.read() as connection:
            return await _register(connection, all_names=all_names)

    async def is_enrolled(self, account_id: int | None) -> bool:
        async with self._database.read() as connection:
            query = select(roster.c.enrolled).filter_by(account_id=account_id)
            return bool(await connection.scalar(query))

    async def apply(
        self,
        changes: Sequence[Change],
        replan: Callable[[Register], Sequence[Change]],
        hashes: Mapping[str, str],
        when: float,
        *,
        computers: bool,
    ) -> list[str]:
        """Makes all the changes or none. `hashes` has the password of each new handle.

        They were planned outside the transaction, to keep it short, so `replan` must confirm them.
        Returns the handles of the people's accounts that have thereby become computers.
        """
        async with self._database.write() as connection:
            if replan(await _register(connection, all_names=True)) != changes:
                raise UserError("the accounts changed meanwhile; run the command again")
            taken = [c.after.account_id for c in changes if computers and c.takes_an_account]
            people = select(accounts.c.handle).where(accounts.c.id.in_(taken), ~accounts.c.computer)
            marked = list(await connection.scalars(people.order_by(accounts.c.handle_key)))
            for change in changes:
                await _apply(connection, change, hashes, when, computers)
        return marked

    async def set_passwords(self, hashes: Mapping[str, str]) -> None:
        async with self._database.write() as connection:
            for handle, hashed in hashes.items():
                update = accounts.update().filter_by(handle_key=handle.lower())
                await connection.execute(update.values(password_hash=hashed))

    async def unused(self) -> set[int]:
        """The accounts of which there is no trace of a login."""
        played = exists().where(history.c.account_id == accounts.c.id)
        query = select(accounts.c.id).where(accounts.c.last_seen.is_(None), ~played)
        async with self._database.read() as connection:
            return set(await connection.scalars(query))

    async def games_against(
        self,
        bot: str,
        account_ids: Collection[int],
        clock: tuple[int, int],
        window: Window,
        last: int,
    ) -> Mapping[int, SeriesResults]:
        """Each account's games against a house bot that count for a grade."""
        asked = {
            "accounts": list(account_ids),
            "bot": bot.lower(),
            "series": rows.series(Terms(*clock, rated=True)),
            **window._asdict(),
            "skip": last,
        }
        tallies, latest = _graded_games()
        found = {account_id: SeriesResults([], []) for account_id in account_ids}
        async with self._database.read() as connection:
            tallied, played = [await connection.execute(each, asked) for each in (tallies, latest)]
        async for account_id, *counts in paced(tallied):
            for score, count in zip(SCORES, counts, strict=True):
                found[account_id].scores.extend([score] * count)
        async for account_id, game_id, score, engine in paced(played):
            found[account_id].last.append(Played(game_id, score, engine))
        return found

    async def performances(
        self, account_ids: Collection[int], window: Window, last: int
    ) -> dict[int, Rating]:
        """Each account's performance in its `last` pool games, as a rating."""
        asked = {"accounts": list(account_ids), "most": last, **window._asdict()}
        async with self._database.read() as connection:
            result = await connection.execute(_pool_tallies(), asked)
        return {
            key: Rating(
                performance(opponents, won, drawn, lost), wins=won, losses=lost, draws=drawn
            )
            async for key, opponents, won, drawn, lost in paced(result)
        }


def _within_the_window(table: FromClause) -> ColumnElement[bool]:
    return and_(
        table.c.ended_at.between(bindparam("since"), bindparam("until")),
        func.coalesce(table.c.hosted, 0).between(bindparam("lowest"), bindparam("highest")),
    )


@functools.cache
def _pool_tallies() -> Select[*tuple[Any, ...]]:
    latest_first = history.c.number.desc()
    age = func.row_number().over(partition_by=history.c.account_id, order_by=latest_first)
    played = (
        select(history.c.account_id, history.c.opponent_rating, history.c.score, age.label("age"))
        .where(history.c.account_id.in_(bindparam("accounts")), _within_the_window(history))
        .where(history.c.category == Category.POOL.value)
        .subquery()
    )
    tally = (func.count().filter(played.c.score == score) for score in SCORES)
    opponents = func.avg(played.c.opponent_rating)
    query = select(played.c.account_id, opponents, *tally).where(played.c.age <= MOST)
    return query.group_by(played.c.account_id)


@functools.cache
def _graded_games() -> tuple[Select[*tuple[Any, ...]], Select[*tuple[Any, ...]]]:
    """The queries for each account's tally of them, and for its latest."""
    opponent = select(accounts.c.id).filter_by(handle_key=bindparam("bot"), house=True)

    def counting(table: FromClause) -> ColumnElement[bool]:
        return and_(
            table.c.opponent_id == opponent.correlate(None).scalar_subquery(),
            table.c.series == bindparam("series"),
            _within_the_window(table),
        )

    tallies = (
        select(history.c.account_id, *TALLY)
        .where(history.c.account_id.in_(bindparam("accounts")), counting(history))
        .group_by(history.c.account_id)
    )
    older = history.alias("older")
    too_old = (
        select(older.c.number)
        .where(older.c.account_id == accounts.c.id, counting(older))
        .order_by(older.c.number.desc())
        .offset(SKIP)
        .limit(1)
    )
    latest = (
        select(accounts.c.id, history.c.game_id, history.c.score, history.c.engine)
        .join_from(accounts, history, history.c.account_id == accounts.c.id)
        .where(accounts.c.id.in_(bindparam("accounts")), counting(history))
        .where(history.c.number > func.coalesce(too_old.scalar_subquery(), 0))
        .order_by(accounts.c.id, history.c.number)
    )
    return tallies, latest


async def _register(connection: AsyncConnection, *, all_names: bool) -> Register:
    query = select(roster.c.account_id, accounts.c.handle, *(roster.c[name] for name in DETAILS))
    students = [
        Student(*row) async for row in paced(await connection.execute(query.join(accounts)))
    ]
    names: dict[str, Holder] = {}
    who = (accounts.c.id, accounts.c.handle, accounts.c.admin, accounts.c.house)
    query = select(accounts.c.handle_key, accounts.c.login_key, *who)
    if not all_names:
        query = query.where(accounts.c.id.in_(select(roster.c.account_id)))
    async for *keys, key, handle, admin, house in paced(await connection.execute(query)):
        names |= dict.fromkeys(filter(None, keys), Holder(key, handle, admin, house))
    return Register(sorted(students, key=lambda student: student.course_id.casefold()), names)


async def _apply(
    connection: AsyncConnection,
    change: Change,
    hashes: Mapping[str, str],
    when: float,
    computers: bool,
) -> None:
    before, after = change.before, change.after
    account_id = after.account_id or await insert_account(
        connection, after.handle, when, password_hash=hashes[after.handle]
    )
    own = accounts.update().filter_by(id=account_id)
    if change.login_key:
        earlier = accounts.update().filter_by(login_key=change.login_key)
        await connection.execute(earlier.values(login_key=None))
        await connection.execute(own.values(login_key=change.login_key))
    if computers and change.takes_an_account:
        await connection.execute(own.values(computer=True))
    row = asdict(after) | {"account_id": account_id}
    del row["handle"]
    write = roster.update().filter_by(account_id=before.account_id) if before else roster.insert()
    await connection.execute(write.values(row))
