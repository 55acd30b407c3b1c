import math
import random

import pytest

from ics.arena.statistics import PairScores, Sprt, elo, expected_score, ratings


def tally_of(*pairs):
    return PairScores({opening: list(pair) for opening, pair in enumerate(pairs)})


def simulated(rng, difference, pairs, opening_bias=0):
    """Games with 30% draws between equals, on openings that may favour one colour."""

    def game(lead):
        score = expected_score(lead)
        draw = 1.2 * score * (1 - score)
        return rng.choices([1, 0.5, 0], [score - draw / 2, draw, 1 - score - draw / 2])[0]

    return tally_of(
        *((game(difference + opening_bias), game(difference - opening_bias)) for _ in range(pairs))
    )


def test_elo_of_a_score():
    assert [elo(s) for s in (0, 0.5, 1)] == [-math.inf, 0, math.inf]
    assert elo(0.75) == pytest.approx(190.85, abs=0.01)


def test_a_clean_sweep_has_wilsons_interval():
    assert tally_of(*[(1, 1)] * 5).interval() == pytest.approx((0.7225, 1), abs=1e-4)


@pytest.mark.parametrize(("difference", "bias", "pairs"), [(0, 0, 50), (0, 300, 50), (300, 0, 20)])
def test_the_interval_holds_the_truth_19_times_in_20(difference, bias, pairs):
    rng = random.Random(1)
    intervals = [simulated(rng, difference, pairs, bias).interval() for _ in range(600)]
    held = sum(low <= expected_score(difference) <= high for low, high in intervals)
    assert 0.93 <= held / 600 <= 0.98


def test_llr_nears_the_normal_approximation_in_a_long_match():
    pairs = [500, 2400, 4000, 2550, 550]
    mean = sum(n * i / 4 for i, n in enumerate(pairs)) / 10_000
    variance = sum(n * (i / 4 - mean) ** 2 for i, n in enumerate(pairs)) / 10_000
    s0, s1 = expected_score(0), expected_score(5)
    normal = 10_000 * (s1 - s0) * (2 * mean - s0 - s1) / (2 * variance)
    assert Sprt(0, 5).llr(pairs) == pytest.approx(normal, rel=0.01)


@pytest.mark.parametrize(("difference", "right"), [(0, False), (100, True)])
def test_sprt_errs_about_once_in_20(difference, right):
    rng, test, errors = random.Random(1), Sprt(0, 100), 0
    for _ in range(100):
        pairs = [0] * 5
        while (verdict := test.verdict(pairs)) is None:
            pairs[simulated(rng, difference, 1).pairs().index(1)] += 1
        errors += verdict != right
    assert errors <= 10


def test_half_a_pair_does_not_count_towards_the_test():
    assert tally_of((1, 0.5), (0, 1), (1,)).pairs() == [0, 0, 1, 1, 0]


def test_ratings_add_up_along_a_chain_and_leave_out_the_unlinked():
    three_to_one = tally_of(*[(1, 1), (1, 0)] * 50)
    found = ratings({(0, 1): three_to_one, (1, 2): three_to_one, (3, 4): three_to_one}, anchor=2)
    assert {p: round(rating) for p, (rating, _) in found.items()} == {0: 382, 1: 191, 2: 0}
    low, high = map(elo, three_to_one.interval())
    assert found[1][1] == pytest.approx((high - low) / 2, rel=0.02)
    assert found[0][1] == pytest.approx(found[1][1] * math.sqrt(2))


def test_ratings_recover_the_strengths_of_a_round_robin():
    rng, truth = random.Random(3), [600, 250, 200, 0]
    tallies = {(a, b): simulated(rng, truth[a] - truth[b], 200) for b in range(4) for a in range(b)}
    for player, (rating, margin) in ratings(tallies, anchor=3).items():
        assert abs(rating - truth[player]) <= margin < 50


def test_a_sweep_gets_a_finite_rating():
    assert ratings({(0, 1): tally_of((1, 1))}, anchor=1)[0][0] == pytest.approx(elo(7 / 8))


def test_single_games_against_many_opponents_do_not_shrink_the_ratings():
    rng, truth = random.Random(1), [800] * 30 + [400] * 30 + [0] * 30
    tallies = {
        (a, b): tally_of([float(rng.random() < expected_score(truth[a] - truth[b]))])
        for b in range(90)
        for a in range(b)
    }
    found = [rating for _, (rating, _) in sorted(ratings(tallies, anchor=89).items())]
    assert (sum(found[:30]) - sum(found[60:])) / 30 == pytest.approx(800, abs=80)
