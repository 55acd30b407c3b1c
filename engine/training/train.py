"""Train the network of ordinary chess on games of self-play, by AdamW."""

import argparse
import math
import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from engine import weights
from engine.core.jit import allocate
from engine.core.tally import Tally
from engine.training import games, model
from engine.training.samples import sample

BATCH = 4096
HELD_OUT = 20  # one game in this many
_LAST_RATE = 0.02  # as a share of the first
_ROUNDED_FROM = 0.8  # after this share of the steps, the inputs make up for rounding the others
# A step is this much longer for the parameters that are in centipawns.
_PACES = {"inputs": 1, "outputs": 100, "weights": 50}
# The inputs are many and each is seldom seen, so they need holding back the most.
_DECAYS = {"inputs": 1, "outputs": 0.1, "weights": 0.1}

Samples = NDArray[np.void]


def _flat(parameters: Any) -> NDArray[np.float32]:
    return np.asarray(parameters.base.view(np.float32))


def _for_each_parameter(values: Mapping[str, float]) -> NDArray[np.float32]:
    parameters: Any = allocate(model.Parameters)
    for name, value in values.items():
        parameters[name][:] = value
    return _flat(parameters)


class Trainer:
    def __init__(self, seed: int, start: weights.Trained | None = None) -> None:
        self._dice = np.random.default_rng(seed)
        self.parameters = model.resumed(start) if start else model.untrained(self._dice)
        self.gradient = allocate(model.Parameters)
        self._memory = allocate(Tally), allocate(model.Trace)

    def _run(self, samples: Samples, learns: bool) -> tuple[float, NDArray[np.float64]]:
        scores = np.empty(len(samples))
        error = model.run(self.parameters, self.gradient, *self._memory, samples, scores, learns)
        return error / len(samples), scores

    def learn(self, samples: Samples) -> float:
        """Leave the gradient of the total error in `gradient`, and return the mean error."""
        _flat(self.gradient)[:] = 0
        return self._run(samples, learns=True)[0]

    def error(self, samples: Samples) -> float:
        return self._run(samples, learns=False)[0]

    def scores(self, samples: Samples) -> NDArray[np.float64]:
        return self._run(samples, learns=False)[1]

    def steps(self, samples: Samples, epochs: int, rate: float, decay: float) -> Iterator[float]:
        """Learn from a batch at a time, and yield its error. `decay` pulls back to the start."""
        values, gradient = _flat(self.parameters), _flat(self.gradient)
        paces, decays = _for_each_parameter(_PACES), decay * _for_each_parameter(_DECAYS)
        start, mean, square = values.copy(), np.zeros_like(values), np.zeros_like(values)
        batches = math.ceil(len(samples) / BATCH)
        for step in range(epochs * batches):
            if step % batches == 0:
                order = np.array_split(self._dice.permutation(len(samples)), batches)
            if step == int(_ROUNDED_FROM * epochs * batches):
                model.round_centipawns(self.parameters)
                paces = _for_each_parameter({"inputs": _PACES["inputs"]})
                decays[paces == 0] = 0
            error = self.learn(samples.take(order[step % batches]))
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            now = rate * (1 - (1 - _LAST_RATE) * step / (epochs * batches))
            unbiased = now * math.sqrt(1 - 0.999 ** (step + 1)) / (1 - 0.9 ** (step + 1))
            values -= unbiased * paces * mean / (np.sqrt(square) + 1e-7)
            values -= now * decays * (values - start)
            model.keep_in_range(self.parameters)
            yield error


def read_samples(folders: list[Path], foresight: float) -> tuple[Samples, Samples, int]:
    """Those to learn from, those of the games that are held out, and the number of games."""
    found = (file.resolve() for folder in folders for file in sorted(folder.iterdir()))
    files = dict.fromkeys(file for file in found if file.suffix == ".npz")  # each only once
    played = [game for file in files for game in games.read(file)]
    if len(played) < HELD_OUT:
        raise ValueError(f"those folders hold {len(played)} games, and {HELD_OUT} is the least")
    used = [game for number, game in enumerate(played) if number % HELD_OUT]
    learning = sample(tqdm(used, "Reading", unit="game", disable=None), foresight)
    return learning, sample(played[::HELD_OUT], foresight), len(played)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m engine.training.train", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="as engine.training.selfplay fills")
    parser.add_argument(
        "--output", type=Path, required=True, metavar="NETWORK", help="the file to write"
    )
    parser.add_argument(
        "--start", type=Path, metavar="NETWORK", help="go on from this one, whose games may be gone"
    )
    parser.add_argument("--epochs", type=int, default=4, help="default: %(default)s")
    parser.add_argument(
        "--rate", type=float, default=0.003, help="the first step's length (default: %(default)s)"
    )
    parser.add_argument(
        "--decay", type=float, default=1.0, help="of the weights (default: %(default)s)"
    )
    parser.add_argument(
        "--foresight",
        type=float,
        default=0.7,
        help="0 aims at a score, and 1 at the game's result (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    return parser


def main(arguments: list[str]) -> None:
    parser = _parser()
    args = parser.parse_args(arguments)
    if args.epochs < 1 or args.seed < 0:
        parser.error("--epochs must be 1 or more, and --seed 0 or more")
    if not (0 < args.rate <= 1 and 0 <= args.foresight <= 1 and 0 <= args.decay <= 1 / args.rate):
        parser.error("--rate, --foresight, and --decay times --rate must be from 0 to 1")
    if args.output.is_dir() or not os.access(args.output.parent, os.W_OK):
        parser.error(f"{args.output} cannot be written")
    try:
        start = weights.read_trained(args.start) if args.start else None
        learning, held_out, count = read_samples(args.folders, args.foresight)
    except (OSError, ValueError) as error:
        parser.error(str(error))

    trainer = Trainer(args.seed, start)
    before = trainer.error(held_out)
    steps = trainer.steps(learning, args.epochs, args.rate, args.decay)
    total = args.epochs * math.ceil(len(learning) / BATCH)
    for _ in tqdm(steps, "Training", total, unit="batch", disable=None):
        pass
    summary = (
        f"{count:,} games, {len(learning):,} positions. Mean squared error on the games held out:"
        f" {before:.5f} before training, {trainer.error(held_out):.5f} after"
    )
    made_by = f"{parser.prog} {shlex.join(arguments)}\n{summary}"
    print(summary)
    try:
        model.quantised(trainer.parameters, made_by).write(args.output)
    except OSError as error:
        parser.error(f"{args.output} cannot be written: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
