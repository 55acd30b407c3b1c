"""The one writer: takes the hall's changes without waiting, and commits them in groups.

Nothing is ever dropped. What the database will not take, for whatever reason, is kept and tried
again, and counts as an outage until it is stored.
"""

import asyncio
import contextlib
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import Connection, Executable, Table, bindparam, exists, select

from ics.core.account import Account
from ics.core.record import GameRecord
from ics.core.results import HistoryEntry
from ics.rules.outcome import Status
from ics.runtime.workload import paced
from ics.store import rows
from ics.store.database import Database, Unavailable
from ics.store.movelog import LogPage, MoveLog
from ics.store.rows import Row
from ics.store.tables import accounts, audit, games, history, move_log, ratings, unexplored

log = logging.getLogger(__name__)

GROUP_SECONDS = 0.1  # how long a move may wait for others to share its commit
LARGEST_GROUP = 100  # games, and as many accounts: more would hold the event loop
TRIM_EVERY = 100  # pages of the move log
RETRY_SECONDS = 1.0
CLOSING_SECONDS = 15.0

UPDATE_ACCOUNT = accounts.update().where(accounts.c.id == bindparam("key"))
IS_WRITTEN = select(exists().where(move_log.c.page == bindparam("page")))
TRIM_LOG = move_log.delete().where(move_log.c.page < bindparam("oldest"))


@dataclass(slots=True)
class GameChange:
    """All that is to be written for one game, which is committed whole or not at all."""

    record: GameRecord
    entries: Sequence[HistoryEntry] = ()
    then: Callable[[], None] | None = None


@dataclass(slots=True)
class Group:
    """What one transaction writes. Its page of the move log shows whether it was committed."""

    changes: list[GameChange]
    records: list[GameRecord]
    """Those games as they stood when the page was made."""
    accounts: dict[Account, set[str]]
    audit_entries: list[Row]
    page: LogPage


