"""From results to Elo. The unit is the pair of games on one opening, as these hang together."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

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


def linked_groups(pairings: Iterable[tuple[int, int]]) -> list[set[int]]:
    """The sets of players whom chains of games link."""
    opponents = defaultdict[int, set[int]](set)
    for one, other in pairings:
        opponents[one].add(other)
        opponents[other].add(one)
    groups = []
    while opponents:
        group, ahead = set(), [next(iter(opponents))]
        while ahead:
            group.add(player := ahead.pop())
            ahead += opponents.pop(player, ())
        groups.append(group)
    return groups


def ratings(
    tallies: Mapping[tuple[int, int], PairScores], anchor: int
) -> dict[int, tuple[float, float]]:
    """Each player's likeliest Elo above the anchor, and its 95% margin (Bradley and Terry's model).

    A player whom no chain of games links to the anchor is left out. Memory grows with the square
    of the number of the others.
    """
    played = {pairing: tally for pairing, tally in tallies.items() if tally.games}
    linked = next((group for group in linked_groups(played) if anchor in group), None)
    if not linked:
        return {anchor: (0, 0)}
    played = {pairing: tally for pairing, tally in played.items() if pairing[0] in linked}
    players = [anchor, *sorted(linked - {anchor})]
    places, size = {player: place for place, player in enumerate(players)}, len(players)
    one, other = np.array([(places[one], places[other]) for one, other in played]).T

    def information(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        matrix = np.zeros((size, size))
        matrix[one, other] = matrix[other, one] = -weights
        np.fill_diagonal(matrix, -matrix.sum(axis=1))
        return matrix[1:, 1:]

    games = np.array([tally.games for tally in played.values()])
    effective = np.array([tally.effective_games() for tally in played.values()])
    # A clean sweep has no finite rating, so it counts as if a quarter of a point had been dropped.
    # That is shared among a player's opponents, or else every lone win would count as only 3/4.
    opponents = np.bincount(np.concatenate([one, other]))
    least = 0.25 / np.minimum(opponents[one], opponents[other]) / games
    scores = np.clip([tally.score for tally in played.values()], least, 1 - least)
    strength = np.zeros(size)
    for _ in range(200):  # Newton's method, in steps that change no pairing's odds by much
        expected = 1 / (1 + np.exp(strength[other] - strength[one]))
        weights, surplus = games * expected * (1 - expected), games * (scores - expected)
        slope = np.bincount(one, surplus, size) - np.bincount(other, surplus, size)
        step = np.append(0, np.linalg.solve(information(weights), slope[1:]))
        longest = np.abs(step[one] - step[other]).max()
        strength += step / max(1, longest)
        if longest < 1e-6:
            break
    inverse = np.linalg.inv(information(weights))
    variances = (inverse @ information(weights * games / effective) * inverse).sum(axis=1)
    return {
        player: (ELO_PER_LOGIT * float(logit), Z * ELO_PER_LOGIT * math.sqrt(variance))
        for player, logit, variance in zip(players, strength, [0, *variances], strict=True)
    }
