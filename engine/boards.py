"""python-chess's boards, for the parts of the engine that are not in a hurry."""

import chess
import chess.variant

from engine.request import Request
from engine.variants import rules_of


def new_board(fen: str, chess960: bool = False, variant: str = "chess") -> chess.Board:
    board = chess.variant.find_variant(variant)(" ".join(fen.split()), chess960=chess960)
    if rules_of(variant).losing:
        board.castling_rights = chess.BB_EMPTY
    return board


def board_of(request: Request) -> chess.Board:
    """The position of a request that the engine has accepted, with its history."""
    board = new_board(request.fen, request.chess960, request.variant)
    for played in request.moves:
        board.push(chess.Move.from_uci(played.lower()))
    return board
