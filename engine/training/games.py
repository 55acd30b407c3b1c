"""Games of self-play, and the files that hold them."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import chess
import numpy as np
from numpy.typing import NDArray

from engine.files import read_arrays, write_arrays
from engine.notation import Setup, read_fen

USUAL_START = 518  # among the 960


@dataclass(frozen=True)
class Game:
    start: int  # the number of its Chess960 position
    moves: NDArray[np.int16]  # as in `core/position.py`
    scores: NDArray[np.int16]  # of the search, for the mover; UNKNOWN for a random move
    result: int  # for White: 1, 0 or -1


@functools.cache
def start_position(number: int) -> Setup:
    return read_fen(chess.Board.from_chess960_pos(number).fen(), chess960=True)


def write(path: Path, games: Sequence[Game]) -> None:
    write_arrays(
        path,
        games=np.array([(game.start, len(game.moves), game.result) for game in games]),
        moves=np.concatenate([game.moves for game in games]),
        scores=np.concatenate([game.scores for game in games]),
    )


def read(path: Path) -> Iterator[Game]:
    file = read_arrays(path)
    if file.keys() != {"games", "moves", "scores"}:
        raise ValueError(f"{path} is not a file of self-play games. Delete it if it is damaged")
    games, moves, scores = file["games"].tolist(), file["moves"], file["scores"]
    at = 0
    for start, plies, result in games:
        yield Game(start, moves[at : at + plies], scores[at : at + plies], result)
        at += plies
