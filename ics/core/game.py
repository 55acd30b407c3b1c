"""One game in play: its position, its clock and the rules that bind the two."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import chess

from ics.core.events import PLAYING, Role, View
from ics.core.player import Player, Receiver
from ics.core.record import GameRecord, Ply, clocks_after
from ics.core.timers import Alarm, TimeSource
from ics.rules.clock import GameClock, LagQuota
from ics.rules.outcome import Ending, Outcome
from ics.rules.position import GamePosition
from ics.settings import PlaySettings

if TYPE_CHECKING:
    from ics.core.offer import GameRequest

LONGEST_PAUSE_MS = 10 * 60_000  # so that neither player can hold the other in a game


class Game:
    def __init__(
        self,
        number: int,
        record: GameRecord,
        position: GamePosition,
        players: dict[chess.Color, Player],
        rules: PlaySettings,
        time: TimeSource,
        on_deadline: Callable[[Game], None],
    ) -> None:
        self.number, self.record, self.players = number, record, players
        self.terms, self._timed = record.terms, record.terms.timed
        self.position = position
        self.strength = sum(side.points or 0 for side in record.sides.values())
        """Both ratings together, by which the best games are picked out for spectators."""
        self.turn = self.position.board.turn
        increments = {color: self.terms.clock_of(color).increment * 1000 for color in chess.COLORS}
        self.clock = GameClock(record.clocks, increments)
        self.paused_until: int | None = None
        """While both clocks stand still by agreement. Moves can be made meanwhile."""
        self.observers: set[Player] = set()
        self.spectators: set[Receiver] = set()
        """Those who watch without being logged in."""
        self.requests: list[GameRequest] = []
        self.settling = False
        """Whether the game has ended, and waits for that to be committed."""
        self._first_move_ms = round(rules.first_move_seconds * 1000)
        self._lag = {c: LagQuota(rules.lag_credit_ms, rules.lag_reserve_ms) for c in chess.COLORS}
        self._gifts: dict[tuple[int, chess.Color], int] = {}
        """The time that was added, by after how many plies and to whom."""
        self._time = time
        self._alarm = Alarm(time, lambda: on_deadline(self))
        self.begin_turn(time.now())

    @property
    def both_have_moved(self) -> bool:
        return len(self.record.plies) >= 2

    def color_of(self, player: Player) -> chess.Color:
        return self.players[chess.WHITE] is player

    def opponent_of(self, player: Player) -> Player:
        return self.players[not self.color_of(player)]

    def role_of(self, player: Player) -> Role:
        if self in player.games:
            return PLAYING[self.color_of(player)]
        return Role.OBSERVER if player in self.observers else Role.ONLOOKER

    def view(self) -> View:
        sides, plies = self.record.sides, self.record.plies
        clock, now = self.clock, self._time.now()
        return View(
            self.number,
            sides[chess.WHITE].name,
            sides[chess.BLACK].name,
            self.terms,
            self.position.diagram,
            clock.remaining(chess.WHITE, now),
            clock.remaining(chess.BLACK, now),
            plies[-1].spent if plies else 0,
            clock.running,
        )

    def deadline(self) -> int:
        """When the side to move of a timed game has lost, even with lag; or when a pause ends."""
        clock, turn = self.clock, self.turn
        if not clock.running:
            return self.paused_until or clock.turn_began + self._first_move_ms
        lag = self._lag[turn].available if self.players[turn].timeseal else 0
        return clock.turn_began + clock.banked[turn] + lag

    def overdue(self) -> bool:
        return self._timed and not self.paused_until and self._time.now() >= self.deadline()

    def outcome_on_time(self) -> Outcome:
        """What it means that the side to move is overdue."""
        if self.both_have_moved:
            return self.position.outcome_on_time()
        return Outcome(Ending.NO_SHOW if self.terms.binding else Ending.NO_SHOW_ABORT, self.turn)

    def play(self, move: chess.Move, claimed: int | None) -> bool:
        """Plays a legal move, unless it comes too late. `claimed` is the client's own timing."""
        clock, turn, now = self.clock, self.turn, self._time.now()
        spent = now - clock.turn_began
        if claimed is not None:
            spent -= self._lag[turn].forgive(spent, claimed)
        if not clock.running and self._timed:
            if spent >= self._first_move_ms and not self.paused_until:
                return False
            spent = 0
        if not clock.charge(spent):
            return False
        self.position.push(move)
        self.record.plies.append(Ply(move, spent, clock.banked[turn]))
        self.begin_turn(now)
        return True

    def take_back(self, plies: int) -> None:
        self.position.take_back(plies)
        del self.record.plies[self.position.plies :]
        for index in range(self.position.plies, self.position.plies + plies + 1):
            self.record.thoughts.pop(index, None)
        self.turn = self.position.board.turn
        self.clock.banked.update(clocks_after(self.terms, self.record.plies, self.turn))
        played = len(self.record.plies)
        for given_at, color in sorted(key for key in self._gifts if key[0] >= played - 1):
            own_last_ply = played - (2 if color == self.turn else 1)
            if given_at > own_last_ply:  # so the clock kept with that ply does not have it
                self._give(min(given_at, played), color, self._gifts.pop((given_at, color)))
        self.begin_turn(self._time.now())

    def add_time(self, color: chess.Color, ms: int) -> None:
        self._give(len(self.record.plies), color, ms)
        self.watch_the_clock()

    def _give(self, ply: int, color: chess.Color, ms: int) -> None:
        self.clock.banked[color] += ms
        self._gifts[ply, color] = self._gifts.get((ply, color), 0) + ms

    def charge_stall(self, player: Player, ms: int) -> None:
        """A stall is on nobody's clock, unless it is the doing of the player to move."""
        if self.players[self.turn] is player and not self.settling:
            self.clock.turn_began -= ms
            self.watch_the_clock()

    def switch_sides(self) -> None:
        """The players change seats; each clock stays with its colour."""
        for seats in (self.players, self.record.sides, self._lag):
            seats[chess.WHITE], seats[chess.BLACK] = seats[chess.BLACK], seats[chess.WHITE]  # type: ignore[assignment]
        self.watch_the_clock()

    def set_paused(self, *, paused: bool) -> None:
        now = self._time.now()
        self.clock.stop(now)
        self.paused_until = now + LONGEST_PAUSE_MS if paused else None
        self.begin_turn(now)

    def begin_turn(self, now: int) -> None:
        self.turn = self.position.board.turn
        running = self._timed and len(self.record.plies) >= 2 and not self.paused_until
        self.clock.begin_turn(self.turn, now, running=running)
        self.watch_the_clock()

    def watch_the_clock(self) -> None:
        """Sets the alarm afresh, after anything that may have moved the deadline."""
        if self._timed and not self.settling:
            self._alarm.set(self.deadline())

    def stop(self, *, charge_turn: bool) -> None:
        self.settling = True
        self._alarm.retire()
        self.clock.stop(self._time.now() if charge_turn else self.clock.turn_began)
