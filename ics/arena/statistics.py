"""From results to Elo. The unit is the pair of games on one opening, as these hang together."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

Z = 1.959964  # for 95%
ELO_PER_LOGIT = 400 / math.log(10)


def elo(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def expected_score(difference: float) -> float:
    return 1 / (1 + 10 ** (-difference / 400))


@dataclass
class PairScores:
    """One player's points against another, by opening."""

    by_opening: dict[int, list[float]] = field(default_factory=dict)

    def add(self, opening: int, points: float) -> None:
        self.by_opening.setdefault(opening, []).append(points)

    @property
    def points(self) -> list[float]:
        return [points for games in self.by_opening.values() for points in games]

    @property
    def games(self) -> int:
        return len(self.points)

    @property
    def score(self) -> float:
        return sum(self.points) / self.games

    def pairs(self) -> list[int]:
        """How many finished pairs brought 0, 1/2, 1, 3/2 and 2 points."""
        counts = Counter(2 * sum(games) for games in self.by_opening.values() if len(games) == 2)
        return [counts[half_points] for half_points in range(5)]

    def effective_games(self) -> float:
        """How many independent games without draws would tell as much as these do.

        Two imagined decisive games keep a few identical results from passing for certainty.
        """
        score = self.score
        seen = sum((sum(games) - len(games) * score) ** 2 for games in self.by_opening.values())
        if_independent = self.games * score * (1 - score)
        return self.games * (if_independent + 0.5) / (seen + 0.5)

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the score, which stays sound at 0% and 100%."""
        score, spread = self.score, Z**2 / self.effective_games()
        centre = (score + spread / 2) / (1 + spread)
        radius = math.sqrt(spread * score * (1 - score) + spread**2 / 4) / (1 + spread)
        return centre - radius if score > 0 else 0, centre + radius if score < 1 else 1


@dataclass(frozen=True)
class Sprt:
    """A sequential test of whether the first player is `elo0` or `elo1` stronger."""

    elo0: float
    elo1: float
    error_rate: float = 0.05  # of each kind

    @property
    def bound(self) -> float:
        return math.log((1 - self.error_rate) / self.error_rate)

    def llr(self, pairs: Sequence[int]) -> float:
        """The generalised log-likelihood ratio of the pair counts."""
        counts = [count or 1e-3 for count in pairs]  # so that any mean can be fitted
        return best_fit(counts, expected_score(self.elo1)) - best_fit(
            counts, expected_score(self.elo0)
        )

    def verdict(self, pairs: Sequence[int]) -> bool | None:
        llr = self.llr(pairs)
        return llr > 0 if abs(llr) >= self.bound else None


def best_fit(counts: Sequence[float], mean: float) -> float:
    """The log-likelihood, but for a constant, of the likeliest distribution with this mean.

    That is the observed one with each share divided by 1 + k * (score - mean), for some k.
    """
    terms = [(count, half_points / 4 - mean) for half_points, count in enumerate(counts)]
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(45):
        k = (low + high) / 2
        if sum(count * gap / (1 + k * gap) for count, gap in terms) > 0:
            low = k
        else:
            high = k
    return -sum(count * math.log(1 + k * gap) for count, gap in terms)


def ratings(
    tallies: Mapping[tuple[int, int], PairScores], anchor: int
) -> dict[int, tuple[float, float]]:
    """Each player's likeliest Elo above the anchor, and its 95% margin (Bradley and Terry's model).

    A player whom no chain of games links to the anchor is left out.
    """
    played = {pairing: tally for pairing, tally in tallies.items() if tally.games}
    linked = {anchor}
    for _ in played:
        linked.update(*(pairing for pairing in played if linked.intersection(pairing)))
    players = sorted(linked - {anchor})
    played = {pairing: tally for pairing, tally in played.items() if pairing[0] in linked}
    if not played:
        return {anchor: (0, 0)}

    sides = np.array([[(p == one) - (p == other) for p in players] for one, other in played])
    games = np.array([tally.games for tally in played.values()])
    effective = np.array([tally.effective_games() for tally in played.values()])
    # A clean sweep has no finite rating, so it counts as if a quarter of a point had been dropped.
    scores = np.clip([tally.score for tally in played.values()], 0.25 / games, 1 - 0.25 / games)
    strength = np.zeros(len(players))
    for _ in range(200):  # Newton's method, in short steps
        expected = 1 / (1 + np.exp(-sides @ strength))
        weights = games * expected * (1 - expected)
        inverse = np.linalg.inv(sides.T * weights @ sides)
        strength += np.clip(inverse @ sides.T @ (games * (scores - expected)), -0.5, 0.5)
    variances = np.diag(inverse @ (sides.T * (weights * games / effective) @ sides) @ inverse)
    return {anchor: (0, 0)} | {
        player: (ELO_PER_LOGIT * float(logit), Z * ELO_PER_LOGIT * math.sqrt(variance))
        for player, logit, variance in zip(players, strength, variances, strict=True)
    }
