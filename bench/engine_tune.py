"""Fit the evaluation's weights to the games of bench/engine_games.py, by Texel's method.

The weights are chosen so that a logistic function of each quiet position's evaluation predicts
how its game went. Two penalties keep rare features sane: one for straying from the guesses in
engine/core/features.py, and one for straying by more than a feature's neighbours do.
"""

import argparse
import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from engine import weights
from engine.core.endings import FULL_SCALE, winning_chances
from engine.core.evaluation import FULL_PHASE, needs_technique, phase_of
from engine.core.features import FEATURE_COUNT, FEATURES
from engine.core.jit import allocate
from engine.core.position import Position, is_quiet, play
from engine.core.root import find_move
from engine.core.state import Frame
from engine.core.tally import Tally
from engine.notation import read_fen, read_move
from engine.request import START_FEN
from engine.searcher import Searcher
from engine.training.samples import count_features

Floats = NDArray[np.float64]
SIZE = 2 * int(FEATURE_COUNT)  # each feature's middlegame weight, then its endgame weight
MOST_FEATURES = 128  # that one position has
UNSEARCHED = 1 << 20
DECIDED = 1200


@dataclass(frozen=True)
class Samples:
    """A row for each position. Its features are padded with counts of zero."""

    features: NDArray[np.int16]
    counts: NDArray[np.int8]
    shares: Floats  # of the middlegame and the endgame weights in the evaluation
    scores: Floats  # of the search, for White
    results: Floats


@numba.njit  # type: ignore[untyped-decorator]
def _describe(tally: Any, pos: Position, features: Any, counts: Any, shares: Any) -> None:
    totals: Any = np.zeros(FEATURE_COUNT, np.int64)
    score = count_features(tally, pos, totals)
    scale = winning_chances(pos, pos.turn if score > 0 else pos.turn ^ 1) / FULL_SCALE
    shares[0] = scale * phase_of(pos) / FULL_PHASE
    shares[1] = scale - shares[0]
    used = 0
    for feature in range(FEATURE_COUNT):
        if totals[feature] and used < MOST_FEATURES:
            features[used], counts[used] = feature, totals[feature]
            used += 1


@numba.njit  # type: ignore[untyped-decorator]
def _sample_game(tally: Any, frame: Frame, moves: Any, scores: Any) -> tuple[Any, ...]:
    features = np.zeros((len(moves), MOST_FEATURES), np.int16)
    counts = np.zeros((len(moves), MOST_FEATURES), np.int8)
    shares, kept = np.zeros((len(moves), 2)), np.zeros(len(moves), np.bool_)
    pos = frame.pos
    for ply in range(len(moves)):
        move = find_move(pos, frame.candidates, moves[ply])
        quiet = is_quiet(pos, move) and not pos.checkers
        technique = needs_technique(pos)
        if quiet and not technique and abs(scores[ply]) < DECIDED and pos.halfmoves < 40:
            kept[ply] = True
            _describe(tally, pos, features[ply], counts[ply], shares[ply])
        play(pos, move)
    return features[kept], counts[kept], shares[kept], scores[kept]


def sample(games: Sequence[str], searcher: Searcher) -> Samples:
    tally: Any = allocate(Tally)
    tally.weights[:] = weights.packed(weights.guessed())
    start = read_fen(START_FEN)

    def rows() -> Iterator[tuple[Any, ...]]:
        for game in games:
            result, *record = game.split()
            plies = [each.partition(":") for each in record]
            moves = np.array([read_move(move) for move, _, _ in plies])
            scores = np.array([float(score or UNSEARCHED) for _, _, score in plies])
            scores[1::2] *= -1
            searcher.set_position(start)
            columns = _sample_game(tally, searcher.state.frames[0], moves, scores)
            yield *columns, np.full(len(columns[0]), float(result))

    return Samples(*(np.concatenate(column) for column in zip(*rows(), strict=True)))


@numba.njit(fastmath=True)  # type: ignore[untyped-decorator]
def _evaluations(features: Any, counts: Any, shares: Any, w: Any) -> Floats:
    out = np.zeros(len(features))
    for row in range(len(features)):
        for feature, count in zip(features[row], counts[row]):  # noqa: B905
            if not count:
                break
            out[row] += count * shares[row, 0] * w[2 * feature]
            out[row] += count * shares[row, 1] * w[2 * feature + 1]
    return out


