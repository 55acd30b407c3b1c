"""Endings that a sum of features misjudges: those that are drawn, and those won by technique."""

from engine.core import features as f
from engine.core.bitboards import (
    BISHOP,
    BLACK,
    DARK_SQUARES,
    FILE_A,
    FILE_H,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    bit,
    distance,
    relative,
    several,
)
from engine.core.jit import IN_VARIANT, i64, inline, lsb, native, popcount
from engine.core.position import (
    Position,
    has_won,
    is_losing_chess,
    king_square,
    occupied,
    officers,
    owned,
)
from engine.core.rules import ATOMIC, SUICIDE, THREE_CHECK
from engine.core.tally import Tally, term

FULL_SCALE = 64


@inline
def force(pos: Position, side: int) -> int:
    """A side's officers, in pawns."""
    minors = owned(pos, side, KNIGHT) | owned(pos, side, BISHOP)
    rooks, queens = owned(pos, side, ROOK), owned(pos, side, QUEEN)
    return 3 * popcount(minors) + 5 * popcount(rooks) + 9 * popcount(queens)


@inline
def _is_dead_in_variant(pos: Position) -> bool:
    pieces = occupied(pos) & ~pos.pieces[KING]
    if not pos.rules & ATOMIC:
        return pos.rules & THREE_CHECK != 0 and not pieces
    # A bare king cannot be blown up, and it takes more than a rook or two knights to mate it.
    bare = not pieces & pos.sides[WHITE] or not pieces & pos.sides[BLACK]
    few = popcount(pieces) <= 1 + (pieces == pos.pieces[KNIGHT])
    return bare and few and not pos.pieces[PAWN] | pos.pieces[QUEEN]


@inline
def is_dead(pos: Position) -> bool:
    """Whether no sequence of moves can mate: a knight, or bishops all on one colour, at most."""
    if IN_VARIANT:
        return _is_dead_in_variant(pos)
    if pos.pieces[PAWN] | pos.pieces[ROOK] | pos.pieces[QUEEN]:
        return False
    bishops = pos.pieces[BISHOP]
    if pos.pieces[KNIGHT]:
        return not several(pos.pieces[KNIGHT] | bishops)
    return not bishops & DARK_SQUARES or not bishops & ~DARK_SQUARES


@inline
def is_dead_in_losing_chess(pos: Position) -> bool:
    """Whether only bishops are left, and the two sides' can never meet."""
    white, black = pos.sides[WHITE], pos.sides[BLACK]
    if white | black != pos.pieces[BISHOP] or not white or not black:
        return False
    share_dark = white & DARK_SQUARES != 0 and black & DARK_SQUARES != 0
    return not share_dark and not (white & ~DARK_SQUARES and black & ~DARK_SQUARES)


@inline
def final_result(pos: Position) -> int:
    """What having no legal move means for the side to move: 1 a win, 0 a draw, -1 a loss."""
    if IN_VARIANT and (has_won(pos, pos.turn) or has_won(pos, pos.turn ^ 1)):
        return i64(has_won(pos, pos.turn)) - i64(has_won(pos, pos.turn ^ 1))
    if not is_losing_chess(pos):
        return -1 if pos.checkers else 0
    ours, theirs = popcount(pos.sides[pos.turn]), popcount(pos.sides[pos.turn ^ 1])
    if pos.rules & SUICIDE:
        return i64(ours < theirs) - i64(ours > theirs)
    return 1 if theirs else -1


@inline
def _on_dark(squares: int) -> bool:
    return squares & DARK_SQUARES != 0


@inline
def _holds_the_corner(pos: Position, strong: int) -> bool:
    """Whether the defender sits before rook's pawns, where no bishop can drive it out."""
    pawns, helpers = owned(pos, strong, PAWN), officers(pos, strong)
    if pawns & ~FILE_A and pawns & ~FILE_H:
        return False
    corner = relative(strong, 56 | lsb(pawns) & 7)
    if helpers and (helpers & ~pos.pieces[BISHOP] or _on_dark(helpers) == _on_dark(bit(corner))):
        return False
    return distance(king_square(pos, strong ^ 1), corner) <= 1


@inline
def _blocks_the_pawn(pos: Position, strong: int) -> bool:
    """Whether the defender stands on the path of the only pawn."""
    pawn = relative(strong, lsb(owned(pos, strong, PAWN)))
    return FILE_A << 8 << pawn & bit(relative(strong, king_square(pos, strong ^ 1))) != 0


@native
def winning_chances(pos: Position, strong: int) -> int:
    """How much of its advantage the stronger side can expect to keep, out of FULL_SCALE."""
    ours, theirs = force(pos, strong), force(pos, strong ^ 1)
    pawns = popcount(owned(pos, strong, PAWN))
    if not pawns:
        if ours <= 3 or (ours == 6 and officers(pos, strong) == owned(pos, strong, KNIGHT)):
            return 1
        return FULL_SCALE if ours - theirs > 3 else 8 if ours <= 8 else 18
    if ours <= 3 and _holds_the_corner(pos, strong):
        return 2
    if pawns == 1 and ours <= theirs and ours <= 5 and _blocks_the_pawn(pos, strong):
        return 14
    if pawns == 1 and ours <= 3 and theirs >= 3:
        return 24  # the defender can give a piece for the pawn
    bishop, other = owned(pos, strong, BISHOP), owned(pos, strong ^ 1, BISHOP)
    if popcount(bishop) == 1 == popcount(other) and _on_dark(bishop) != _on_dark(other):
        if ours == 3 == theirs:
            return min(14 + 5 * pawns, 44)
        if ours == theirs <= 8:
            return min(36 + 4 * pawns, 56)
    return min(42 + 6 * pawns, FULL_SCALE) if ours - theirs <= 2 and ours <= 9 else FULL_SCALE


@inline
def is_mopping_up(pos: Position, side: int) -> bool:
    """Whether all that remains for a side is to drive the enemy king to mate."""
    if owned(pos, side ^ 1, PAWN):
        return False
    theirs = force(pos, side ^ 1)
    return theirs <= 5 and force(pos, side) - theirs >= 4


@native
def mop_up(tally: Tally, pos: Position, side: int) -> int:
    ours, theirs = king_square(pos, side), king_square(pos, side ^ 1)
    file, rank = theirs & 7, theirs >> 3
    apart = abs(file - (ours & 7)) + abs(rank - (ours >> 3))
    score = term(tally, side, f.LONE_KING_APPROACHED, 14 - apart)
    bishops = owned(pos, side, BISHOP)
    if force(pos, side) == 6 and popcount(bishops) == 1:
        cornered = abs(7 - file - rank) if _on_dark(bishops) else abs(file - rank)
        return score + term(tally, side, f.LONE_KING_NEAR_BISHOPS_CORNER, cornered)
    from_centre = max(3 - file, file - 4) + max(3 - rank, rank - 4)
    return score + term(tally, side, f.LONE_KING_FROM_CENTRE, from_centre)
