"""The ranking lists, as they stand or as they stood at some time."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Select, and_, case, func, select

from ics.core.ratings import GAMES_TO_BE_RANKED, Category, Rating
from ics.store.database import Database
from ics.store.tables import accounts, history, ratings

WHO = (accounts.c.id, accounts.c.handle, accounts.c.computer, accounts.c.house, accounts.c.admin)
RATING_COLUMNS = ("value", "rd", "volatility", "wins", "losses", "draws", "played_at")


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
        query = _as_at(category, when) if past else _present(category)
        async with self._database.read() as connection:
            result = await connection.execute(query)
        found = []
        for key, handle, computer, house, admin, *figures in result:
            rating = Rating(*figures)
            found.append(Standing(key, handle, computer, house, admin, rating, rating.rd_at(when)))
        return sorted(found, key=lambda s: (-s.rating.points, s.rd, s.handle.lower()))


def why_empty(category: Category, standings: list[Standing]) -> str:
    """Explains a list on which nobody is ranked, and names who is closest."""
    closest = sorted(standings, key=lambda standing: -standing.rating.games)[:3]
    names = ", ".join(f"{standing.handle} ({standing.rating.games})" for standing in closest)
    why = f"{category.capitalize()}: nobody has the {GAMES_TO_BE_RANKED} rated games to be listed."
    return f"{why}\n    Closest: {names}." if closest else f"{why} None has been played."


def _present(category: Category) -> Select[*tuple[Any, ...]]:
    return (
        select(*WHO, *(ratings.c[name] for name in RATING_COLUMNS))
        .join(ratings)
        .where(ratings.c.category == category.value, ratings.c.played_at.is_not(None))
    )


def _as_at(category: Category, when: float) -> Select[*tuple[Any, ...]]:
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
