"""The games between two entrants in one round."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

TIE_BREAK_GAMES = 4  # in colour pairs, before the one game that must decide

Pair = frozenset[str]


class Result(NamedTuple):
    game_id: int
    white: str
    black: str
    white_score: float

    def score(self, name: str) -> float:
        return self.white_score if name == self.white else 1 - self.white_score

    @property
    def text(self) -> str:
        return {1: "1-0", 0.5: "a draw", 0: "0-1"}[self.white_score]


@dataclass(slots=True, eq=False)
class Match:
    first: str
    """Has White in the first game."""
    second: str
    length: int
    """The number of games, before any tie-break."""
    knockout: bool = False
    results: Sequence[Result] = ()
    absent: frozenset[str] = frozenset()
    """Those who have forfeited the rest of the match."""
    round: int | None = None
    pair: Pair = field(init=False)

    def __post_init__(self) -> None:
        self.pair = frozenset(self.players)

    @property
    def players(self) -> tuple[str, str]:
        return self.first, self.second

    def opponent_of(self, name: str) -> str:
        return self.second if name == self.first else self.first

    def score(self, name: str) -> float:
        forfeited = bool(self.absent) and name not in self.absent
        unplayed = max(0, self.length - len(self.results)) * forfeited
        return unplayed + sum([result.score(name) for result in self.results], 0.0)

    def corrected(self, game_id: int, white_score: float) -> "Match":
        results = [
            each._replace(white_score=white_score) if each.game_id == game_id else each
            for each in self.results
        ]
        return replace(self, results=results)

    @property
    def over(self) -> bool:
        if self.absent:
            return True
        return self.winner is not None if self.knockout else len(self.results) >= self.length

    @property
    def went_to_a_decider(self) -> bool:
        return len(self.results) > self.length + TIE_BREAK_GAMES

    @property
    def winner(self) -> str | None:
        """Who goes through, in a knockout."""
        if self.absent:
            return next(iter(self.pair - self.absent), None)
        if self.went_to_a_decider:
            decider = self.results[-1]
            return decider.white if decider.white_score == 1 else decider.black
        left = self.length - len(self.results)
        lead = self.score(self.first) - self.score(self.second)
        if abs(lead) <= (left if left >= 0 else left % 2):
            return None
        return self.first if lead > 0 else self.second

    @property
    def next_white(self) -> str | None:
        """None for the decider, in which a draw wins for Black, so that lots must be drawn."""
        played = len(self.results)
        return None if played == self.length + TIE_BREAK_GAMES else self.players[played % 2]
