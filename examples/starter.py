"""A legal chess engine, and a bad one. Copy it, and see docs/authors/write-an-engine.md.

chess-ics play FILE               play against it
chess-ics arena FILE BabyBach     measure it
"""

import random
import time

import chess

from ics.client import report_search

NAME = "Starter"

PIECE_VALUES = {
    chess.PAWN: 100,
    chess.KNIGHT: 300,
    chess.BISHOP: 300,
    chess.ROOK: 500,
    chess.QUEEN: 900,
}
CHECKMATE = 100_000


class Timer:
    """The time that one move may take: a thirtieth of the clock, plus the increment."""

    def __init__(self, my_time: float, increment: float) -> None:
        # The increment comes only after the move, so never use more than half of what is left.
        self.allowed = min(my_time / 30 + increment, my_time / 2)
        self.started = time.monotonic()

    def time_up(self) -> bool:
        return time.monotonic() - self.started >= self.allowed


def evaluate(board: chess.Board) -> int:
    """How good the position is for the side to move, in hundredths of a pawn."""
    if board.is_checkmate():
        return -CHECKMATE
    me, them = board.turn, not board.turn
    material = sum(
        value * (len(board.pieces(piece, me)) - len(board.pieces(piece, them)))
        for piece, value in PIECE_VALUES.items()
    )
    return -material if board.captures_compulsory else material  # in losing chess, less is more


def compute_move(
    board: chess.Board, my_time: float, their_time: float, increment: float = 0
) -> chess.Move:
    """Choose a move for the side to move. The times are in seconds.

    This looks one ply ahead, so it takes whatever it can and never asks what happens next.
    """
    timer = Timer(my_time, increment)
    moves = list(board.legal_moves)
    random.shuffle(moves)  # so that equal moves take turns
    best_move, best_score = moves[0], -CHECKMATE
    for move in moves:
        if timer.time_up():
            break
        board.push(move)
        score = -evaluate(board)  # now the opponent is to move, and their loss is our gain
        board.pop()
        if score > best_score:
            best_move, best_score = move, score
    report_search(best_score, depth=1, nodes=len(moves))  # a review sets this beside Bach's score
    return best_move
