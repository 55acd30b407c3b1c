"""Move generation, in two layers: how the pieces move, and then whether the king is safe.

The generators list candidates and `is_legal` judges the few that a search goes on to try.
Losing chess has only the first layer, and the rule that a capture is compulsory.
"""

from typing import Annotated

import numpy as np

from engine.core.bitboards import (
    BACK_RANKS,
    BETWEEN,
    BISHOP,
    KING,
    KNIGHT,
    KNIGHT_ATTACKS,
    PAWN,
    PAWN_ATTACKS,
    QUEEN,
    ROOK,
    attacks,
    bit,
    forward,
    pawn_attacks,
    several,
)
from engine.core.jit import IN_VARIANT, Array, constants, i64, inline, lsb, native, unaliased
from engine.core.position import (
    CASTLING,
    EN_PASSANT,
    Position,
    attackers,
    castled_squares,
    encode,
    has_won,
    is_drop,
    is_exposed_in_atomic,
    is_losing_chess,
    is_promotion,
    kind_on,
    king_square,
    may_take_en_passant,
    occupied,
    origin_of,
    owned,
    special_of,
    survives_blast,
    target_of,
)
from engine.core.rules import ATOMIC, CRAZYHOUSE, QUEEN_ONLY, SUPERQUEEN

MAX_MOVES = 576  # more than a side could have with all the queens of a crazyhouse game
_PLAIN, _ANYWHERE = i64(0), i64(-1)
_THIRD_RANK = constants([0xFF << 16, 0xFF << 40])


class MoveList:
    count: int
    moves: Annotated[Array[int], np.int64, MAX_MOVES]


@inline
def _add(out: MoveList, origin: int, target: int, special: int) -> None:
    out.moves[out.count & 1023] = encode(origin, target, special)
    out.count += 1


@inline
def add_each(out: MoveList, origin: int, targets: int) -> None:
    while targets:
        _add(out, origin, lsb(targets), _PLAIN)
        targets &= targets - 1


@inline
def _answers_to_check(pos: Position) -> int:
    """Where a piece other than the king may go, as far as checks are concerned."""
    if not pos.checkers:
        return -1
    if several(pos.checkers):
        return 0
    return pos.checkers | BETWEEN[king_square(pos, pos.turn), lsb(pos.checkers)]


@inline
def _add_moves_of(pos: Position, out: MoveList, kind: int, targets: int) -> None:
    movers = owned(pos, pos.turn, kind)
    while movers:
        add_each(out, lsb(movers), attacks(kind, lsb(movers), occupied(pos)) & targets)
        movers &= movers - 1


@native
def _add_piece_moves(pos: Position, out: MoveList, targets: int) -> None:
    useful = targets & _answers_to_check(pos)
    if IN_VARIANT and pos.rules & ATOMIC:
        useful |= targets & occupied(pos)  # a blast may reach the checker, or the other king
    _add_moves_of(pos, out, KNIGHT, useful)
    _add_moves_of(pos, out, BISHOP, useful)
    _add_moves_of(pos, out, ROOK, useful)
    _add_moves_of(pos, out, QUEEN, useful)
    _add_moves_of(pos, out, KING, targets)


@inline
def pawn_targets(pos: Position, side: int, origin: int) -> int:
    """Where a pawn may step or capture, en passant aside."""
    us, vacant = side & 1, ~occupied(pos)
    one_step = forward(us, bit(origin)) & vacant
    two_steps = forward(us, one_step & _THIRD_RANK[us]) & vacant
    return one_step | two_steps | PAWN_ATTACKS[us, origin] & pos.sides[us ^ 1]


