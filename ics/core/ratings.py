"""Glicko-2 ratings, updated after every game."""

import math
from dataclasses import dataclass, replace

import glicko2

SCALE = 173.7178  # rating points in one unit of Glickman's internal scale
LOWEST_RD, HIGHEST_RD = 45.0, 350.0
RATING_PERIOD = 7 * 24 * 3600
GAMES_TO_BE_RANKED = 20
# Beyond this the expected score is 1 to nine digits, and further on the package divides by zero.
WIDEST_GAP = 4000


class Glicko(glicko2.Player):  # type: ignore[misc]
    """The package's player, corrected: its step 5 squares the rating, not the deviation."""

    def _f(self, x: float, delta: float, v: float, a: float) -> float:
        variance = (self.rd / SCALE) ** 2 + v + math.exp(x)
        fit = math.exp(x) * (delta**2 - variance) / (2 * variance**2)
        return float(fit - (x - a) / self._tau**2)


@dataclass(frozen=True, slots=True)
class Rating:
    """A player's standing in one category. `rd` is as it was at `played_at`."""

    value: float = 1500.0
    rd: float = HIGHEST_RD
    volatility: float = 0.06
    wins: int = 0
    losses: int = 0
    draws: int = 0
    played_at: float | None = None
    best: int | None = None
    best_at: float | None = None
    engine: str | None = None
    """The last to have played for it."""
    voided: int = 0
    """The games that have been taken out of it."""

    @property
    def points(self) -> int:
        return shown_rating(self.value)

    @property
    def games(self) -> int:
        return self.wins + self.losses + self.draws

    @property
    def played(self) -> int:
        return self.games + self.voided

    def with_engine(self, engine: str | None) -> "Rating":
        """A new version may have any strength, so its rating is as uncertain as a newcomer's."""
        if engine is None or engine == self.engine:
            return self
        return replace(self, engine=engine, rd=HIGHEST_RD if self.engine else self.rd)

    def rd_at(self, when: float) -> float:
        """Each whole idle week is an empty rating period, which widens the deviation."""
        idle = 0 if self.played_at is None else max(0, (when - self.played_at) // RATING_PERIOD)
        return min(HIGHEST_RD, math.sqrt(self.rd**2 + idle * (self.volatility * SCALE) ** 2))

    def stake(self, score: float, opponent: "Rating", when: float) -> float:
        """What `after` would add, to within a point, without its slow search for the volatility."""
        weight = 1 / math.sqrt(1 + 3 * (opponent.rd_at(when) / SCALE / math.pi) ** 2)
        gap = max(-WIDEST_GAP, min(WIDEST_GAP, opponent.value - self.value))
        expected = 1 / (1 + math.exp(weight * gap / SCALE))
        prior = (self.rd_at(when) / SCALE) ** 2 + self.volatility**2
        variance = 1 / (1 / prior + weight**2 * expected * (1 - expected))
        return SCALE * variance * weight * (score - expected)

    def after(self, score: float, opponent: "Rating", when: float) -> "Rating":
        """The rating after one game with a score of 1, 0.5 or 0."""
        player = Glicko(self.value, self.rd_at(when), self.volatility)
        gap = max(-WIDEST_GAP, min(WIDEST_GAP, opponent.value - self.value))
        player.update_player([self.value + gap], [opponent.rd_at(when)], [score])
        new = replace(
            self,
            value=player.rating,
            rd=max(LOWEST_RD, min(HIGHEST_RD, player.rd)),
            volatility=player.vol,
            wins=self.wins + (score == 1),
            losses=self.losses + (score == 0),
            draws=self.draws + (score == 0.5),
            played_at=when,
        )
        if new.games >= GAMES_TO_BE_RANKED and new.points > (new.best or 0):
            return replace(new, best=new.points, best_at=when)
        return new


def shown_rating(value: float) -> int:
    """A rating as everyone sees it. Clients read one to four digits, and 0 as no rating."""
    return max(1, min(9999, round(value)))


def performance(opponents: float, wins: int, draws: int, losses: int) -> float:
    """The rating that would expect that score. One draw is added, so that it is always finite."""
    return opponents + 400 * math.log10((2 * wins + draws + 1) / (2 * losses + draws + 1))
