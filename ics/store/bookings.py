"""Games made through the JSON API, and who holds their seats."""

from dataclasses import dataclass, field

import chess
from sqlalchemy import func, select

from ics.core.terms import Origin, Terms
from ics.rules.variants import find_variant
from ics.store.database import Database
from ics.store.tables import bookings


@dataclass(slots=True, eq=False)
class Booking:
    game_id: int
    terms: Terms
    opponent: str | None
    """The house bot that takes the other seat."""
    keys: dict[chess.Color, str] = field(default_factory=dict)
    """The hash of each `playerID` that has been handed out."""

    @property
    def full(self) -> bool:
        return len(self.keys) + bool(self.opponent) == 2


class Bookings:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def next_id(self) -> int:
        """A booking has its game id before the game begins, and keeps it if it never does."""
        async with self._database.read() as connection:
            return (await connection.scalar(select(func.max(bookings.c.game_id))) or 0) + 1

    async def current(self) -> list[Booking]:
        query = select(bookings).filter_by(closed=False).order_by(bookings.c.game_id)
        async with self._database.read() as connection:
            result = await connection.execute(query)
        found = []
        for row in result.mappings():
            terms = Terms(
                row["minutes"],
                row["increment"],
                variant=find_variant(row["variant"]),
                fen=row["fen"],
                level=row["level"],
                origin=Origin.API,
            )
            keys = {c: key for c in chess.COLORS if (key := row[_key_column(c)])}
            found.append(Booking(row["game_id"], terms, row["opponent"], keys))
        return found

    async def add(self, booking: Booking) -> None:
        terms = booking.terms
        row = {
            "game_id": booking.game_id,
            "variant": terms.variant.name,
            "minutes": terms.minutes,
            "increment": terms.increment,
            "fen": terms.fen,
            "level": terms.level,
            "opponent": booking.opponent,
        }
        async with self._database.write() as connection:
            await connection.execute(bookings.insert(), row)

    async def take_seat(self, game_id: int, color: chess.Color, key: str) -> None:
        await self._update(game_id, {_key_column(color): key})

    async def close(self, game_id: int) -> None:
        await self._update(game_id, {"closed": True, "white_key": None, "black_key": None})

    async def _update(self, game_id: int, columns: dict[str, object]) -> None:
        async with self._database.write() as connection:
            await connection.execute(bookings.update().filter_by(game_id=game_id), columns)


def _key_column(color: chess.Color) -> str:
    return f"{chess.COLOR_NAMES[color]}_key"
