"""Hosting as its users meet it: handing in, the build, and what an owner can ask for."""

import asyncio
import contextlib
import logging
import math
from collections.abc import Iterator
from functools import partial

from ics.bots.thinker import cores
from ics.core.account import Account
from ics.core.hall import Hall
from ics.core.terms import terms_set_by
from ics.drivers.folder import digest
from ics.errors import Busy, Forbidden, UserError, WorkLost, suggestion
from ics.hosting import jobs
from ics.hosting.archive import read_submission, to_zip
from ics.hosting.entries import Entries, Entry
from ics.hosting.runner import Runner
from ics.hosting.sandbox import Quota
from ics.hosting.turns import Turns
from ics.runtime.tasks import TaskSet
from ics.store.database import persistently
from ics.store.store import Store
from ics.store.versions import BuildStatus, Version
from ics.text.typed import counted
from ics.tournaments.director import Director

log = logging.getLogger(__name__)

STEP_MS, RELOAD_MS = 250, 30_000  # the shell may change the roster, and a deadline may pass
BUILD_TRIES, SLOTS_FOR_A_BUILD = 3, 4
MOST_GAMES_ASKED = 20
OFF = "this server hosts no engines"


class Hosting:
    def __init__(self, hall: Hall, store: Store, director: Director, runner: Runner) -> None:
        self._hall, self._store, self.runner = hall, store, runner
        self.enabled = hall.settings.hosting.enabled
        self.entries = Entries(hall, store)
        self.turns = Turns(hall, store, director, runner, self.entries)
        self._unbuilt: dict[tuple[int, int], Version] = {}
        self._building: set[tuple[int, int]] = set()
        self._built = asyncio.Condition()
        self._handing_in: set[Account] = set()
        self._tasks, self._reloaded_at = TaskSet(), 0
        self._told: tuple[bool, str | None] = False, None

    async def start(self, host: str, port: int) -> None:
        """Goes on from where a stop left it. Jobs reach the server at that address."""
        self.turns.address = host, port
        self._unbuilt = {(v.account_id, v.number): v for v in await self._store.versions.unbuilt()}
        await self.entries.reload()
        if (
            self._hall.settings.hosting.slots > cores()
            and not self._hall.settings.cluster.scheduler
        ):
            log.warning("hosting: there are more slots than cores, so engines will share them")
        self.runner.start()
        self._step()

    async def close(self) -> None:
        self._timer.cancel()
        await asyncio.gather(self._tasks.cancel(), self.turns.close())
        await self.runner.close()

    def check_may_read(self, reader: Account, owner: Account) -> None:
        if not (reader is owner or reader.staff or (reader.team and reader.team == owner.team)):
            raise Forbidden("only its owner, their team and the staff can see an engine")

    def teammates_of(self, owner: Account) -> list[str]:
        """The handles of those who have an engine."""
        others = (entry.account for entry in self.entries.values() if entry.account is not owner)
        return [other.name for other in others if owner.team and other.team == owner.team]

    @contextlib.contextmanager
    def receiving(self, account: Account) -> Iterator[None]:
        """One upload at a time for each account, since each is held in memory."""
        if account in self._handing_in:
            raise Busy("Another submission of yours is still arriving. Try again shortly.")
        self._handing_in.add(account)
        try:
            yield
        finally:
            self._handing_in.remove(account)

    async def check_may_hand_in(self, account: Account) -> None:
        if not self.enabled:
            raise Forbidden(OFF)
        outsider = account.team is None and not account.staff
        if outsider and any(s.enrolled for s in (await self._store.roster.register()).students):
            raise Forbidden("this server hosts only the engines of its class and staff")

    async def hand_in(self, account: Account, filename: str, data: bytes) -> Version:
        """It is kept even while nothing can be built, so that it counts as in time."""
        assert account.id
        when, store = self._hall.wall(), self._store
        submission = await asyncio.to_thread(read_submission, filename, data)
        hashed, source = await asyncio.to_thread(
            lambda: (digest(submission.files), to_zip(submission.files))
        )
        name, run = submission.manifest.name or account.name, submission.manifest.run
        name = f"{name} {submission.manifest.version}".strip()
        number = await store.versions.add(account.id, hashed, name, run, source, when)
        log.info("%s handed in version %d", account.name, number)
        version: Version = await asyncio.shield(self._tasks.start(self._take_up(account, number)))
        return version

    async def _take_up(self, account: Account, number: int) -> Version:
        """Outside the request, which must not be turned away once its submission is stored."""
        version = await persistently(partial(self.version, account, number))
        if version.status == BuildStatus.WAITING:
            self._unbuilt[version.account_id, number] = version
        await persistently(partial(self.entries.reload, version.account_id))
        return version

    async def version(self, owner: Account, number: int) -> Version:
        own = await self._store.versions.of(owner.id or 0)
        if not 1 <= number <= len(own):
            raise UserError(f"{owner.name} has no version {number}")
        return own[number - 1]

    async def wait_for_build(self, version: Version, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds), self._built:
                await self._built.wait_for(lambda: version[:2] not in self._unbuilt)

    async def use(self, actor: Account, owner: Account, number: int) -> None:
        """Goes back to an earlier version."""
        entry, version = await self._changeable(actor, owner), await self.version(owner, number)
        if version.status != BuildStatus.ACCEPTED:
            raise UserError(f"version {number} has not been accepted")
        if number != entry.version.number:
            await self._store.versions.choose(version, self._hall.wall())
        await self._changed(actor, owner, f"use {number}")

    async def pause(self, actor: Account, owner: Account, *, paused: bool) -> None:
        """A game in progress is played out."""
        entry = await self._changeable(actor, owner)
        await self._store.versions.wish(entry.version.account_id, paused=paused)
        await self._changed(actor, owner, "pause" if paused else "resume")

    async def ask_for_games(self, actor: Account, owner: Account, typed: str, games: int) -> None:
        """In place of any that were asked for before. They take their turns like any other."""
        entry, house = await self._changeable(actor, owner), self._hall.settings.house_bots
        bots = {name.lower(): name for name, bot in house.items() if "chess" in bot.plays}
        if typed.lower() not in bots:
            hint = suggestion(typed, bots.values())
            raise UserError(f"no house bot called {typed[:40]} plays chess.{hint}")
        if not 0 <= games <= MOST_GAMES_ASKED:
            raise UserError(f"you can ask for up to {MOST_GAMES_ASKED} games")
        bot = bots[typed.lower()]
        await self._store.versions.wish(entry.version.account_id, bot=bot, games=games)
        await self._changed(actor, owner, f"play {bot} {games}")

    def state_of(self, owner: Account, waiting: list[Entry] | None = None) -> str:
        """Whether the engine is playing, or when its turn will come."""
        entry, turn = self.entries.get(owner.name), self.turns.current.get(owner.name)
        if turn:
            game = turn.games.get(owner.name)
            rival = game and game.record.opponent_of(owner.name).name
            then = ", and will then pause" if entry and entry.paused else ""
            return (f"playing {rival}" if game else "about to play") + then
        if not self.enabled or not entry:
            return "not playing: " + ("no version stands" if self.enabled else OFF)
        if obstacle := self.turns.obstacle(entry):
            return obstacle
        if not self.runner.slots:
            return f"waiting for a machine{f': {self.runner.fault}' if self.runner.fault else ''}"
        waiting = self.turns.waiting() if waiting is None else waiting
        if entry not in waiting:
            return f"waiting for {entry.bot or 'the pool'}, which is not there just now"
        place = waiting.index(entry) + 1
        if place <= self.runner.slots - len(self.turns.current):
            return "about to play"
        minutes = math.ceil(place * self.turns.usual_ms / self.runner.slots / 60_000)
        return f"number {place} in the queue, and should play within {counted(minutes, 'minute')}"

    async def _changeable(self, actor: Account, owner: Account) -> Entry:
        if not self.enabled:
            raise Forbidden(OFF)
        if actor is not owner and not actor.staff:
            raise Forbidden("only its owner and the staff can change an engine")
        await self.entries.reload(owner.id or -1)
        if not (entry := self.entries.get(owner.name)):
            raise UserError(f"{owner.name} has no version that plays")
        if entry.frozen:
            raise Forbidden(f"the deadline has passed, so version {entry.version.number} plays on")
        return entry

    async def _changed(self, actor: Account, owner: Account, action: str) -> None:
        if actor is not owner:
            self._hall.ledger.audit(actor.name, self._hall.wall(), f"engine {owner.name} {action}")
        self.turns.setbacks.pop(owner.name, None)
        reload = partial(self.entries.reload, owner.id or -1)
        await asyncio.shield(self._tasks.start(persistently(reload)))

    def _step(self) -> None:
        hall, runner = self._hall, self.runner
        self._timer = hall.call_later(STEP_MS, self._step)
        if (state := (bool(runner.slots), runner.fault)) != self._told:
            self._told = state
            if runner.slots or runner.fault:
                news = (
                    counted(runner.slots, "slot")
                    if runner.slots
                    else f"nothing, since {runner.fault}"
                )
                log.log(logging.INFO if runner.slots else logging.WARNING, "hosting: %s", news)
        deadline = hall.settings.course.deadline or 0
        just_passed = 0 <= (hall.wall() - deadline) * 1000 < hall.now() - self._reloaded_at
        if just_passed or hall.now() - self._reloaded_at > RELOAD_MS:
            self._reloaded_at = hall.now()
            self._tasks.start(persistently(self.entries.reload))
        for key in [key for key in self._unbuilt if key not in self._building]:
            if runner.slots and len(self._building) <= runner.slots // SLOTS_FOR_A_BUILD:
                self._building.add(key)
                self._tasks.start(self._build(self._unbuilt[key]))
            else:
                runner.ask_for_more()
        self.turns.step()

    async def _build(self, version: Version) -> None:
        store, settings = self._store, self._hall.settings
        quota, key = Quota(settings.hosting.memory_mb, settings.hosting.disk_mb), version[:2]
        source = await persistently(partial(store.versions.source, version))
        variant = terms_set_by(settings.course).variant
        work = partial(jobs.build, source, quota, settings.hosting.build_seconds, variant)
        for _ in range(BUILD_TRIES):
            try:
                built: jobs.Build = await self.runner.run("build", work)
                break
            except (UserError, WorkLost) as error:
                log.warning("a build was lost: %s", error)
                built = jobs.Build(None, f"The server failed ({error}). Hand it in again.")
        await persistently(
            partial(store.versions.finish, version, *built, settings.course.computers)
        )
        account = await persistently(partial(store.accounts.find, version.account_id))
        self.turns.setbacks.pop(account.name, None)
        await persistently(partial(self.entries.reload, version.account_id))
        del self._unbuilt[key]
        self._building.remove(key)
        async with self._built:
            self._built.notify_all()
