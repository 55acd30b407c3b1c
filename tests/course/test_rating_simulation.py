"""How ratings follow a changed engine, over seeded games. `pytest -s` prints the figures."""

import random
import statistics

import pytest

from ics.core.ratings import Rating
from ics.course.places import class_rating
from ics.settings import CourseSettings

RUNS, RUBRIC = 300, CourseSettings()


class Entrant:
    """It meets opponents near its rating, as in the pool, whose own ratings are a little off."""

    def __init__(self, seed):
        self.rng, self.rating, self.games = random.Random(seed), Rating(), []

    def play(self, count, strength, engine):
        for _ in range(count):
            shown = self.rng.gauss(self.rating.value, 100)
            expected = 1 / (1 + 10 ** ((self.rng.gauss(shown, 50) - strength) / 400))
            draws = 0.2 * min(expected, 1 - expected)
            roll = self.rng.random()
            score = 1 if roll < expected - draws else 0.5 if roll < expected + draws else 0
            self.rating = self.rating.with_engine(engine).after(score, Rating(shown, 60), 0)
            self.games.insert(0, (0, len(self.games) + 1, shown, score, False, engine))
        return sum(game[3] for game in self.games[:count])

    def class_rating(self):
        return class_rating(self.games, (), (), RUBRIC).points


def test_twenty_games_after_a_gain_of_600_the_median_error_is_under_100():
    errors = {"211": [], "class": [], "unmarked": []}
    for seed in range(RUNS):
        marked, unmarked = Entrant(seed), Entrant(seed)
        for entrant, engine in ((marked, "v2"), (unmarked, "v1")):
            entrant.play(60, 1200, "v1")
            entrant.play(20, 1800, engine)
        errors["211"].append(abs(marked.rating.value - 1800))
        errors["class"].append(abs(marked.class_rating() - 1800))
        errors["unmarked"].append(abs(unmarked.rating.value - 1800))
    medians = {kind: round(statistics.median(found)) for kind, found in errors.items()}
    print(medians)
    assert max(medians["211"], medians["class"]) < 100 < 300 < medians["unmarked"]


@pytest.mark.parametrize(("each", "enough"), [(1, 1), (3, 3), (5, 4.5), (10, 8), (20, 14)])
def test_renaming_until_a_lucky_streak_gains_under_50_in_the_class_rating(each, enough):
    gains = []
    for seed in range(RUNS):
        entrant = Entrant(seed)
        entrant.play(60, 1500, "v0")
        for version in range(1, 200 // each):
            if entrant.play(each, 1500, f"v{version}") >= enough:
                break
        gains.append(entrant.class_rating() - 1500)
    print(f"{enough} of {each}: {statistics.mean(gains):.0f}")
    assert statistics.mean(gains) < 50


def test_renaming_and_watching_the_class_rating_for_a_peak_gains_under_50():
    gains = []
    for seed in range(RUNS):
        entrant = Entrant(seed)
        entrant.play(60, 1500, "v0")
        for version in range(1, 21):
            entrant.play(5, 1500, f"v{version}")
            if entrant.class_rating() > 1550:
                break
        gains.append(entrant.class_rating() - 1500)
    print(f"a peak: {statistics.mean(gains):.0f}")
    assert statistics.mean(gains) < 50
