"""A position, a move, and playing one on the other.

A move is `origin | target << 6 | special << 12`, where `special` is 0, the piece that a pawn
becomes, EN_PASSANT or CASTLING. A king castles by "taking" its rook, and castling rights are a
bitboard of rooks, so Chess960 needs no code of its own. A drop has its square as both origin and
target, and its piece as `special`.
"""

import random
from typing import Annotated

import numpy as np

from engine.core.bitboards import (
    BETWEEN,
    BISHOP,
    BISHOP_RAYS,
    BLACK,
    EMPTY,
    KING,
    KING_ATTACKS,
    KNIGHT,
    KNIGHT_ATTACKS,
    PAWN,
    PAWN_ATTACKS,
    QUEEN,
    ROOK,
    ROOK_RAYS,
    WHITE,
    bishop_attacks,
    bit,
    rook_attacks,
    several,
)
from engine.core.jit import IN_VARIANT, Array, constants, i64, inline, lsb, native, signed
from engine.core.rules import (
    ATOMIC,
    CHECKS_TO_WIN,
    CRAZYHOUSE,
    KING_OF_THE_HILL,
    LOSING,
    NO_EN_PASSANT,
    THREE_CHECK,
    WILD_CASTLING,
)

NO_MOVE = i64(0)
EN_PASSANT, CASTLING = i64(6), i64(7)
HILL = signed(0x0000_0018_1800_0000)

_random = random.Random(1685)


def _keys() -> list[int]:
    return [_random.getrandbits(63) for _ in range(64)]


_PIECE_KEYS = constants([[*(_keys() for _ in range(EMPTY)), [0] * 64] for _ in (WHITE, BLACK)])
_RIGHT_KEYS = constants(_keys())
_TURN_KEY = i64(_random.getrandbits(63))
_RULE_KEYS = constants(_keys())  # so that the variants can share one table
_POCKET_KEYS = constants([[_keys() for _ in range(KING)] for _ in (WHITE, BLACK)])
_CHECK_KEYS = constants([_keys() for _ in (WHITE, BLACK)])
_PROMOTED_KEYS = constants(_keys())


class Position:
    pieces: Annotated[Array[int], np.int64, 6]
    sides: Annotated[Array[int], np.int64, 2]
    board: Annotated[Array[int], np.int8, 64]  # the kind of piece on each square
    turn: int
    castling: int  # the rooks that may still castle
    en_passant: int  # the target square's bit, only if the capture is legal
    halfmoves: int  # since the last capture or pawn move; in crazyhouse never 0, nor more than 1
    key: int
    checkers: int
    pinned: int  # of the side to move
    rules: int  # in losing chess the king is a piece like any other, and nothing is ever pinned
    promoted: int  # in crazyhouse, the pieces that are pawns again once taken
    pockets: Annotated[Array[int], np.int8, (2, 5)]  # by side and kind
    checks: Annotated[Array[int], np.int8, 2]  # that each side has given, in three-check


@inline
def is_losing_chess(pos: Position) -> bool:
    return pos.rules & LOSING != 0


@inline
def encode(origin: int, target: int, special: int) -> int:
    return origin | target << 6 | special << 12


@inline
def origin_of(move: int) -> int:
    return move & 63


@inline
def target_of(move: int) -> int:
    return move >> 6 & 63


@inline
def special_of(move: int) -> int:
    return move >> 12 & 7


@inline
def is_drop(move: int) -> bool:
    return origin_of(move) == target_of(move)


@inline
def is_promotion(move: int) -> bool:
    if IN_VARIANT and is_drop(move):
        return False
    return 0 < special_of(move) < EN_PASSANT


@inline
def kind_on(pos: Position, square: int) -> int:
    return i64(pos.board[square]) & 7


@inline
def mover_of(pos: Position, move: int) -> int:
    """The kind of piece that is moved or dropped."""
    if IN_VARIANT and is_drop(move):
        return special_of(move)
    return kind_on(pos, origin_of(move))


@inline
def victim_of(pos: Position, move: int) -> int:
    """The kind of piece that a move takes, or EMPTY."""
    if special_of(move) >= EN_PASSANT:
        return PAWN if special_of(move) == EN_PASSANT else EMPTY
    return kind_on(pos, target_of(move))


@inline
def is_quiet(pos: Position, move: int) -> bool:
    return victim_of(pos, move) == EMPTY and not is_promotion(move)


@inline
def occupied(pos: Position) -> int:
    return pos.sides[WHITE] | pos.sides[BLACK]


@inline
def owned(pos: Position, side: int, kind: int) -> int:
    return pos.sides[side & 1] & pos.pieces[kind]


@inline
def king_square(pos: Position, side: int) -> int:
    return lsb(owned(pos, side, KING))


@inline
def officers(pos: Position, side: int) -> int:
    """A side's pieces other than its pawns and king."""
    return pos.sides[side & 1] & ~(pos.pieces[PAWN] | pos.pieces[KING])


@inline
def diagonal_sliders(pos: Position) -> int:
    return pos.pieces[BISHOP] | pos.pieces[QUEEN]


