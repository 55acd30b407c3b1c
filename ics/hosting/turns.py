"""Gives the engines their turns. A turn is one game: start, log in, play, and make way."""

import asyncio
import logging
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from ics.client.connection import Credentials
from ics.core.game import Game
from ics.core.hall import Hall
from ics.core.player import Player
from ics.core.terms import terms_set_by
from ics.errors import UserError, WorkLost
from ics.hosting import jobs, queue
from ics.hosting.entries import Entries, Entry
from ics.hosting.runner import Runner
from ics.hosting.sandbox import Quota
from ics.rules.outcome import Status
from ics.rules.variants import Category
from ics.runtime.tasks import TaskSet
from ics.store.database import persistently
from ics.store.store import Store
from ics.tournaments.director import Director

log = logging.getLogger(__name__)

SILENCE_MS = 3000  # of an engine's client, after which its machine is taken to have hung
GAMELESS_MS = 600_000  # for which a turn may hold its slots without a game
REPORT_SECONDS = 10  # for a job to end once its engine has been dismissed
FIRST_REST_MS, LONGEST_REST_MS = 2000, 3_600_000  # after a turn that came to nothing; it doubles
USUAL_TURN_MS = 400_000


@dataclass(eq=False)
class Turn:
    entries: Sequence[Entry]
    bot: str | None
    """With none, it is for the pool, unless it is for a tournament."""
    tournament: bool
    began: int
    games: dict[str, Game] = field(default_factory=dict)
    """The pool may give its two engines different opponents."""
    seated: bool = False


@dataclass
class Setback:
    cause: str
    count: int
    until: int


