"""Reviews. Each keeps the engine's scores, from which the judgements follow, and the faults."""

from collections.abc import Sequence
from typing import NamedTuple

import chess
from sqlalchemy import and_, bindparam, case, func, or_, select

from ics.core.account import Account
from ics.rules.outcome import Status
from ics.rules.variants import Variant, find_variant
from ics.runtime.workload import paced
from ics.store.accounts import HOUSE
from ics.store.careers import GAMES_FOR_VERSIONS, NOT_VOID
from ics.store.database import Database
from ics.store.tables import games, history, reviews, roster

GAMES_IN_A_REPORT = 100
LOOKED_BACK = 2000  # games, for those that a stop or a long queue has left without a review

OWN_ACCURACY = case((history.c.white, reviews.c.white_accuracy), else_=reviews.c.black_accuracy)
_IN_VARIANTS = games.c.variant.in_(bindparam("variants"))
_OWN = history.c.account_id == bindparam("account")
_LATELY = and_(_OWN, history.c.number > bindparam("finished") - GAMES_FOR_VERSIONS, NOT_VOID)
ENGINES = (
    select(history.c.engine)
    .where(_LATELY)
    .group_by(history.c.engine)
    .order_by(func.max(history.c.number).desc())
    .limit(30)
)
OWN_GAMES = (
    select(games.c.id, games.c.variant, history.c.white, history.c.score)
    .add_columns(OWN_ACCURACY, reviews.c.faults)
    .select_from(history.join(games).outerjoin(reviews))
    .where(_LATELY, history.c.engine.is_not_distinct_from(bindparam("engine")), _IN_VARIANTS)
    .order_by(history.c.number.desc())
    .limit(GAMES_IN_A_REPORT)
)
_NEWEST = select(func.max(games.c.id)).correlate(None).scalar_subquery()
_STUDENTS = select(roster.c.account_id).where(roster.c.enrolled)
DUE = (
    select(games.c.id)
    .where(games.c.status == Status.FINISHED.value, games.c.id > _NEWEST - LOOKED_BACK)
    .where(~select(reviews.c.game_id).where(reviews.c.game_id == games.c.id).exists(), _IN_VARIANTS)
    .where(
        or_(
            *(
                or_(and_(engine.is_not(None), key.not_in(HOUSE)), key.in_(_STUDENTS))
                for engine, key in (
                    (games.c.white_engine, games.c.white_id),
                    (games.c.black_engine, games.c.black_id),
                )
            )
        )
    )
    .order_by(games.c.id.desc())
    .limit(20)
)

Scored = tuple[int, tuple[str, ...]]
"""A position's score, and its best line."""


class Fault(NamedTuple):
    color: chess.Color
    cause: str
    ply: int
    """The index of the move."""
    cost: float
    """In winning chances."""
    fen: str = ""
    played: str = ""
    good: Sequence[str] = ()


class OwnGame(NamedTuple):
    id: int
    variant: Variant
    color: chess.Color
    score: float
    accuracy: float | None
    faults: list[Fault] | None
    """None until it has been reviewed."""


class Reviews:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def evaluations(self, game_id: int) -> list[Scored] | None:
        async with self._database.read() as connection:
            text = await connection.scalar(select(reviews.c.evaluations).filter_by(game_id=game_id))
        if text is None:
            return None
        return [(int(score), tuple(line)) for score, *line in map(str.split, text.splitlines())]

    async def add(
        self,
        game_id: int,
        evaluations: Sequence[Scored],
        accuracies: Sequence[float | None],
        faults: Sequence[Fault],
    ) -> None:
        """A repeat does no harm."""
        row = {
            "game_id": game_id,
            **dict(zip(("white_accuracy", "black_accuracy"), accuracies, strict=True)),
            "faults": faults,
            "evaluations": "\n".join(f"{score} {' '.join(line)}" for score, line in evaluations),
        }
        async with self._database.write() as connection:
            await connection.execute(reviews.delete().filter_by(game_id=game_id))
            await connection.execute(reviews.insert(), row)

    async def due(self, variants: Sequence[str]) -> list[int]:
        """Some of the latest games of engines and of students that have no review."""
        async with self._database.read() as connection:
            return list(await connection.scalars(DUE, {"variants": variants}))

    async def engines(self, account: Account) -> list[str | None]:
        """Those that the account has played with, the latest first. None stands for no engine."""
        asked = {"account": account.id, "finished": account.games_finished}
        async with self._database.read() as connection:
            return list(await connection.scalars(ENGINES, asked))

    async def games_of(
        self, account: Account, engine: str | None, variants: Sequence[str]
    ) -> list[OwnGame]:
        """The latest first."""
        asked = {"account": account.id, "finished": account.games_finished, "engine": engine}
        async with self._database.read() as connection:
            result = await connection.execute(OWN_GAMES, asked | {"variants": variants})
        found = []
        async for key, variant, color, score, accuracy, faults in paced(result):
            own = faults and [Fault(*fault) for fault in faults if fault[0] == color]
            found.append(OwnGame(key, find_variant(variant), color, score, accuracy, own))
        return found
