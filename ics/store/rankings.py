"""The ranking lists, as they stand or as they stood at some time."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Select, and_, case, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.core.account import Account
from ics.core.ratings import GAMES_TO_BE_RANKED, Category, Rating
from ics.store.database import Database
from ics.store.tables import accounts, history, ratings, roster, wide

WHO = (accounts.c.id, accounts.c.handle, accounts.c.computer, accounts.c.house, accounts.c.admin)
RATING_COLUMNS = ("value", "rd", "volatility", "wins", "losses", "draws", "played_at")
GAMES = ratings.c.wins + ratings.c.losses + ratings.c.draws
CLOSEST_NAMED = 3
Query = Select[*tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class Standing:
    account_id: int
    handle: str
    computer: bool
    house: bool
    admin: bool
    rating: Rating
    rd: float
    """At the time of the list."""

    @property
    def ranked(self) -> bool:
        return self.rating.games >= GAMES_TO_BE_RANKED


class Rankings:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def standings(
        self, category: Category, when: float, *, past: bool = False, students: bool = False
    ) -> list[Standing]:
        """All who have a rated game in the category, best first, ranked yet or not.

        With `past`, only the games that had ended by `when` count. Equal ratings, as shown, go to
        the lower RD and then by the handle. With `students`, only the roster is listed.
        """
        query = _as_at(category, when) if past else _present(category)
        if students:
            whose = history.c.account_id if past else ratings.c.account_id
            query = query.where(whose.in_(select(roster.c.account_id)))
        async with self._database.read() as connection:
            return await _in_order(connection, query, when)

    async def places(
        self, category: Category, when: float, first: int, last: int, computer: bool | None = None
    ) -> dict[int, Standing]:
        """Those places of the ranked list, without reading the rest of it."""
        first = max(first, 1)
        listed = _ranked(category, computer)
        values = listed.with_only_columns(ratings.c.value).order_by(ratings.c.value.desc())
        async with self._database.read() as connection:
            values = values.offset(wide(first - 1)).limit(max(0, last - first + 1))
            found = (await connection.scalars(values)).all()
            band = await _band(connection, listed, when, found[-1], found[0]) if found else {}
        return {place: standing for place, standing in band.items() if first <= place <= last}

    async def page(
        self, category: Category, when: float, skip: int, size: int
    ) -> list[tuple[int | None, Standing]]:
        """A part of the ranked list, which runs on into those who have no place yet."""
        ranked = await self.places(category, when, skip + 1, skip + size)
        if len(ranked) == size:
            return list(ranked.items())
        async with self._database.read() as connection:
            listed = await connection.scalar(_count(_ranked(category))) or 0
            query = _present(category).where(GAMES < GAMES_TO_BE_RANKED)
            query = query.order_by(ratings.c.value.desc(), ratings.c.account_id)
            query = query.offset(wide(max(0, skip - listed))).limit(size - len(ranked))
            return [*ranked.items(), *((None, s) for s in await _in_order(connection, query, when))]

    async def place_of(self, account: Account, category: Category, when: float) -> int | None:
        rating = account.rating(category)
        if rating.games < GAMES_TO_BE_RANKED:
            return None
        async with self._database.read() as connection:
            band = await _band(connection, _ranked(category), when, rating.value, rating.value)
        return next((place for place, s in band.items() if s.account_id == account.id), None)

    async def unranked(
        self, category: Category, when: float, most: int, computer: bool | None = None
    ) -> list[Standing]:
        """Those who are closest to being ranked, most games first."""
        query = _present(category, computer).where(GAMES < GAMES_TO_BE_RANKED)
        async with self._database.read() as connection:
            closest = query.order_by(GAMES.desc(), ratings.c.value.desc(), ratings.c.account_id)
            found = await _in_order(connection, closest.limit(most), when)
        return sorted(found, key=lambda standing: -standing.rating.games)


def why_empty(category: Category, standings: list[Standing]) -> str:
    """Explains a list on which nobody is ranked, and names who is closest."""
    closest = sorted(standings, key=lambda standing: -standing.rating.games)[:CLOSEST_NAMED]
    names = ", ".join(f"{standing.handle} ({standing.rating.games})" for standing in closest)
    why = f"{category.capitalize()}: nobody has the {GAMES_TO_BE_RANKED} rated games to be listed."
    return f"{why}\n    Closest: {names}." if closest else f"{why} None has been played."


async def _in_order(connection: AsyncConnection, query: Query, when: float) -> list[Standing]:
    found = []
    for key, handle, computer, house, admin, *figures in await connection.execute(query):
        rating = Rating(*figures)
        found.append(Standing(key, handle, computer, house, admin, rating, rating.rd_at(when)))
    return sorted(found, key=lambda s: (-s.rating.points, s.rd, s.handle.lower()))


async def _band(
    connection: AsyncConnection, listed: Query, when: float, lowest: float, highest: float
) -> dict[int, Standing]:
    """By place, those rated from `lowest` to `highest`, with all who tie with them as shown."""
    above = await connection.scalar(_count(listed).where(ratings.c.value > highest + 1)) or 0
    band = listed.where(ratings.c.value.between(lowest - 1, highest + 1))
    return dict(enumerate(await _in_order(connection, band, when), above + 1))


def _count(query: Query) -> Select[int]:
    return query.with_only_columns(func.count(ratings.c.value))


def _present(category: Category, computer: bool | None = None) -> Query:
    query = (
        select(*WHO, *(ratings.c[name] for name in RATING_COLUMNS))
        # Outer, so that the database can leave the join out where it only counts.
        .select_from(ratings.outerjoin(accounts))
        .where(ratings.c.category == category.value, GAMES > 0)
    )
    return query if computer is None else query.where(accounts.c.computer == computer)


def _ranked(category: Category, computer: bool | None = None) -> Query:
    return _present(category, computer).where(GAMES >= GAMES_TO_BE_RANKED)


def _as_at(category: Category, when: float) -> Query:
    tallies = (
        func.sum(case((history.c.score == score, 1), else_=0)).label(name)
        for name, score in (("wins", 1), ("losses", 0), ("draws", 0.5))
    )
    totals = (
        select(history.c.account_id, func.max(history.c.number).label("last"), *tallies)
        .where(history.c.category == category.value, history.c.ended_at <= when)
        .group_by(history.c.account_id)
        .subquery()
    )
    last = and_(history.c.account_id == totals.c.account_id, history.c.number == totals.c.last)
    standing = (history.c.rating, history.c.rd, history.c.volatility)
    return (
        select(*WHO, *standing, totals.c.wins, totals.c.losses, totals.c.draws, history.c.ended_at)
        .select_from(totals)
        .join(history, last)
        .join(accounts, accounts.c.id == totals.c.account_id)
    )