@inline
def straight_sliders(pos: Position) -> int:
    return pos.pieces[ROOK] | pos.pieces[QUEEN]


@native
def attackers(pos: Position, square: int, blockers: int) -> int:
    """The pieces of both sides that attack a square."""
    square &= 63
    return (
        PAWN_ATTACKS[WHITE, square] & owned(pos, BLACK, PAWN)
        | PAWN_ATTACKS[BLACK, square] & owned(pos, WHITE, PAWN)
        | KNIGHT_ATTACKS[square] & pos.pieces[KNIGHT]
        | KING_ATTACKS[square] & pos.pieces[KING]
        | bishop_attacks(square, blockers) & diagonal_sliders(pos)
        | rook_attacks(square, blockers) & straight_sliders(pos)
    )


@inline
def has_won(pos: Position, side: int) -> bool:
    """Whether a side has won by a variant's own rule."""
    if pos.rules & KING_OF_THE_HILL:
        return owned(pos, side, KING) & HILL != 0
    return pos.checks[side & 1] >= CHECKS_TO_WIN or not owned(pos, side ^ 1, KING)


@inline
def blast(pos: Position, target: int) -> int:
    """In atomic, the squares that a capture clears. Pawns survive it, but for the two at work."""
    return KING_ATTACKS[target & 63] & ~pos.pieces[PAWN] | bit(target)


@native
def is_exposed_in_atomic(pos: Position, side: int, king: int, left: int) -> bool:
    """Whether a king on a square would be in check, with only the pieces in `left` on the board.

    Beside the other king it is safe, for to take it would blow up both.
    """
    theirs = pos.sides[side & 1 ^ 1] & left
    other = theirs & pos.pieces[KING]
    return other & ~KING_ATTACKS[king & 63] != 0 and attackers(pos, king, left) & theirs != 0


@inline
def survives_blast(pos: Position, target: int, left: int) -> bool:
    """Whether a capture is legal in atomic. `left` no longer has the piece that takes."""
    left &= ~blast(pos, target)
    king = owned(pos, pos.turn, KING) & left
    return king != 0 and not is_exposed_in_atomic(pos, pos.turn, lsb(king), left)


@inline
def castled_squares(pos: Position, move: int) -> tuple[int, int]:
    """Where the king and the rook stand after castling."""
    if pos.rules & WILD_CASTLING:
        way = 1 if target_of(move) > origin_of(move) else -1
        return origin_of(move) + 2 * way, origin_of(move) + way
    rank_start = move & 56
    if target_of(move) > origin_of(move):
        return rank_start + 6, rank_start + 5
    return rank_start + 2, rank_start + 3


@native
def may_take_en_passant(pos: Position, origin: int, target: int) -> bool:
    """Whether the king is safe once both pawns have left their squares."""
    if is_losing_chess(pos):
        return not pos.rules & NO_EN_PASSANT
    left = occupied(pos) ^ bit(origin) ^ bit(target ^ 8) | bit(target)
    if IN_VARIANT and pos.rules & ATOMIC:
        return survives_blast(pos, target, left)
    return not attackers(pos, king_square(pos, pos.turn), left) & pos.sides[pos.turn ^ 1] & left


@inline
def _toggle(pos: Position, side: int, kind: int, square: int) -> None:
    pos.pieces[kind] ^= bit(square)
    pos.sides[side] ^= bit(square)
    pos.key ^= _PIECE_KEYS[side, kind, square]


@inline
def put(pos: Position, side: int, kind: int, square: int) -> None:
    _toggle(pos, side, kind, square)
    pos.board[square] = kind


@inline
def _lift(pos: Position, side: int, kind: int, square: int) -> None:
    _toggle(pos, side, kind, square)
    pos.board[square] = EMPTY


@inline
def toggle_castling(pos: Position, rooks: int) -> None:
    pos.castling ^= rooks
    while rooks:
        pos.key ^= _RIGHT_KEYS[lsb(rooks)]
        rooks &= rooks - 1


@inline
def set_rules(pos: Position, rules: int) -> None:
    pos.rules = rules
    while rules:
        pos.key ^= _RULE_KEYS[lsb(rules)]
        rules &= rules - 1


@inline
def pocket(pos: Position, side: int, kind: int, change: int) -> None:
    """Put one piece into a pocket, or with a `change` of -1 take one out."""
    pos.key ^= _POCKET_KEYS[side, kind, pos.pockets[side, kind] + min(change, 0)]
    pos.pockets[side, kind] += change


@inline
def toggle_promoted(pos: Position, square: int) -> None:
    pos.promoted ^= bit(square)
    pos.key ^= _PROMOTED_KEYS[square]


@inline
def count_check(pos: Position, side: int) -> None:
    pos.key ^= _CHECK_KEYS[side, pos.checks[side]]
    pos.checks[side] += 1


