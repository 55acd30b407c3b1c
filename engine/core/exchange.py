"""Static exchange evaluation: what a move wins if both sides keep capturing on its square."""

from engine.core.bitboards import EMPTY, KING, KING_ATTACKS, PAWN, bishop_attacks, bit, rook_attacks
from engine.core.jit import IN_VARIANT, constants, inline, lsb, native
from engine.core.position import (
    Position,
    attackers,
    blast,
    diagonal_sliders,
    is_drop,
    kind_on,
    mover_of,
    occupied,
    origin_of,
    owned,
    special_of,
    straight_sliders,
    target_of,
    victim_of,
)
from engine.core.rules import ATOMIC, CRAZYHOUSE, THREE_CHECK
from engine.core.threats import is_forcing

PIECE_VALUES = constants([100, 320, 320, 500, 950, 0, 0])
_ATOMIC_VALUES = constants([100, 170, 190, 290, 560, 10_000, 0])
_CRAZYHOUSE_VALUES = constants([130, 290, 280, 330, 560, 0, 0])  # off the board and into a pocket
_CHECK_VALUES = constants([150, 350, 10_000])  # in three-check, by how many have been given


@inline
def _value_of(pos: Position, kind: int) -> int:
    if IN_VARIANT and pos.rules & CRAZYHOUSE:
        return _CRAZYHOUSE_VALUES[kind]
    return PIECE_VALUES[kind]


@native
def blast_gain(pos: Position, side: int, target: int, also: int) -> int:
    """What a capture nets a side in atomic. The pieces in `also` go too, wherever they stand."""
    doomed, gain = (blast(pos, target) | also) & occupied(pos), 0
    while doomed:
        value = _ATOMIC_VALUES[kind_on(pos, lsb(doomed))]
        gain += -value if pos.sides[side & 1] & doomed & -doomed else value
        doomed &= doomed - 1
    return gain


@inline
def spoils(pos: Position, move: int) -> int:
    """What a move takes, if there is no reply."""
    victim = victim_of(pos, move)
    if IN_VARIANT and pos.rules & ATOMIC and victim != EMPTY:
        target = target_of(move)
        taken = bit(target if kind_on(pos, target) != EMPTY else target ^ 8)
        return blast_gain(pos, pos.turn, target, bit(origin_of(move)) | taken)
    return _value_of(pos, victim)


@native
def _atomic_exchange(pos: Position, move: int) -> int:
    """There is no recapture in atomic, so an exchange is one capture: this move, or the reply."""
    if victim_of(pos, move) != EMPTY:
        return spoils(pos, move)
    them, origin, target = pos.turn & 1 ^ 1, origin_of(move), target_of(move)
    if kind_on(pos, origin) == KING or KING_ATTACKS[target] & owned(pos, them, KING):
        return 0
    takers = attackers(pos, target, occupied(pos) ^ bit(origin)) & pos.sides[them]
    loss = 0
    while takers:
        loss = max(loss, blast_gain(pos, them, target, bit(origin) | takers & -takers))
        takers &= takers - 1
    return -loss


@native
def wins_at_least(pos: Position, move: int, threshold: int) -> bool:
    """Whether the exchange nets `threshold` or more. Special moves count as even."""
    if IN_VARIANT and pos.rules & ATOMIC:
        return _atomic_exchange(pos, move) >= threshold
    if IN_VARIANT and pos.rules & THREE_CHECK and is_forcing(pos, move):
        threshold -= _CHECK_VALUES[pos.checks[pos.turn & 1]]
    if special_of(move) and not (IN_VARIANT and is_drop(move)):
        return threshold <= 0
    origin, target = origin_of(move), target_of(move)
    balance = _value_of(pos, kind_on(pos, target)) - threshold
    if balance < 0:
        return False
    balance -= _value_of(pos, mover_of(pos, move))
    if balance >= 0:
        return True

    # From here on, `side` loses the exchange unless it captures.
    left = occupied(pos) ^ bit(origin)
    takers = attackers(pos, target, left) & left
    side = pos.turn & 1 ^ 1
    while takers & pos.sides[side]:
        ours, kind = takers & pos.sides[side], PAWN
        while not ours & pos.pieces[kind]:
            kind += 1
        if kind == KING and takers != ours:
            break
        side ^= 1
        balance = -balance - 1 - _value_of(pos, kind)
        if balance >= 0:
            break
        cheapest = ours & pos.pieces[kind]
        left ^= cheapest & -cheapest
        takers |= bishop_attacks(target, left) & diagonal_sliders(pos)
        takers |= rook_attacks(target, left) & straight_sliders(pos)
        takers &= left
    return side != pos.turn
