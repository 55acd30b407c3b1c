"""The one writer: takes the hall's changes without waiting, and commits them in groups."""

import asyncio
import contextlib
import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import chess
from sqlalchemy import and_, bindparam, exists, select
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.core.account import Account
from ics.core.outcome import Status
from ics.core.record import GameRecord
from ics.store import rows
from ics.store.database import Database, Unavailable
from ics.store.movelog import MoveLog, Page
from ics.store.rows import Row
from ics.store.tables import accounts, games, history, move_log, ratings

log = logging.getLogger(__name__)

GROUP_SECONDS = 0.1  # how long a move may wait for others to share its commit
TRIM_EVERY = 100  # pages of the move log
RETRY_SECONDS = 1.0
CLOSING_SECONDS = 15.0

HISTORY_KEY = ("account_id", "number", "game_id")
UPDATE_GAME = games.update().where(games.c.id == bindparam("key"))
UPDATE_ACCOUNT = accounts.update().where(accounts.c.id == bindparam("key"))
DELETE_RATING = ratings.delete().where(
    ratings.c.account_id == bindparam("account_id"), ratings.c.category == bindparam("category")
)


@dataclass(slots=True)
class GameChange:
    """All that is to be written for one game, which is committed whole or not at all."""

    record: GameRecord
    new: bool = False
    row: Row = field(default_factory=dict)
    history: list[Row] = field(default_factory=list)
    ratings: list[Row] = field(default_factory=list)
    then: Callable[[], None] | None = None


