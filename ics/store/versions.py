"""The engines that players have handed in, what their owners wish, and their games' logs."""

import math
from collections import defaultdict
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Integer, Select, and_, bindparam, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.core.record import GameRecord
from ics.errors import UserError
from ics.runtime.workload import paced
from ics.store import rows
from ics.store.database import Database
from ics.store.tables import (
    MOST,
    SKIP,
    accounts,
    engine_logs,
    games,
    hosting_wishes,
    listed_games,
    submissions,
    version_files,
    versions,
)

MOST_UNBUILT, MOST_VERSIONS, MOST_STORED_MB = 3, 500, 200  # for each account

HEADINGS = select(*(column for column in versions.c if column.name != "log"))
_SAME = and_(
    submissions.c.account_id == versions.c.account_id, submissions.c.number == versions.c.number
)
_WHOSE = bindparam("account", type_=Integer)
CHOICES = (
    HEADINGS.add_columns(submissions.c.submitted_at)
    .join(submissions, _SAME)
    .where(versions.c.status == "accepted", or_(_WHOSE == 0, versions.c.account_id == _WHOSE))
    .where(submissions.c.submitted_at >= bindparam("since"))
    .order_by(submissions.c.id)
)
ONE_FEWER = (
    hosting_wishes.update()
    .filter_by(account_id=_WHOSE, bot=bindparam("against"))
    .where(hosting_wishes.c.games > 0)
    .values(games=hosting_wishes.c.games - 1)
)
LOGGED_GAMES = (
    select(engine_logs.c.failures, (engine_logs.c.log != "").label("wrote"), *listed_games)
    .join_from(engine_logs, games)
    .where(engine_logs.c.account_id == _WHOSE)
    .order_by(engine_logs.c.game_id.desc())
    .offset(SKIP)
    .limit(MOST)
)


class BuildStatus(StrEnum):
    WAITING = "waiting"
    ACCEPTED = "accepted"
    FAILED = "failed"


class Version(NamedTuple):
    account_id: int
    number: int
    digest: str
    name: str
    run: str
    status: str
    submitted_at: float
    size: int

    @property
    def label(self) -> str:
        """What its games record as their engine."""
        return f"{self.name} v{self.number} {self.digest[:8]}"


class Choices(list[tuple[float, Version]]):
    """When each accepted version of one account was handed in or gone back to, in order."""

    def standing(self, when: float = math.inf) -> Version | None:
        return next((version for at, version in reversed(self) if at <= when), None)


class Wishes(NamedTuple):
    paused: bool = False
    bot: str | None = None
    games: int = 0


class LoggedGame(NamedTuple):
    record: GameRecord
    failures: int
    wrote: bool


