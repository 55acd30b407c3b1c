"""Train the evaluation of losing chess on the engine's own games.

`play` appends games to a file, one a line: the result for White, then each move with the score
that the search gave it. `fit` trains the network on such files, to predict a blend of that score
and the result. Start with `play --untrained`, and take turns.
"""

import argparse
import itertools
import random
import shlex
import sys
from pathlib import Path
from typing import Any

import numba
import numpy as np

from engine.core.jit import allocate
from engine.core.losing.evaluation import MOST_FEATURES, ODDS_SCALE, UNIT, Survey, take_survey
from engine.core.memory import Table
from engine.core.movegen import list_compulsory_moves
from engine.core.position import play
from engine.core.root import find_move
from engine.losing import weights
from engine.losing.searcher import LosingSearcher
from engine.notation import read_fen, read_move, write_move
from engine.request import START_FEN
from engine.searcher import Searcher

START = read_fen(START_FEN, variant="antichess")
UNSEARCHED = 1 << 20
LONGEST = 160  # plies, after which a game counts as drawn
BLUNDERS = 0.04  # the share of random moves: most positions that a search meets follow one
DEEPEST = 10
BATCH = 256


def play_game(searcher: Searcher, table: Table, nodes: int, dice: random.Random) -> str:
    searcher.set_position(START)
    record: list[str] = []
    while (legal := searcher.legal_moves()) and len(record) < LONGEST:
        move, score = dice.choice(legal), ""
        if len(legal) > 1 and len(record) >= 2:
            table.open()
            searcher.begin(table, 2 * nodes, dice.getrandbits(63), 120 if len(record) < 8 else 8)
            for depth in range(1, DEEPEST):
                if not searcher.deepen(depth) or searcher.nodes > nodes // 2:
                    break
            line = searcher.line()
            move = move if dice.random() < BLUNDERS and not line.mate else line.moves[0]
            score = f":{line.score}"
        record.append(write_move(move, False) + score)
        searcher.play([write_move(move, False)])
    result = 0.5 if legal else 1 - len(record) % 2  # in antichess, whoever cannot move has won
    return " ".join([str(result), *record])


def play_games(args: argparse.Namespace) -> None:
    network = np.zeros(weights.SHAPE, np.int32) if args.untrained else weights.read(args.weights)
    searcher, table, dice = LosingSearcher(network), Table(2), random.Random(args.seed)
    with args.games.open("a", encoding="ascii", buffering=1) as out:
        for number in range(1, args.count + 1):
            print(play_game(searcher, table, args.nodes, dice), file=out)
            if number % 1000 == 0:
                print(f"{number} games", flush=True)


@numba.njit  # type: ignore[untyped-decorator]
def _sample_game(survey: Any, frame: Any, moves: Any, scores: Any) -> tuple[Any, ...]:
    features = np.zeros((len(moves), MOST_FEATURES), np.int16)
    counts = np.zeros((len(moves), MOST_FEATURES), np.int8)
    kept = np.zeros(len(moves), np.bool_)
    for ply in range(len(moves)):
        list_compulsory_moves(frame.pos, frame.candidates)
        if scores[ply] != UNSEARCHED and frame.pos.halfmoves < 24:
            kept[ply] = True
            take_survey(survey, frame.pos, frame.candidates.count > 0)
            for index in range(survey.length):
                features[ply, index] = survey.features[index]
                counts[ply, index] = survey.counts[index]
        play(frame.pos, find_move(frame.pos, frame.candidates, moves[ply]))
    return features, counts, kept


def sample(games: list[str], trust: float) -> list[Any]:
    """Features, their counts (padded with zeros) and the mover's expectation, a row a position."""
    survey, searcher, rows = allocate(Survey), Searcher(), []
    for game in games:
        result, *record = game.split()
        plies = [each.partition(":") for each in record]
        moves = np.array([read_move(move) for move, _, _ in plies])
        scores = np.array([int(score or UNSEARCHED) for _, _, score in plies])
        results = np.resize([float(result), 1 - float(result)], len(moves))
        expected = 1 / (1 + np.exp(-np.clip(scores / ODDS_SCALE, -20, 20)))
        searcher.set_position(START)
        features, counts, kept = _sample_game(survey, searcher.state.frames[0], moves, scores)
        targets = trust * expected + (1 - trust) * results
        rows.append((features[kept], counts[kept], targets[kept].astype(np.float32)))
    return [np.concatenate(column) for column in zip(*rows, strict=True)]


