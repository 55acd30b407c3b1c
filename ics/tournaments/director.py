"""Runs the tournaments: starts each game when its players are free, and forfeits the absent.

Whatever is decided here takes effect only once it is committed, as a game's result does. So
after a crash, the stored games and forfeits tell where each tournament stood.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import chess

from ics.core.arrivals import SETUP_MS
from ics.core.events import Event, GameEnded, Notice, PresenceChanged, Topic
from ics.core.hall import Hall
from ics.core.player import Player
from ics.core.record import GameRecord
from ics.core.timers import Alarm
from ics.rules.outcome import Ending, Outcome, Status
from ics.store.database import persistently
from ics.tournaments.storage import Tournaments
from ics.tournaments.tournament import Match, Pair, Result, Tournament

log = logging.getLogger(__name__)

STARTS_AT_ONCE = 32  # the other games of a round follow after any moves that are waiting
ABORT = Outcome(Ending.ADJUDICATED_ABORT)


class Excuse(Enum):
    ABSENT = auto()
    BUSY = auto()


@dataclass(slots=True)
class MatchState:
    """Where a match of the current round is played."""

    next_game_at: int
    game: GameRecord | None = None
    """Begun and without a result: live, interrupted, or being settled."""
    waiting: dict[tuple[str, Excuse], int] = field(default_factory=dict)
    """When the wait for each player runs out."""


@dataclass(slots=True)
class Running:
    tournament: Tournament
    round: int = 0
    boards: dict[Pair, MatchState] = field(default_factory=dict)
    saving: int = 0
    """The number of changes that are not yet committed. No game starts until they are."""


class Director:
    def __init__(self, hall: Hall, store: Tournaments) -> None:
        self._hall, self.store = hall, store
        self._running: dict[int, Running] = {}
        self._called: set[Player] = set()
        self._starts_left = 0
        self._alarm = Alarm(hall, self.step)
        self._saving = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        for topic in (Topic.GAME_ENDS, Topic.PRESENCE):
            hall.events.audience[topic].add(self)

    async def take_up(self) -> None:
        """Goes on with the tournaments that were running when the server stopped."""
        for tournament in await self.store.running():
            self._enter_round(self._running.setdefault(tournament.id, Running(tournament)))
        for record in self._hall.adjournments.all():
            if board := self._board_of(record):
                board.game = record
            elif record.terms.tournament:  # forfeited or cancelled, just before a crash
                self._abort(record)
        self.step()

    async def start(self, draft: Tournament) -> Tournament:
        tournament = await self.store.create(draft)
        self._running[tournament.id] = Running(tournament)
        self.step()
        return tournament

    def running(self, number: int) -> Tournament | None:
        return self._running[number].tournament if number in self._running else None

    def due(self) -> list[Pair]:
        """Those who are to play each other next, and have not begun."""
        return [
            match.pair
            for running in self._running.values()
            for match in running.tournament.rounds()[-1].matches
            if (board := running.boards.get(match.pair)) and not (match.over or board.game)
        ]

    async def withdraw(self, number: int, name: str) -> None:
        """A game in progress is played out; the rest are forfeited."""
        await self._amend(
            self._running[number], lambda t: replace(t, withdrawn=t.withdrawn | {name})
        )

    async def cancel(self, number: int) -> None:
        await self._end(self._running[number], "is cancelled")

    async def flush(self) -> None:
        """Returns once all that has been decided is committed."""
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def close(self) -> None:
        self._alarm.cancel()
        for task in self._tasks:
            task.cancel()
        await self.flush()

    def receive(self, event: Event) -> None:
        match event:
            case GameEnded(record=record, outcome=outcome):
                self._note_the_end(record, outcome)
                names = {record.white.name, record.black.name}
            case PresenceChanged(player=player):
                names = {player.name}
            case _:
                return
        if any(names.intersection(each.tournament.entrants) for each in self._running.values()):
            self.step()

    def _board_of(self, record: GameRecord) -> MatchState | None:
        running = self._running.get(record.terms.tournament or 0)
        pair = frozenset((record.white.name, record.black.name))
        return running.boards.get(pair) if running else None

    def _note_the_end(self, record: GameRecord, outcome: Outcome) -> None:
        board = self._board_of(record)
        if board is None or outcome.status is Status.INTERRUPTED:
            return
        board.game, board.next_game_at = None, self._after_a_pause()
        board.waiting.clear()
        if outcome.status is Status.FINISHED:
            players, score = (record.white.name, record.black.name), outcome.score(chess.WHITE)
            running = self._running[record.terms.tournament or 0]
            running.tournament.add(Result(record.id, *players, score))

    def step(self) -> None:
        """Does all that is due, and sets the alarm for the next thing that will be."""
        if self._hall.games.closed:
            return
        for player in self._called:
            player.called = False
        self._called.clear()
        self._starts_left = STARTS_AT_ONCE
        times = [time for each in self._running.values() for time in self._direct(each)]
        if times:
            self._alarm.set(min(times))

    def _direct(self, running: Running) -> Iterator[int]:
        """Yields the times at which to look again."""
        matches, forfeits = self._enter_round(running), {}
        for match in matches:
            board = running.boards[match.pair]
            if board.game and board.game not in self._hall.adjournments:
                board.waiting.clear()
                continue
            self._keep_time(match, board)
            late = {name for (name, _), end in board.waiting.items() if end <= self._hall.now()}
            if out := match.pair & (running.tournament.withdrawn | late):
                forfeits[match.pair] = out
            else:
                yield from board.waiting.values()
                yield from self._seat(running, match, board)
        if running.saving:
            return
        if forfeits:
            self._in_background(running, self._forfeit(running, forfeits))
            for pair in forfeits:
                self._abort(running.boards[pair].game)
        elif not matches:
            winners = running.tournament.winners()
            news = f"is won by {_some(winners)}" if winners else "ends with no winner"
            self._in_background(running, self._end(running, news))

    def _enter_round(self, running: Running) -> list[Match]:
        """The matches that are still to be decided in the current round."""
        tournament = running.tournament
        current = tournament.rounds()[-1]
        matches = [match for match in current.matches if not match.over]
        if current.number != running.round:
            running.round = current.number
            running.boards = {match.pair: MatchState(self._after_a_pause()) for match in matches}
            title = f"Tournament {tournament.id}, round {current.number}"
            for match in matches:
                for name in match.players:
                    self._notify(name, f"{title}: you play {match.opponent_of(name)}.")
            for name in current.byes:
                self._notify(name, f"{title}: you have a bye.")
        return matches

    def _keep_time(self, match: Match, board: MatchState) -> None:
        settings, now = self._hall.settings.tournaments, self._hall.now()
        patience = {Excuse.ABSENT: settings.absent_seconds, Excuse.BUSY: settings.busy_seconds}
        board.waiting = {
            (name, excuse): board.waiting.get((name, excuse), now + round(patience[excuse] * 1000))
            for name in match.players
            if (excuse := self._excuse(name))
        }

    def _excuse(self, name: str) -> Excuse | None:
        """Why a player cannot sit down now, if that is their own doing."""
        if name in self._hall.settings.house_bots:  # which log in once the engine is ready
            return None
        player = self._hall.presence.get(name)
        if player is None:  # a hosted engine waits for a slot, which is not its doing
            return None if name in self._hall.presence.hosted else Excuse.ABSENT
        return Excuse.BUSY if player.game and not player.game.terms.tournament else None

    def _seat(self, running: Running, match: Match, board: MatchState) -> Iterator[int]:
        hall = self._hall
        players = [player for name in match.players if (player := hall.presence.get(name))]
        if len(players) < 2:
            return
        if any(p.name in hall.presence.hosted and not (p.hosted or p.engine) for p in players):
            yield hall.now() + SETUP_MS  # its owner is here, but it is the engine that plays
            return
        for player in players:
            if not player.house:  # or each could begin another game while waiting for the other
                player.called = True
                self._called.add(player)
        if board.game or running.saving:  # an interrupted game resumes by itself
            return
        if hall.now() < board.next_game_at:
            yield board.next_game_at
        elif hall.results.fault or not all(player.ready for player in players):
            yield hall.now() + SETUP_MS
        elif self._starts_left == 0:
            yield hall.now()
        elif all(player.free for player in players):
            self._starts_left -= 1
            if (match.next_white or hall.rng.choice(match.players)) != match.first:
                players.reverse()
            game = hall.games.start(players[0], players[1], running.tournament.terms)
            board.game = game.record
            if match.next_white is None:
                hall.games.tell_table(
                    game, "This game decides the match. A draw wins it for Black."
                )

    def _abort(self, record: GameRecord | None) -> None:
        hall = self._hall
        if record and (game := hall.games.live.get(record.id)):
            hall.games.end(game, ABORT)
        elif record and record in hall.adjournments:
            hall.adjournments.decide(record, ABORT, {}, lambda: None)

    async def _forfeit(self, running: Running, forfeits: dict[Pair, frozenset[str]]) -> None:
        await self._amend(running, lambda t: replace(t, forfeits=t.forfeits | forfeits))
        for pair, absent in forfeits.items():
            news = f"Tournament {running.tournament.id}: forfeit by {_some(sorted(absent))}."
            log.info("%s", news)
            for name in pair:
                self._notify(name, news)

    async def _end(self, running: Running, news: str) -> None:
        hall, number = self._hall, running.tournament.id
        await self._amend(running, lambda t: replace(t, ended_at=hall.wall()))
        for board in running.boards.values():
            self._abort(board.game)
        log.info("tournament %d %s", number, news)
        hall.broadcast(
            hall.presence, Notice(f'Tournament {number} {news}. See "tournament {number}".')
        )

    async def _amend(self, running: Running, change: Callable[[Tournament], Tournament]) -> None:
        running.saving += 1
        try:
            async with self._saving:
                amended = change(running.tournament)  # shares the results, which may yet grow
                await persistently(lambda: self.store.save(amended))
                running.tournament = amended
            if amended.ended_at is not None:
                self._running.pop(amended.id, None)
        finally:
            running.saving -= 1
        self.step()

    def _in_background(self, running: Running, work: Coroutine[None, None, None]) -> None:
        def done(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if task.cancelled():
                work.close()
            elif error := task.exception():
                log.error("tournament %d has stalled", running.tournament.id, exc_info=error)
            else:
                running.saving -= 1
                self.step()

        running.saving += 1
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(done)

    def _after_a_pause(self) -> int:
        return self._hall.now() + round(self._hall.settings.tournaments.pause_seconds * 1000)

    def _notify(self, name: str, text: str) -> None:
        if player := self._hall.presence.get(name):
            self._hall.notify(player, text)


def _some(names: list[str]) -> str:
    return " and ".join(names) if len(names) <= 3 else f"{len(names)} players"
