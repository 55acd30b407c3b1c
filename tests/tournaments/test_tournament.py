"""The systems that need no library: round robin, knockout and gauntlet."""

import itertools
import random
from collections import Counter

import pytest

from ics.tournaments.match import Match, Result
from ics.tournaments.systems import system_of
from tests.tournaments.playing import draft, play_out, standings, winners


def games_of(event):
    return [(game.white, game.black) for games in event.results.values() for game in games]


@pytest.mark.parametrize("size", range(2, 12))
async def test_in_a_round_robin_all_meet_once_with_each_colour(size):
    event = await play_out(draft("roundrobin", "ABCDEFGHIJK"[:size]), lambda white, black: 0.5)
    assert sorted(games_of(event)) == sorted(itertools.permutations(event.entrants, 2))
    for each in event.rounds:
        seated = [name for match in each.matches for name in match.players]
        assert sorted([*seated, *each.byes]) == event.entrants
    assert {place.rank for place in await standings(event)} == {1}


@pytest.mark.parametrize("size", range(2, 16))
async def test_single_games_of_a_round_robin_share_out_the_colours(size):
    event = await play_out(draft("roundrobin", "ABCDEFGHIJKLMNO"[:size], games=1), lambda *_: 1)
    assert len(games_of(event)) == size * (size - 1) // 2
    assert all(abs(2 * event.tally.whites[name] - (size - 1)) <= 1 for name in event.entrants)


async def test_sonneborn_berger_breaks_a_tie():
    # The first-named's score in the two games. A and B have 4 points, C 3 and D 1.
    matches = {"AB": 1, "AC": 2, "AD": 1, "BC": 1, "BD": 2, "CD": 2}
    event = draft("roundrobin", "DCBA")
    await play_out(event, lambda w, b: matches[w + b] / 2 if w < b else 1 - matches[b + w] / 2)
    assert await standings(event) == [
        *((1, "A", 4, (11,)), (2, "B", 4, (9,)), (3, "C", 3, (6,)), (4, "D", 1, (4,)))
    ]


@pytest.mark.parametrize("size", range(2, 20))
async def test_a_knockout_gives_byes_to_the_top_seeds_and_keeps_them_apart(size):
    names = [chr(ord("A") + seed) for seed in range(size)]
    event = await play_out(draft("knockout", names), lambda white, black: float(white < black))
    first, final = event.rounds[0], event.rounds[-1]
    assert sorted(first.byes) == names[: 2 ** len(event.rounds) - size]
    assert final.matches[0].players == ("A", "B")
    assert await winners(event) == ["A"]


@pytest.mark.parametrize(
    ("length", "scores", "winner"),
    [
        (1, [0], "B"),
        (1, [0.5], None),
        (1, [0.5, 1], None),
        (1, [0.5, 1, 0.5], "A"),
        (2, [1], None),
        (2, [1, 0.5], "A"),
        (2, [1, 0], None),
        (2, [1, 0, 0], None),
        (2, [1, 0, 0, 0.5], "B"),
        (2, [0.5] * 6, None),
        (2, [0.5] * 6 + [1], "A"),
        (2, [0.5] * 7, "B"),
        (4, [1, 1], None),
        (4, [1, 1, 0.5], "A"),
    ],
)
def test_who_goes_through(length, scores, winner):
    """The scores are A's, who has White in the first game and in the decider."""
    games = [
        Result(n, "B", "A", 1 - score) if n % 2 else Result(n, "A", "B", score)
        for n, score in enumerate(scores)
    ]
    assert Match("A", "B", length, True, games).winner == winner


@pytest.mark.parametrize("seed", range(20))
async def test_any_knockout_ends_with_one_winner_and_even_colours(seed):
    rng = random.Random(seed)
    event = draft("knockout", "ABCDEFGHI"[: rng.randint(2, 9)])
    await play_out(event, lambda white, black: rng.choice([0, 1, *[0.5] * 8]))
    assert len(await winners(event)) == 1
    assert len(event.results) == len(event.entrants) - 1
    for games in event.results.values():
        assert len(games) in (2, 4, 6, 7)
        assert len(set(Counter(game.white for game in games[:6]).values())) == 1


async def test_when_both_stay_away_their_next_opponent_has_a_bye():
    event = draft("knockout", "ABCD")
    event.forfeits = {frozenset("AD"): frozenset("AD")}
    await play_out(event, lambda white, black: float(white == "C"))
    assert (event.rounds[-1].byes, await winners(event)) == (["C"], ["C"])


async def test_a_gauntlet_is_run_from_the_lowest_seed_up_with_each_colour_in_turn():
    event = await play_out(draft("gauntlet", "XABC", games=1), lambda white, black: 1)
    assert games_of(event) == [("X", "C"), ("B", "X"), ("X", "A")]
    assert system_of(event).verdict(event, await standings(event)) == "X scored 2 of 3"
