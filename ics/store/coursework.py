"""The games that grades and places rest on."""

import functools
import itertools
import operator
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, FromClause, Select, and_, bindparam, case, func, select

from ics.core.terms import terms_set_by
from ics.rules.variants import Category
from ics.runtime.workload import paced
from ics.settings import CourseSettings
from ics.store import rows
from ics.store.accounts import HOUSE
from ics.store.careers import SCORES, TALLY
from ics.store.database import Database
from ics.store.reviews import OWN_ACCURACY
from ics.store.tables import SKIP, accounts, games, history, reviews, rulings

ROWS_AT_ONCE = 6000  # the database's thread holds Python's lock while it hands them over
Query = Select[*tuple[Any, ...]]

_LAST = select(func.max(history.c.number)).where(history.c.account_id == accounts.c.id)
LAST_NUMBERS = select(accounts.c.id, _LAST.scalar_subquery()).where(
    accounts.c.id.in_(bindparam("accounts"))
)


class Window(NamedTuple):
    """Which of an account's games count: by when they ended, and by their hosted version."""

    since: float = 0
    until: float = 1e18
    lowest: int = 0
    """0 stands for a game that was not hosted."""
    highest: int = 2**30


class Played(NamedTuple):
    game_id: int
    number: int
    """In the account's history."""
    score: float
    engine: str | None
    by_hand: bool
    in_the_pool: bool

    @property
    def marked(self) -> bool:
        """Whether a person may have played some of it."""
        return self.by_hand or not self.engine


class SeriesResults(NamedTuple):
    last: list[Played]
    """Oldest first."""
    scores: list[float]
    """Of all the games, in no order."""


PoolGame = tuple[int, int, float, float, bool, str | None]
"""The account, its opponent, their rating, the score, whether it ended early, and the engine."""


class Evidence(NamedTuple):
    """A rated game, from one player's side."""

    account_id: int
    game_id: int
    opponent_id: int
    opponent: str
    score: float
    engine: str | None
    by_hand: bool
    early: bool
    category: str
    white: bool
    accuracy: float | None
    spent: str
    moves: str


