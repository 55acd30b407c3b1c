"""Train the evaluation of a variant on the engine's own games.

`start` writes first guesses. `play` appends games to a file, one a line: each move with the score
that the search gave the position before it, and a `?` if the move was then chosen at random.
`fit` trains on such files. Take turns between the last two.

A position's target is an average of the scores from it onwards, in which each ply counts for a
fixed share of the one before (TD-lambda). That is much less noisy than the game's result.
"""

import argparse
import random
import shlex
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine import weights
from engine.core import variant_features as v
from engine.core.evaluation import FULL_PHASE, phase_of
from engine.core.features import FEATURE_COUNT
from engine.core.jit import allocate, entry, for_variants
from engine.core.memory import Table
from engine.core.position import is_quiet, play
from engine.core.root import find_move
from engine.core.state import Frame
from engine.core.tally import Tally
from engine.core.threats import winning_move
from engine.notation import read_fen, read_move, write_move
from engine.request import START_FEN
from engine.searcher import MAX_DEPTH, Searcher
from engine.training.samples import count_features
from engine.variant_searcher import VariantSearcher

Floats = NDArray[np.float32]
LONGEST = 200  # plies
WON, WON_PLIES = 800, 4
BLUNDERS = 0.03  # the share of random moves: most positions that a search meets follow one
BATCH = 512

# Centipawns for each feature, or run of features, beside what ordinary chess makes of a position.
GUESSES = {
    "kingofthehill": {v.HILL_DISTANCE: [80, 40, 20], v.HILL_PATH: [100, 80, 50, 20]},
    "threecheck": {
        v.CHECKS_GIVEN: [160, 280],
        v.SAFE_FORCING_MOVES: [30, 50, 50, 50, 60],
        v.UNSAFE_FORCING_MOVES: [15] * 5,
        v.EXPOSURE: [4, 10, 10],
        v.RING_WEAK: [20],
    },
    "atomic": {
        v.MATERIAL: [10, -170, -160, -220, -450],
        v.SAFE_FORCING_MOVES: [15, 40, 30, 30, 50],
        v.RING_ATTACKED: [15],
        v.BLASTS: [8, 20],
    },
    "crazyhouse": {
        v.MATERIAL: [-20, -190, -200, -290, -700],
        v.POCKET: [65, 160, 140, 170, 290],
        v.SAFE_DROP_CHECKS: [15, 25, 15, 20, 30],
        v.RING_HOLES: [12],
        v.RING_ATTACKED: [10],
        v.RING_WEAK: [35],
        v.KING_RANK: [40, 50],
    },
}


def guessed(variant: str) -> Floats:
    network = np.zeros((v.INPUTS + 1, v.NEURONS), np.float32)
    network[-1, 0] = 1
    for first, worths in GUESSES[variant].items():
        network[first : first + len(worths), 0] = np.array(worths) / v.ODDS_SCALE
    return network


def start(args: argparse.Namespace) -> None:
    write(args.weights, np.array(weights.read()), guessed(args.variant))


def write(path: Path, linear: Any, network: Any) -> None:
    pairs = tuple((middle, end) for middle, end in np.rint(linear).astype(int).tolist())
    rows = np.rint(network * v.UNIT).astype(int).tolist()
    weights.write(path, pairs, shlex.join(["python", *sys.argv]), rows)


def play_game(
    searcher: Searcher, variant: str, table: Table, nodes: int, dice: random.Random
) -> str:
    searcher.set_position(read_fen(START_FEN, variant=variant))
    opening = dice.randint(2, 7)
    record: list[str] = []
    scores: list[int] = []  # for White
    while len(record) < LONGEST and (legal := searcher.legal_moves()):
        table.open()
        noise = 60 if len(record) < opening + 6 else 0
        searcher.begin(table, 6 * nodes, dice.getrandbits(63), noise)
        for depth in range(1, 2 if len(record) < opening else MAX_DEPTH):
            if not searcher.deepen(depth) or searcher.nodes >= nodes:
                break
        line = searcher.line()
        at_random = len(record) < opening or (dice.random() < BLUNDERS and not line.mate)
        move = write_move(dice.choice(legal) if at_random else line.moves[0], False)
        scores.append(-line.score if len(record) % 2 else line.score)
        record.append(f"{move}{'?' * at_random}:{line.score}")
        won = min(scores[-WON_PLIES:]) >= WON or max(scores[-WON_PLIES:]) <= -WON
        if won or scores[-8:] == [0] * 8:
            break
        searcher.play([move])
    return " ".join(record)


