"""What has been played from each position of the opening, counted over all finished games.

A game waits in `unexplored` from its end until someone next uses the explorer, so that a server on
which nobody does pays nothing for it.
"""

import asyncio
import hashlib
from collections import Counter
from typing import NamedTuple

import chess
from sqlalchemy import bindparam, func, select, text

from ics.rules.position import GamePosition
from ics.rules.variants import find_variant
from ics.runtime.tasks import TaskSet
from ics.runtime.workload import paced
from ics.store.database import Database, Unavailable
from ics.store.tables import explorer, games, unexplored

PLIES = 30
GAMES_AT_ONCE = 50  # results wait while a batch is written
BRIEF_SECONDS = 0.03
RESULTS = {"1-0": "white", "1/2-1/2": "draws", "0-1": "black"}

WAITING = (
    select(games.c.id, games.c.variant, games.c.fen, games.c.result)
    .add_columns(func.substr(games.c.moves, 1, 6 * PLIES))
    .join_from(unexplored, games)
    .order_by(unexplored.c.game_id)
    .limit(GAMES_AT_ONCE)
)
COUNT = text(
    "INSERT INTO explorer VALUES (:position, :move, :white, :draws, :black, :last_game) "
    "ON CONFLICT (position, move) DO UPDATE SET last_game = excluded.last_game, "
    + ", ".join(f"{name} = explorer.{name} + excluded.{name}" for name in RESULTS.values())
)
COUNTED = unexplored.delete().where(unexplored.c.game_id.in_(bindparam("games")))
MOVES = select(*explorer.c["move", "white", "draws", "black", "last_game"]).filter_by(
    position=bindparam("key")
)


class Continuation(NamedTuple):
    uci: str
    white: int
    draws: int
    black: int
    last_game: int


def key_of(position: GamePosition) -> int:
    """It is stored, so it must never change."""
    diagram = position.diagram
    rights = "".join("01"[right] for right in diagram.castling)
    words = f"{position.variant.name} {diagram.squares} {diagram.turn:d} {rights}"
    if more := diagram.pockets or diagram.checks:
        words += f" {more[0]}/{more[1]}"
    return int.from_bytes(hashlib.blake2b(words.encode(), digest_size=8).digest(), signed=True)


class Explorer:
    def __init__(self, database: Database) -> None:
        self._database, self._counting = database, TaskSet()

    async def moves(self, position: GamePosition) -> tuple[list[Continuation], bool]:
        """The commonest first, and whether every game has been counted."""
        counting = next(iter(self._counting), None) or self._counting.start(self.catch_up())
        done, _ = await asyncio.wait([counting], timeout=BRIEF_SECONDS)
        async with self._database.read() as connection:
            result = await connection.execute(MOVES, {"key": key_of(position)})
        found = sorted(map(Continuation._make, result), key=lambda move: -sum(move[1:4]))
        return found, bool(done) and counting.result()

    async def close(self) -> None:
        await self._counting.cancel()

    async def catch_up(self) -> bool:
        """Whether it could."""
        try:
            while await self._count_some():
                pass
        except Unavailable:
            return False
        return True

    async def _count_some(self) -> bool:
        async with self._database.read() as connection:
            batch = (await connection.execute(WAITING)).all()
        rows: dict[tuple[int, str], dict[str, object]] = {}
        counts = Counter[tuple[int, str, str]]()
        async for game_id, variant, fen, result, moves in paced(batch):
            position, seen = GamePosition(find_variant(variant), fen), set()
            for uci in moves.split()[:PLIES]:
                seen.add((key_of(position), uci))  # once, if the position comes again
                position.push(chess.Move.from_uci(uci))
            for key, uci in seen:
                counts[key, uci, RESULTS[result]] += 1
                rows[key, uci] = {"position": key, "move": uci, "last_game": game_id}
                rows[key, uci] |= {name: counts[key, uci, name] for name in RESULTS.values()}
        if batch:
            async with self._database.write() as connection:
                await connection.execute(COUNTED, {"games": [row.id for row in batch]})
                if rows:
                    await connection.execute(COUNT, list(rows.values()))
        return bool(batch)