@native
def _may_castle(pos: Position, move: int) -> bool:
    king, rook = origin_of(move), target_of(move)
    king_target, rook_target = castled_squares(pos, move)
    others = occupied(pos) ^ bit(king) ^ bit(rook)
    walk = BETWEEN[king, king_target] | bit(king_target)
    if pos.checkers or others & (walk | BETWEEN[rook, rook_target] | bit(rook_target)):
        return False
    while walk:
        if IN_VARIANT and pos.rules & ATOMIC:
            # The rook may shield the king's way, though not its goal: the other king may do that.
            left = others | bit(rook_target if lsb(walk) == king_target else rook)
            if is_exposed_in_atomic(pos, pos.turn, lsb(walk), left):
                return False
        elif attackers(pos, lsb(walk), others) & pos.sides[pos.turn ^ 1]:
            return False
        walk &= walk - 1
    return True


@inline
def _add_promotions(pos: Position, out: MoveList, allowed: int, highest: int) -> None:
    kinds = range(QUEEN, QUEEN + 1) if pos.rules & QUEEN_ONLY else range(KNIGHT, highest + 1)
    promoting = owned(pos, pos.turn, PAWN) & forward(pos.turn ^ 1, BACK_RANKS)
    while promoting:
        targets = pawn_targets(pos, pos.turn, lsb(promoting)) & allowed
        while targets:
            for kind in kinds:
                _add(out, lsb(promoting), lsb(targets), kind)
            targets &= targets - 1
        promoting &= promoting - 1


@inline
def _add_plain_captures(pos: Position, out: MoveList) -> None:
    us = pos.turn & 1
    enemies, pawns = pos.sides[us ^ 1], owned(pos, us, PAWN) & ~forward(us ^ 1, BACK_RANKS)
    takers = pawns & pawn_attacks(us ^ 1, enemies | pos.en_passant)
    while takers:
        origin = lsb(takers)
        add_each(out, origin, PAWN_ATTACKS[us, origin] & enemies)
        if PAWN_ATTACKS[us, origin] & pos.en_passant:
            _add(out, origin, lsb(pos.en_passant), EN_PASSANT)
        takers &= takers - 1
    _add_piece_moves(pos, out, enemies)


@unaliased
def add_noisy_moves(pos: Position, out: MoveList) -> None:
    """Append the candidate captures and promotions."""
    _add_promotions(pos, out, _ANYWHERE, QUEEN)
    _add_plain_captures(pos, out)


@native
def _add_superqueen_leaps(pos: Position, out: MoveList, targets: int) -> None:
    queens = owned(pos, pos.turn, QUEEN)
    while queens:
        add_each(out, lsb(queens), KNIGHT_ATTACKS[lsb(queens)] & targets)
        queens &= queens - 1


@unaliased
def list_compulsory_moves(pos: Position, out: MoveList) -> None:
    """In losing chess, the captures. If there are any, they are the legal moves."""
    out.count = 0
    _add_promotions(pos, out, pos.sides[pos.turn & 1 ^ 1], KING)
    _add_plain_captures(pos, out)
    if pos.rules & SUPERQUEEN:
        _add_superqueen_leaps(pos, out, pos.sides[pos.turn & 1 ^ 1])


@inline
def add_drops(pos: Position, out: MoveList, kind: int, vacant: int) -> None:
    targets = vacant & ~BACK_RANKS if kind == PAWN else vacant
    while targets and pos.pockets[pos.turn & 1, kind]:
        _add(out, lsb(targets), lsb(targets), kind)
        targets &= targets - 1


@inline
def _add_pawn_steps(out: MoveList, targets: int, stride: int) -> None:
    while targets:
        _add(out, lsb(targets) - stride, lsb(targets), _PLAIN)
        targets &= targets - 1


