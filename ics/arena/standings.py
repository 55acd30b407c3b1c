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

COLUMNS = (
    *("rank", "name", "elo", "margin", "score", "games", "wins", "draws", "losses"),
    *("time", "crash", "hang", "illegal"),
)
CAUSES = {Ending.CRASH: "crash", Ending.HANG: "hang", Ending.ILLEGAL_MOVE: "illegal"}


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


class Standings:
    def __init__(self, entrants: Sequence[Entrant], sprt: Sprt | None = None) -> None:
        self.entrants = list(entrants)
        self.sprt = sprt
        self.passed: bool | None = None  # once given, the test's verdict stands
        self.games = 0
        # By places on the command line, the earlier first, and with that player's points.
        self._tallies: dict[tuple[int, int], PairScores] = defaultdict(PairScores)
        self._results: dict[Entrant, Counter[float]] = defaultdict(Counter)
        self._forfeits: dict[Entrant, Counter[str]] = defaultdict(Counter)

    def add(self, fixture: Fixture, verdict: Verdict) -> None:
        outcome = verdict.outcome
        self.games += 1
        for color, entrant in fixture.sides.items():
            self._results[entrant][outcome.score(color)] += 1
        if verdict.forfeit:
            culprit = fixture.sides[bool(outcome.side)]
            self._forfeits[culprit][CAUSES.get(outcome.ending, "time")] += 1
        white, black = map(self.entrants.index, (fixture.white, fixture.black))
        tally = self._tallies[min(white, black), max(white, black)]
        tally.add(fixture.opening_number, outcome.score(white < black))
        if self.sprt and self.passed is None:
            self.passed = self.sprt.verdict(tally.pairs())

    def running_score(self) -> str:
        """In a match of two, how the first player stands."""
        if len(self.entrants) > 2:
            return ""
        tally = self._tallies[0, 1]
        llr = f", LLR {self.sprt.llr(tally.pairs()):.2f}" if self.sprt else ""
        return f"{self.entrants[0].name} {wins_draws_losses(tally)}{llr}"

    def pairings(self) -> list[str]:
        """A line for each two players who have met."""
        lines = []
        for (one, other), tally in sorted(self._tallies.items()):
            low, high = (signed(elo(score)) for score in tally.interval())
            lines.append(
                f"{self.entrants[one].name} vs {self.entrants[other].name}:"
                f" {wins_draws_losses(tally)}, {tally.score:.1%},"
                f" Elo {signed(elo(tally.score))} (95%: {low} to {high})"
            )
        return lines

    def test_report(self) -> list[str]:
        if not self.sprt:
            return []
        pairs = self._tallies[0, 1].pairs()
        verdict = {True: "passed", False: "failed", None: "undecided"}[self.passed]
        return [
            f"SPRT [{self.sprt.elo0:g}, {self.sprt.elo1:g}] {verdict} after {self.games} games:"
            f" LLR {self.sprt.llr(pairs):.2f} (bounds +/-{self.sprt.bound:.2f}), pairs {pairs}"
        ]

    def table(self) -> list[Row]:
        anchor = next((e for e in self.entrants if e.elo is not None), self.entrants[-1])
        rated = ratings(self._tallies, self.entrants.index(anchor))
        places = sorted(range(len(self.entrants)), key=lambda p: -rated.get(p, (-math.inf,))[0])
        rows: list[Row] = []
        for rank, place in enumerate(places, 1):
            entrant = self.entrants[place]
            results = self._results[entrant]
            row: dict[str, object] = {"rank": rank, "name": entrant.name, "games": results.total()}
            row |= {"wins": results[1], "draws": results[0.5], "losses": results[0]}
            row |= {cause: self._forfeits[entrant][cause] for cause in ("time", *CAUSES.values())}
            if results.total():
                row["score"] = round(100 * (results[1] + results[0.5] / 2) / results.total(), 1)
            if place in rated:
                above, margin = rated[place]
                row |= {"elo": round(above + (anchor.elo or 0)), "margin": round(margin)}
            rows.append(row)
        return rows


def wins_draws_losses(tally: PairScores) -> str:
    points = tally.points
    return f"+{points.count(1)} ={points.count(0.5)} -{points.count(0)}"
