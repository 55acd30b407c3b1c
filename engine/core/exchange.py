"""Static exchange evaluation: what a move wins if both sides keep capturing on its square."""

from engine.core.bitboards import KING, PAWN, bishop_attacks, bit, rook_attacks
from engine.core.jit import constants, native
from engine.core.position import (
    Position,
    attackers,
    diagonal_sliders,
    kind_on,
    occupied,
    origin_of,
    special_of,
    straight_sliders,
    target_of,
)

PIECE_VALUES = constants([100, 320, 320, 500, 950, 0, 0])


@native
def wins_at_least(pos: Position, move: int, threshold: int) -> bool:
    """Whether the exchange nets `threshold` or more. Special moves count as even."""
    if special_of(move):
        return threshold <= 0
    origin, target = origin_of(move), target_of(move)
    balance = PIECE_VALUES[kind_on(pos, target)] - threshold
    if balance < 0:
        return False
    balance -= PIECE_VALUES[kind_on(pos, origin)]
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
        balance = -balance - 1 - PIECE_VALUES[kind]
        if balance >= 0:
            break
        cheapest = ours & pos.pieces[kind]
        left ^= cheapest & -cheapest
        takers |= bishop_attacks(target, left) & diagonal_sliders(pos)
        takers |= rook_attacks(target, left) & straight_sliders(pos)
        takers &= left
    return side != pos.turn
