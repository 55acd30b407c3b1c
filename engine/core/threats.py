"""Moves that must be answered: checks, and in the variants the threats to win at once."""

from engine.core.bitboards import (
    BACK_RANKS,
    KING,
    KING_ATTACKS,
    PAWN,
    PAWN_ATTACKS,
    QUEEN,
    attacks,
    bit,
)
from engine.core.jit import IN_VARIANT, i64, inline, lsb, native, signed, unaliased
from engine.core.movegen import MoveList, add_drops, add_each, pawn_targets
from engine.core.position import (
    HILL,
    NO_MOVE,
    Position,
    attackers,
    encode,
    king_square,
    mover_of,
    occupied,
    owned,
    target_of,
)
from engine.core.rules import ATOMIC, CHECKS_TO_WIN, KING_OF_THE_HILL, THREE_CHECK

_AROUND_THE_HILL = signed(0x0000_3C3C_3C3C_0000)
_PLAIN = i64(0)


@inline
def _fuses(pos: Position, side: int) -> int:
    """In atomic, the pieces whose capture would blow up the enemy king, and not one's own."""
    near_theirs = KING_ATTACKS[king_square(pos, side ^ 1)] & pos.sides[side ^ 1]
    return near_theirs & ~KING_ATTACKS[king_square(pos, side)]


@native
def forcing_squares(pos: Position, side: int, kind: int) -> int:
    """From where a piece would give check, or in the variants threaten to win."""
    if kind == KING:
        return _AROUND_THE_HILL if pos.rules & KING_OF_THE_HILL else 0
    targets, squares = owned(pos, side ^ 1, KING), 0
    if pos.rules & ATOMIC:
        targets |= _fuses(pos, side)
    while targets:
        if kind == PAWN:
            squares |= PAWN_ATTACKS[side & 1 ^ 1, lsb(targets)] & ~BACK_RANKS
        else:
            squares |= attacks(kind, lsb(targets), occupied(pos))
        targets &= targets - 1
    return squares


@native
def is_forcing(pos: Position, move: int) -> bool:
    """Whether the piece that moves will itself attack the enemy king, or threaten to win."""
    kind, king = mover_of(pos, move), owned(pos, pos.turn ^ 1, KING)
    if IN_VARIANT:
        return forcing_squares(pos, pos.turn, kind) & bit(target_of(move)) != 0
    if kind == PAWN:
        return PAWN_ATTACKS[pos.turn, target_of(move)] & king != 0
    return attacks(kind, target_of(move), occupied(pos)) & king != 0


@inline
def _reach(pos: Position, side: int, kind: int, origin: int) -> int:
    if kind == PAWN:
        return pawn_targets(pos, side, origin)
    return attacks(kind, origin, occupied(pos)) & ~pos.sides[side & 1]


@unaliased
def add_forcing_moves(pos: Position, out: MoveList) -> None:
    """Append the quiet candidates that are forcing."""
    for kind in range(KING + 1):
        squares = forcing_squares(pos, pos.turn, kind) & ~occupied(pos)
        movers = owned(pos, pos.turn, kind) if squares else 0
        while movers:
            add_each(out, lsb(movers), _reach(pos, pos.turn, kind, lsb(movers)) & squares)
            movers &= movers - 1
        if kind != KING:
            add_drops(pos, out, kind, squares)


@inline
def _step_onto_the_hill(pos: Position, side: int) -> int:
    king = king_square(pos, side)
    steps = KING_ATTACKS[king] & HILL & ~pos.sides[side]
    while steps:
        if not attackers(pos, lsb(steps), occupied(pos) ^ bit(king)) & pos.sides[side ^ 1]:
            return encode(king, lsb(steps), _PLAIN)
        steps &= steps - 1
    return NO_MOVE


@inline
def _capture_beside_the_king(pos: Position, side: int) -> int:
    fuses = _fuses(pos, side)
    while fuses:
        target = lsb(fuses)
        takers = attackers(pos, target, occupied(pos)) & pos.sides[side] & ~pos.pieces[KING]
        if takers:
            promotes = takers & -takers & pos.pieces[PAWN] and bit(target) & BACK_RANKS
            return encode(lsb(takers), target, QUEEN if promotes else _PLAIN)
        fuses &= fuses - 1
    return NO_MOVE


@inline
def _any_check(pos: Position, side: int) -> int:
    for kind in range(KING):
        movers = owned(pos, side, kind) & ~pos.pinned
        squares = forcing_squares(pos, side, kind) if movers else 0
        while movers:
            targets = _reach(pos, side, kind, lsb(movers)) & squares
            if targets:
                return encode(lsb(movers), lsb(targets), _PLAIN)
            movers &= movers - 1
    return NO_MOVE


@native
def winning_move(pos: Position, side: int) -> int:
    """A move that would win at once by the variant's own rule, or NO_MOVE.

    It is legal if `side` is to move. Rare ones, such as discovered checks, are left to the search.
    """
    side &= 1
    if pos.rules & KING_OF_THE_HILL:
        return _step_onto_the_hill(pos, side)
    if pos.rules & ATOMIC:
        return _capture_beside_the_king(pos, side)
    if pos.rules & THREE_CHECK and pos.checks[side] == CHECKS_TO_WIN - 1 and not pos.checkers:
        return _any_check(pos, side)
    return NO_MOVE
