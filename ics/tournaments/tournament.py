"""A tournament as a plain value. Its rounds and standings follow from its games and forfeits.

Two entrants meet in one match at most, so the pair names the match. Since nothing else is kept,
there is no state that a crash could leave at odds with the stored games.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from ics.core.terms import Terms

TIE_BREAK_GAMES = 4  # in colour pairs, before the one game that must decide
MOST_NAMED = 18  # of joint winners, which keeps the line short enough for XBoard

Pair = frozenset[str]
Seats = Sequence[tuple[str | None, str | None]]


class System(StrEnum):
    ROUND_ROBIN = "round robin"
    KNOCKOUT = "knockout"


class Result(NamedTuple):
    game_id: int
    white: str
    black: str
    white_score: float

    def score(self, name: str) -> float:
        return self.white_score if name == self.white else 1 - self.white_score


@dataclass(frozen=True, slots=True)
class Match:
    first: str
    """Has White in the first game."""
    second: str
    length: int
    """The number of games, before any tie-break."""
    knockout: bool
    results: Sequence[Result] = ()
    absent: frozenset[str] = frozenset()
    """Those who have forfeited the rest of the match."""
    _scores: tuple[float, float] = field(init=False)

    def __post_init__(self) -> None:
        first = sum(result.score(self.first) for result in self.results)
        unplayed = max(0, self.length - len(self.results)) if self.absent else 0
        scores = (
            first + unplayed * (self.first not in self.absent),
            len(self.results) - first + unplayed * (self.second not in self.absent),
        )
        object.__setattr__(self, "_scores", scores)

    @property
    def players(self) -> tuple[str, str]:
        return self.first, self.second

    @property
    def pair(self) -> Pair:
        return frozenset(self.players)

    def opponent_of(self, name: str) -> str:
        return self.second if name == self.first else self.first

    def score(self, name: str) -> float:
        return self._scores[name != self.first]

    @property
    def over(self) -> bool:
        if self.absent:
            return True
        return self.winner is not None if self.knockout else len(self.results) >= self.length

    @property
    def winner(self) -> str | None:
        """Who goes through, in a knockout."""
        if self.absent:
            return next(iter(self.pair - self.absent), None)
        played = len(self.results)
        if played > self.length + TIE_BREAK_GAMES:
            decider = self.results[-1]
            return decider.white if decider.white_score == 1 else decider.black
        lead = self.score(self.first) - self.score(self.second)
        if abs(lead) <= max(self.length - played, played % 2):
            return None
        return self.first if lead > 0 else self.second

    @property
    def next_white(self) -> str | None:
        """None for the decider, in which a draw wins for Black, so that lots must be drawn."""
        played = len(self.results)
        return None if played == self.length + TIE_BREAK_GAMES else self.players[played % 2]


class Round(NamedTuple):
    number: int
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
    tie_break: float
    """Sonneborn-Berger in a round robin; in a knockout, the rounds survived."""


class Summary(NamedTuple):
    """What a list of tournaments shows of one."""

    id: int
    system: System
    size: int
    terms: Terms
    started_at: float
    ended_at: float | None
    state: str
    """Such as "round 2 of 5", "won by Ann" or "cancelled"."""


@dataclass(slots=True, eq=False)
class Tournament:
    id: int
    system: System
    terms: Terms
    match_games: int
    entrants: Sequence[str]
    """The top seed first."""
    started_at: float
    ended_at: float | None = None
    withdrawn: frozenset[str] = frozenset()
    forfeits: dict[Pair, frozenset[str]] = field(default_factory=dict)
    results: dict[Pair, list[Result]] = field(default_factory=dict)
    _past_rounds: list[Round] = field(default_factory=list)
    """Those that are over, and so cannot change."""

    def add(self, result: Result) -> None:
        pair = frozenset((result.white, result.black))
        self.results.setdefault(pair, []).append(result)
        if pair in self.forfeits:  # the game was being stored as its match was forfeited
            self._past_rounds.clear()

    @property
    def round_count(self) -> int:
        size = len(self.entrants)
        return (size - 1).bit_length() if self.system is System.KNOCKOUT else size - 1 + size % 2

    def rounds(self) -> list[Round]:
        """Those that have begun. A round begins when the one before is over."""
        return list(self.each_round())

    def each_round(self) -> Iterator[Round]:
        past = self._past_rounds
        for number in range(1, self.round_count + 1):
            if number > len(past):
                knockout = self.system is System.KNOCKOUT
                seats = self._bracket(number) if knockout else self._circle(number)
                if not (current := self._round(number, seats)).over:
                    yield current
                    return
                past.append(current)
            yield past[number - 1]

    @property
    def complete(self) -> bool:
        return self.rounds()[-1].over

    @property
    def cancelled(self) -> bool:
        return self.ended_at is not None and not self.complete

    def summary(self) -> Summary:
        if self.cancelled:
            state = "cancelled"
        elif self.complete:
            winners = self.winners()
            named = ", ".join(winners) if len(winners) <= MOST_NAMED else f"{len(winners)} players"
            state = f"won by {named or 'nobody'}"
        else:
            state = f"round {self.rounds()[-1].number} of {self.round_count}"
        size = len(self.entrants)
        return Summary(
            self.id, self.system, size, self.terms, self.started_at, self.ended_at, state
        )

    def crosstable(self) -> dict[str, dict[str, Match]]:
        """Each entrant's matches so far, by opponent."""
        table: dict[str, dict[str, Match]] = {name: {} for name in self.entrants}
        for each in self.rounds():
            for match in each.matches:
                table[match.first][match.second] = table[match.second][match.first] = match
        return table

    def standings(self) -> list[Placing]:
        table = self.crosstable()
        points = {name: sum(m.score(name) for m in table[name].values()) for name in table}
        if self.system is System.KNOCKOUT:
            tie_breaks = self._rounds_survived()
            merit = {name: (tie_breaks[name], 0.0) for name in table}
        else:
            tie_breaks = {
                name: sum(match.score(name) * points[other] for other, match in matches.items())
                for name, matches in table.items()
            }
            merit = {name: (points[name], tie_breaks[name]) for name in table}
        places: list[Placing] = []
        for rank, name in enumerate(sorted(table, key=merit.__getitem__, reverse=True), 1):
            if places and merit[places[-1].handle] == merit[name]:
                rank = places[-1].rank
            places.append(Placing(rank, name, points[name], tie_breaks[name]))
        return places

    def winners(self) -> list[str]:
        """Of a complete tournament. Nobody wins without a point, by byes alone."""
        first = [place for place in self.standings() if place.rank == 1 and place.points]
        if self.system is System.KNOCKOUT:
            return [place.handle for place in first if place.tie_break == self.round_count]
        return [place.handle for place in first]

    def _rounds_survived(self) -> dict[str, float]:
        survived = dict.fromkeys(self.entrants, 0.0)
        for each in self.rounds():
            for name in filter(None, (*each.byes, *(match.winner for match in each.matches))):
                survived[name] += 1
        return survived

    def _match(self, first: str, second: str) -> Match:
        pair, knockout = frozenset((first, second)), self.system is System.KNOCKOUT
        results, absent = tuple(self.results.get(pair, ())), self.forfeits.get(pair, frozenset())
        return Match(first, second, self.match_games, knockout, results, absent)

    def _round(self, number: int, seats: Seats) -> Round:
        matches = [self._match(one, other) for one, other in seats if one and other]
        byes = [name for seat in seats if None in seat for name in seat if name]
        return Round(number, matches, byes)

    def _circle(self, number: int) -> Seats:
        """One entrant keeps a seat, and the others move round by one each time."""
        first = [*self.entrants, *[None] * (len(self.entrants) % 2)]
        turned = len(first) - (number - 1)
        circle = [first[0], *first[turned:], *first[1:turned]]
        return [(circle[i], circle[~i]) for i in range(len(circle) // 2)]

    def _bracket(self, number: int) -> Seats:
        """The top seeds get the byes, and meet each other as late as can be."""
        seeds = [0]
        while len(seeds) < len(self.entrants):
            seeds = [seed for top in seeds for seed in (top, 2 * len(seeds) - 1 - top)]
        bracket = [self.entrants[seed] if seed < len(self.entrants) else None for seed in seeds]
        for past in self._past_rounds[: number - 1]:
            winners = {match.first: match.winner for match in past.matches}
            seats = zip(bracket[::2], bracket[1::2], strict=True)
            bracket = [winners[a] if a and b else a or b for a, b in seats]
        return list(zip(bracket[::2], bracket[1::2], strict=True))
