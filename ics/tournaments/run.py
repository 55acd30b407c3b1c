"""One tournament, from its announcement to its end.

Whatever is decided here takes effect only once it is committed, as a game's result does. So
after a crash, the stored pairings, games and forfeits tell where it stood.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Mapping
from datetime import datetime, timedelta
from typing import Any

import chess

from ics.core.events import Notice
from ics.core.hall import Hall
from ics.core.record import GameRecord
from ics.core.timers import Alarm
from ics.errors import UserError
from ics.rules.outcome import Ending, Outcome, Status
from ics.runtime.workload import paced
from ics.store.audit import AuditEntry
from ics.store.database import persistently
from ics.text.typed import counted
from ics.tournaments.agenda import Agenda
from ics.tournaments.board import Board, abort
from ics.tournaments.match import Match, Result
from ics.tournaments.storage import Tournaments
from ics.tournaments.systems import system_of
from ics.tournaments.tournament import Stage, Tournament

log = logging.getLogger(__name__)

WAVE_MS, RETRY_MS = 1000, 60_000
REMINDER_MINUTES = (10, 1)
Changes = Mapping[str, Any]


class Run:
    def __init__(
        self,
        hall: Hall,
        agenda: Agenda,
        store: Tournaments,
        tournament: Tournament,
        on_sequel: Callable[[Tournament], object],
        on_end: Callable[[int], object],
    ) -> None:
        self._hall, self._agenda, self._store = hall, agenda, store
        self.tournament, self.system = tournament, system_of(tournament)
        self._on_sequel, self._on_end = on_sequel, on_end
        self.boards: dict[str, Board] = {}
        """By each of their players."""
        self.task: asyncio.Task[None] | None = None
        """The one thing that it is doing in the background."""
        self._saving = asyncio.Lock()
        self._forfeits: dict[Match, frozenset[str]] = {}
        self._no_shows: set[str] = set()
        self._free_since: dict[str, int] = {}
        self._not_before, self._reminded = 0, max(REMINDER_MINUTES) + 1
        self._alarm = Alarm(hall, self.wake)
        self.open_boards()

    def wake(self) -> None:
        self._agenda.wake(self)

    def wake_all(self) -> None:
        self.wake()
        for board in self.boards.values():
            board.wake()

    def open_boards(self) -> None:
        """For the matches of this round that are undecided, and no others."""
        for board in [each for each in self.boards.values() if each.match.over and not each.game]:
            self._close(board)
        for match in self.tournament.rounds[-1].matches if self.tournament.rounds else ():
            if not (match.over or match.first in self.boards or match in self._forfeits):
                self._open(match)
        self.wake()

    def take_up(self, record: GameRecord) -> bool:
        """An interrupted game, if it is still wanted."""
        if self.system.continuous:
            self._open(Match(record.white.name, record.black.name, 1))
        if board := self._board_of(record):
            board.game = record
        return board is not None

    def note_the_end(self, record: GameRecord, outcome: Outcome) -> None:
        if outcome.status is Status.FINISHED:
            score = outcome.score(chess.WHITE)
            self.tournament.add(Result(record.id, record.white.name, record.black.name, score))
        if (board := self._board_of(record)) is None or outcome.status is Status.INTERRUPTED:
            return
        if self.system.continuous and outcome.ending is Ending.NO_SHOW:
            self._no_shows.add(record.sides[bool(outcome.side)].name)
        if self.system.continuous or board.match.over:
            self._close(board)
        else:
            board.rest()

    async def amend(
        self, change: Callable[[Tournament], Changes], entry: AuditEntry | None = None
    ) -> None:
        """`change` sees it as it stands once earlier changes are stored, and may refuse."""
        async with self._saving:
            if changes := change(self.tournament):
                await self._store.save(self.tournament.id, changes, entry)
                self.tournament.amend(changes)

    async def cancel(self, entry: AuditEntry) -> None:
        def end(tournament: Tournament) -> Changes:
            if tournament.ended_at is not None:
                raise UserError(f"Tournament {tournament.id} has just ended.")
            return {"stage": Stage.CANCELLED, "ended_at": self._hall.wall()}

        await self.amend(end, entry)
        if self.task:
            self.task.cancel()
        await self._wind_up("is cancelled")

    def stop(self) -> None:
        self._alarm.retire()
        if self.task:
            self.task.cancel()

    def step(self) -> None:
        hall, tournament = self._hall, self.tournament
        if self.task or tournament.ended_at is not None:
            return
        if hall.now() < self._not_before:
            self._alarm.set(self._not_before)
        elif tournament.stage is Stage.SCHEDULED:
            self._count_down(tournament.started_at - hall.wall())
        elif self._forfeits:
            self._in_background(self._store_forfeits)
        elif tournament.ends_at and hall.wall() < tournament.ends_at:
            self._in_background(self._wave)
        elif self.system.continuous:
            for board in [each for each in self.boards.values() if not each.game]:
                self._close(board)
            if not self.boards:
                self._in_background(self._finish)
        elif not self.boards:
            self._in_background(self._next_round)

    def _count_down(self, seconds: float) -> None:
        if seconds <= 0:
            self._in_background(self._begin)
            return
        due = [each for each in REMINDER_MINUTES if seconds <= 60 * each < 60 * self._reminded]
        if due:
            self._reminded = min(due)
            self._tell_entrants(self.reminder())
        later = [seconds - 60 * each for each in REMINDER_MINUTES if seconds > 60 * each]
        # Each minute at least, since the calendar goes on while the machine sleeps.
        self._alarm.set(self._hall.now() + 1 + int(1000 * min(60, seconds, *later)))

    def reminder(self) -> str:
        minutes = max(1, round((self.tournament.started_at - self._hall.wall()) / 60))
        wait = counted(minutes, "minute") if minutes < 120 else counted(minutes // 60, "hour")
        return f"Tournament {self.tournament.id}, which you are in, starts in {wait}."

    async def _begin(self) -> None:
        async with self._saving:
            tournament, now = self.tournament, self._hall.wall()
            if tournament.stage is not Stage.SCHEDULED:
                return
            rules, names = tournament.regulations, tournament.entrants
            seed, ratings = await self._store.seeding(names, rules.seed, tournament.terms.category)
            fixed = int(self.system.fixed_first_seed)
            changes = {
                "entrants": [*names[:fixed], *sorted(names[fixed:], key=lambda n: -ratings[n])],
                "ratings": ratings,
                "regulations": rules.model_copy(update={"seed": seed}),
                "started_at": now,
                "stage": Stage.RUNNING,
            }
            if len(names) < 2 and not self.system.continuous:
                changes |= {"stage": Stage.CANCELLED, "ended_at": now}
            sequel = _sequel(tournament, now, self._hall.settings.house_bots)
            sequel = await self._store.begin(tournament.id, changes, sequel)
            tournament.amend(changes)
        if sequel:
            self._on_sequel(sequel)
        if tournament.ended_at is not None:
            await self._wind_up("is cancelled, for want of entrants")
        elif self.system.continuous:
            self._tell_entrants(f"Tournament {tournament.id} has begun.")
        else:
            await self._next_round()

    async def _next_round(self) -> None:
        tournament, presence = self.tournament, self._hall.presence
        number, seats = len(tournament.rounds) + 1, None
        if number <= self.system.round_count(tournament):
            here = (n for n in tournament.entrants if presence.get(n) or n in presence.hosted)
            seats = await self.system.pair(tournament, dict.fromkeys(here, 0))
        if not seats:
            await self._finish()
            return
        await self._store.add_round(tournament.id, number, seats)
        tournament.add_round(seats)
        for name in tournament.rounds[-1].byes:
            self._tell(name, f"Tournament {tournament.id}, round {number}: you have a bye.")
        async for match in paced(tournament.rounds[-1].matches):
            self._open(match)

    async def _wave(self) -> None:
        tournament, now, ready = self.tournament, self._hall.now(), {}
        self._not_before = now + WAVE_MS
        if absent := frozenset(self._no_shows):  # who would otherwise lose a game every half minute
            await self.amend(lambda tournament: {"paused": tournament.paused | absent})
            self._no_shows -= absent
            for name in absent:
                self._tell(name, f"Tournament {tournament.id}: you made no move, and are paused.")
        async for name in paced(tournament.entrants):
            player = self._hall.presence.get(name)
            active = not (name in tournament.withdrawn or name in tournament.paused)
            self._agenda.call(name, self, active and not (player and player.hosted))
            if active and name not in self.boards and self._could_start(name):
                ready[name] = now - self._free_since.get(name, now)
        self._free_since = {name: now - waited for name, waited in ready.items()}
        async for white, black in paced(await self.system.pair(tournament, ready)):
            assert white and black
            self._open(Match(white, black, 1))

    def _could_start(self, name: str) -> bool:
        if name in self._no_shows or self._agenda.is_called(name, besides=self):
            return False
        if name in self._hall.presence.hosted:  # which is started for the game, or kept for it
            return True
        player = self._hall.presence.get(name)
        return bool(player and player.free and player.can_follow(self.tournament.terms))

    def _open(self, match: Match) -> None:
        board = Board(self._hall, self._agenda, self.tournament, match, self._give_up)
        self.boards.update(dict.fromkeys(match.players, board))

    def _close(self, board: Board) -> None:
        if not board.closed:
            board.close()
            for name in board.match.players:
                del self.boards[name]
            self.tournament.version += 1
            self.wake()

    def _give_up(self, board: Board, absent: frozenset[str]) -> None:
        abort(self._hall, board.game)
        self._close(board)
        if not self.system.continuous:
            self._forfeits[board.match] = absent

    async def _store_forfeits(self) -> None:
        taken = self._forfeits.copy()
        new = {match.pair: absent for match, absent in taken.items()}
        await self.amend(lambda tournament: {"forfeits": {**tournament.forfeits, **new}})
        async for match, absent in paced(taken.items()):
            del self._forfeits[match]
            news = f"Tournament {self.tournament.id}: forfeit by {' and '.join(sorted(absent))}."
            log.info("%s", news)
            for name in match.players:
                self._tell(name, news)

    async def _finish(self) -> None:
        changes = {"stage": Stage.FINISHED, "ended_at": self._hall.wall()}
        await self.amend(lambda tournament: {} if tournament.ended_at else changes)
        places = await self.system.standings(self.tournament)
        if winners := self.system.winners(self.tournament, places):
            named = " and ".join(winners) if len(winners) <= 3 else f"{len(winners)} players"
            await self._wind_up(f"is won by {named}")
        elif self.system.fixed_first_seed:
            await self._wind_up(f"is over: {self.system.verdict(self.tournament, places)}")
        else:
            await self._wind_up("ends with no winner")

    async def _wind_up(self, news: str) -> None:
        hall, number, boards = self._hall, self.tournament.id, set(self.boards.values())
        self._alarm.retire()
        self._on_end(number)
        for board in boards:
            self._close(board)
        for name in self.tournament.entrants:
            self._agenda.call(name, self, False)
        log.info("tournament %d %s", number, news)
        plain = f"Tournament {number} {news}."
        told = Notice(f'{plain} See "tournament {number}".', without_commands=plain)
        hall.broadcast(hall.presence, told)
        async for board in paced(boards):
            abort(hall, board.game)

    def _in_background(self, work: Callable[[], Awaitable[None]]) -> None:
        def done(task: asyncio.Task[None]) -> None:
            self.task = None
            if not task.cancelled() and (error := task.exception()):
                log.error("tournament %d will try again", self.tournament.id, exc_info=error)
                self._not_before = self._hall.now() + RETRY_MS
            self.wake()

        self.task = asyncio.create_task(persistently(work))
        self.task.add_done_callback(done)

    def _board_of(self, record: GameRecord) -> Board | None:
        board = self.boards.get(record.white.name)
        return board if board and record.black.name in board.match.pair else None

    def _tell(self, name: str, text: str) -> None:
        if player := self._hall.presence.get(name):
            self._hall.notify(player, text)

    def _tell_entrants(self, text: str) -> None:
        players = filter(None, map(self._hall.presence.get, self.tournament.entrants))
        self._hall.broadcast(players, Notice(text))


def _sequel(tournament: Tournament, now: float, bots: Collection[str]) -> Tournament | None:
    """The next of a weekly series, at the same hour by the server's own clock."""
    if not tournament.regulations.weekly:
        return None
    start = datetime.fromtimestamp(tournament.started_at)  # noqa: DTZ006 - for summer time
    while start.timestamp() <= now:
        start += timedelta(weeks=1)
    rules, names = tournament.regulations, tournament.entrants
    # Those who signed up do so again each week.
    fixed = int(system_of(tournament).fixed_first_seed)
    kept = [*names[:fixed], *(name for name in names[fixed:] if name in bots or not rules.open)]
    return Tournament(
        0, rules, kept, start.timestamp(), organiser=tournament.organiser, book=tournament.book
    )
