"""Shortcuts for the plain moves of chess, in which one piece goes from one square to another.

python-chess takes several times as long over these, which would be most of what a move costs the
server. It still rules on all that is not plain: castling, en passant, promotion, a move that SAN
must tell from another, mate and stalemate, and on every move of a variant with other rules.
"""

import chess
from chess import BB_SQUARES, SQUARE_NAMES

KINDS = {"p": "pawns", "n": "knights", "b": "bishops", "r": "rooks", "q": "queens", "k": "kings"}
KINDS |= {letter.upper(): kind for letter, kind in KINDS.items()}
LINES_THROUGH = [
    chess.BB_RANK_ATTACKS[s][0] | chess.BB_FILE_ATTACKS[s][0] | chess.BB_DIAG_ATTACKS[s][0]
    for s in chess.SQUARES
]


def is_legal(board: chess.Board, move: chess.Move, may_be_in_check: bool) -> bool:
    """Whether a move that names no promotion is plain and legal."""
    source, target, turn = move.from_square, move.to_square, board.turn
    leaves, lands, own = BB_SQUARES[source], BB_SQUARES[target], board.occupied_co[turn]
    if not own & leaves or own & lands:
        return False
    if not board.pawns & leaves:
        reaches = board.attacks_mask(source) & lands
    elif lands & chess.BB_BACKRANKS:
        return False
    elif board.occupied & lands:
        reaches = chess.BB_PAWN_ATTACKS[turn][source] & lands
    else:
        step = 8 if turn else -8
        at_home = leaves & (chess.BB_RANK_2 if turn else chess.BB_RANK_7)
        reaches = target == source + step or (
            target == source + 2 * step and at_home and not board.occupied >> source + step & 1
        )
    king = target if board.kings & leaves else (board.kings & own).bit_length() - 1
    if not (may_be_in_check or king == target or LINES_THROUGH[king] & leaves):
        return bool(reaches)  # it cannot be pinned
    after = board.occupied ^ leaves | lands
    return bool(reaches) and not board.attackers_mask(not turn, king, after) & ~lands


def play(board: chess.Board, move: chess.Move, piece: str, taken: str) -> str | None:
    """Plays a legal move, if it is plain, and returns its SAN. `taken` is "-" for nothing."""
    source, target, turn = move.from_square, move.to_square, board.turn
    leaves, lands, own = BB_SQUARES[source], BB_SQUARES[target], board.occupied_co[turn]
    kind, captures = KINDS[piece], taken != "-"
    alike: int = getattr(board, kind)
    if kind == "pawns":
        if move.promotion or target == board.ep_square:
            return None
        san = f"{SQUARE_NAMES[source][0]}x" if captures else ""
        board.ep_square = (source + target) // 2 if abs(target - source) == 16 else None
    else:
        if kind == "kings":
            if board.is_castling(move):
                return None
            board.castling_rights &= ~(chess.BB_RANK_1 if turn else chess.BB_RANK_8)
        elif (rivals := alike & own ^ leaves) and rivals & board.attackers_mask(turn, target):
            return None
        san = f"{piece.upper()}x" if captures else piece.upper()
        board.ep_square = None
    if captures:
        setattr(board, KINDS[taken], getattr(board, KINDS[taken]) ^ lands)
        board.occupied_co[not turn] ^= lands
    path = leaves | lands
    setattr(board, kind, alike ^ leaves | lands)
    board.occupied_co[turn] = own ^ path
    board.occupied = board.occupied ^ leaves | lands
    board.castling_rights &= ~path
    board.halfmove_clock = 0 if captures or kind == "pawns" else board.halfmove_clock + 1
    board.fullmove_number += not turn
    board.turn = not turn
    san += SQUARE_NAMES[target]
    king = (board.kings & board.occupied_co[not turn]).bit_length() - 1
    near = LINES_THROUGH[king] & path or chess.BB_KNIGHT_ATTACKS[king] & lands
    if near and board.attackers_mask(turn, king):
        return san + ("#" if board.is_checkmate() else "+")
    return san


def has_pawn_step(board: chess.Board) -> bool:
    """Whether a pawn that cannot be pinned is free to step. Out of check, the game then goes on."""
    own = board.occupied_co[board.turn]
    pawns = board.pawns & own & ~LINES_THROUGH[(board.kings & own).bit_length() - 1]
    return bool((pawns << 8 if board.turn else pawns >> 8) & ~board.occupied)
