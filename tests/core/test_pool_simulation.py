"""A night in the pool, seeded. Run with -s to see the figures that the docs quote."""

import itertools
import random
import statistics
from collections import Counter, defaultdict

import chess
import pytest

from ics.rules.outcome import Ending, Outcome
from ics.rules.variants import Category
from ics.settings import BACHS
from tests.core.bare import BareHall


class Night:
    """Entrants who stay in the pool. A game takes 2 to 8 minutes, and strength decides it."""

    def __init__(self, entrants, hours, seed, *, bots=True):
        self.rng = random.Random(seed)
        self.hall = hall = BareHall(seed, play={"first_move_seconds": 3600})
        self.strength = {f"P{n}": self.rng.uniform(900, 2300) for n in range(entrants)}
        self.entrants = list(self.strength)
        for name, strength in self.strength.items():
            hall.pool.enter(hall.enter(name, strength), stay=True)
        for name, bot in BACHS.items() if bots else ():
            self.strength[name] = bot.rating
            hall.pool.add_house_bot(hall.enter(name, bot.rating, house=True))
        self.opponents, self.waits, self.gaps = defaultdict(list), [], []
        self.extra_whites, self.free_since = Counter(), Counter()
        hall.games.on_start.append(self.started)
        hall.advance(hours * 3600)

    def started(self, game):
        hall, (white, black) = self.hall, (game.players[color] for color in chess.COLORS)
        length = self.rng.uniform(120, 480)
        for player, opponent in ((white, black), (black, white)):
            if not player.house:
                self.opponents[player.name].append(opponent.name)
                self.extra_whites[player.name] += 1 if player is white else -1
                self.waits.append(hall.now() / 1000 - self.free_since[player.name])
                self.free_since[player.name] = hall.now() / 1000 + length
        if not (white.house or black.house):
            ratings = [p.account.rating(Category.POOL).value for p in (white, black)]
            self.gaps.append(abs(ratings[0] - ratings[1]))
        expected = 1 / (1 + 10 ** ((self.strength[black.name] - self.strength[white.name]) / 400))
        outcome = Outcome(Ending.RESIGNATION, self.rng.random() > expected)
        hall.call_later(round(length * 1000), lambda: hall.games.end(game, outcome))

    @property
    def rematches(self):
        """The share of games that repeat the entrant's last opponent."""
        pairs = [pair for names in self.opponents.values() for pair in itertools.pairwise(names)]
        return sum(a == b for a, b in pairs) / len(pairs)

    @property
    def games(self):
        return [len(self.opponents[name]) for name in self.entrants]

    @property
    def color_imbalance(self):
        return max(map(abs, self.extra_whites.values()))

    def report(self):
        print(
            f"\n{len(self.entrants)} entrants: median gap {statistics.median(self.gaps):.0f}, "
            f"rematches {self.rematches:.1%}, colours within {self.color_imbalance}, "
            f"median wait {statistics.median(self.waits):.0f} s, longest {max(self.waits):.0f} s, "
            f"{min(self.games)} to {max(self.games)} games each"
        )


@pytest.mark.parametrize("seed", [1, 2])
def test_a_hundred_entrants_get_close_fresh_and_fair_games(seed):
    night = Night(100, hours=3, seed=seed)
    night.report()
    at_random = [abs(a - b) for a, b in itertools.combinations(night.strength.values(), 2)]
    assert statistics.median(night.gaps) < statistics.median(at_random) / 3
    assert night.rematches < 0.01
    assert night.color_imbalance <= 4
    assert max(night.waits) < 120
    assert min(night.games) > 0.8 * statistics.mean(night.games)


@pytest.mark.parametrize("bots", [True, False])
@pytest.mark.parametrize("seed", [1, 2])
def test_three_entrants_take_turns(seed, bots):
    night = Night(3, hours=12, seed=seed, bots=bots)
    night.report()
    assert night.rematches < 0.05
    assert night.color_imbalance <= 3
    # Without a bot, the odd one out sits through one whole game of the other two.
    assert max(night.waits) < (190 if bots else 490)
    assert min(night.games) > 0.8 * statistics.mean(night.games)
    for name in night.entrants:
        met = Counter(night.opponents[name])
        assert all(met[other] > 0.1 * met.total() for other in set(night.entrants) - {name})


@pytest.mark.parametrize("entrants", [4, 5, 10, 30])
def test_a_class_of_any_size_is_mixed(entrants):
    night = Night(entrants, hours=6, seed=3)
    night.report()
    assert night.rematches < 0.03
    assert max(night.waits) < 190
    assert night.color_imbalance <= 4
