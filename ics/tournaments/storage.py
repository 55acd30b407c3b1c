"""Tournaments. Their results are not kept here, but read from the games."""

from dataclasses import replace

from sqlalchemy import RowMapping, Select, select

from ics.core.terms import Origin, Terms
from ics.runtime.workload import paced
from ics.store.database import Database, insert_row
from ics.store.rows import Row
from ics.store.tables import games, tournaments, wide
from ics.tournaments.tournament import Result, Summary, System, Tournament

WHITE_SCORES = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}
LATEST_FIRST = select(tournaments.c.id).order_by(tournaments.c.id.desc())


class Tournaments:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._ended: dict[int, Summary] = {}
        """Kept, since to tell who won takes a look at every game."""

    async def create(self, draft: Tournament) -> Tournament:
        """The same tournament, with its id."""
        async with self._database.write() as connection:
            number = await insert_row(connection, tournaments, _row(draft))
        terms = replace(draft.terms, origin=Origin.TOURNAMENT, tournament=number)
        return replace(draft, id=number, terms=terms)

    async def save(self, tournament: Tournament) -> None:
        async with self._database.write() as connection:
            update = tournaments.update().filter_by(id=tournament.id)
            await connection.execute(update, _row(tournament))

    async def get(self, number: int) -> Tournament | None:
        query = select(tournaments).filter_by(id=number)
        # By their results and not their status, whose index would be taken for the better one.
        results = (
            select(games.c.id, games.c.white_name, games.c.black_name, games.c.result)
            .filter_by(tournament_id=number, origin=Origin.TOURNAMENT.value)
            .where(games.c.result != "*")
            .order_by(games.c.id)
        )
        async with self._database.read() as connection:
            row = (await connection.execute(query)).mappings().first()
            played = await connection.execute(results)
        if row is None:
            return None
        tournament = _tournament(row)
        async for game_id, white, black, result in paced(played):
            tournament.add(Result(game_id, white, black, WHITE_SCORES[result]))
        async for _ in paced(tournament.each_round()):  # which it keeps, for whoever asks next
            pass
        return tournament

    async def running(self) -> list[Tournament]:
        numbers = await self._numbers(LATEST_FIRST.where(tournaments.c.ended_at.is_(None)))
        return [found for number in reversed(numbers) if (found := await self.get(number))]

    async def latest(self, skip: int, most: int) -> list[Summary]:
        """The latest first."""
        summaries = []
        for number in await self._numbers(LATEST_FIRST.offset(wide(skip)).limit(most)):
            if number in self._ended:
                summaries.append(self._ended[number])
            elif tournament := await self.get(number):
                summaries.append(tournament.summary())
                if tournament.ended_at is not None:
                    self._ended[number] = summaries[-1]
        return summaries

    async def _numbers(self, query: Select[int]) -> list[int]:
        async with self._database.read() as connection:
            return list(await connection.scalars(query))


def _row(tournament: Tournament) -> Row:
    return {
        "system": tournament.system.value,
        "minutes": tournament.terms.minutes,
        "increment": tournament.terms.increment,
        "rated": tournament.terms.rated,
        "match_games": tournament.match_games,
        "entrants": list(tournament.entrants),
        "withdrawn": sorted(tournament.withdrawn),
        "forfeits": [[sorted(pair), sorted(who)] for pair, who in tournament.forfeits.items()],
        "started_at": tournament.started_at,
        "ended_at": tournament.ended_at,
    }


def _tournament(row: RowMapping) -> Tournament:
    clock = row["minutes"], row["increment"]
    return Tournament(
        row["id"],
        System(row["system"]),
        Terms(*clock, row["rated"], origin=Origin.TOURNAMENT, tournament=row["id"]),
        row["match_games"],
        row["entrants"],
        row["started_at"],
        row["ended_at"],
        frozenset(row["withdrawn"]),
        {frozenset(pair): frozenset(absent) for pair, absent in row["forfeits"]},
    )
