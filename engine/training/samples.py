"""The quiet positions of games, each with what its evaluation should come to."""

from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from engine.core.bitboards import EMPTY, WHITE
from engine.core.evaluation import evaluate, needs_technique
from engine.core.jit import Array, entry, inline, layout, lsb
from engine.core.network import EVERY_TERM, term_at
from engine.core.pawns import pawn_slot
from engine.core.position import Position, is_quiet, play
from engine.core.state import UNKNOWN
from engine.core.tally import Tally
from engine.searcher import Searcher
from engine.training.games import Game, start_position

ODDS_SCALE = 170  # the centipawns for odds of e to 1
_DECIDED = 1500
_MOST_HALFMOVES = 40  # beyond which the search's scores have faded towards a draw


class Sample:
    pieces: Annotated[Array[int], np.int64, 6]
    sides: Annotated[Array[int], np.int64, 2]
    target: np.float32  # the mover's share of the point
    turn: np.int8
    result: np.int8  # of the game, for the mover


@inline
def expectation(score: float) -> float:
    return float(1 / (1 + np.exp(-score / ODDS_SCALE)))


@inline
def restore(sample: Sample, pos: Position) -> None:
    """Fill in as much of a position as the evaluation reads."""
    pos.turn = int(sample.turn)
    for side in range(2):
        pos.sides[side] = sample.sides[side]
    for kind in range(EMPTY):
        squares = pos.pieces[kind] = sample.pieces[kind]
        while squares:
            pos.board[lsb(squares)] = kind
            squares &= squares - 1


@inline
def count_features(tally: Tally, pos: Position, counts: Array[int]) -> int:
    """Add White's count of each feature less Black's to `counts`, and return the evaluation."""
    tally.terms.wanted = EVERY_TERM
    pawn_slot(tally, pos).kings = -1  # a remembered score would go uncounted
    score = evaluate(tally, pos)
    for index in range(tally.terms.length):
        feature, count = term_at(tally.terms, index)
        counts[feature >> 1] += count * (1 - 2 * (feature & 1))
    return score


@entry
def _sample_game(
    pos: Position, moves: Any, scores: Any, result: int, foresight: float, samples: Any, kept: Any
) -> None:
    """A target is an average of the scores from its position on, and last of the result (TD-λ).

    Each counts for `foresight` times the one before. That is much less noisy than the result.
    """
    for ply in range(len(moves)):
        sample, move = samples[ply], np.int64(moves[ply])
        for kind in range(EMPTY):
            sample.pieces[kind] = pos.pieces[kind]
        for side in range(2):
            sample.sides[side] = pos.sides[side]
        sample.turn, sample.result = pos.turn, result if pos.turn == WHITE else -result
        quiet = is_quiet(pos, int(move)) and not pos.checkers and pos.halfmoves < _MOST_HALFMOVES
        kept[ply] = quiet and abs(scores[ply]) < _DECIDED and not needs_technique(pos)
        play(pos, int(move))

    target = (1 - samples[len(moves) - 1].result) / 2
    for ply in range(len(moves) - 1, -1, -1):
        if scores[ply] != UNKNOWN:
            target = foresight * (1 - target) + (1 - foresight) * expectation(scores[ply])
            samples[ply].target = target


def sample(games: Iterable[Game], foresight: float) -> NDArray[np.void]:
    searcher, dtype = Searcher(), layout(Sample)
    pos = searcher.state.frames[0].pos
    found = [np.zeros(0, dtype)]
    for game in games:
        searcher.set_position(start_position(game.start))
        samples, kept = np.zeros(len(game.moves), dtype), np.zeros(len(game.moves), np.bool_)
        _sample_game(pos, game.moves, game.scores, game.result, foresight, samples, kept)
        found.append(samples[kept])
    return np.frombuffer(bytearray().join(each.tobytes() for each in found), dtype)
