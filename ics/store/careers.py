"""Finished games a page at a time, and what they show of a player over time."""

from collections import Counter, defaultdict
from copy import deepcopy

from sqlalchemy import func, select

from ics.core.account import Account
from ics.core.outcome import Status
from ics.core.ratings import Category, shown_rating
from ics.core.record import GameRecord
from ics.store import rows
from ics.store.accounts import HOUSE, OPPONENT
from ics.store.database import Database
from ics.store.tables import games, history, listed_games, wide
from ics.workload import paced

POINTS_IN_A_CURVE = 300
SCORES = (1.0, 0.5, 0.0)
TALLY = [func.count().filter(history.c.score == score) for score in SCORES]

Tallies = defaultdict[str, Counter[float]]


class Careers:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._counted: dict[int | None, tuple[int, Tallies]] = {}
        """For each house bot, whose career is long: a history number, and the tallies up to it."""

    async def games(self, account: Account | None, skip: int, most: int) -> list[GameRecord]:
        """A player's finished games, or everyone's; the latest first, without their moves."""
        if account is None:
            # The games that are skipped are counted in the index, and not read.
            ids = select(games.c.id).filter_by(status=Status.FINISHED.value).correlate(None)
            ids = ids.order_by(games.c.id.desc()).offset(wide(skip)).limit(most)
            query = select(*listed_games).where(games.c.id.in_(ids)).order_by(games.c.id.desc())
        elif account.guest:
            return list(reversed(account.guest_history or ()))[skip : skip + most]
        else:
            own = history.c.account_id == account.id
            last = select(func.max(history.c.number)).where(own).correlate(None).scalar_subquery()
            query = select(*listed_games).join_from(games, history)
            query = query.where(own, history.c.number <= last - wide(skip))
            query = query.order_by(history.c.number.desc()).limit(most)
        async with self._database.read() as connection:
            result = await connection.execute(query)
        return [rows.game_record(row) async for row in paced(result.mappings())]

    async def curve(self, account: Account, category: Category) -> list[tuple[int, int, int]]:
        """The count of rated games, the rating and its RD, at even steps up to the last game."""
        played = account.rating(category).games
        steps = range(played, 0, -1 - played // POINTS_IN_A_CURVE)
        query = (
            select(history.c.played, history.c.rating, history.c.rd)
            .filter_by(account_id=account.id, category=category.value)
            .where(history.c.played.in_(steps))
            .order_by(history.c.played)
        )
        async with self._database.read() as connection:
            result = await connection.execute(query)
            return [(count, shown_rating(rating), round(rd)) for count, rating, rd in result]

    async def against_the_house(self, account: Account) -> Tallies:
        """How often the player made each score against each house bot, in rated games."""
        counted, known = self._counted.get(account.id, (0, Tallies(Counter)))
        query = (
            select(OPPONENT, func.max(history.c.number), *TALLY)
            .where(history.c.account_id == account.id, history.c.opponent_id.in_(HOUSE))
            .where(history.c.number > counted, history.c.category.is_not(None))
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