class Writer:
    """The hall's ledger."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.on_trouble: Callable[[str | None], None] = lambda _: None
        """Told the cause when the database stops taking writes, and None when it takes them."""
        self._failing = False
        self._moves = MoveLog()
        self._games: dict[int, GameChange] = {}
        # Holding an account also keeps it in ics.store.accounts, which would else read it stale.
        self._accounts: defaultdict[Account, set[str]] = defaultdict(set)
        self._audit_entries: list[Row] = []
        self._pending, self._urgent, self._idle = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._idle.set()
        self._task = asyncio.create_task(self._run(), name="writer")

    def log_move(self, record: GameRecord) -> None:
        self._moves.add(record)
        if not self._pending.is_set():
            self._wake()

    def revise(self, record: GameRecord) -> None:
        if record.id not in self._games:
            self._games[record.id] = GameChange(record)
            self._wake()

    def settle(
        self, record: GameRecord, entries: Sequence[HistoryEntry], then: Callable[[], None]
    ) -> None:
        # To the back, so that a house bot's ratings are written in the order that it earned them.
        self._games.pop(record.id, None)
        stored = [entry for entry in entries if not entry.account.guest]
        self._games[record.id] = GameChange(record, stored, then)
        self._wake()
        self._urgent.set()

    def remember(self, account: Account, *fields: str) -> None:
        if not account.guest:
            self._accounts[account].update(fields)
            self._wake()

    def audit(self, admin: str, when: float, action: str) -> None:
        self._audit_entries.append({"admin": admin, "done_at": when, "action": action})
        self._wake()
        self._urgent.set()

    @property
    def backlog(self) -> int:
        """The games, accounts and entries of the audit log that wait for a commit."""
        return len(self._moves) + len(self._games) + len(self._accounts) + len(self._audit_entries)

    async def flush_briefly(self) -> None:
        """For a reader who wants the very latest, unless the database is failing."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(2):
                await self.flush()

    async def flush(self) -> None:
        """Returns once all that is pending has been committed."""
        if not self._idle.is_set():
            self._urgent.set()
            await self._idle.wait()

    async def close(self) -> None:
        try:
            async with asyncio.timeout(CLOSING_SECONDS):
                await self.flush()
        except TimeoutError:
            log.error("stopping with changes that the database would not take")
        self._task.cancel()
        await asyncio.wait([self._task])

    def _wake(self) -> None:
        self._pending.set()
        self._idle.clear()

    async def _run(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):  # a heartbeat is a group with nothing in it
                async with asyncio.timeout(self._database.heartbeat):
                    await self._pending.wait()
                async with asyncio.timeout(GROUP_SECONDS):
                    await self._urgent.wait()
            self._pending.clear()
            self._urgent.clear()
            refusal = await self._write_pending()
            self._note_trouble(refusal)
            if refusal:
                await asyncio.sleep(RETRY_SECONDS)
            if not self._pending.is_set():
                self._idle.set()

    async def _write_pending(self) -> str | None:
        """Returns the cause, if anything was refused."""
        for record in self._moves.overdue():
            self.revise(record)
        if max(len(self._games), len(self._accounts)) > LARGEST_GROUP:
            self._wake()
            self._urgent.set()
        first = islice(self._games, LARGEST_GROUP), islice(self._accounts, LARGEST_GROUP)
        if await self._commit(self._take(*first, audit_entries=True, moves=True)) is None:
            return None
        return await self._write_one_by_one()

    async def _write_one_by_one(self) -> str | None:
        """One change is at fault. It holds up only the later results of its own players."""
        refusals: list[str | None] = []
        held: set[Account] = set()
        for game_id, change in list(self._games.items()):
            players = {entry.account for entry in change.entries}
            if self._games[game_id] is change and held.isdisjoint(players):
                refusals.append(await self._commit(self._take([game_id], [])))
            if self._games.get(game_id) is change:
                held |= players
        refusals += [await self._commit(self._take([], [each])) for each in list(self._accounts)]
        refusals.append(await self._commit(self._take([], [], audit_entries=True)))
        refusals.append(await self._commit(self._take([], [], moves=True)))
        return next(filter(None, refusals), None)

    def _take(
        self,
        game_ids: Iterable[int],
        changed: Iterable[Account],
        *,
        audit_entries: bool = False,
        moves: bool = False,
    ) -> Group:
        changes = [self._games.pop(game_id) for game_id in list(game_ids)]
        records = [change.record if change.then else change.record.copy() for change in changes]
        fields = {account: self._accounts.pop(account) for account in list(changed)}
        taken, self._audit_entries = (
            (self._audit_entries, []) if audit_entries else ([], self._audit_entries)
        )
        page = self._moves.turn_page([each.id for each in records], self._games, moves=moves)
        return Group(changes, records, fields, taken, page)

    def _put_back(self, group: Group) -> None:
        ahead = {c.record.id: c for c in group.changes if c.record.id not in self._games}
        self._games = ahead | self._games
        for record in group.page.logged:
            self.revise(record)
        for account, fields in group.accounts.items():
            self.remember(account, *fields)
        self._audit_entries[:0] = group.audit_entries
        self._wake()

    async def _commit(self, group: Group) -> str | None:
        """Waits out an outage. If the group itself is refused, puts it back, and says why."""
        in_doubt = writing = False  # a try may have been committed, and only the answer lost

        def write(connection: Connection) -> None:
            nonlocal writing
            if not (in_doubt and connection.scalar(IS_WRITTEN, {"page": group.page.number})):
                writing = True
                for statement, parameters in statements:
                    if isinstance(statement, Table):
                        self._database.upsert(connection, statement, parameters)
                    else:
                        connection.execute(statement, parameters)
                writing = False

        while True:
            try:
                writing = True
                statements = await _statements(group)
                writing = False
                await self._database.write_results(write)
                break
            except Unavailable as error:
                cause = error.cause
            except Exception as error:
                if not self._failing:
                    log.exception("the database refused a change")
                cause = f"{type(error).__name__}: {error}".partition("\n")[0]
                if writing:
                    self._put_back(group)
                    return cause
            in_doubt = True
            self._note_trouble(cause)
            await asyncio.sleep(RETRY_SECONDS)
        self._moves.note_committed(group.page)
        async for then in paced([change.then for change in group.changes if change.then]):
            try:
                then()
            except Exception:  # which must not stop the writer
                log.exception("a result was stored, but could not be announced")
        return None

    def _note_trouble(self, cause: str | None) -> None:
        if bool(cause) == self._failing:
            return
        self._failing = bool(cause)
        if cause:
            log.error("cannot write to the database (%s); results will wait", cause)
        else:
            log.info("the database takes writes again")
        self.on_trouble(cause)


async def _statements(group: Group) -> list[tuple[Table | Executable, list[Row]]]:
    """Each with its rows. A table stands for putting whole rows into it."""
    changed, entries, latest, finished = [], [], {}, []
    for account in (each for each, names in group.accounts.items() if "ratings" in names):
        for category, rating in account.ratings.items():  # first, as a result's is later
            latest[account.id, category] = rows.rating_row(account.id or 0, category, rating)
    async for change, record in paced(zip(group.changes, group.records, strict=True)):
        changed.append(rows.game_row(record))
        if change.then and record.status is Status.FINISHED:
            finished.append({"game_id": record.id})
        for entry in change.entries:
            entries.append(rows.history_row(record, entry))
            if entry.rating and (key := entry.account.id):
                latest[key, entry.category] = rows.rating_row(key, entry.category, entry.rating)
    by_columns = defaultdict(list)
    async for account, names in paced(group.accounts.items()):
        if columns := {name: rows.account_column(account, name) for name in names - {"ratings"}}:
            by_columns[frozenset(columns)].append({"key": account.id} | columns)
    page = group.page
    noted = page.lines or group.accounts or group.audit_entries
    statements: tuple[tuple[Table | Executable, list[Row]], ...] = (
        (games, changed),
        (history, entries),
        (unexplored.insert(), finished),
        (ratings, list(latest.values())),
        *((UPDATE_ACCOUNT, alike) for alike in by_columns.values()),
        (audit.insert(), group.audit_entries),
        (move_log.insert(), [{"page": page.number, "lines": page.lines}] * bool(noted)),
        (TRIM_LOG, [{"oldest": page.oldest_needed}] * (page.number % TRIM_EVERY == 0)),
    )
    return [(statement, parameters) for statement, parameters in statements if parameters]
