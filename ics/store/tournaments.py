"""Tournaments. Their results are not kept here, but read from the games."""

from dataclasses import replace

from sqlalchemy import ColumnElement, RowMapping, select, true

from ics.core.terms import Origin, Terms
from ics.course.tournament import Result, System, Tournament
from ics.store.database import Database
from ics.store.rows import Row
from ics.store.tables import games, tournaments

WHITE_SCORES = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}


class Tournaments:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def create(self, draft: Tournament) -> Tournament:
        """The same tournament, with its id."""
        async with self._database.write() as connection:
            insert = tournaments.insert().returning(tournaments.c.id)
            number = int((await connection.execute(insert, _row(draft))).scalar_one())
        terms = replace(draft.terms, origin=Origin.TOURNAMENT, tournament=number)
        return replace(draft, id=number, terms=terms)

    async def save(self, tournament: Tournament) -> None:
        async with self._database.write() as connection:
            update = tournaments.update().filter_by(id=tournament.id)
            await connection.execute(update, _row(tournament))

    async def get(self, number: int) -> Tournament | None:
        return next(iter(await self._load(tournaments.c.id == number)), None)

    async def running(self) -> list[Tournament]:
        return await self._load(tournaments.c.ended_at.is_(None))

    async def latest(self, most: int) -> list[Tournament]:
        """Oldest first."""
        return await self._load(true(), most)

    async def _load(self, which: ColumnElement[bool], most: int | None = None) -> list[Tournament]:
        query = select(tournaments).where(which).order_by(tournaments.c.id.desc()).limit(most)
        async with self._database.read() as connection:
            found = {r["id"]: _tournament(r) for r in (await connection.execute(query)).mappings()}
            if not found:
                return []
            players = (games.c.white_name, games.c.black_name)
            # By their results and not their status, whose index would be taken for the better one.
            played = await connection.execute(
                select(games.c.tournament_id, games.c.id, *players, games.c.result)
                .where(games.c.tournament_id.in_(found), games.c.result.in_(WHITE_SCORES))
                .order_by(games.c.tournament_id, games.c.id)
            )
        for number, game_id, white, black, result in played:
            found[number].add(Result(game_id, white, black, WHITE_SCORES[result]))
        return list(found.values())[::-1]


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