def play_games(args: argparse.Namespace) -> None:
    searcher, table, dice = VariantSearcher(args.weights), Table(1), random.Random(args.seed)
    with args.games.open("a", encoding="ascii", buffering=1) as out:
        for number in range(1, args.count + 1):
            print(play_game(searcher, args.variant, table, args.nodes, dice), file=out)
            if number % 1000 == 0:
                print(f"{number} games", flush=True)


class Samples(NamedTuple):
    """A row for each position, from White's side."""

    counts: NDArray[np.int8]  # of the features of ordinary chess
    phases: Floats
    noted: NDArray[np.int8]  # the network's inputs for each side
    targets: Floats


@entry
def _describe(tally: Any, frame: Frame, moves: Any, counts: Any, phases: Any, noted: Any) -> None:
    """Fill in a row for each quiet position of a game."""
    pos = frame.pos
    for ply in range(len(moves)):
        move = find_move(pos, frame.candidates, moves[ply])
        urgent = pos.checkers or winning_move(pos, pos.turn) or winning_move(pos, pos.turn ^ 1)
        if is_quiet(pos, move) and not urgent and pos.halfmoves < 30:
            count_features(tally, pos, counts[ply])
            phases[ply] = phase_of(pos) / FULL_PHASE
            for feature in range(v.INPUTS):
                for side in range(2):
                    noted[ply, side, feature] = tally.noted[side, feature]
        play(pos, move)


def _sigmoid(odds: Any) -> Any:
    return 1 / (1 + np.exp(-np.clip(odds, -20, 20)))


def sample(games: list[str], variant: str, foresight: float) -> Samples:
    tally, searcher, rows = allocate(Tally), VariantSearcher(weights.of_variant(variant)), []
    for game in games:
        plies = [each.split(":") for each in game.split()]
        moves = np.array([read_move(move.rstrip("?")) for move, _ in plies])
        scores = np.array([int(score) for _, score in plies])
        scores[1::2] *= -1
        targets = _sigmoid(scores / v.ODDS_SCALE).astype(np.float32)
        searched = np.array([not move.endswith("?") for move, _ in plies])
        for ply in np.flatnonzero(searched[:-1] & searched[1:])[::-1]:
            targets[ply] += foresight * (targets[ply + 1] - targets[ply])
        counts = np.zeros((len(moves), FEATURE_COUNT), np.int8)
        noted = np.zeros((len(moves), 2, v.INPUTS), np.int8)
        phases = np.zeros(len(moves), np.float32)
        searcher.set_position(read_fen(START_FEN, variant=variant))
        for_variants(_describe)(tally, searcher.state.frames[0], moves, counts, phases, noted)
        kept = searched & (noted[:, 0, v.BIAS] != 0)
        rows.append((counts[kept], phases[kept], noted[kept], targets[kept]))
    return Samples(*(np.concatenate(column) for column in zip(*rows, strict=True)))


