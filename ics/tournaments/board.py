"""Where one match is played: it starts each game when both are free, and gives up on the absent."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto

from ics.core.arrivals import SETUP_MS
from ics.core.hall import Hall
from ics.core.record import GameRecord
from ics.core.timers import Alarm
from ics.rules.outcome import Ending, Outcome
from ics.tournaments.agenda import Agenda
from ics.tournaments.match import Match
from ics.tournaments.tournament import Tournament

ABORT = Outcome(Ending.ADJUDICATED_ABORT)


class Excuse(Enum):
    ABSENT = auto()
    BUSY = auto()


class Board:
    def __init__(
        self,
        hall: Hall,
        agenda: Agenda,
        tournament: Tournament,
        match: Match,
        give_up: Callable[["Board", frozenset[str]], None],
    ) -> None:
        self._hall, self._agenda, self._tournament = hall, agenda, tournament
        self.match, self._give_up = match, give_up
        self._terms = replace(tournament.terms, round=match.round)
        self.game: GameRecord | None = None
        """Begun and without a result: live, interrupted, or being settled."""
        self.waiting: dict[tuple[str, Excuse], int] = {}
        """When the wait for each player runs out."""
        self.closed = self._announced = False
        self._alarm = Alarm(hall, self.wake)
        self.rest()

    def wake(self) -> None:
        self._agenda.wake(self)

    def rest(self) -> None:
        """Before each game."""
        pause = round(self._hall.settings.tournaments.pause_seconds * 1000)
        self.game, self.waiting, self.next_game_at = None, {}, self._hall.now() + pause
        self.wake()

    def close(self) -> None:
        self.closed, self.waiting = True, {}
        self._alarm.retire()
        self._call(False)

    def step(self) -> None:
        if self.closed:
            return
        if not self._announced and not self.game:
            self._announce()
        hall, tournament = self._hall, self._tournament
        if self.game and self.game not in hall.adjournments:
            self._wait({})
            return
        self._keep_time()
        out = {name for (name, _), end in self.waiting.items() if end <= hall.now()}
        out |= self.match.pair & tournament.withdrawn
        out |= set() if self.game else self.match.pair & tournament.paused
        if out:
            self._give_up(self, frozenset(out))
        elif times := [time for time in (*self.waiting.values(), self._seat()) if time is not None]:
            self._alarm.set(min(times))

    def _announce(self) -> None:
        self._announced, match = True, self.match
        title = f"Tournament {self._tournament.id}" + f", round {match.round}" * bool(match.round)
        for name in match.players:
            if player := self._hall.presence.get(name):
                self._hall.notify(player, f"{title}: you play {match.opponent_of(name)}.")

    def _keep_time(self) -> None:
        settings, now = self._hall.settings, self._hall.now()
        # An arena does not keep anyone waiting for long, since it has others for them to play.
        absent = settings.tournaments.absent_seconds if self.match.round else 0
        absent = absent or settings.play.reconnect_seconds * bool(self.game)
        patience = {Excuse.ABSENT: absent, Excuse.BUSY: settings.tournaments.busy_seconds}
        waiting = {}
        for name in self.match.players:
            if excuse := self._excuse(name):
                end = now + round(patience[excuse] * 1000)
                waiting[name, excuse] = self.waiting.get((name, excuse), end)
        self._wait(waiting)

    def _wait(self, waiting: dict[tuple[str, Excuse], int]) -> None:
        if waiting != self.waiting:
            self.waiting = waiting
            self._tournament.version += 1

    def _excuse(self, name: str) -> Excuse | None:
        """Why a player cannot sit down now, if that is their own doing."""
        if name in self._hall.settings.house_bots:  # which log in once the engine is ready
            return None
        player = self._hall.presence.get(name)
        if player is None:  # a hosted engine waits for a slot, which is not its doing
            return None if name in self._hall.presence.hosted else Excuse.ABSENT
        if not player.can_follow(replace(self._terms, fen=self._tournament.opening(self.match))):
            return Excuse.ABSENT
        return Excuse.BUSY if player.game and not player.game.terms.tournament else None

    def _seat(self) -> int | None:
        """Starts the next game if it can, or else says when to look again."""
        hall, match = self._hall, self.match
        players = [player for name in match.players if (player := hall.presence.get(name))]
        if len(players) < 2 or any(excuse is Excuse.ABSENT for _, excuse in self.waiting):
            self._call(False)
            return None
        if any(p.name in hall.presence.hosted and not (p.hosted or p.engine) for p in players):
            self._call(False)
            return hall.now() + SETUP_MS  # its owner is here, but it is the engine that plays
        self._call(True)  # or each could begin another game while waiting for the other
        if self.game:  # an interrupted game resumes by itself
            return None
        if hall.now() < self.next_game_at:
            return self.next_game_at
        if hall.results.fault or not all(player.ready for player in players):
            return hall.now() + SETUP_MS
        if all(player.free for player in players):
            if (match.next_white or hall.rng.choice(match.players)) != match.first:
                players.reverse()
            terms = replace(self._terms, fen=self._tournament.opening(match))
            game = hall.games.start(players[0], players[1], terms)
            self.game = game.record
            self._tournament.version += 1
            if match.next_white is None:
                hall.games.tell_table(
                    game, "This game decides the match. A draw wins it for Black."
                )
        return None

    def _call(self, wanted: bool) -> None:
        for name in self.match.players:
            self._agenda.call(name, self, wanted)


def abort(hall: Hall, record: GameRecord | None) -> None:
    if record and (game := hall.games.live.get(record.id)):
        hall.games.end(game, ABORT)
    elif record and record in hall.adjournments:
        hall.adjournments.decide(record, ABORT, {}, lambda: None)
