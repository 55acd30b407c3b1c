"""The results so far, and the reports on them."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import chess

from ics.arena.entrants import Entrant
from ics.arena.referee import Verdict
from ics.arena.statistics import PairScores, Sprt, elo, ratings
from ics.rules.outcome import Ending
from ics.text.reports import Row

CAUSES = {Ending.CRASH: "crash", Ending.HANG: "hang", Ending.ILLEGAL_MOVE: "illegal"}
FORFEITS = ("time", *CAUSES.values())
RATING_COLUMNS = ("rank", "name", "elo", "margin", "score", "games", "wins", "draws", "losses")
COLUMNS = (*RATING_COLUMNS, *FORFEITS)


@dataclass(frozen=True)
class Fixture:
    """One game of the schedule."""

    number: int
    white: Entrant
    black: Entrant
    opening_number: int
    opening: chess.Board

    @property
    def sides(self) -> dict[chess.Color, Entrant]:
        return {chess.WHITE: self.white, chess.BLACK: self.black}


def signed(difference: float) -> str:
    return f"{difference:+}" if math.isinf(difference) else f"{round(difference):+}"


class Crosstable:
    """Who has scored what against whom. A player is known by their place among the names."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self.games = 0
        # By two places, the earlier first, and with that player's points.
        self.tallies: dict[tuple[int, int], PairScores] = defaultdict(PairScores)
        self.results: dict[int, Counter[float]] = defaultdict(Counter)

    def record(self, white: int, black: int, points: float, opening: int) -> None:
        """The points are White's. Games on the same opening are taken to hang together."""
        self.games += 1
        self.results[white][points] += 1
        self.results[black][1 - points] += 1
        tally = self.tallies[min(white, black), max(white, black)]
        tally.add(opening, points if white < black else 1 - points)

    def pairings(self) -> list[str]:
        """A line for each two players who have met."""
        lines = []
        for (one, other), tally in sorted(self.tallies.items()):
            low, high = (signed(elo(score)) for score in tally.interval())
            lines.append(
                f"{self.names[one]} vs {self.names[other]}:"
                f" {wins_draws_losses(tally)}, {tally.score:.1%},"
                f" Elo {signed(elo(tally.score))} (95%: {low} to {high})"
            )
        return lines

    def ranking(self, anchor: int, anchor_elo: float) -> dict[int, dict[str, object]]:
        """Each player's row, the strongest first."""
        rated, rows = ratings(self.tallies, anchor), {}
        # Rounded, so that equals keep their order whatever the fit's last digits.
        strength = {place: round(above, 3) for place, (above, _) in rated.items()}
        places = sorted(range(len(self.names)), key=lambda p: -strength.get(p, -math.inf))
        for rank, place in enumerate(places, 1):
            results = self.results[place]
            row: dict[str, object] = {"rank": rank, "name": self.names[place]}
            row |= {"games": results.total()}
            row |= {"wins": results[1], "draws": results[0.5], "losses": results[0]}
            if results.total():
                row["score"] = round(100 * (results[1] + results[0.5] / 2) / results.total(), 1)
            if place in rated:
                above, margin = rated[place]
                row |= {"elo": round(above + anchor_elo), "margin": round(margin)}
            rows[place] = row
        return rows


class Standings(Crosstable):
    """Those of a match, with its forfeits and its test."""

    def __init__(self, entrants: Sequence[Entrant], sprt: Sprt | None = None) -> None:
        super().__init__([entrant.name for entrant in entrants])
        self.entrants = list(entrants)
        self.sprt = sprt
        self.passed: bool | None = None  # once given, the test's verdict stands
        self._forfeits: dict[Entrant, Counter[str]] = defaultdict(Counter)

    def add(self, fixture: Fixture, verdict: Verdict) -> None:
        outcome = verdict.outcome
        white, black = map(self.entrants.index, (fixture.white, fixture.black))
        self.record(white, black, outcome.score(chess.WHITE), fixture.opening_number)
        if verdict.forfeit:
            culprit = fixture.sides[bool(outcome.side)]
            self._forfeits[culprit][CAUSES.get(outcome.ending, "time")] += 1
        if self.sprt and self.passed is None:
            self.passed = self.sprt.verdict(self.tallies[0, 1].pairs())

    def running_score(self) -> str:
        """In a match of two, how the first player stands."""
        if len(self.entrants) > 2:
            return ""
        tally = self.tallies[0, 1]
        llr = f", LLR {self.sprt.llr(tally.pairs()):.2f}" if self.sprt else ""
        return f"{self.entrants[0].name} {wins_draws_losses(tally)}{llr}"

    def test_report(self) -> list[str]:
        if not self.sprt:
            return []
        pairs = self.tallies[0, 1].pairs()
        verdict = {True: "passed", False: "failed", None: "undecided"}[self.passed]
        return [
            f"SPRT [{self.sprt.elo0:g}, {self.sprt.elo1:g}] {verdict} after {self.games} games:"
            f" LLR {self.sprt.llr(pairs):.2f} (bounds +/-{self.sprt.bound:.2f}), pairs {pairs}"
        ]

    def table(self) -> list[Row]:
        anchor = next((e for e in self.entrants if e.elo is not None), self.entrants[-1])
        return [
            row | {cause: self._forfeits[self.entrants[place]][cause] for cause in FORFEITS}
            for place, row in self.ranking(self.entrants.index(anchor), anchor.elo or 0).items()
        ]


def wins_draws_losses(tally: PairScores) -> str:
    points = tally.points
    return f"+{points.count(1)} ={points.count(0.5)} -{points.count(0)}"
