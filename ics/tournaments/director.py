"""Runs the tournaments, and tells each of what happens in the hall."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from ics.core.events import Event, GameEnded, PresenceChanged, Topic
from ics.core.hall import Hall
from ics.core.terms import Terms
from ics.store.audit import AuditEntry
from ics.tournaments.agenda import Agenda
from ics.tournaments.board import abort
from ics.tournaments.match import Pair
from ics.tournaments.run import Run
from ics.tournaments.storage import Tournaments
from ics.tournaments.systems import system_of
from ics.tournaments.tournament import Stage, Tournament

FIRST_ROUND_SECONDS = 3  # for which the organiser's answer waits
DAY_SECONDS = 24 * 3600


class Summary(NamedTuple):
    """What a list of tournaments shows of one."""

    id: int
    name: str
    system: str
    size: int
    terms: Terms
    stage: Stage
    open: bool
    started_at: float
    state: str


class Director:
    def __init__(self, hall: Hall, store: Tournaments) -> None:
        self._hall, self.store = hall, store
        self.runs: dict[int, Run] = {}
        """Of those that have yet to end."""
        self._agenda = Agenda(hall)
        self.summaries: dict[int, Summary] = {}
        """Of those that have ended, since to tell who won takes a look at every game."""
        self.correcting = asyncio.Lock()
        for topic in (Topic.GAME_ENDS, Topic.PRESENCE):
            hall.events.audience[topic].add(self)

    async def take_up(self) -> None:
        """Goes on with the tournaments that had not ended when the server stopped."""
        for tournament in await self.store.unfinished():
            self._run(tournament)
        for record in self._hall.adjournments.all():
            run = self.runs.get(record.terms.tournament or 0)
            if record.terms.tournament and not (run and run.take_up(record)):
                abort(self._hall, record)  # forfeited or cancelled, just before a crash

    async def announce(self, draft: Tournament, entry: Callable[[int], AuditEntry]) -> Tournament:
        run = self._run(await self.store.create(draft, entry))
        run.step()
        if run.task:
            await asyncio.wait([run.task], timeout=FIRST_ROUND_SECONDS)
        return run.tournament

    def _run(self, tournament: Tournament) -> Run:
        run = Run(self._hall, self._agenda, self.store, tournament, self._run, self._forget)
        return self.runs.setdefault(tournament.id, run)

    def _forget(self, number: int) -> None:
        self.runs.pop(number, None)

    async def get(self, number: int) -> Tournament | None:
        run = self.runs.get(number)
        return run.tournament if run else await self.store.get(number)

    async def latest(self, skip: int, most: int) -> list[Summary]:
        summaries = []
        for number in await self.store.latest(skip, most):
            if number in self.summaries:
                summaries.append(self.summaries[number])
            elif tournament := await self.get(number):
                summaries.append(await summary_of(tournament))
                if summaries[-1].stage in (Stage.FINISHED, Stage.CANCELLED):
                    self.summaries[number] = summaries[-1]
        return summaries

    def on_today(self) -> list[Tournament]:
        """Those that are running or start within a day, the earliest first."""
        soon = self._hall.wall() + DAY_SECONDS
        found = (run.tournament for run in self.runs.values() if run.tournament.started_at < soon)
        return sorted(found, key=lambda tournament: tournament.started_at)

    def due(self) -> list[Pair]:
        """Those who are to play each other next, and have not begun."""
        boards = (board for run in self.runs.values() for board in run.boards.values())
        return list(dict.fromkeys(board.match.pair for board in boards if not board.game))

    def step(self) -> None:
        """After a change that no event tells of."""
        for run in self.runs.values():
            run.wake_all()

    async def flush(self) -> None:
        """Returns once all that is due has been done, and committed."""
        while (tasks := [run.task for run in self.runs.values() if run.task]) or self._agenda:
            await (asyncio.wait(tasks) if tasks else asyncio.sleep(0))

    async def close(self) -> None:
        tasks = [run.task for run in self.runs.values() if run.task]
        for run in self.runs.values():
            run.stop()
        await asyncio.gather(*tasks, return_exceptions=True)

    def receive(self, event: Event) -> None:
        match event:
            case GameEnded(record=record):
                if run := self.runs.get(record.terms.tournament or 0):
                    run.note_the_end(record, event.outcome)
                names = [record.white.name, record.black.name]
            case PresenceChanged(player=player):
                names = [player.name]
                self._agenda.mark(player.name)
                if event.arrived:
                    self._remind(player.name)
            case _:
                return
        for run in self.runs.values():
            for board in filter(None, map(run.boards.get, names)):
                board.wake()

    def _remind(self, name: str) -> None:
        if (player := self._hall.presence.get(name)) and not player.account.guest:
            for tournament in self.on_today():
                if tournament.stage is Stage.SCHEDULED and name in tournament.entrants:
                    self._hall.notify(player, self.runs[tournament.id].reminder())


async def summary_of(tournament: Tournament) -> Summary:
    system, stage = system_of(tournament), tournament.stage
    return Summary(
        tournament.id,
        tournament.regulations.name,
        system.name,
        len(tournament.entrants),
        tournament.terms,
        stage,
        takes_entries(tournament) and tournament.regulations.open,
        tournament.started_at,
        await system.state(tournament),
    )


def takes_entries(tournament: Tournament) -> bool:
    system = system_of(tournament)
    if tournament.stage is not Stage.RUNNING:
        return tournament.stage is Stage.SCHEDULED
    more_to_come = system.continuous or len(tournament.rounds) < system.round_count(tournament)
    return system.late_entries and more_to_come
