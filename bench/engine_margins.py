"""Measure changes to the search's margins, many in one match.

Each pair of games deals the two values of every margin to the two sides at random. So each change
is measured by all the games, and the other changes average out.

    python bench/engine_margins.py openings.epd reduction=800:1200 lazy=0:100 --pairs 1000
"""

import argparse
import functools
import itertools
import math
import random
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from engine import warm_up
from engine.core.margins import TUNED, Margins
from engine.core.memory import Table
from engine.deepening import Deepening
from engine.levels import FULL_STRENGTH
from engine.notation import read_fen
from engine.request import Answer, Clock, Request
from engine.searcher import NeuralSearcher
from engine.timing import SearchTimer
from ics.arena.openings import file_openings
from ics.arena.statistics import ELO_PER_LOGIT, Z
from ics.errors import UserError

ELO_A_POINT = 4 * ELO_PER_LOGIT  # the slope of the Elo curve at an even score
DECIDED, LEVEL, ODDS_SCALE = 330, 12, 110  # centipawns
LONGEST = 300

Floats = NDArray[np.float64]


class Player:
    def __init__(self, margins: Margins, fen: str, seconds: float) -> None:
        self.searcher, self._table = NeuralSearcher(margins=margins), Table(1)
        self.searcher.set_position(read_fen(fen))
        self._clock, self._overhead = Clock(seconds, seconds / 100), seconds * 0.006

    def think(self) -> Answer:
        # At full strength the first plies are not pruned, which would use up so short a clock.
        request = Request(clock=self._clock, level=FULL_STRENGTH - 1)
        self._table.open()
        self.searcher.begin(self._table)
        timer = SearchTimer(request, self._overhead, None)
        answer = Deepening(request, [self.searcher], self._table, timer).run(None, None)
        left = max(self._clock.remaining - answer.seconds, 0) + self._clock.increment
        self._clock = replace(self._clock, remaining=left)
        return answer


def play(first: Margins, second: Margins, fen: str, seconds: float) -> float:
    """The first player's share of the point. A decided game counts by its score, to save time."""
    players, scores = [Player(each, fen, seconds) for each in (first, second)], []
    for ply in range(LONGEST):
        mover, sign = players[ply % 2], 1 - 2 * (ply % 2)
        if not mover.searcher.legal_moves():
            return (1 - sign * mover.searcher.in_check) / 2
        keys = mover.searcher.history()
        if keys.count(keys[-1]) > 2 or mover.searcher.halfmoves >= 100:
            break
        answer = mover.think()
        for player in players:
            player.searcher.play(answer.pv[:1])
        scores.append(sign * min(max(answer.score, -900), 900))
        if ply > 3 and (min(scores[-4:]) >= DECIDED or max(scores[-4:]) <= -DECIDED):
            return 1 / (1 + math.exp(-sum(scores[-4:]) / 4 / ODDS_SCALE))
        if ply > 60 and max(map(abs, scores[-8:])) <= LEVEL:
            break
    return 0.5


def play_pair(
    changes: dict[str, tuple[int, int]], seconds: float, fen: str, dealt: list[int]
) -> float:
    """`dealt` says which value of each change the first side has. Returns that side's score."""
    pairs = list(zip(changes.items(), dealt, strict=True))
    one, other = (
        replace(TUNED, **{name: values[which ^ side] for (name, values), which in pairs})
        for side in range(2)
    )
    return (play(one, other, fen, seconds) + 1 - play(other, one, fen, seconds)) / 2


def fit(deals: list[list[int]], elos: Floats) -> tuple[Floats, Floats]:
    """What each change gains, by least squares, and its 95% interval."""
    signs = 2.0 * np.array(deals) - 1
    gains = np.linalg.lstsq(signs, elos, rcond=None)[0].astype(np.float64)
    variance = ((elos - signs @ gains) ** 2).sum() / (len(deals) - len(gains))
    return gains, Z * np.sqrt(variance * np.diag(np.linalg.inv(signs.T @ signs)))


def change(text: str) -> tuple[str, tuple[int, int]]:
    name, values = text.split("=")
    old, new = map(int, values.split(":"))
    if name not in asdict(TUNED):
        raise argparse.ArgumentTypeError(f"engine/core/margins.py has no {name!r}")
    return name, (old, new)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("openings", type=Path, help="EPD, FEN or PGN")
    parser.add_argument("changes", type=change, nargs="+", metavar="NAME=OLD:NEW")
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=0.35, help="a game's; a move adds 1%%")
    parser.add_argument("--processes", type=int)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    changes, dice = dict(args.changes), random.Random(args.seed)
    if args.pairs < 2 * len(changes):
        parser.error("--pairs must be at least twice the number of changes")
    try:
        boards = file_openings(args.openings, args.pairs, dice)
    except UserError as error:
        parser.error(str(error))
    fens = [board.fen() for board in itertools.islice(itertools.cycle(boards), args.pairs)]
    deals = [[dice.randrange(2) for _ in changes] for _ in fens]

    warm_up()
    with ProcessPoolExecutor(args.processes) as pool:
        results = pool.map(functools.partial(play_pair, changes, args.seconds), fens, deals)
        elos = ELO_A_POINT * (np.array(list(tqdm(results, total=args.pairs, disable=None))) - 0.5)
    gains, intervals = fit(deals, elos)
    for (name, (old, new)), gain, interval in zip(changes.items(), gains, intervals, strict=True):
        print(f"{name:24} {old:5} to {new:5}: {gain:+6.1f} +/- {interval:.1f} Elo")


if __name__ == "__main__":
    main()