@native
def offer_en_passant(pos: Position, target: int) -> None:
    """Note a double step, if it can be taken: only then does it matter to repetition."""
    takers = PAWN_ATTACKS[pos.turn ^ 1, target] & owned(pos, pos.turn, PAWN)
    while takers:
        if may_take_en_passant(pos, lsb(takers), target):
            pos.en_passant = bit(target)
            pos.key ^= _RIGHT_KEYS[target]
            return
        takers &= takers - 1


@inline
def _kings_stand_apart(pos: Position) -> bool:
    kings = pos.pieces[KING]
    return several(kings) and not KING_ATTACKS[lsb(kings)] & kings


@native
def find_checks(pos: Position) -> None:
    """Work out who checks the side to move, and who shields its king."""
    if is_losing_chess(pos):
        return
    us = pos.turn & 1
    if IN_VARIANT and pos.rules & ATOMIC and not _kings_stand_apart(pos):
        pos.checkers = pos.pinned = 0
        return
    king, enemies = king_square(pos, us), pos.sides[us ^ 1]
    checkers = enemies & (
        PAWN_ATTACKS[us, king] & pos.pieces[PAWN] | KNIGHT_ATTACKS[king] & pos.pieces[KNIGHT]
    )
    snipers = enemies & (
        BISHOP_RAYS[king] & diagonal_sliders(pos) | ROOK_RAYS[king] & straight_sliders(pos)
    )
    pinned = 0
    while snipers:
        shields = BETWEEN[king, lsb(snipers)] & occupied(pos)
        if not shields:
            checkers |= snipers & -snipers
        elif not several(shields):
            pinned |= shields
        snipers &= snipers - 1
    pos.checkers = checkers
    pos.pinned = pinned & pos.sides[us]


@inline
def pass_turn(pos: Position) -> None:
    if pos.en_passant:
        pos.key ^= _RIGHT_KEYS[lsb(pos.en_passant)]
        pos.en_passant = 0
    pos.turn ^= 1
    pos.key ^= _TURN_KEY


@inline
def likely_key_after(pos: Position, move: int) -> int:
    """The key after a move, unless it is special or changes a right."""
    us, origin, target = pos.turn & 1, origin_of(move), target_of(move)
    kind = kind_on(pos, origin)
    moved = _PIECE_KEYS[us, kind, origin] ^ _PIECE_KEYS[us, kind, target]
    return pos.key ^ _TURN_KEY ^ moved ^ _PIECE_KEYS[us ^ 1, kind_on(pos, target), target]


@inline
def _update_pockets(pos: Position, move: int, victim: int) -> None:
    us, origin, target = pos.turn & 1, origin_of(move), target_of(move)
    if is_drop(move):
        pocket(pos, us, special_of(move), i64(-1))
        return
    if victim != EMPTY and pos.promoted & bit(target):
        toggle_promoted(pos, target)
        pocket(pos, us, PAWN, i64(1))
    elif victim != EMPTY:
        pocket(pos, us, victim, i64(1))
    if pos.promoted & bit(origin):
        toggle_promoted(pos, origin)
        toggle_promoted(pos, target)
    elif is_promotion(move):
        toggle_promoted(pos, target)


@inline
def _explode(pos: Position, target: int) -> None:
    doomed = blast(pos, target) & occupied(pos)
    toggle_castling(pos, pos.castling & doomed)
    while doomed:
        square = lsb(doomed)
        _lift(pos, pos.sides[BLACK] >> square & 1, kind_on(pos, square), square)
        doomed &= doomed - 1


@native
def play(pos: Position, move: int) -> None:
    """Play a legal move. There is no undo: play it on a copy."""
    us = pos.turn & 1
    origin, target, special = origin_of(move), target_of(move), special_of(move)
    kind, victim = mover_of(pos, move), victim_of(pos, move)

    if IN_VARIANT and pos.rules & CRAZYHOUSE:
        _update_pockets(pos, move, victim)
    if not (IN_VARIANT and is_drop(move)):
        _lift(pos, us, kind, origin)
    if special == CASTLING:
        king_target, rook_target = castled_squares(pos, move)
        _lift(pos, us, ROOK, target)
        put(pos, us, KING, king_target)
        put(pos, us, ROOK, rook_target)
    else:
        if victim != EMPTY:
            _lift(pos, us ^ 1, victim, target ^ 8 if special == EN_PASSANT else target)
        put(pos, us, special if is_promotion(move) else kind, target)
    if IN_VARIANT and pos.rules & ATOMIC and victim != EMPTY:
        _explode(pos, target)

    if pos.castling:
        spoilt = 255 << 56 * us if kind == KING else bit(origin)
        toggle_castling(pos, pos.castling & (spoilt | bit(target)))
    pos.halfmoves = 0 if kind == PAWN or victim != EMPTY else pos.halfmoves + 1
    if IN_VARIANT and pos.rules & CRAZYHOUSE:
        pos.halfmoves = 1  # any move can be undone, and there is no fifty-move rule
    pass_turn(pos)
    if kind == PAWN and origin ^ target == 16:
        offer_en_passant(pos, target ^ 8)
    find_checks(pos)
    if IN_VARIANT and pos.rules & THREE_CHECK and pos.checkers:
        count_check(pos, us)