class Versions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(
        self, account_id: int, digest: str, name: str, run: str, source: bytes, when: float
    ) -> int:
        """The version's number. The same files are the same version, tried again if it failed."""
        async with self._database.write() as connection:
            own = await _versions(connection, HEADINGS.filter_by(account_id=account_id))
            same = next((version for version in own if version.digest == digest), None)
            key = {"account_id": account_id, "number": same.number if same else len(own) + 1}
            if not same or same.status == BuildStatus.FAILED:
                _check_room(own, 0 if same else len(source))
            if not same:
                facts = {"digest": digest, "name": name, "run": run, "size": len(source)}
                await connection.execute(
                    versions.insert(),
                    key | facts | {"status": "waiting", "submitted_at": when, "log": ""},
                )
                await connection.execute(version_files.insert(), key | {"source": source})
            elif same.status == BuildStatus.FAILED:
                await connection.execute(versions.update().filter_by(**key), {"status": "waiting"})
            await connection.execute(submissions.insert(), key | {"submitted_at": when})
        return key["number"]

    async def choose(self, version: Version, when: float) -> None:
        async with self._database.write() as connection:
            await connection.execute(submissions.insert(), _key(version) | {"submitted_at": when})

    async def finish(self, version: Version, built: bytes | None, log: str, computer: bool) -> None:
        """With nothing built, it has failed. Otherwise its owner may be marked as a `computer`."""
        status, size = "accepted" if built else "failed", version.size + len(built or b"")
        async with self._database.write() as connection:
            update = versions.update().filter_by(**_key(version))
            await connection.execute(update, {"status": status, "log": log, "size": size})
            update = version_files.update().filter_by(**_key(version))
            await connection.execute(update, {"built": built})
            if built and computer:
                update = accounts.update().filter_by(id=version.account_id)
                await connection.execute(update, {"computer": True})

    async def of(self, account_id: int) -> list[Version]:
        """The first is number 1."""
        async with self._database.read() as connection:
            return await _versions(connection, HEADINGS.filter_by(account_id=account_id))

    async def latest(self, since: float, when: float) -> dict[int, Version]:
        """By account: the last that was handed in between those times, accepted or not."""
        query = HEADINGS.join(submissions, _SAME)
        query = query.where(submissions.c.submitted_at.between(since, when))
        async with self._database.read() as connection:
            found = await _versions(connection, query)
        return {version.account_id: version for version in found}

    async def unbuilt(self) -> list[Version]:
        async with self._database.read() as connection:
            found = await _versions(connection, HEADINGS.filter_by(status="waiting"))
        return sorted(found, key=lambda version: version.submitted_at)

    async def choices(self, since: float, account_id: int = 0) -> defaultdict[int, Choices]:
        """By account: one, or all that have handed in an accepted version since then."""
        async with self._database.read() as connection:
            result = await connection.execute(CHOICES, {"account": account_id, "since": since})
        found: defaultdict[int, Choices] = defaultdict(Choices)
        async for *version, when in paced(result):
            found[version[0]].append((when, Version(*version)))
        return found

    async def build_log(self, version: Version) -> str:
        return str(await self._one(select(versions.c.log).filter_by(**_key(version))))

    async def source(self, version: Version) -> bytes:
        return bytes(await self._one(select(version_files.c.source).filter_by(**_key(version))))

    async def built(self, version: Version) -> bytes:
        return bytes(await self._one(select(version_files.c.built).filter_by(**_key(version))))

    async def wishes(self) -> dict[int, Wishes]:
        async with self._database.read() as connection:
            result = await connection.execute(select(hosting_wishes))
        return {key: Wishes(*rest) async for key, *rest in paced(result)}

    async def wish(self, account_id: int, **columns: object) -> None:
        async with self._database.write() as connection:
            update = hosting_wishes.update().filter_by(account_id=account_id)
            if not (await connection.execute(update, columns)).rowcount:
                await connection.execute(
                    hosting_wishes.insert(), {"account_id": account_id, **columns}
                )

    async def note_game(
        self, account_id: int, game_id: int, failures: int, log: str, asked_for: str | None
    ) -> None:
        """Against a bot that was `asked_for`, one fewer is wished. A repeat does nothing."""
        key = {"account_id": account_id, "game_id": game_id}
        async with self._database.write() as connection:
            if await connection.scalar(select(engine_logs.c.game_id).filter_by(**key)):
                return
            await connection.execute(engine_logs.insert(), key | {"failures": failures, "log": log})
            if asked_for:
                await connection.execute(ONE_FEWER, {"account": account_id, "against": asked_for})

    async def game_log(self, account_id: int, game_id: int) -> str | None:
        query = select(engine_logs.c.log).filter_by(account_id=account_id, game_id=game_id)
        log: str | None = await self._one(query)
        return log

    async def games(self, account_id: int, skip: int, most: int) -> list[LoggedGame]:
        """The latest first."""
        asked = {"account": account_id, "skip": skip, "most": most}
        async with self._database.read() as connection:
            result = await connection.execute(LOGGED_GAMES, asked)
        return [
            LoggedGame(rows.game_heading(row), row["failures"], row["wrote"])
            async for row in paced(result.mappings())
        ]

    async def games_had(self, first_game: int) -> dict[int, int]:
        query = select(engine_logs.c.account_id, func.count()).group_by(engine_logs.c.account_id)
        query = query.where(engine_logs.c.game_id >= first_game)
        async with self._database.read() as connection:
            return dict((await connection.execute(query)).all())

    async def _one(self, query: Select[Any]) -> Any:
        async with self._database.read() as connection:
            return await connection.scalar(query)


def _key(version: Version) -> dict[str, int]:
    return {"account_id": version.account_id, "number": version.number}


async def _versions(connection: AsyncConnection, query: Select[*tuple[Any, ...]]) -> list[Version]:
    result = await connection.execute(query.order_by(versions.c.number))
    return [Version(*row) async for row in paced(result)]


def _check_room(own: list[Version], size: int) -> None:
    if sum(version.status == BuildStatus.WAITING for version in own) >= MOST_UNBUILT:
        raise UserError(f"{MOST_UNBUILT} of your versions are still to be built; wait for one")
    if len(own) >= MOST_VERSIONS or sum(v.size for v in own) + size > MOST_STORED_MB * 10**6:
        raise UserError(f"an account can keep {MOST_VERSIONS} versions and {MOST_STORED_MB} MB")
