"""How a game ends when there is no server to say so."""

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
