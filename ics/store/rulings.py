"""Voids and restores games, and works their players' ratings out again."""

from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import bindparam, case, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.core.ratings import GAMES_TO_BE_RANKED, Rating, shown_rating
from ics.errors import UserError
from ics.rules.outcome import Status
from ics.rules.variants import Category
from ics.runtime.workload import paced
from ics.store import rows
from ics.store.accounts import HOUSE_BOT_RD
from ics.store.audit import AuditEntry, add_to_audit
from ics.store.careers import NOT_VOID, TALLY
from ics.store.database import Database
from ics.store.tables import MOST, accounts, course_terms, games, history, ratings, rulings

REPLAYED = 500  # the latest games; what an earlier one still does to a rating is under a point
USUAL_RD = 100.0  # of an opponent in a game that was stored without it

_OWN = history.c.account_id == bindparam("account")
_RATED = _OWN & (history.c.category == bindparam("category"))
LATEST = select(history).where(_RATED).order_by(history.c.played.desc()).limit(REPLAYED + 1)
TALLIES = select(*TALLY).where(_RATED, NOT_VOID)
BEST = (
    select(history.c.rating, history.c.ended_at)
    .where(_RATED, history.c.played.between(GAMES_TO_BE_RANKED, bindparam("last")))
    .order_by(history.c.rating.desc())
    .limit(1)
)
_FIRST = case((games.c.white_id == bindparam("account"), games.c.white_rating))
FIRST_RATING = select(func.coalesce(_FIRST, games.c.black_rating)).filter_by(id=bindparam("game"))
RULINGS = (
    select(rulings, *games.c["white_id", "black_id", "white_name", "black_name", "result"])
    .add_columns(case((games.c.rated, games.c.category)))
    .join(games)
)
SINCE = RULINGS.where(rulings.c.id > bindparam("after")).order_by(rulings.c.id)
LAST_RULINGS = RULINGS.order_by(rulings.c.id.desc()).limit(MOST)
LAST_TERM_ENDED = select(func.max(course_terms.c.ended_at))


class Ruling(NamedTuple):
    id: int
    game_id: int
    void: bool
    staff: str
    done_at: float
    reason: str
    white_id: int | None
    black_id: int | None
    white: str
    black: str
    result: str
    category: str | None
    """None for a game that was not rated."""


class Recount(NamedTuple):
    rating: Rating
    games: int
    """Of all kinds, that the account had finished."""


class Rulings:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def rule(self, game_id: int, void: bool, reason: str, audited: AuditEntry) -> Ruling:
        async with self._database.write() as connection:
            query = select(*games.c["status", "void", "white_id", "black_id", "ended_at"])
            game = (await connection.execute(query.filter_by(id=game_id))).first()
            if game is None or game.status != Status.FINISHED.value:
                raise UserError(f"no finished game has the id {game_id}")
            if game.ended_at <= (await connection.scalar(LAST_TERM_ENDED) or 0):
                raise UserError(f"game {game_id} is of a term that has ended, whose grades stand")
            if game.void == void:
                raise UserError(f"game {game_id} is {'already' if void else 'not'} void")
            await connection.execute(games.update().filter_by(id=game_id), {"void": void})
            facts = {"staff": audited.admin, "done_at": audited.done_at, "reason": reason}
            await connection.execute(rulings.insert(), {"game_id": game_id, "void": void} | facts)
            ruling = Ruling(*(await connection.execute(LAST_RULINGS, {"most": 1})).one())
            for own, other in ((game.white_id, game.black_id), (game.black_id, game.white_id)):
                row = history.update().filter_by(account_id=own, opponent_id=other, game_id=game_id)
                await connection.execute(row, {"void": void})
                if ruling.category:
                    category = Category(ruling.category)
                    rating = (await _recount(connection, own, category)).rating
                    update = ratings.update().filter_by(account_id=own, category=category.value)
                    await connection.execute(update.values(rows.rating_row(own, category, rating)))
            await add_to_audit(connection, audited)
        return ruling

    async def recount(self, account_id: int, category: Category) -> Recount:
        async with self._database.read() as connection:
            return await _recount(connection, account_id, category)

    async def since(self, ruling_id: int) -> list[Ruling]:
        async with self._database.read() as connection:
            result = await connection.execute(SINCE, {"after": ruling_id})
        return [Ruling(*row) async for row in paced(result)]

    async def latest(self, most: int) -> list[Ruling]:
        """The last comes first."""
        async with self._database.read() as connection:
            return [Ruling(*row) for row in await connection.execute(LAST_RULINGS, {"most": most})]


async def _recount(connection: AsyncConnection, account_id: int, category: Category) -> Recount:
    """The rating as if no void game had been played, with each opponent's as it stood then."""
    asked = {"account": account_id, "category": category.value}
    query = select(ratings).filter_by(account_id=account_id, category=category.value)
    rating = rows.rating_of((await connection.execute(query)).mappings().one())
    latest = (await connection.execute(LATEST, asked)).all()[::-1]
    first = max(0, len(latest) - REPLAYED)
    ruled = [index for index in range(first, len(latest)) if latest[index].void is not None]
    if ruled:
        house = await connection.scalar(select(accounts.c.house).filter_by(id=account_id))
        if ruled[0]:
            before = latest[ruled[0] - 1]
            best = (await connection.execute(BEST, asked | {"last": before.played})).first()
            rating = Rating(before.rating, before.rd, before.volatility, wins=before.played)
            rating = replace(rating, played_at=before.ended_at, engine=before.engine)
            if best:
                rating = replace(rating, best=shown_rating(best.rating), best_at=best.ended_at)
        else:
            value = await connection.scalar(FIRST_RATING, asked | {"game": latest[0].game_id})
            rating = Rating(value or 0, HOUSE_BOT_RD) if house else Rating()
        async for game in paced(each for each in latest[ruled[0] :] if not each.void):
            opponent = Rating(game.opponent_rating, game.opponent_rd or USUAL_RD)
            rating = rating.with_engine(None if house else game.engine)
            rating = rating.after(game.score, opponent, game.ended_at)
    wins, draws, losses = (await connection.execute(TALLIES, asked)).one()[:3]
    voided = latest[-1].played - wins - draws - losses
    rating = replace(rating, wins=wins, draws=draws, losses=losses, voided=voided)
    number = await connection.scalar(select(func.max(history.c.number)).where(_OWN), asked)
    return Recount(rating, number or 0)
