"""The class rating, by which places go: a performance in the pool games that count.

The 211 rating would not do. It outlasts a term, moves with games that do not count, and is made so
quick to follow a new version that to rename an engine would be to draw lots for a better one.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ics.core.ratings import SCALE, shown_rating
from ics.settings import CourseSettings
from ics.store.coursework import PoolGame

RATED_ON, LOOKED_AT = 100, 300  # the latest games that count, and the latest of all
# An engine counts as changed if so many games since a new version stand out by so many standard
# errors. Chance does that about once in 2,000 tries.
FEWEST_SINCE_A_CHANGE, CLEAR_CHANGE = 15, 3.3


class ClassRating(NamedTuple):
    points: int
    games: int
    """Those that count."""
    left_out: int


class Counted(NamedTuple):
    strength: float
    """The opponent's, as a factor: the odds between two players are the ratio of theirs."""
    score: float
    engine: str | None


def games_to_look_at(rubric: CourseSettings) -> int:
    return max(LOOKED_AT, 3 * rubric.pool_games)


def class_rating(
    latest_first: Iterable[PoolGame],
    team: Collection[int],
    house: Collection[int],
    rubric: CourseSettings,
) -> ClassRating | None:
    """Only a house bot is sure to be no friend, so games against anyone else count less freely."""
    counted, met, left_out = list[Counted](), Counter[int](), 0
    for _, opponent, rating, score, early, engine in latest_first:
        if opponent not in house:
            if opponent in team or (early and score) or met[opponent] >= rubric.games_per_opponent:
                left_out += 1
                continue
            met[opponent] += 1
        counted.append(Counted(math.exp(rating / SCALE), score, engine))
    if not counted:
        return ClassRating(0, 0, left_out) if left_out else None
    games = counted[:RATED_ON]
    while since := _since_a_clear_change(games, strength := _strength(games)):
        games = games[:since]
    return ClassRating(shown_rating(SCALE * math.log(strength)), len(counted), left_out)


def _strength(games: Sequence[Counted]) -> float:
    """The one that would expect their score. One draw is added, so that it is always finite."""
    own = math.exp(sum([math.log(game.strength) for game in games]) / len(games))
    opponents, score = [own, *(g.strength for g in games)], 0.5 + sum([g.score for g in games])
    step = 1.0
    while abs(step) > 0.001:  # Newton's method, in steps that cannot overshoot far
        expected = [own / (own + other) for other in opponents]
        step = (score - sum(expected)) / sum([each - each * each for each in expected])
        own *= math.exp(max(-1, min(1, step)))
    return own


def _since_a_clear_change(games: Sequence[Counted], own: float) -> int:
    """How many of the latest games follow the clearest change of version, or 0 if none is clear."""
    if len({game.engine for game in games}) == 1:
        return 0
    expected = [own / (own + game.strength) for game in games]
    in_all = sum([each - each * each for each in expected])
    usual = (sum([game.score for game in games]) - sum(expected)) / in_all
    clearest, since, surplus, variance = CLEAR_CHANGE**2, 0, 0.0, 0.0
    for count, (game, earlier, each) in enumerate(zip(games, games[1:], expected, strict=False), 1):
        surplus, variance = surplus + game.score - each, variance + each - each * each
        if count >= FEWEST_SINCE_A_CHANGE and game.engine != earlier.engine:
            spread = variance * (1 - variance / in_all)
            if spread > 0 and (clarity := (surplus - usual * variance) ** 2 / spread) > clearest:
                clearest, since = clarity, count
    return since
