"""Tournaments and their pairings. Their results are not kept here, but read from the games."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import RowMapping, bindparam, case, select
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.core.ratings import Rating, shown_rating
from ics.core.terms import Origin
from ics.rules.variants import Category
from ics.runtime.workload import paced
from ics.store.audit import AuditEntry, add_to_audit
from ics.store.database import Database, insert_row
from ics.store.rows import Row
from ics.store.tables import accounts, games, pairings, ratings, tournaments, wide
from ics.tournaments.match import Result
from ics.tournaments.regulations import Regulations
from ics.tournaments.systems import SYSTEMS, system_of
from ics.tournaments.tournament import Seats, Stage, Tournament

WHITE_SCORES = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}
MOST_KEPT = 8  # of those that have ended, since to read one is to read every game
NAMED_AT_ONCE = 100
WORDS = {system.name: word for word, system in SYSTEMS.items()}
OWN_COLUMNS = {"minutes": "minutes", "increment": "increment", "rated": "rated"}
OWN_COLUMNS["games"] = "match_games"
AS_STORED: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("started_at", "ended_at", "organiser"), lambda value: value),
    **dict.fromkeys(("withdrawn", "barred", "paused"), sorted),
    **dict.fromkeys(("entrants", "book"), list),
    "stage": str,
    "ratings": dict,
    "forfeits": lambda by_pair: [[sorted(pair), sorted(who)] for pair, who in by_pair.items()],
    "corrections": lambda by_game: list(by_game.items()),
}
_PLAYED = ratings.c.played_at.is_not(None) & ~accounts.c.house
RATINGS_OF = (
    select(accounts.c.handle, ratings.c.category, ratings.c.value, _PLAYED)
    .join_from(accounts, ratings)
    .where(accounts.c.handle_key.in_(bindparam("keys", expanding=True)))
)


class Tournaments:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._ended: OrderedDict[int, Tournament] = OrderedDict()

    async def create(self, draft: Tournament, entry: Callable[[int], AuditEntry]) -> Tournament:
        """The same tournament, with its id."""
        async with self._database.write() as connection:
            created = await _insert(connection, draft)
            await add_to_audit(connection, entry(created.id))
        return created

    async def save(
        self, number: int, changes: Mapping[str, Any], entry: AuditEntry | None = None
    ) -> None:
        async with self._database.write() as connection:
            await connection.execute(tournaments.update().filter_by(id=number), _columns(changes))
            await add_to_audit(connection, entry)

    async def begin(
        self, number: int, changes: Mapping[str, Any], sequel: Tournament | None
    ) -> Tournament | None:
        """With the next of a weekly series, which is made once however often this is tried."""
        scheduled = tournaments.update().filter_by(id=number, stage=Stage.SCHEDULED.value)
        async with self._database.write() as connection:
            if (await connection.execute(scheduled, _columns(changes))).rowcount and sequel:
                return await _insert(connection, sequel)
        return None

    async def add_round(self, number: int, round_number: int, seats: Seats) -> None:
        key = {"tournament_id": number, "round": round_number}
        async with self._database.write() as connection:
            await connection.execute(pairings.delete().filter_by(**key))  # if it is tried again
            await connection.execute(pairings.insert(), key | {"seats": list(seats)})

    async def get(self, number: int) -> Tournament | None:
        if number in self._ended:
            self._ended.move_to_end(number)
            return self._ended[number]
        tournament = await self._read(number)
        if tournament and tournament.ended_at is not None:
            tournament = self._ended.setdefault(number, tournament)
            if len(self._ended) > MOST_KEPT:
                self._ended.popitem(last=False)
        return tournament

    async def unfinished(self) -> list[Tournament]:
        query = select(tournaments.c.id).filter_by(ended_at=None).order_by(tournaments.c.id)
        async with self._database.read() as connection:
            numbers = list(await connection.scalars(query))
        return [found for number in numbers if (found := await self._read(number))]

    async def latest(self, skip: int, most: int) -> list[int]:
        """The numbers of those yet to end, by their start, and of the others, the latest first."""
        start = case((tournaments.c.ended_at.is_(None), tournaments.c.started_at), else_=0)
        order = tournaments.c.ended_at.is_not(None), start, tournaments.c.id.desc()
        query = select(tournaments.c.id).order_by(*order).offset(wide(skip)).limit(most)
        async with self._database.read() as connection:
            return list(await connection.scalars(query))

    async def seeding(
        self, names: Sequence[str], chosen: Category | None, usual: Category
    ) -> tuple[Category, dict[str, int]]:
        """The ratings in the chosen category, or else in that which most of them have played in."""
        values, counts = dict[tuple[str, str], float](), Counter([usual.value])
        counts[usual.value] = 0
        for first in range(0, len(names), NAMED_AT_ONCE):
            keys = [name.lower() for name in names[first : first + NAMED_AT_ONCE]]
            async with self._database.read() as connection:
                result = await connection.execute(RATINGS_OF, {"keys": keys})
            for name, category, value, has_played in result:
                values[name, category] = value
                counts[category] += bool(has_played)
        category = chosen or Category(max(counts, key=counts.__getitem__))
        new = Rating().value
        return category, {n: shown_rating(values.get((n, category.value), new)) for n in names}

    async def _read(self, number: int) -> Tournament | None:
        # By their results and not their status, whose index would be taken for the better one.
        results = (
            select(games.c.id, games.c.white_name, games.c.black_name, games.c.result)
            .filter_by(tournament_id=number, origin=Origin.TOURNAMENT.value)
            .where(games.c.result != "*")
            .order_by(games.c.id)
        )
        rounds = select(pairings.c.round, pairings.c.seats).filter_by(tournament_id=number)
        async with self._database.read() as connection:
            row = (await connection.execute(select(tournaments).filter_by(id=number))).mappings()
            played, paired = await connection.execute(results), await connection.execute(rounds)
        if (found := row.first()) is None:
            return None
        tournament, stored = _tournament(found), dict(paired.all())
        async for game_id, white, black, result in paced(played):
            tournament.add(Result(game_id, white, black, WHITE_SCORES[result]))
        if found["regulations"] is None:
            await _pair_again(tournament, unstaged=found["stage"] is None)
        else:
            async for round_number in paced(sorted(stored)):
                tournament.add_round([(white, black) for white, black in stored[round_number]])
        return tournament


async def _pair_again(tournament: Tournament, *, unstaged: bool) -> None:
    """Older servers stored no pairings, since those of their two systems follow from the games."""
    system, rounds = system_of(tournament), tournament.rounds
    async for _ in paced(range(system.round_count(tournament))):
        tournament.add_round(await system.pair(tournament, {}))
        if not rounds[-1].over:
            break
    if unstaged and tournament.ended_at is not None:
        tournament.stage = Stage.FINISHED if rounds[-1].over else Stage.CANCELLED


async def _insert(connection: AsyncConnection, draft: Tournament) -> Tournament:
    row = _columns({name: getattr(draft, name) for name in ("regulations", *AS_STORED)})
    return replace(draft, id=await insert_row(connection, tournaments, row))


def _columns(fields: Mapping[str, Any]) -> Row:
    row = {name: AS_STORED[name](value) for name, value in fields.items() if name in AS_STORED}
    if "regulations" in fields:
        rest = fields["regulations"].model_dump(mode="json")
        row |= {column: rest.pop(name) for name, column in OWN_COLUMNS.items()}
        row |= {"system": SYSTEMS[rest.pop("system")].name, "regulations": rest}
    return row


def _tournament(row: RowMapping) -> Tournament:
    rules = {name: row[column] for name, column in OWN_COLUMNS.items()}
    rules |= {"system": WORDS[row["system"]], **(row["regulations"] or {})}
    return Tournament(
        row["id"],
        Regulations.model_validate(rules),
        row["entrants"],
        row["started_at"],
        Stage(row["stage"] or Stage.RUNNING),
        row["ended_at"],
        row["organiser"],
        row["ratings"] or {},
        withdrawn=frozenset(row["withdrawn"]),
        barred=frozenset(row["barred"] or ()),
        paused=frozenset(row["paused"] or ()),
        forfeits={frozenset(pair): frozenset(absent) for pair, absent in row["forfeits"]},
        corrections=dict(row["corrections"] or ()),
        book=row["book"] or (),
    )
