import pytest
from hypothesis import given
from hypothesis import strategies as st

from ics.core.ratings import Rating
from ics.errors import UserError
from ics.text.formula import Vocabulary, read_formulas, tidy

WORDS = Vocabulary({"x": lambda x: x}, {"maxtime": lambda x, n: x * n})


def value(text, **parts):
    return read_formulas({"formula": text, **parts}, WORDS).value(7)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("10 - 3 - 2", 5),
        ("-x + 1", -6),
        ("!x + 1", 1),
        ("1 | 1 & 0", 1),
        ("1 or 0 and not 1", 1),
        ("1 < 2 = 1", 1),
        ("x => 7 & x =< 7 & x <> 8 & x != 6 & x == 7", 1),
        ("maxtime(1 + 1) + 2minutes # a comment )", 134),
        ("1 / 0", 1000),
        ("f3", 1),
    ],
)
def test_operators_bind_as_on_fics(text, expected):
    assert value(text) == expected == value(tidy(text))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("__import__('os')", '"_" stands where a name or a number should'),
        ("x.real", '"." stands where an operator should'),
        ("9 ** 9", '"*" stands where a name'),
        ("x >", "missing at the end"),
        ("(x", 'a ")" is missing'),
        ("maxtime 5", "needs a number in brackets"),
        ("formula", "only the parts with lower numbers"),
        ("²", "stands where a name"),
        ("(" * 21 + "1" + ")" * 21, "over 20 deep"),
        ("!" * 120 + "1", "over 120 terms"),
        ("1+" * 150 + "1", "over 400 characters"),
    ],
)
def test_a_fault_is_named(text, fault):
    with pytest.raises(UserError) as raised:
        value(text)
    assert fault in str(raised.value)


def test_parts_can_neither_loop_nor_multiply_the_work():
    assert value("f2 + 1", f1="x", f2="f1 * f1") == 50
    with pytest.raises(UserError, match="In f1, f2 cannot be used"):
        value("f1", f1="f2", f2="f1")
    with pytest.raises(UserError, match="In f7, there are over 120 terms"):
        value("f9", **{f"f{n + 1}": f"f{n} + f{n}" for n in range(1, 9)})


sums = st.recursive(
    st.integers(0, 9).map(str),
    lambda inner: (
        st.builds(" ".join, st.tuples(inner, st.sampled_from("+-*"), inner))
        | inner.map("-({})".format)
    ),
    max_leaves=12,
)


@given(sums)
def test_arithmetic_agrees_with_pythons(text):
    assert value(text) == eval(text)


ratings = st.builds(Rating, st.floats(800, 2800), st.floats(45, 350))


@given(ratings, ratings, st.sampled_from([0, 0.5, 1]))
def test_what_is_at_stake_is_what_a_game_would_change(own, other, score):
    change = own.after(score, other, 0).value - own.value
    assert own.stake(score, other, 0) == pytest.approx(change, abs=1)