@numba.njit(fastmath=True)  # type: ignore[untyped-decorator]
def _gradient(features: Any, counts: Any, targets: Any, rows: Any, w: Any) -> tuple[Any, float]:
    """The gradient of the mean cross-entropy over some rows, and their mean squared error."""
    gradient, neurons, squares = np.zeros_like(w), np.zeros_like(w[0]), 0.0
    for row in rows:
        length = np.count_nonzero(counts[row])
        neurons[:] = 0
        for index in range(length):
            source, count = w[features[row, index]], np.float32(counts[row, index])
            for neuron in range(len(neurons)):
                neurons[neuron] += source[neuron] * count
        odds = 0.0
        for neuron in range(len(neurons)):
            odds += max(neurons[neuron], 0) * w[-1, neuron]
        miss = 1 / (1 + np.exp(-odds)) - targets[row]
        squares += miss * miss
        for neuron in range(len(neurons)):
            gradient[-1, neuron] += miss * max(neurons[neuron], 0)
            neurons[neuron] = miss * w[-1, neuron] * (neurons[neuron] > 0)
        for index in range(length):
            sink, count = gradient[features[row, index]], np.float32(counts[row, index])
            for neuron in range(len(neurons)):
                sink[neuron] += neurons[neuron] * count
    return gradient / np.float32(len(rows)), squares / len(rows)


def fit(args: argparse.Namespace) -> None:
    """Adam, with weight decay and a step that falls to nothing."""
    games = [line for path in args.games for line in path.read_text("ascii").splitlines()]
    data = sample([game for number, game in enumerate(games) if number % 20], args.trust)
    held_out = sample(games[::20], args.trust)
    size = len(data[0])
    print(f"{len(games)} games: {size} positions, {len(held_out[0])} held out")
    dice = np.random.default_rng(0)
    w = dice.normal(0, 0.03, weights.SHAPE).astype(np.float32)
    w[-1] = np.resize([0.3, -0.3], len(w[-1]))
    mean, variance, steps = np.zeros_like(w), np.zeros_like(w), itertools.count()
    for epoch in range(args.epochs):
        for rows in np.array_split(dice.permutation(size), size // BATCH):
            gradient, _ = _gradient(*data, rows, w)
            mean += 0.1 * (gradient - mean)
            variance += 0.005 * (gradient * gradient - variance)
            rate = 0.004 * (1 - next(steps) / (args.epochs * (size // BATCH)))
            w -= rate * (mean / (np.sqrt(variance) + 1e-5) + args.decay * w)
        _, error = _gradient(*held_out, np.arange(len(held_out[0])), w)
        print(f"Epoch {epoch + 1}: mean squared error {error:.5f} on held-out games", flush=True)
    made_by = shlex.join(["python", *sys.argv])
    weights.write(args.output, np.rint(w * UNIT).astype(np.int32), made_by)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tasks = parser.add_subparsers(required=True)
    playing, fitting = tasks.add_parser("play"), tasks.add_parser("fit")
    playing.add_argument("games", type=Path)
    playing.add_argument("--count", type=int, default=10_000)
    playing.add_argument("--nodes", type=int, default=3000, help="for each move")
    playing.add_argument("--seed", type=int, default=0)
    playing.add_argument("--weights", type=Path, default=weights.SHIPPED)
    playing.add_argument("--untrained", action="store_true", help="with no evaluation at all")
    playing.set_defaults(run=play_games)
    fitting.add_argument("games", type=Path, nargs="+")
    fitting.add_argument("--output", type=Path, default=weights.SHIPPED)
    fitting.add_argument("--epochs", type=int, default=8)
    fitting.add_argument("--decay", type=float, default=0.05)
    fitting.add_argument("--trust", type=float, default=0.6, help="the score's share in a target")
    fitting.set_defaults(run=fit)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