class Coursework:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def games_against(
        self, bot: str, account_ids: Collection[int], rubric: CourseSettings, window: Window
    ) -> Mapping[int, SeriesResults]:
        """Each account's games against a house bot that count for a grade."""
        asked = {
            "bot": bot.lower(),
            "series": rows.series(terms_set_by(rubric)),
            "left_out": "" if rubric.count_pool_games else Category.POOL.value,
            "skip": rubric.last_games,
            **window._asdict(),
        }
        tallies, latest = _graded_games()
        found = {account_id: SeriesResults([], []) async for account_id in paced(account_ids)}
        async for tallied in self._in_batches(tallies, account_ids, 1, asked):
            async for account_id, *counts in paced(tallied):
                for score, count in zip(SCORES, counts, strict=True):
                    found[account_id].scores.extend([score] * count)
        async for played in self._in_batches(latest, account_ids, rubric.last_games, asked):
            async for account_id, *game in paced(played):
                found[account_id].last.append(Played(*game))
        return found

    def pool_games(
        self, account_ids: Collection[int], window: Window, last: int
    ) -> AsyncIterator[Sequence[PoolGame]]:
        """The `last` of each account, latest first. A batch has all of some accounts'."""
        asked = {"skip": last, **window._asdict()}
        return self._in_batches(_pool_games(), account_ids, last, asked)

    async def evidence(
        self, account_ids: Collection[int], window: Window, last: int
    ) -> AsyncIterator[list[Evidence]]:
        """For each account that has any, its `last` rated games in order."""
        asked = {"skip": last, **window._asdict()}
        async for batch in self._in_batches(_evidence(), account_ids, last, asked):
            for _, own in itertools.groupby(batch, operator.itemgetter(0)):
                yield [Evidence(*row) async for row in paced(own)]

    async def house(self) -> set[int]:
        async with self._database.read() as connection:
            return set(await connection.scalars(HOUSE))

    async def stamps(self, account_ids: Collection[int]) -> dict[int, object]:
        """For each account, a value that changes whenever its games or the rulings do."""
        async with self._database.read() as connection:
            ruling = await connection.scalar(select(func.max(rulings.c.id)))
            result = await connection.execute(LAST_NUMBERS, {"accounts": list(account_ids)})
        return {key: (number, ruling) async for key, number in paced(result)}

    async def _in_batches(
        self, query: Query, account_ids: Collection[int], each: int, asked: Mapping[str, object]
    ) -> AsyncIterator[Sequence[Any]]:
        keys, size = sorted(account_ids), max(1, ROWS_AT_ONCE // each)
        for first in range(0, len(keys), size):
            async with self._database.read() as connection:
                some = {"accounts": keys[first : first + size]}
                result = await connection.execute(query, {**asked, **some})
            yield result.all()


def _counts(table: FromClause) -> ColumnElement[bool]:
    return and_(
        table.c.ended_at > bindparam("since"),
        table.c.ended_at <= bindparam("until"),
        func.coalesce(table.c.hosted, 0).between(bindparam("lowest"), bindparam("highest")),
        table.c.void.is_not(True),
    )


def _latest(
    columns: Sequence[Any],
    wanted: Callable[[FromClause], ColumnElement[bool]],
    order: str = "number",
) -> Query:
    """Each account's latest games of those `wanted`. `order` is the column of an index."""
    older = history.alias("older")
    too_old = (
        select(older.c[order])
        .where(older.c.account_id == accounts.c.id, wanted(older))
        .order_by(older.c[order].desc())
        .offset(SKIP)
        .limit(1)
    )
    return (
        select(accounts.c.id, *columns)
        .join_from(accounts, history, history.c.account_id == accounts.c.id)
        .where(accounts.c.id.in_(bindparam("accounts")), wanted(history))
        .where(history.c[order] > func.coalesce(too_old.scalar_subquery(), 0))
    )


@functools.cache
def _pool_games() -> Query:
    def wanted(table: FromClause) -> ColumnElement[bool]:
        return and_(table.c.category == Category.POOL.value, _counts(table))

    columns = history.c["opponent_id", "opponent_rating", "score", "early", "engine"]
    return _latest(list(columns), wanted, "played").order_by(accounts.c.id, history.c.played.desc())


@functools.cache
def _evidence() -> Query:
    def wanted(table: FromClause) -> ColumnElement[bool]:
        return and_(table.c.category.is_not(None), _counts(table))

    opponent = case((history.c.white, games.c.black_name), else_=games.c.white_name)
    facts = history.c["score", "engine", "by_hand", "early", "category", "white"]
    columns = [history.c.game_id, history.c.opponent_id, opponent, *facts, OWN_ACCURACY]
    query = _latest([*columns, games.c.spent, games.c.moves], wanted)
    query = query.join(games, games.c.id == history.c.game_id).outerjoin(reviews)
    return query.order_by(accounts.c.id, history.c.number)


@functools.cache
def _graded_games() -> tuple[Query, Query]:
    """The queries for each account's tally of them, and for its latest."""
    opponent = select(accounts.c.id).filter_by(handle_key=bindparam("bot"), house=True)

    def wanted(table: FromClause) -> ColumnElement[bool]:
        return and_(
            table.c.opponent_id == opponent.correlate(None).scalar_subquery(),
            table.c.series == bindparam("series"),
            table.c.category != bindparam("left_out"),
            _counts(table),
        )

    tallies = (
        select(history.c.account_id, *TALLY)
        .where(history.c.account_id.in_(bindparam("accounts")), wanted(history))
        .group_by(history.c.account_id)
    )
    facts = history.c["game_id", "number", "score", "engine", "by_hand"]
    latest = _latest([*facts, history.c.category == Category.POOL.value], wanted)
    return tallies, latest.order_by(accounts.c.id, history.c.number)
