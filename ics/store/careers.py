"""Finished games a page at a time, and what they show of a player over time."""

from collections import Counter, defaultdict
from copy import deepcopy
from typing import NamedTuple

from sqlalchemy import Executable, bindparam, func, select

from ics.core.account import Account
from ics.core.ratings import performance, shown_rating
from ics.core.record import GameRecord
from ics.rules.outcome import Status
from ics.rules.variants import Category
from ics.runtime.workload import paced
from ics.store import rows
from ics.store.accounts import HOUSE, OPPONENT
from ics.store.database import Database
from ics.store.tables import MOST, SKIP, games, history, listed_games

POINTS_IN_A_CURVE = 300
SCORES = (1.0, 0.5, 0.0)
TALLY = [func.count().filter(history.c.score == score) for score in SCORES]
NOT_VOID = history.c.void.is_not(True)
GAMES_FOR_VERSIONS = 5000  # a player's latest, so that the longest career costs no more

# The games that are skipped are counted in the index, and not read.
_IDS = select(games.c.id).filter_by(status=Status.FINISHED.value).correlate(None)
_LAST_TO_END = games.c.ended_at.desc(), games.c.id.desc()
ALL_GAMES = (
    select(*listed_games)
    .where(games.c.id.in_(_IDS.order_by(*_LAST_TO_END).offset(SKIP).limit(MOST)))
    .order_by(*_LAST_TO_END)
)
_OWN = history.c.account_id == bindparam("account")
_LAST = select(func.max(history.c.number)).where(_OWN).correlate(None).scalar_subquery()
OWN_GAMES = (
    select(*listed_games)
    .join_from(games, history)
    .where(_OWN, history.c.number <= _LAST - SKIP)
    .order_by(history.c.number.desc())
    .limit(MOST)
)
MUTUAL_GAMES = (
    select(*listed_games)
    .join_from(games, history)
    .where(_OWN, history.c.opponent_id == bindparam("opponent"))
    .order_by(history.c.number.desc())
    .offset(SKIP)
    .limit(MOST)
)
CURVE = (
    select(history.c.played, history.c.rating, history.c.rd)
    .where(_OWN, history.c.category == bindparam("category"))
    .where(history.c.played.in_(bindparam("steps")))
    .order_by(history.c.played)
)
VERSIONS = (
    select(
        history.c.engine,
        func.min(history.c.played).filter(history.c.category == bindparam("category")),
        func.avg(history.c.opponent_rating),
        *TALLY,
    )
    .where(_OWN, history.c.number > _LAST - GAMES_FOR_VERSIONS, NOT_VOID)
    .where(history.c.engine.is_not(None), history.c.category.is_not(None))
    .group_by(history.c.engine)
    .order_by(func.max(history.c.number).desc())
    .limit(MOST)
)

Tallies = defaultdict[str, Counter[float]]


class EngineRecord(NamedTuple):
    """The rated games of one version."""

    engine: str
    first: int | None
    """Its first game's place in the curve that was asked about."""
    opponents: float
    wins: int
    draws: int
    losses: int

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def score(self) -> float:
        return self.wins + self.draws / 2

    @property
    def performance(self) -> int:
        return shown_rating(performance(self.opponents, self.wins, self.draws, self.losses))


class Careers:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._counted: dict[int | None, tuple[int, Tallies]] = {}
        """For each house bot, whose career is long: a history number, and the tallies up to it."""

    async def games(self, account: Account | None, skip: int, most: int) -> list[GameRecord]:
        """A player's finished games, or everyone's; the latest first, without their moves."""
        if account and account.guest:
            return list(reversed(account.guest_history or ()))[skip : skip + most]
        asked = {"account": account and account.id, "skip": skip, "most": most}
        return await self._listed(OWN_GAMES if account else ALL_GAMES, asked)

    async def games_between(
        self, account: Account, opponent: Account, skip: int, most: int
    ) -> list[GameRecord]:
        """Likewise, for two registered players."""
        asked = {"account": account.id, "opponent": opponent.id, "skip": skip, "most": most}
        return await self._listed(MUTUAL_GAMES, asked)

    async def _listed(self, query: Executable, asked: rows.Row) -> list[GameRecord]:
        async with self._database.read() as connection:
            result = await connection.execute(query, asked)
        return [rows.game_heading(row) async for row in paced(result.mappings())]

    async def curve(self, account: Account, category: Category) -> list[tuple[int, int, int]]:
        """The count of rated games, the rating and its RD, at even steps up to the last game."""
        played = account.rating(category).played
        steps = range(played, 0, -1 - played // POINTS_IN_A_CURVE)
        asked = {"account": account.id, "category": category.value, "steps": list(steps)}
        async with self._database.read() as connection:
            result = await connection.execute(CURVE, asked)
            return [(count, shown_rating(rating), round(rd)) for count, rating, rd in result]

    async def versions(self, account: Account, category: Category, most: int) -> list[EngineRecord]:
        """The last to have played comes first."""
        if not any(rating.engine for rating in account.ratings.values()):
            return []
        asked = {"account": account.id, "category": category.value, "most": most}
        async with self._database.read() as connection:
            return [EngineRecord(*row) for row in await connection.execute(VERSIONS, asked)]

    def forget_tallies(self) -> None:
        """For when a game that they may hold has been voided or restored."""
        self._counted.clear()

    async def against_the_house(self, account: Account) -> Tallies:
        """How often the player made each score against each house bot, in rated games."""
        counted, known = self._counted.get(account.id, (0, Tallies(Counter)))
        query = (
            select(OPPONENT, func.max(history.c.number), *TALLY)
            .where(history.c.account_id == account.id, history.c.opponent_id.in_(HOUSE))
            .where(history.c.number > counted, history.c.category.is_not(None), NOT_VOID)
            .group_by(history.c.opponent_id)
        )
        tallies = deepcopy(known)
        async with self._database.read() as connection:
            for handle, latest, *found in await connection.execute(query):
                tallies[handle].update(dict(zip(SCORES, found, strict=True)))
                counted = max(counted, latest)
        if account.house:
            self._counted[account.id] = counted, tallies
        return tallies
