import itertools
import random
from collections import Counter

import pytest

from ics.core.terms import Terms
from ics.tournaments.tournament import Match, Result, System, Tournament


def tournament(system, entrants, games=2):
    return Tournament(1, system, Terms(), games, list(entrants), 0)


def play_out(event, white_score):
    while not event.complete:
        for match in event.rounds()[-1].matches:
            if not match.over:
                white = match.next_white or match.first
                black = match.opponent_of(white)
                event.add(Result(0, white, black, white_score(white, black)))


@pytest.mark.parametrize("size", range(2, 12))
def test_in_a_round_robin_all_meet_once_with_each_colour(size):
    event = tournament(System.ROUND_ROBIN, "ABCDEFGHIJK"[:size])
    play_out(event, lambda white, black: 0.5)
    games = [(game.white, game.black) for games in event.results.values() for game in games]
    assert sorted(games) == sorted(itertools.permutations(event.entrants, 2))
    assert len(event.rounds()) == event.round_count
    for each in event.rounds():
        seated = [name for match in each.matches for name in match.players]
        assert sorted([*seated, *each.byes]) == event.entrants
    assert {place.rank for place in event.standings()} == {1}


def test_sonneborn_berger_breaks_a_tie():
    # The first-named's score in the two games. A and B have 4 points, C 3 and D 1.
    matches = {"AB": 1, "AC": 2, "AD": 1, "BC": 1, "BD": 2, "CD": 2}
    event = tournament(System.ROUND_ROBIN, "DCBA")
    play_out(event, lambda w, b: matches[w + b] / 2 if w < b else 1 - matches[b + w] / 2)
    assert event.standings() == [(1, "A", 4, 11), (2, "B", 4, 9), (3, "C", 3, 6), (4, "D", 1, 4)]


@pytest.mark.parametrize("size", range(2, 20))
def test_a_knockout_gives_byes_to_the_top_seeds_and_keeps_them_apart(size):
    names = [chr(ord("A") + seed) for seed in range(size)]
    event = tournament(System.KNOCKOUT, names)
    play_out(event, lambda white, black: float(white < black))
    first, final = event.rounds()[0], event.rounds()[-1]
    assert sorted(first.byes) == names[: 2**event.round_count - size]
    assert final.matches[0].players == ("A", "B")
    assert event.winners() == ["A"]


@pytest.mark.parametrize(
    ("length", "scores", "winner"),
    [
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
def test_any_knockout_ends_with_one_winner_and_even_colours(seed):
    rng = random.Random(seed)
    event = tournament(System.KNOCKOUT, "ABCDEFGHI"[: rng.randint(2, 9)])
    play_out(event, lambda white, black: rng.choice([0, 1, *[0.5] * 8]))
    assert len(event.winners()) == 1
    assert len(event.results) == len(event.entrants) - 1
    for games in event.results.values():
        assert len(games) in (2, 4, 6, 7)
        assert len(set(Counter(game.white for game in games[:6]).values())) == 1


def test_when_both_stay_away_their_next_opponent_has_a_bye():
    event = tournament(System.KNOCKOUT, "ABCD")
    event.forfeits[frozenset("AD")] = frozenset("AD")
    play_out(event, lambda white, black: float(white == "C"))
    assert (event.rounds()[-1].byes, event.winners()) == (["C"], ["C"])