class Turns:
    def __init__(
        self, hall: Hall, store: Store, director: Director, runner: Runner, entries: Entries
    ) -> None:
        self._hall, self._store, self._director = hall, store, director
        self._runner, self._entries, self._tasks = runner, entries, TaskSet()
        self._passes: dict[tuple[str, str], Entry] = {}
        self._over: dict[str, asyncio.Event] = {}
        self.address = "", 0
        """Where a job finds the telnet port."""
        self.current: dict[str, Turn] = {}
        self.setbacks: dict[str, Setback] = {}
        self.usual_ms: float = USUAL_TURN_MS
        hall.games.on_start.append(self._game_started)
        hall.games.on_end.append(self._game_ended)

    async def close(self) -> None:
        await self._tasks.cancel()

    def admit(self, handle: str, password: str) -> Entry | None:
        """The engine whose password for one login that is."""
        return self._passes.pop((handle, password), None)

    def step(self) -> None:
        hall, available = (
            self._hall,
            {e.name for e in self._entries.values() if self._is_on_call(e)},
        )
        if available != hall.presence.hosted:
            hall.presence.hosted = available
            self._director.step()
        for turn in set(self.current.values()):
            self._look_after(turn)
        if hall.games.closed or hall.results.fault:
            return
        if (kept := self._start_tournament_games()) is None:
            self._runner.ask_for_more()
        else:
            self._start_other_games(kept)

    def obstacle(self, entry: Entry) -> str | None:
        """What keeps it out of the queue."""
        setback, holder = self.setbacks.get(entry.name), self._hall.presence.seated(entry.name)
        if entry.account.banned or entry.paused:
            return "paused" if entry.paused else "banned"
        if setback and setback.until > self._hall.now():
            return f"resting, since its last turn failed: {setback.cause}"
        if holder and not holder.hosted and (holder.games or holder.engine):
            return "waiting while the account plays from elsewhere"
        return None

    def waiting(self) -> list[Entry]:
        """In the order of their turns."""
        hall, ready = self._hall, {}
        for entry in self._entries.values():
            somewhere_to_play = hall.presence.get(entry.bot) if entry.bot else hall.pool.open
            if somewhere_to_play and not (entry.name in self.current or self.obstacle(entry)):
                entry.rating = entry.account.rating(Category.POOL).value
                entry.recent, entry.team = hall.pool.last_opponents(entry.name), entry.account.team
                ready[entry.name] = entry
        return [ready[c.name] for c in queue.in_order(ready.values(), self._entries.values())]

    def _is_on_call(self, entry: Entry) -> bool:
        """One that keeps failing is absent from its tournaments, like anyone else."""
        setback = self.setbacks.get(entry.name)
        failing = setback and setback.count > 3
        return not (entry.paused or entry.account.banned or failing or self._runner.fault)

    @property
    def _free(self) -> int:
        return self._runner.slots - len(self.current)

    def _start_tournament_games(self) -> set[str] | None:
        """Those who must be kept free for one. None if one waits for slots, which come first."""
        presence, kept, short = self._hall.presence, set[str](), False
        for pair in self._director.due():
            entries = [self._entries[n] for n in sorted(pair) if n in presence.hosted]
            ours = [entry for entry in entries if not self.obstacle(entry)]
            others = pair.difference(entry.name for entry in ours)
            if not (ours and all(map(presence.get, others))):
                continue
            if any(entry.name in self.current for entry in ours):
                kept |= pair
            elif self._runner.slots and min(len(ours), self._runner.slots) <= self._free:
                self._begin(ours, None, tournament=True)
            else:
                short = True
        return None if short else kept

    def _start_other_games(self, kept: set[str]) -> None:
        waiting = [entry for entry in self.waiting() if entry.name not in kept]
        while chosen := queue.next_game(
            waiting,
            self._free,
            slots=self._runner.slots,
            alone=sum(len(turn.entries) == 1 for turn in self.current.values()),
            rematch=len(self._entries) <= 2,
        ):
            entries = [self._entries[each.name] for each in chosen]
            waiting = [entry for entry in waiting if entry not in entries]
            self._begin(entries, entries[0].bot, tournament=False)
        if waiting:
            self._runner.ask_for_more()

    def _begin(self, entries: Sequence[Entry], bot: str | None, *, tournament: bool) -> None:
        turn = Turn(entries, bot, tournament, self._hall.now())
        for entry in entries:
            self.current[entry.name], self._over[entry.name] = turn, asyncio.Event()
            self._tasks.start(self._take(turn, entry))

    def _player(self, entry: Entry) -> Player | None:
        player = self._hall.presence.get(entry.name)
        return player if player and player.hosted else None

    def _look_after(self, turn: Turn) -> None:
        hall, now = self._hall, self._hall.now()
        entries = [entry for entry in turn.entries if self.current.get(entry.name) is turn]
        for entry in entries:
            player = self._player(entry)
            if player and now - player.active_at > SILENCE_MS:
                self._end(entry, "its machine stopped answering")
            elif entry.name not in turn.games and self._is_pointless(turn, entry):
                self._end(entry, "no game came" if now - turn.began > GAMELESS_MS else None)
        players = [player for entry in entries if (player := self._player(entry)) and player.ready]
        if turn.seated or turn.tournament or len(players) < len(entries) or hall.results.fault:
            return
        rubric, bot = hall.settings.course, hall.presence.get(turn.bot or "")
        for player in (each for each in players if each.free and not each.called):
            turn.seated = True
            if bot:
                hall.games.start_between(player, bot, terms_set_by(rubric))
            else:  # a game against a graded bot would push one of the rubric's out of the count
                hall.pool.enter(player, stay=False, avoid=rubric.bots)

    def _is_pointless(self, turn: Turn, entry: Entry) -> bool:
        latest = self._entries.get(entry.name)
        changed = not latest or latest.paused or latest.version.number != entry.version.number
        if turn.tournament and not any(entry.name in pair for pair in self._director.due()):
            return True
        return changed or self._hall.now() - turn.began > GAMELESS_MS

    def _end(self, entry: Entry, setback: str | None = None) -> None:
        if not self._over[entry.name].is_set():
            self._over[entry.name].set()
            if setback:
                self._note_setback(entry, setback)
        if player := self._player(entry):
            self._hall.arrivals.dismiss(player, "This turn is over.")

    def _game_started(self, game: Game) -> None:
        for player in game.players.values():
            if player.hosted:
                self.current[player.name].games[player.name] = game

    def _game_ended(self, game: Game) -> None:
        for player in game.players.values():
            if player.hosted and (turn := self.current.get(player.name)):
                self._end(next(entry for entry in turn.entries if entry.name == player.name))

    def _note_setback(self, entry: Entry, cause: str) -> None:
        count = self.setbacks[entry.name].count + 1 if entry.name in self.setbacks else 1
        rest = min(FIRST_REST_MS << min(count - 1, 20), LONGEST_REST_MS)
        self.setbacks[entry.name] = Setback(cause, count, self._hall.now() + rest)
        log.warning("the hosted engine of %s lost a turn: %s", entry.name, cause)

    async def _take(self, turn: Turn, entry: Entry) -> None:
        key = entry.name, secrets.token_hex(16)
        self._passes[key], report = entry, None
        try:
            report = await self._run_job(entry, key[1])
        except (UserError, WorkLost) as error:
            self._end(entry, str(error))
        finally:
            self._passes.pop(key, None)
        game = turn.games.get(entry.name)
        self._end(entry, None if game else f"it did not start:\n{report.log if report else ''}")
        await persistently(partial(self._note_the_end, turn, entry, report))
        del self.current[entry.name], self._over[entry.name]

    async def _run_job(self, entry: Entry, password: str) -> jobs.GameReport | None:
        settings, version = self._hall.settings.hosting, entry.version
        job = jobs.GameJob(
            Credentials(*self.address, entry.name, password),
            version.label,
            version.run,
            await self._store.versions.built(version),
            Quota(settings.memory_mb, settings.disk_mb),
            terms_set_by(self._hall.settings.course).variant,
        )
        running = self._tasks.start(self._runner.run("hosted", partial(jobs.play, job)))
        over = self._tasks.start(self._over[entry.name].wait())
        await asyncio.wait([running, over], return_when=asyncio.FIRST_COMPLETED)
        over.cancel()
        if entry.name in self.current[entry.name].games:
            await asyncio.wait([running], timeout=REPORT_SECONDS)
        running.cancel()
        await asyncio.wait([running])
        return None if running.cancelled() else cast(jobs.GameReport, running.result())

    async def _note_the_end(self, turn: Turn, entry: Entry, report: jobs.GameReport | None) -> None:
        versions, key = self._store.versions, entry.version.account_id
        if game := turn.games.get(entry.name):
            while game.record.outcome is None:  # until it is committed, it is not counted
                await asyncio.sleep(0.05)
            if game.record.status is Status.FINISHED:
                self.setbacks.pop(entry.name, None)
                self.usual_ms += (self._hall.now() - turn.began - self.usual_ms) / 10
                asked = turn.bot if turn.bot == entry.wishes.bot else None
                await versions.note_game(key, game.record.id, *report or (0, ""), asked)
        await self._entries.reload(key)
