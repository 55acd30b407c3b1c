"""Sets a position up for an XBoard engine that has no `setboard`.

After `edit`, an engine takes a king and rook at home as free to castle, and allows no capture en
passant. So it is given an earlier position, and the moves that lead to the right one.
"""

import heapq
import itertools
from collections.abc import Iterator

import chess

MOST_POSITIONS = 100  # to look back from


def edit_lines(board: chess.Board) -> list[str]:
    def pieces(color: chess.Color) -> list[str]:
        return [
            piece.symbol().upper() + chess.square_name(square)
            for square, piece in board.piece_map().items()
            if piece.color == color
        ]

    return ["edit", "#", *pieces(chess.WHITE), "c", *pieces(chess.BLACK), "."]


def lead_in(board: chess.Board) -> tuple[chess.Board, list[chess.Move]] | None:
    """A position that `edit` tells rightly, and the moves from there to this one, if any."""
    start, moves = board.copy(stack=False), []
    if board.ep_square is not None and board.has_legal_en_passant():
        step = 8 if board.turn == chess.BLACK else -8
        moves = [chess.Move(board.ep_square - step, board.ep_square + step)]
        start = _taken_back(board, moves[0])
    order = itertools.count()
    seen: set[str] = set()
    queue = [(0, next(order), start, moves)]
    while queue and len(seen) < MOST_POSITIONS:
        *_, position, moves = heapq.heappop(queue)
        if not _false_rights(position):
            return position, moves
        if (key := position.epd()) in seen:
            continue
        seen.add(key)
        for move, earlier in _earlier_positions(position):
            cost = 10 * _distance(earlier) + len(moves)  # any way will do, and a short one is best
            heapq.heappush(queue, (cost, next(order), earlier, [move, *moves]))
    return None


def _false_rights(board: chess.Board) -> chess.Bitboard:
    """The rooks that only look as if they may castle."""
    if not board.one_king or board.chess960:
        return chess.BB_EMPTY
    guess = board.copy(stack=False)
    guess.castling_rights = chess.BB_CORNERS
    return guess.clean_castling_rights() & ~board.clean_castling_rights()


def _distance(board: chess.Board) -> int:
    """Roughly the moves to take back: one for each such rook, and one more if it is shut in."""
    rooks = chess.SquareSet(_false_rights(board))
    return sum(1 if board.attacks_mask(rook) & ~board.occupied else 2 for rook in rooks)


def _earlier_positions(board: chess.Board) -> Iterator[tuple[chess.Move, chess.Board]]:
    """Before a move that took nothing, and cost no right that is still held."""
    mover = not board.turn
    for target in chess.SquareSet(board.occupied_co[mover]):
        if board.pawns & chess.BB_SQUARES[target]:
            sources = chess.SquareSet.from_square(target + (-8 if mover else 8))
            sources -= chess.BB_BACKRANKS
        else:
            sources = board.attacks(target)
        for source in sources - board.occupied:
            earlier = _taken_back(board, move := chess.Move(source, target))
            keeps_rights = earlier.clean_castling_rights() == board.clean_castling_rights()
            if keeps_rights and not earlier.was_into_check():
                yield move, earlier


def _taken_back(board: chess.Board, move: chess.Move) -> chess.Board:
    earlier = board.copy(stack=False)
    earlier.set_piece_at(move.from_square, earlier.remove_piece_at(move.to_square))
    earlier.turn, earlier.ep_square = not board.turn, None
    return earlier
