"""A tournament as plain data: its entrants and pairings, and the results of its stored games.

Outside an arena two entrants meet in one match at most, so the pair names the match.
"""

import asyncio
import zlib
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from ics.core.terms import Origin, Terms
from ics.rules.variants import find_variant
from ics.tournaments.match import Match, Pair, Result
from ics.tournaments.regulations import Regulations

LATEST_GAMES = 20

Seats = Sequence[tuple[str | None, str | None]]
"""For each board, who has White first and who Black. One who sits alone has a bye."""


class Stage(StrEnum):
    SCHEDULED = "scheduled"
    RUNNING = "running"
    FINISHED = "finished"
    CANCELLED = "cancelled"


class Round(NamedTuple):
    number: int
    seats: Seats
    matches: Sequence[Match]
    byes: Sequence[str]

    @property
    def over(self) -> bool:
        return all(match.over for match in self.matches)


class Placing(NamedTuple):
    rank: int
    """Shared by those whom nothing separates."""
    handle: str
    points: float
    tie_breaks: tuple[float, ...]


@dataclass(slots=True)
class Tally:
    """What each entrant's games come to, without forfeits and byes."""

    points: Counter[str] = field(default_factory=Counter)
    """In halves."""
    games: Counter[str] = field(default_factory=Counter)
    whites: Counter[str] = field(default_factory=Counter)
    last_opponent: dict[str, str] = field(default_factory=dict)

    def count(self, result: Result, times: int = 1) -> None:
        self.whites[result.white] += times
        for name in (result.white, result.black):
            self.points[name] += times * int(2 * result.score(name))
            self.games[name] += times


@dataclass(slots=True, eq=False)
class Tournament:
    """The fields up to `book` are stored with it, and change only by `amend`."""

    id: int
    regulations: Regulations
    entrants: Sequence[str]
    """The top seed first."""
    started_at: float
    """Or when it is to start."""
    stage: Stage = Stage.SCHEDULED
    ended_at: float | None = None
    organiser: str | None = None
    ratings: Mapping[str, int] = field(default_factory=dict)
    """Those by which the entrants were seeded."""
    withdrawn: frozenset[str] = frozenset()
    barred: frozenset[str] = frozenset()
    """Those whom an organiser has taken out, and who cannot sign up again."""
    paused: frozenset[str] = frozenset()
    forfeits: Mapping[Pair, frozenset[str]] = field(default_factory=dict)
    corrections: Mapping[int, float] = field(default_factory=dict)
    """White's score, by the game's id."""
    book: Sequence[str] = ()
    """FENs."""

    rounds: list[Round] = field(default_factory=list)
    """Those that have been paired."""
    matches: dict[Pair, Match] = field(default_factory=dict)
    results: dict[Pair, list[Result]] = field(default_factory=dict)
    latest: deque[tuple[Pair, int]] = field(default_factory=lambda: deque(maxlen=LATEST_GAMES))
    """Where the last few stand in `results`."""
    tally: Tally = field(default_factory=Tally)
    version: int = 0
    """Goes up with each change."""
    standings: tuple[int, list[Placing]] = field(default_factory=lambda: (-1, []))
    """The last to be worked out, after the version that they are of."""
    ranking: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def title(self) -> str:
        return self.regulations.name or f"Tournament {self.id}"

    @property
    def terms(self) -> Terms:
        rules = self.regulations
        return Terms(
            rules.minutes,
            rules.increment,
            rules.rated,
            find_variant(rules.variant),
            origin=Origin.TOURNAMENT,
            tournament=self.id,
            event=self.title,
        )

    @property
    def ends_at(self) -> float | None:
        """When an arena pairs no more."""
        duration = self.regulations.duration
        return duration and self.started_at + 60 * duration

    def is_in(self, name: str) -> bool:
        return name in self.entrants and name not in self.withdrawn

    def round(self, number: int | None) -> Round | None:
        """That one, or else the latest."""
        asked = self.rounds[number - 1 : number] if number else []
        return next(iter(asked or self.rounds[-1:]), None)

    def match_between(self, one: str, other: str) -> Match | None:
        return self.matches.get(frozenset((one, other)))

    def amend(self, changes: Mapping[str, Any]) -> None:
        for name, value in changes.items():
            setattr(self, name, value)
        for pair, absent in changes.get("forfeits", {}).items():
            self.matches[pair].absent = absent
        self.version += 1

    def add_round(self, seats: Seats) -> None:
        rules, number, matches = self.regulations, len(self.rounds) + 1, []
        for one, other in seats:
            if one and other:
                match = Match(one, other, rules.games, rules.system == "knockout", round=number)
                match.results = self.results.setdefault(match.pair, [])
                match.absent = self.forfeits.get(match.pair, match.absent)
                self.matches[match.pair] = match
                matches.append(match)
        byes = [name for seat in seats if None in seat for name in seat if name]
        self.rounds.append(Round(number, seats, matches, byes))
        self.version += 1

    def add(self, result: Result) -> None:
        if result.game_id in self.corrections:
            result = result._replace(white_score=self.corrections[result.game_id])
        results = self.results.setdefault(pair := frozenset((result.white, result.black)), [])
        self.latest.append((pair, len(results)))
        results.append(result)
        self.tally.count(result)
        self.tally.last_opponent |= {result.white: result.black, result.black: result.white}
        self.version += 1

    def apply_correction(self, game_id: int, pair: Pair) -> Result:
        """Returns what it replaces."""
        results = self.results[pair]
        index = [result.game_id for result in results].index(game_id)
        self.tally.count(old := results[index], -1)
        results[index] = old._replace(white_score=self.corrections[game_id])
        self.tally.count(results[index])
        self.version += 1
        return old

    def latest_games(self) -> list[Match]:
        """Each as a match of its own, the last first."""
        results = [self.results[pair][index] for pair, index in reversed(self.latest)]
        return [Match(each.white, each.black, 1, results=[each]) for each in results]

    def opening(self, match: Match) -> str | None:
        """Two entrants play each twice running. In a round, all boards have the same ones."""
        if not self.book:
            return None
        if match.round:
            first = (match.round - 1) * -(-match.length // 2)
        else:
            first = zlib.crc32(" ".join(sorted(match.pair)).encode())
        return self.book[(first + len(self.results.get(match.pair, ())) // 2) % len(self.book)]