@numba.njit(fastmath=True)  # type: ignore[untyped-decorator]
def _gradient(features: Any, counts: Any, shares: Any, pull: Any) -> Floats:
    out = np.zeros(SIZE)
    for row in range(len(features)):
        for feature, count in zip(features[row], counts[row]):  # noqa: B905
            if not count:
                break
            out[2 * feature] += count * shares[row, 0] * pull[row]
            out[2 * feature + 1] += count * shares[row, 1] * pull[row]
    return out


def evaluations(data: Samples, w: Floats) -> Floats:
    return np.asarray(_evaluations(data.features, data.counts, data.shares, w))


def _curvature(data: Samples, slopes: Floats, stride: int) -> Floats:
    """The Gauss-Newton approximation to the Hessian, from every `stride`th position."""
    total = np.zeros((SIZE, SIZE))
    chosen = np.arange(0, len(slopes), stride)
    for rows in np.array_split(chosen, len(chosen) // 4096 + 1):
        dense = np.zeros((len(rows), SIZE // 2), np.float32)
        np.add.at(dense, (np.arange(len(rows))[:, None], data.features[rows]), data.counts[rows])
        shares = (data.shares[rows] * slopes[rows, None]).astype(np.float32)
        jacobian = (dense[:, :, None] * shares[:, None, :]).reshape(len(rows), SIZE)
        total += jacobian.T @ jacobian
    return np.asarray(total * stride)


def _penalty(straying: float, roughness: float) -> Floats:
    matrix = straying * np.eye(SIZE)
    for feature in FEATURES:
        for index in range(len(feature.guesses) - 1):
            if (index + 1) % feature.row:
                for half in range(2):
                    pair = 2 * (feature.start + index) + half + np.array([0, 2])
                    matrix[np.ix_(pair, pair)] += roughness * np.array([[1, -1], [-1, 1]])
    return matrix


def expectation(scores: Floats, scale: float) -> Floats:
    return np.asarray(1 / (1 + np.exp(-scores / scale)))


def error(scores: Floats, results: Floats, scale: float) -> float:
    return float(np.mean((expectation(scores, scale) - results) ** 2))


def fit(data: Samples, scale: float, trust: float, straying: float, roughness: float) -> Floats:
    """Minimise the squared error and the penalties by damped Gauss-Newton steps."""
    guesses = np.array(weights.guessed(), float).ravel()
    targets = (1 - trust) * data.results + trust * expectation(data.scores, scale)
    penalty, w = _penalty(straying, roughness), guesses.copy()
    for step in range(12):
        expected = expectation(evaluations(data, w), scale)
        slopes = expected * (1 - expected) / scale
        if step == 0:
            stride = len(slopes) // 200_000 + 1
            inverse = np.linalg.inv(_curvature(data, slopes, stride) + penalty)
        gradient = _gradient(data.features, data.counts, data.shares, (expected - targets) * slopes)
        w -= 0.7 * inverse @ (gradient + penalty @ (w - guesses))
    return np.asarray(w)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, default=weights.SHIPPED)
    parser.add_argument("--scale", type=float, default=130, help="centipawns for odds of e to 1")
    parser.add_argument(
        "--trust", type=float, default=0.5, help="the search score's share in a position's target"
    )
    parser.add_argument("--straying", type=float, default=0.001, help="the first penalty")
    parser.add_argument("--roughness", type=float, default=0.003, help="the second penalty")
    args = parser.parse_args()

    games = [line for path in args.games for line in path.read_text("ascii").splitlines()]
    searcher = Searcher()
    data = sample([game for number, game in enumerate(games) if number % 10], searcher)
    held_out = sample(games[::10], searcher)
    print(f"{len(games)} games: {len(data.results)} positions, {len(held_out.results)} held out")
    fitted = np.rint(fit(data, args.scale, args.trust, args.straying, args.roughness))
    for name, w in ("guessed", np.array(weights.guessed(), float).ravel()), ("fitted", fitted):
        loss = error(evaluations(held_out, w), held_out.results, args.scale)
        print(f"Mean squared error on the held-out games, {name}: {loss:.5f}")
    pairs = tuple((int(middle), int(end)) for middle, end in fitted.reshape(-1, 2))
    weights.write(args.output, pairs, shlex.join(["python", *sys.argv]))


if __name__ == "__main__":
    main()