class Writer:
    """The hall's ledger. What the database cannot take now is kept, and tried again."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.on_trouble: Callable[[bool], None] = lambda _: None
        """Told when the database stops taking writes, and when it takes them again."""
        self._moves = MoveLog()
        self._games: dict[int, GameChange] = {}
        # Holding an account also keeps it in ics.store.accounts, which would else read it stale.
        self._accounts: defaultdict[Account, set[str]] = defaultdict(set)
        self._pending, self._urgent, self._idle = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._idle.set()
        self._task = asyncio.create_task(self._run(), name="writer")

    def open(self, record: GameRecord) -> None:
        self.revise(record)
        self._games[record.id].new = True

    def log_move(self, record: GameRecord) -> None:
        self._moves.add(record)
        self._wake()

    def revise(self, record: GameRecord) -> None:
        if record.id not in self._games:
            self._games[record.id] = GameChange(record)
            self._wake()

    def settle(
        self, record: GameRecord, accounts: dict[chess.Color, Account], then: Callable[[], None]
    ) -> None:
        self.revise(record)
        # To the back, so that a house bot's ratings are written in the order that it earned them.
        change = self._games[record.id] = self._games.pop(record.id)
        change.then = then
        outcome, category = record.outcome, record.terms.category
        for color, account in accounts.items():
            if account.id is not None and outcome and outcome.status is Status.FINISHED:
                self.remember(account)
                change.history.append(rows.history_row(record, outcome, color, account))
                if record.terms.rated:
                    rating = account.ratings[category]
                    change.ratings.append(rows.rating_row(account.id, category, rating))
        self._urgent.set()

    def remember(self, account: Account, *fields: str) -> None:
        if not account.guest:
            self._accounts[account].update(fields)
            self._wake()

    @property
    def backlog(self) -> int:
        """The moves, games and accounts that wait for the next commit."""
        return len(self._moves) + len(self._games) + len(self._accounts)

    async def flush(self) -> None:
        """Returns once all that is pending has been committed."""
        if not self._idle.is_set():
            self._urgent.set()
            await self._idle.wait()

    async def close(self) -> None:
        try:
            await asyncio.wait_for(self.flush(), CLOSING_SECONDS)
        except TimeoutError:
            log.error("stopping with changes that the database would not take")
        self._task.cancel()
        await asyncio.wait([self._task])

    def _wake(self) -> None:
        self._pending.set()
        self._idle.clear()

    async def _run(self) -> None:
        while True:
            try:
                async with asyncio.timeout(self._database.heartbeat):
                    await self._pending.wait()
            except TimeoutError:
                await self._commit([], [])
                continue
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(GROUP_SECONDS):
                    await self._urgent.wait()
            self._pending.clear()
            self._urgent.clear()
            await self._write_group()
            if not self._pending.is_set():
                self._idle.set()

    async def _write_group(self) -> None:
        for record in self._moves.overdue():
            self._games.setdefault(record.id, GameChange(record))
        changes, changed_accounts = list(self._games.values()), self._accounts
        page = self._moves.turn_page(change.record for change in changes)
        self._games, self._accounts = {}, defaultdict(set)
        for change in changes:
            change.row = rows.game_row(change.record)
        updates = [
            {"key": account.id} | {name: rows.account_column(account, name) for name in names}
            for account, names in changed_accounts.items()
            if names
        ]
        if not await self._commit(changes, updates, page):
            # One of them is at fault, and must not hold up the rest.
            for change in changes:
                if not await self._commit([change], []):
                    log.error("this game could not be stored: %s", change.row)
            for update in updates:
                await self._commit([], [update])
            await self._commit([], [], page)
        for change in changes:
            if change.then:
                change.then()

    async def _commit(
        self, changes: list[GameChange], updates: list[Row], page: Page | None = None
    ) -> bool:
        """Waits for as long as the database is locked, full or away. False if it refuses."""
        failing = False
        while True:
            try:
                async with self._database.write() as connection:
                    # The last try may have been committed, and only the answer lost.
                    if not (failing and await _is_written(connection, changes, page)):
                        await _write(connection, changes, updates)
                        if page:
                            await _write_page(connection, page)
            except Unavailable as error:
                if not failing:
                    log.error("cannot write to the database (%s); results will wait", error.cause)
                    self.on_trouble(True)
                failing = True
                await asyncio.sleep(RETRY_SECONDS)
                continue
            except Exception:
                log.exception("the database refused a change")
                committed = False
            else:
                committed = True
            if failing:
                log.info("the database takes writes again")
                self.on_trouble(False)
            return committed


async def _write(
    connection: AsyncConnection, changes: list[GameChange], updates: list[Row]
) -> None:
    latest = {(r["account_id"], r["category"]): r for change in changes for r in change.ratings}
    by_columns = defaultdict(list)
    for update in updates:
        by_columns[frozenset(update)].append(update)
    for statement, parameters in (
        (games.insert(), [change.row for change in changes if change.new]),
        (UPDATE_GAME, [_keyed(change.row) for change in changes if not change.new]),
        (history.insert(), [row for change in changes for row in change.history]),
        (DELETE_RATING, list(latest.values())),
        (ratings.insert(), list(latest.values())),
        *((UPDATE_ACCOUNT, alike) for alike in by_columns.values()),
    ):
        if parameters:
            await connection.execute(statement, parameters)


async def _write_page(connection: AsyncConnection, page: Page) -> None:
    await connection.execute(move_log.insert(), {"page": page.number, "lines": page.lines})
    if page.number % TRIM_EVERY == 0:
        await connection.execute(move_log.delete().where(move_log.c.page < page.oldest_needed))


async def _is_written(
    connection: AsyncConnection, changes: list[GameChange], page: Page | None
) -> bool:
    """Any row that a group adds tells. A group that adds none can safely be written twice."""
    if page:
        added = move_log.c.page == page.number
    elif new := [change.record.id for change in changes if change.new]:
        added = games.c.id == new[0]
    elif results := [row for change in changes for row in change.history]:
        added = and_(*(history.c[key] == results[0][key] for key in HISTORY_KEY))
    else:
        return False
    return bool(await connection.scalar(select(exists().where(added))))


def _keyed(row: Row) -> Row:
    keyed = row.copy()
    keyed["key"] = keyed.pop("id")
    return keyed
