"""The ranking lists, as they stand or as they stood at some time."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Double, Select, and_, bindparam, exists, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.core.account import Account
from ics.core.ratings import GAMES_TO_BE_RANKED, Rating
from ics.rules.variants import Category
from ics.runtime.workload import paced
from ics.store.careers import NOT_VOID
from ics.store.database import Database
from ics.store.rows import Row
from ics.store.tables import MOST, SKIP, accounts, history, ratings

WHO = (accounts.c.id, accounts.c.handle, accounts.c.computer, accounts.c.house, accounts.c.admin)
RATING_COLUMNS = ("value", "rd", "volatility", "wins", "losses", "draws", "played_at")
CLOSEST_NAMED = 3
Query = Select[*tuple[Any, ...]]

IN_THE_CATEGORY = ratings.c.category == bindparam("category")
RANKED = and_(IN_THE_CATEGORY, ratings.c.qualifying == GAMES_TO_BE_RANKED)
UNRANKED = and_(IN_THE_CATEGORY, ratings.c.qualifying.between(1, GAMES_TO_BE_RANKED - 1))
STANDINGS = select(*WHO, *(ratings.c[name] for name in RATING_COLUMNS)).join_from(ratings, accounts)
COUNT_RANKED = select(func.count()).select_from(ratings).where(RANKED)
PLAYED = select(
    *(exists().where(ratings.c.category == c.value, ratings.c.qualifying > 0) for c in Category)
)
NONE_PLAYED = "No rated game has been played yet."
# They are picked from the index, and only then are their rows read.
BEST_UNRANKED = STANDINGS.where(
    IN_THE_CATEGORY,
    ratings.c.account_id.in_(
        select(ratings.c.account_id)
        .where(UNRANKED)
        .order_by(ratings.c.value.desc(), ratings.c.account_id)
        .offset(SKIP)
        .limit(MOST)
        .correlate(None)
    ),
)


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
        self, category: Category, when: float, *, past: bool = False
    ) -> list[Standing]:
        """All who have a rated game in the category, best first, ranked yet or not.

        With `past`, only the games that had ended by `when` count. Equal ratings, as shown, go to
        the lower RD and then by the handle.
        """
        present = STANDINGS.where(ratings.c.category == category.value, ratings.c.qualifying > 0)
        query = _as_at(category, when) if past else present
        async with self._database.read() as connection:
            result = await connection.execute(query)
        return await _in_order(result, when)

    async def played(self) -> list[Category]:
        """Those in which anyone has a rated game."""
        async with self._database.read() as connection:
            found = (await connection.execute(PLAYED)).one()
        return [category for category, played in zip(Category, found, strict=True) if played]

    async def places(
        self, category: Category, when: float, first: int, last: int, computer: bool | None = None
    ) -> dict[int, Standing]:
        """Those places of the ranked list, without reading the rest of it."""
        first = max(first, 1)
        async with self._database.read() as connection:
            asked = {
                "category": category.value,
                "skip": first - 1,
                "most": max(0, last - first + 1),
            }
            values = (await connection.scalars(_values(computer), asked)).all()
            if not values:
                return {}
            rows = await _rated_between(connection, category, computer, values[-1], values[0])
        band = await _by_place(rows, when)
        return {place: standing for place, standing in band.items() if first <= place <= last}

    async def page(
        self, category: Category, when: float, skip: int, size: int
    ) -> list[tuple[int | None, Standing]]:
        """A part of the ranked list, which runs on into those who have no place yet."""
        ranked = await self.places(category, when, skip + 1, skip + size)
        if len(ranked) == size:
            return list(ranked.items())
        async with self._database.read() as connection:
            asked: Row = {"category": category.value, "most": size - len(ranked)}
            listed = await connection.scalar(COUNT_RANKED, asked) or 0
            rest = await connection.execute(BEST_UNRANKED, asked | {"skip": max(0, skip - listed)})
        return [*ranked.items(), *[(None, standing) for standing in await _in_order(rest, when)]]

    async def place_of(self, account: Account, category: Category, when: float) -> int | None:
        rating = account.rating(category)
        if rating.games < GAMES_TO_BE_RANKED:
            return None
        async with self._database.read() as connection:
            rows = await _rated_between(connection, category, None, rating.value, rating.value)
        band = await _by_place(rows, when)
        return next((place for place, s in band.items() if s.account_id == account.id), None)

    async def unranked(
        self, category: Category, when: float, most: int, computer: bool | None = None
    ) -> list[Standing]:
        """Those who are closest to being ranked, most games first."""
        async with self._database.read() as connection:
            asked = {"category": category.value, "most": most}
            result = await connection.execute(_closest(computer), asked)
        found = await _in_order(result, when)
        return sorted(found, key=lambda standing: -standing.rating.games)


def why_empty(category: Category, standings: list[Standing]) -> str:
    """Explains a list on which nobody is ranked, and names who is closest."""
    closest = sorted(standings, key=lambda standing: -standing.rating.games)[:CLOSEST_NAMED]
    names = ", ".join(f"{standing.handle} ({standing.rating.games})" for standing in closest)
    why = f"{category.capitalize()}: nobody has the {GAMES_TO_BE_RANKED} rated games to be listed."
    return f"{why}\n    Closest: {names}." if closest else f"{why} None has been played."


async def _in_order(rows: Iterable[Sequence[Any]], when: float) -> list[Standing]:
    found = []
    async for key, handle, computer, house, admin, *figures in paced(rows):
        rating = Rating(*figures)
        standing = Standing(key, handle, computer, house, admin, rating, rating.rd_at(when))
        found.append((-rating.points, standing.rd, handle.lower(), standing))
    return [entry[-1] for entry in sorted(found)]


async def _rated_between(
    connection: AsyncConnection,
    category: Category,
    computer: bool | None,
    lowest: float,
    highest: float,
) -> Sequence[Sequence[Any]]:
    """With all who tie with them as shown."""
    asked = {"category": category.value, "low": lowest - 1, "high": highest + 1}
    return (await connection.execute(_between(computer), asked)).all()


async def _by_place(rows: Sequence[Sequence[Any]], when: float) -> dict[int, Standing]:
    above = rows[0][-1] if rows else 0
    return dict(enumerate(await _in_order((row[:-1] for row in rows), when), above + 1))


# One command may run dozens of these, and to build one takes longer than to run it.


@functools.cache
def _values(computer: bool | None) -> Query:
    values = _of_a_kind(select(ratings.c.value).where(RANKED), computer)
    return values.order_by(ratings.c.value.desc()).offset(SKIP).limit(MOST)


@functools.cache
def _between(computer: bool | None) -> Query:
    """Each row ends with the count of those who are rated higher than them all."""
    high = bindparam("high", type_=Double)
    above = _of_a_kind(COUNT_RANKED.where(ratings.c.value > high), computer).correlate(None)
    band = STANDINGS.where(RANKED, ratings.c.value.between(bindparam("low"), high))
    return _of_a_kind(band, computer).add_columns(above.scalar_subquery())


@functools.cache
def _closest(computer: bool | None) -> Query:
    order = (ratings.c.qualifying.desc(), ratings.c.value.desc(), ratings.c.account_id.desc())
    return _of_a_kind(STANDINGS.where(UNRANKED), computer).order_by(*order).limit(MOST)


def _of_a_kind(query: Query, computer: bool | None) -> Query:
    if computer is None:
        return query
    return query.where(accounts.c.id == ratings.c.account_id, accounts.c.computer == computer)


def _as_at(category: Category, when: float) -> Query:
    tallies = (
        func.count().filter(history.c.score == score).label(name)
        for name, score in (("wins", 1), ("losses", 0), ("draws", 0.5))
    )
    totals = (
        select(history.c.account_id, func.max(history.c.number).label("last"), *tallies)
        .where(history.c.category == category.value, history.c.ended_at <= when, NOT_VOID)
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