class Model:
    """How the evaluation differs from the guesses, in units that suit gradient descent."""

    def __init__(self, variant: str, data: Samples, straying: float) -> None:
        dice = np.random.default_rng(0)
        self.guesses, self.straying = guessed(variant), straying
        self.usual = np.array(weights.read(), np.float32)
        self.means = data.noted.mean(axis=(0, 1), dtype=np.float32)
        self.spreads = np.maximum(data.noted[::7].std(axis=(0, 1)), 0.5).astype(np.float32)
        self.means[v.BIAS], self.spreads[v.BIAS] = 0, 1
        self.changes = np.zeros_like(self.usual)
        self.inputs = dice.normal(0, 0.05, (v.INPUTS, v.NEURONS)).astype(np.float32)
        self.inputs[~data.noted.any(axis=(0, 1))] = self.inputs[:, 0] = 0
        self.outputs = np.resize(np.array([0.3, -0.3, 0.3], np.float32), v.NEURONS)
        self.outputs[0] = 0  # the guesses have it
        self.parameters = self.changes, self.inputs, self.outputs

    @property
    def linear(self) -> Any:
        return self.usual + self.straying * self.changes

    @property
    def network(self) -> Any:
        """Its rows for the counts as the engine has them."""
        inputs = self.inputs / self.spreads[:, None]
        inputs[v.BIAS] -= self.means @ inputs
        return self.guesses + np.vstack([inputs, self.outputs])

    def error(self, data: Samples) -> float:
        return float(np.mean((_sigmoid(self.run(data, slice(None))[0]) - data.targets) ** 2))

    def run(self, data: Samples, rows: Any) -> tuple[Floats, list[Floats]]:
        """The log odds of some rows, and the gradient of their mean cross-entropy."""
        counts, phases = data.counts[rows].astype(np.float32), data.phases[rows]
        shares = np.stack([phases, 1 - phases], axis=1) / v.ODDS_SCALE
        noted = ((data.noted[rows] - self.means) / self.spreads).reshape(-1, v.INPUTS)
        neurons = noted @ self.inputs
        active = neurons > 0
        active[:, 0] = True
        neurons *= active
        outputs = self.guesses[-1] + self.outputs
        prospects = neurons @ outputs + (data.noted[rows] @ self.guesses[:-1, 0]).ravel()
        neurons[:, 0] = 0  # its output stays at one
        odds = (counts @ self.linear * shares).sum(axis=1) + prospects[::2] - prospects[1::2]

        misses = (_sigmoid(odds) - data.targets[rows]) / len(odds)
        by_side = np.stack([misses, -misses], axis=1).ravel()
        return odds, [
            self.straying * counts.T @ (shares * misses[:, None]),
            noted.T @ (by_side[:, None] * outputs * active),
            by_side @ neurons,
        ]


def train(model: Model, data: Samples, epochs: int, penalty: float) -> None:
    """Adam, with a step that falls to nothing. The penalty is on the squares of the parameters."""
    dice, size = np.random.default_rng(0), len(data.targets)
    batches = size // BATCH + 1
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in model.parameters]
    for epoch in range(epochs):
        for number, rows in enumerate(np.array_split(dice.permutation(size), batches)):
            rate = 0.006 * (1 - (epoch + number / batches) / epochs)
            gradients = model.run(data, rows)[1]
            for w, gradient, (mean, variance) in zip(
                model.parameters, gradients, moments, strict=True
            ):
                gradient += penalty / size * w
                mean += 0.1 * (gradient - mean)
                variance += 0.01 * (gradient * gradient - variance)
                w -= rate * mean / (np.sqrt(variance) + 1e-6)


def fit(args: argparse.Namespace) -> None:
    games = [line for path in args.games for line in path.read_text("ascii").splitlines()]
    data = sample([game for n, game in enumerate(games) if n % 16], args.variant, args.foresight)
    held_out = sample(games[::16], args.variant, args.foresight)
    model = Model(args.variant, data, args.straying)
    train(model, data, args.epochs, args.penalty)
    print(f"{len(games)} games, {len(data.targets)} positions")
    print(f"Mean squared error on the held-out games: {model.error(held_out):.5f}")
    write(args.weights, model.linear, model.network)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variant", choices=GUESSES)
    parser.add_argument("--weights", type=Path, help="to play with or write; the shipped ones")
    tasks = parser.add_subparsers(required=True)
    tasks.add_parser("start").set_defaults(run=start)
    playing, fitting = tasks.add_parser("play"), tasks.add_parser("fit")
    playing.add_argument("games", type=Path)
    playing.add_argument("--count", type=int, default=2000)
    playing.add_argument("--nodes", type=int, default=700, help="the least for each move")
    playing.add_argument("--seed", type=int, default=0)
    playing.set_defaults(run=play_games)
    fitting.add_argument("games", type=Path, nargs="+")
    fitting.add_argument("--epochs", type=int, default=16)
    fitting.add_argument("--penalty", type=float, default=60)
    fitting.add_argument(
        "--straying", type=float, default=70, help="centipawns from chess's weights that count as 1"
    )
    fitting.add_argument("--foresight", type=float, default=0.85, help="lambda")
    fitting.set_defaults(run=fit)
    args = parser.parse_args()
    args.weights = args.weights or weights.of_variant(args.variant)
    args.run(args)


if __name__ == "__main__":
    main()
