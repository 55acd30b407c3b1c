"""Finished games a page at a time, and what they show of a player over time."""

from collections import Counter, defaultdict

from sqlalchemy import func, select

from ics.core.account import Account
from ics.core.outcome import Status
from ics.core.ratings import Category, shown_rating
from ics.core.record import GameRecord
from ics.store import rows
from ics.store.database import Database
from ics.store.tables import accounts, games, history

POINTS_IN_A_CURVE = 300


class Careers:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def games(self, account: Account | None, skip: int, most: int) -> list[GameRecord]:
        """A player's finished games, or everyone's; the latest first."""
        if account is None:
            query = select(games).filter_by(status=Status.FINISHED.value)
            query = query.order_by(games.c.id.desc())
        elif account.guest:
            return list(reversed(account.guest_history or ()))[skip : skip + most]
        else:
            query = select(games).join(history).where(history.c.account_id == account.id)
            query = query.order_by(history.c.number.desc())
        async with self._database.read() as connection:
            result = await connection.execute(query.offset(skip).limit(most))
            return [rows.game_record(row) for row in result.mappings()]

    async def curve(self, account: Account, category: Category) -> list[tuple[int, int, int]]:
        """The count of rated games, the rating and its RD, at even steps up to the last game."""
        played = account.rating(category).games
        step = 1 + played // POINTS_IN_A_CURVE
        nth = func.row_number().over(order_by=history.c.number).label("nth")
        rated = (
            select(nth, history.c.rating, history.c.rd)
            .filter_by(account_id=account.id, category=category.value)
            .subquery()
        )
        query = select(rated).where(rated.c.nth % step == played % step).order_by(rated.c.nth)
        async with self._database.read() as connection:
            result = await connection.execute(query)
            return [(count, shown_rating(rating), round(rd)) for count, rating, rd in result]

    async def against_the_house(self, account: Account) -> defaultdict[str, Counter[float]]:
        """How often the player made each score against each house bot, in rated games."""
        query = (
            select(accounts.c.handle, history.c.score, func.count())
            .join(accounts, accounts.c.id == history.c.opponent_id)
            .where(history.c.account_id == account.id, history.c.category.is_not(None))
            .where(history.c.opponent_id.in_(select(accounts.c.id).filter_by(house=True)))
            .group_by(accounts.c.handle, history.c.score)
        )
        tallies: defaultdict[str, Counter[float]] = defaultdict(Counter)
        async with self._database.read() as connection:
            for bot, score, count in await connection.execute(query):
                tallies[bot][score] = count
        return tallies