@unaliased
def add_quiet_moves(pos: Position, out: MoveList) -> None:
    """Append the candidates that `add_noisy_moves` leaves out."""
    us, vacant, useful = pos.turn & 1, ~occupied(pos), _answers_to_check(pos)
    one_step = forward(us, owned(pos, us, PAWN)) & vacant & ~BACK_RANKS
    two_steps = forward(us, one_step & _THIRD_RANK[us]) & vacant
    _add_pawn_steps(out, one_step & useful, 8 - 16 * us)
    _add_pawn_steps(out, two_steps & useful, 16 - 32 * us)
    _add_piece_moves(pos, out, vacant)
    rooks = pos.castling & pos.sides[us]
    while rooks:
        if _may_castle(pos, encode(king_square(pos, us), lsb(rooks), CASTLING)):
            _add(out, king_square(pos, us), lsb(rooks), CASTLING)
        rooks &= rooks - 1
    if IN_VARIANT and pos.rules & CRAZYHOUSE:
        for kind in range(KING):
            add_drops(pos, out, kind, vacant & useful)


@native
def add_free_moves(pos: Position, out: MoveList) -> None:
    """In losing chess, append the moves that are legal when nothing can be taken."""
    _add_promotions(pos, out, _ANYWHERE, KING)
    add_quiet_moves(pos, out)
    if pos.rules & SUPERQUEEN:
        _add_superqueen_leaps(pos, out, ~occupied(pos))


@native
def is_candidate(pos: Position, move: int) -> bool:
    """Whether a move remembered from some other position can be made in this one."""
    us = pos.turn & 1
    origin, target, special = origin_of(move), target_of(move), special_of(move)
    kind, ours = kind_on(pos, origin), pos.sides[us]
    if IN_VARIANT and is_drop(move):
        barred = occupied(pos) | (BACK_RANKS if special == PAWN else 0)
        return special < KING and pos.pockets[us, special] > 0 and not barred & bit(target)
    if not ours & bit(origin):
        return False
    if special == CASTLING:
        return kind == KING and pos.castling & ours & bit(target) != 0 and _may_castle(pos, move)
    if kind != PAWN:
        return not special and attacks(kind, origin, occupied(pos)) & ~ours & bit(target) != 0
    if special == EN_PASSANT:
        return PAWN_ATTACKS[us, origin] & pos.en_passant & bit(target) != 0
    reaches_last_rank = bit(target) & BACK_RANKS != 0
    return (
        pawn_targets(pos, pos.turn, origin) & bit(target) != 0
        and is_promotion(move) == reaches_last_rank
    )


@native
def is_legal(pos: Position, move: int) -> bool:
    """Whether a candidate leaves its own king safe."""
    origin, target, king = origin_of(move), target_of(move), king_square(pos, pos.turn)
    if special_of(move) >= EN_PASSANT:
        return special_of(move) == CASTLING or may_take_en_passant(pos, origin, target)
    if IN_VARIANT and pos.rules & ATOMIC:
        left = occupied(pos) ^ bit(origin)
        if left & bit(target):
            return survives_blast(pos, target, left)
        king = target if origin == king else king
        return not is_exposed_in_atomic(pos, pos.turn, king, left | bit(target))
    if origin == king:
        return not attackers(pos, target, occupied(pos) ^ bit(king)) & pos.sides[pos.turn ^ 1]
    if not _answers_to_check(pos) & bit(target):
        return False
    if pos.pinned & bit(origin):
        return (BETWEEN[king, target] & bit(origin) | BETWEEN[king, origin] & bit(target)) != 0
    return True


@native
def list_legal_moves(pos: Position, out: MoveList) -> None:
    if not IN_VARIANT and is_losing_chess(pos):
        list_compulsory_moves(pos, out)
        if not out.count and pos.sides[pos.turn ^ 1]:
            add_free_moves(pos, out)
        return
    out.count = 0
    if IN_VARIANT and (has_won(pos, pos.turn) or has_won(pos, pos.turn ^ 1)):
        return
    add_noisy_moves(pos, out)
    add_quiet_moves(pos, out)
    kept = 0
    for index in range(out.count):
        if is_legal(pos, out.moves[index]):
            out.moves[kept] = out.moves[index]
            kept += 1
    out.count = kept
