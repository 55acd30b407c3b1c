"""Where a game can start, and how it ends, when there is no server to say so."""

import itertools
from dataclasses import dataclass

import chess


@dataclass(frozen=True)
class Ending:
    result: str
    reason: str

    def points(self, color: chess.Color) -> float:
        for_white = {"1-0": 1, "0-1": 0, "1/2-1/2": 0.5}[self.result]
        return for_white if color == chess.WHITE else 1 - for_white


def loss(color: chess.Color, how: str) -> Ending:
    return Ending("0-1" if color else "1-0", f"{chess.COLOR_NAMES[color].title()} {how}")


def ending_on_the_board(board: chess.Board) -> Ending | None:
    """A draw that could be claimed is claimed at once."""
    if not any(board.generate_legal_moves()):
        if board.is_check():
            return loss(board.turn, "is checkmated")
        return Ending("1/2-1/2", "Draw by stalemate")
    if board.is_insufficient_material():
        return Ending("1/2-1/2", "Draw by insufficient material")
    if board.halfmove_clock >= 100:
        return Ending("1/2-1/2", "Draw by the fifty-move rule")
    if board.halfmove_clock >= 8 and board.is_repetition(3):
        return Ending("1/2-1/2", "Draw by repetition")
    return None


def playable(board: chess.Board) -> chess.Board:
    """The board, if a game can go on from it. Otherwise raises ValueError."""
    if type(board) is not chess.Board or board.chess960:
        raise ValueError("only ordinary chess can be played")
    if not all(board.move_stack):
        raise ValueError("a side passes")
    if status := board.status():
        raise ValueError(f"impossible position: {str(status.name).lower().replace('_', ' ')}")
    if ending_on_the_board(board):
        raise ValueError("the game is already over")
    return board


def read_start(line: str) -> chess.Board:
    """A FEN, or an EPD line, whose operations do not concern us. Raises ValueError."""
    fields = line.replace(";", " ").split()
    if len(fields) < 4:
        raise ValueError("expected a FEN or an EPD position")
    counters = itertools.takewhile(str.isdecimal, fields[4:6])
    return playable(chess.Board(" ".join([*fields[:4], *counters])))
