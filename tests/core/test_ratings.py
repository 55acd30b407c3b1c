import pytest
from hypothesis import given
from hypothesis import strategies as st

from ics.core.ratings import RATING_PERIOD, Glicko, Rating
from ics.core.terms import POOL_TERMS, Terms
from ics.rules.variants import Category
from tests.variants import ANTICHESS960, CHESS960, SUICIDE


def test_glickmans_worked_example():
    player = Glicko(1500, 200, 0.06)
    player.update_player([1400, 1550, 1700], [30, 100, 300], [1, 0, 0])
    assert player.rating == pytest.approx(1464.05, abs=0.01)
    assert player.rd == pytest.approx(151.52, abs=0.01)
    assert player.vol == pytest.approx(0.059996, abs=1e-6)  # the package's own gives 0.059993


def test_volatility_does_not_depend_on_where_the_scale_lies():
    low, high = (Rating(r, 80).after(1, Rating(r + 300, 60), 0) for r in (1500, 2900))
    assert high.volatility == pytest.approx(low.volatility, abs=1e-9)


def test_each_whole_idle_week_is_an_empty_rating_period():
    rating, idle = Rating(1500, 60, played_at=0), Glicko(1500, 60, 0.06)
    assert rating.rd_at(RATING_PERIOD - 1) == 60
    for _ in range(3):
        idle.did_not_compete()
    assert rating.rd_at(3.9 * RATING_PERIOD) == pytest.approx(idle.rd)
    assert rating.rd_at(5000 * RATING_PERIOD) == 350


def test_an_idle_player_moves_further():
    rating, opponent = Rating(1500, 60, played_at=0), Rating(1500, 60)
    assert rating.after(1, opponent, 50 * RATING_PERIOD).value > rating.after(1, opponent, 1).value


def test_the_deviation_stops_at_45():
    assert Rating(1500, 45, volatility=0.001).after(0.5, Rating(1500, 45), 0).rd == 45


def test_the_best_rating_counts_from_the_twentieth_game():
    assert Rating(wins=18).after(1, Rating(), 7).best is None
    twentieth = Rating(wins=19).after(1, Rating(), 7)
    assert (twentieth.best, twentieth.best_at) == (1662, 7)
    assert twentieth.after(0, Rating(), 8).best == 1662


ratings = st.builds(Rating, st.floats(-3000, 12_000), st.floats(45, 350), st.floats(0.03, 0.1))


@given(ratings, ratings)
def test_a_better_score_never_gives_a_worse_rating(own, opponent):
    loss, draw, win = (own.after(score, opponent, 0) for score in (0, 0.5, 1))
    assert loss.value <= own.value + 1e-6 and own.value - 1e-6 <= win.value
    assert loss.value <= draw.value <= win.value
    assert all(45 <= new.rd <= 350 and 1 <= new.points <= 9999 for new in (loss, draw, win))


@pytest.mark.parametrize(
    ("terms", "category", "wire_name"),
    [
        (Terms(2, 1), Category.LIGHTNING, "lightning"),
        (Terms(1, 3), Category.BLITZ, "blitz"),
        (Terms(3, 0), Category.BLITZ, "blitz"),
        (Terms(14, 1), Category.BLITZ, "blitz"),
        (Terms(13, 3), Category.STANDARD, "standard"),
        (Terms(0, 0), Category.STANDARD, "untimed"),
        (POOL_TERMS, Category.POOL, "blitz"),
        (Terms(1, 0, variant=SUICIDE), Category.SUICIDE, "suicide"),
        (Terms(0, 0, variant=ANTICHESS960), Category.SUICIDE, "suicide"),
        (Terms(30, 0, variant=CHESS960), Category.WILD, "wild/fr"),
    ],
)
def test_categories(terms, category, wire_name):
    assert (terms.category, terms.wire_name) == (category, wire_name)
