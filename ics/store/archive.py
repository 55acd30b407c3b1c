"""Stored games: a player's history and journal, and the games that a stop left unfinished."""

from collections import Counter
from collections.abc import AsyncGenerator
from typing import Any, NamedTuple

from sqlalchemy import Select, func, select

from ics.core.account import HISTORY_LENGTH, Account
from ics.core.games import interruption
from ics.core.record import GameRecord
from ics.core.terms import Origin
from ics.rules.outcome import Status
from ics.runtime.workload import paced
from ics.store import rows
from ics.store.database import Database
from ics.store.movelog import catch_up, logged_plies
from ics.store.tables import games, history, journal, listed_games, move_log

UNFINISHED = [Status.LIVE.value, Status.INTERRUPTED.value, Status.ADJOURNED.value]


class Numbered(NamedTuple):
    number: int
    record: GameRecord


class Archive:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def next_id(self) -> int:
        async with self._database.read() as connection:
            return (await connection.scalar(select(func.max(games.c.id))) or 0) + 1

    async def recover(self, when: float) -> list[GameRecord]:
        """The games that may go on. Those that a crash left live count as interrupted now."""
        async with self._database.write() as connection:
            unfinished = select(games).where(games.c.status.in_(UNFINISHED))
            result = await connection.execute(unfinished)
            records = sorted(map(rows.game_record, result.mappings()), key=lambda r: r.id)
            pages = await connection.scalars(select(move_log.c.lines).order_by(move_log.c.page))
            logged = logged_plies(pages)
            await connection.execute(move_log.delete())
            for record in records:
                if record.status is Status.LIVE:
                    catch_up(record, logged[record.id])
                    record.outcome, record.ended_at = interruption(record), when
                    update = games.update().where(games.c.id == record.id)
                    await connection.execute(update, rows.game_row(record))
        return [record for record in records if record.status is not Status.ABORTED]

    async def game(self, game_id: int) -> GameRecord | None:
        found = await self._numbered(
            select(games.c.id.label("number"), games).filter_by(id=game_id)
        )
        return found[0].record if found else None

    async def history(self, account: Account) -> list[Numbered]:
        """The latest games, oldest first, without their moves."""
        if account.guest:
            kept = list(account.guest_history or ())
            first = account.games_finished - len(kept) + 1
            return [Numbered(*entry) for entry in enumerate(kept, first)]
        latest = (
            _history_of(account, *listed_games)
            .order_by(history.c.number.desc())
            .limit(HISTORY_LENGTH)
        )
        return (await self._numbered(latest))[::-1]

    async def history_game(self, account: Account, number: int) -> GameRecord | None:
        """Any game of the history, however old."""
        if account.guest:
            return dict(await self.history(account)).get(number)
        found = await self._numbered(_history_of(account, games).where(history.c.number == number))
        return found[0].record if found else None

    async def finished(
        self, account_id: int | None = None, tournament: int | None = None
    ) -> AsyncGenerator[list[rows.Row], None]:
        """Every finished game, or a player's or a tournament's, in order and in batches.

        They come as rows, which cost far less than records to send to another process.
        """
        query = select(games).where(games.c.status == Status.FINISHED.value).order_by(games.c.id)
        if account_id is not None:
            own = select(history.c.game_id).where(history.c.account_id == account_id)
            query = query.where(games.c.id.in_(own))
        if tournament is not None:
            query = query.filter_by(tournament_id=tournament, origin=Origin.TOURNAMENT.value)
        async with self._database.read() as connection, connection.stream(query) as result:
            async for batch in result.mappings().partitions(100):
                yield list(map(dict, batch))

    async def of_tournament(self, number: int, round_number: int | None) -> list[GameRecord]:
        """Its finished games, or those of one round, with their moves."""
        query = select(games.c.id.label("number"), games).order_by(games.c.id)
        query = query.filter_by(
            tournament_id=number, origin=Origin.TOURNAMENT.value, status=Status.FINISHED.value
        )
        found = await self._numbered(query.filter_by(round=round_number) if round_number else query)
        return [each.record for each in found]

    async def head_to_head(self, account: Account, other: Account) -> Counter[tuple[bool, float]]:
        """How often `account` made each score against `other`, by (colour, score)."""
        query = (
            select(history.c.white, history.c.score, func.count())
            .where(history.c.account_id == account.id, history.c.opponent_id == other.id)
            .group_by(history.c.white, history.c.score)
        )
        async with self._database.read() as connection:
            result = await connection.execute(query)
            return Counter({(white, score): count for white, score, count in result})

    async def journal(self, account: Account) -> list[Numbered]:
        """Without the games' moves."""
        query = select(journal.c.slot.label("number"), *listed_games).join_from(journal, games)
        query = query.order_by(journal.c.slot)
        return await self._numbered(query.where(journal.c.account_id == account.id))

    async def set_journal(self, account: Account, slot: int, record: GameRecord | None) -> None:
        async with self._database.write() as connection:
            await connection.execute(journal.delete().filter_by(account_id=account.id, slot=slot))
            if record:
                entry = {"account_id": account.id, "slot": slot, "game_id": record.id}
                await connection.execute(journal.insert(), entry)

    async def _numbered(self, query: Select[*tuple[Any, ...]]) -> list[Numbered]:
        async with self._database.read() as connection:
            result = await connection.execute(query)
        found = []
        async for row in paced(result.mappings()):
            found.append(Numbered(row["number"], record := rows.game_heading(row)))
            record.plies = [ply async for ply in paced(rows.plies(row))]
            record.thoughts = {index: each async for index, each in paced(rows.thoughts(row))}
        return found


def _history_of(account: Account, *columns: Any) -> Select[*tuple[Any, ...]]:
    query = select(history.c.number, *columns).join_from(history, games)
    return query.where(history.c.account_id == account.id)
