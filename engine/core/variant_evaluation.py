"""What the variants add to the evaluation of ordinary chess: a small network, run for each side.

A sum of features will not do, since an open king matters only as far as the enemy has checks to
give, pieces to drop, and the move. It reads the attack maps that `evaluate` has left in the tally.
"""

from engine.core import variant_features as v
from engine.core.bitboards import (
    BETWEEN,
    BISHOP,
    BISHOP_RAYS,
    KING,
    KING_ATTACKS,
    KNIGHT,
    KNIGHT_ATTACKS,
    PAWN,
    QUEEN,
    ROOK,
    ROOK_RAYS,
    attacks,
    bishop_attacks,
    bit,
    distance,
    forward,
    relative,
    rook_attacks,
    several,
    spread,
)
from engine.core.exchange import blast_gain
from engine.core.jit import i64, inline, lsb, native, popcount, signed, unaliased
from engine.core.pawns import as_white
from engine.core.position import (
    HILL,
    Position,
    attackers,
    diagonal_sliders,
    king_square,
    occupied,
    officers,
    owned,
    straight_sliders,
)
from engine.core.rules import ATOMIC, KING_OF_THE_HILL, THREE_CHECK
from engine.core.tally import EVERY_PIECE, Tally
from engine.core.threats import forcing_squares
from engine.core.vectors import add_row

_OWN_HALF = signed(0x0000_0000_FFFF_FFFF)
_ENEMY_CAMP = signed(0x00FF_FF00_0000_0000)


@inline
def _note(tally: Tally, side: int, feature: int, count: int) -> None:
    tally.noted[side, feature] = count


@inline
def _weigh(tally: Tally, side: int, first: int, last: int) -> None:
    for feature in range(first, last):
        add_row(tally.neurons, tally.inputs, feature, tally.noted[side, feature])


@inline
def _guarded_by(tally: Tally, side: int) -> int:
    maps = tally.attacked
    return maps[side, EVERY_PIECE] & ~maps[side, KING] | tally.attacked_twice[side]


@inline
def _note_army(tally: Tally, pos: Position, side: int) -> None:
    them, attacked = side ^ 1, tally.attacked[side, EVERY_PIECE]
    _note(tally, side, v.BIAS, i64(1))
    _note(tally, side, v.TO_MOVE, i64(pos.turn == side))
    for kind in range(KING):
        _note(tally, side, v.MATERIAL + kind, popcount(owned(pos, side, kind)))
        _note(tally, side, v.ENEMY_MATERIAL + kind, popcount(owned(pos, them, kind)))
    _note(tally, side, v.CONTROL, popcount(attacked & as_white(side, _OWN_HALF)))
    _note(tally, side, v.CONTROL + 1, popcount(attacked & as_white(them, _OWN_HALF)))
    loose = tally.attacked[side, PAWN] | attacked & ~_guarded_by(tally, them)
    _note(tally, side, v.LOOSE_PIECES, popcount(loose & officers(pos, them)))


@inline
def _note_king(tally: Tally, pos: Position, side: int) -> None:
    them, attacked = side ^ 1, tally.attacked[side, EVERY_PIECE]
    king, theirs, unguarded = king_square(pos, them), pos.sides[them], ~_guarded_by(tally, them)
    ring, rank = KING_ATTACKS[king], relative(them, king) >> 3
    near = spread(ring)
    outer = near & ~ring & ~bit(king)
    _note(tally, side, v.KING_RANK, min(rank, 1))
    _note(tally, side, v.KING_RANK + 1, min(max(rank - 1, 0), 3))
    _note(tally, side, v.KING_FILE, min(king & 7, ~king & 7))
    _note(tally, side, v.CASTLING_RIGHTS, popcount(pos.castling & theirs))
    _note(tally, side, v.FLIGHTS, min(popcount(ring & ~theirs & ~attacked), 3))
    _note(tally, side, v.RING_PAWNS, popcount(ring & owned(pos, them, PAWN)))
    _note(tally, side, v.RING_OFFICERS, popcount(ring & officers(pos, them)))
    _note(tally, side, v.RING_HOLES, popcount(ring & ~theirs & unguarded))
    _note(tally, side, v.RING_ATTACKED, popcount(ring & attacked))
    _note(tally, side, v.RING_ATTACKED + 1, popcount(ring & tally.attacked_twice[side]))
    _note(tally, side, v.RING_ATTACKED + 2, popcount(ring & tally.attacked[side, PAWN]))
    _note(tally, side, v.RING_WEAK, popcount(ring & attacked & unguarded))
    _note(tally, side, v.KING_ATTACKERS, tally.king_attackers[side])
    _note(tally, side, v.OUTER_RING_ATTACKED, popcount(outer & attacked))
    _note(tally, side, v.OUTER_RING_WEAK, popcount(outer & attacked & unguarded))
    _note(tally, side, v.OUTER_RING_DEFENDERS, popcount(outer & theirs))
    _note(tally, side, v.INVADERS, popcount(near & owned(pos, side, PAWN)))
    _note(tally, side, v.INVADERS + 1, popcount(near & officers(pos, side)))
    queens, further = owned(pos, side, QUEEN), spread(near)
    nearness = (queens & near != 0) + (queens & further != 0) + (queens & spread(further) != 0)
    _note(tally, side, v.QUEEN_NEARNESS, nearness)

    open_to = unguarded & ~theirs
    _note(tally, side, v.EXPOSURE, popcount(KNIGHT_ATTACKS[king] & open_to))
    _note(tally, side, v.EXPOSURE + 1, popcount(bishop_attacks(king, occupied(pos)) & open_to))
    _note(tally, side, v.EXPOSURE + 2, popcount(rook_attacks(king, occupied(pos)) & open_to))


@inline
def _note_pins(tally: Tally, pos: Position, side: int) -> None:
    king, shields = king_square(pos, side ^ 1), 0
    lined_up = BISHOP_RAYS[king] & diagonal_sliders(pos) | ROOK_RAYS[king] & straight_sliders(pos)
    snipers = lined_up & pos.sides[side]
    while snipers:
        between = BETWEEN[king, lsb(snipers)] & occupied(pos)
        shields |= 0 if several(between) else between
        snipers &= snipers - 1
    _note(tally, side, v.PINS, popcount(shields & pos.sides[side ^ 1]))
    _note(tally, side, v.DISCOVERIES, popcount(shields & officers(pos, side)))


@inline
def _note_forcing_moves(tally: Tally, pos: Position, side: int) -> None:
    them, vacant, maps = side ^ 1, ~occupied(pos), tally.attacked
    king, ring, unguarded = king_square(pos, them), maps[them, KING], ~_guarded_by(tally, them)
    open_to = vacant if pos.rules & ATOMIC else ~pos.sides[side]
    safe = unguarded if pos.rules & ATOMIC else unguarded & (~ring | tally.attacked_twice[side])
    safe_to_drop = vacant & unguarded & (~ring | maps[side, EVERY_PIECE])
    flights, contact, mates = ring & ~pos.sides[them] & ~maps[side, EVERY_PIECE], 0, False
    pawn_moves = forward(side, owned(pos, side, PAWN)) & vacant | maps[side, PAWN] & pos.sides[them]
    for kind in range(KING):
        squares = forcing_squares(pos, side, kind)
        moves = squares & open_to & (pawn_moves if kind == PAWN else maps[side, kind])
        _note(tally, side, v.SAFE_FORCING_MOVES + kind, min(popcount(moves & safe), 2))
        _note(tally, side, v.UNSAFE_FORCING_MOVES + kind, min(popcount(moves & ~safe), 2))
        drops = squares & safe_to_drop if pos.pockets[side, kind] else 0
        _note(tally, side, v.SAFE_DROP_CHECKS + kind, min(popcount(drops), 2))
        contact |= drops & ring
        unblockable = (drops | moves & safe) & (KNIGHT_ATTACKS[king] if kind == KNIGHT else ring)
        while unblockable:
            reach = 0 if kind == PAWN else attacks(kind, lsb(unblockable), ~vacant ^ bit(king))
            mates |= not flights & ~reach
            unblockable &= unblockable - 1
    _note(tally, side, v.MATING_MOVES, i64(mates))
    _note(tally, side, v.CONTACT_DROP_CHECKS, min(popcount(contact), 2))


@inline
def _note_hill(tally: Tally, pos: Position, side: int) -> None:
    free = ~(pos.sides[side] | tally.attacked[side ^ 1, EVERY_PIECE])
    within = reached = owned(pos, side, KING)
    for steps in range(4):
        within, reached = spread(within), reached | spread(reached) & free
        if steps < 3:
            _note(tally, side, v.HILL_DISTANCE + steps, i64(within & HILL != 0))
        _note(tally, side, v.HILL_PATH + steps, i64(reached & HILL != 0))
    barred = owned(pos, side, PAWN) | tally.attacked[side ^ 1, PAWN]
    _note(tally, side, v.HILL_OPEN, popcount(HILL & ~barred))


@inline
def _note_checks(tally: Tally, pos: Position, side: int) -> None:
    for before in range(2):
        _note(tally, side, v.CHECKS_GIVEN + before, i64(pos.checks[side] > before))
        _note(tally, side, v.CHECKS_TAKEN + before, i64(pos.checks[side ^ 1] > before))


@native
def _best_blasts(pos: Position, side: int, victims: int) -> tuple[int, int, int]:
    """The gains of the two best captures, and how many lose nothing."""
    best = second = even = 0
    while victims:
        takers = attackers(pos, lsb(victims), occupied(pos)) & pos.sides[side] & ~pos.pieces[KING]
        gain = -1
        while takers:
            gain = max(gain, blast_gain(pos, side, lsb(victims), takers & -takers))
            takers &= takers - 1
        best, second, even = max(best, gain), max(second, min(best, gain)), even + (gain >= 0)
        victims &= victims - 1
    return best, second, even


@inline
def _note_blasts(tally: Tally, pos: Position, side: int) -> None:
    them = side ^ 1
    victims = pos.sides[them] & _guarded_by(tally, side) & ~tally.attacked[side, KING]
    best, second, even = _best_blasts(pos, side, victims)
    _note(tally, side, v.BLASTS, min(best // 50, 12))
    _note(tally, side, v.BLASTS + 1, min(second // 50, 12))
    _note(tally, side, v.EVEN_BLASTS, even)
    for index, kind in enumerate((ROOK, QUEEN)):
        heavy = owned(pos, them, kind)
        _note(tally, side, v.CROWDED + index, popcount(spread(heavy) & ~heavy & pos.sides[them]))
    apart = distance(king_square(pos, side), king_square(pos, them))
    _note(tally, side, v.KINGS_TOUCH, i64(apart == 1))
    _note(tally, side, v.KINGS_APART, min(apart, 5))
    blocked = forward(side, owned(pos, side, PAWN)) & pos.sides[them]
    _note(tally, side, v.BLOCKED_PAWNS, popcount(blocked))


@inline
def _note_pockets(tally: Tally, pos: Position, side: int) -> None:
    them, pockets = side ^ 1, pos.pockets
    for kind in range(KING):
        _note(tally, side, v.POCKET + kind, i64(pockets[side, kind]))
        _note(tally, side, v.POCKET_HAS + kind, i64(pockets[side, kind] > 0))
    spare = pockets[them, KNIGHT] + pockets[them, BISHOP] + pockets[them, ROOK]
    _note(tally, side, v.ENEMY_POCKET, min(i64(pockets[them, PAWN]), 3))
    _note(tally, side, v.ENEMY_POCKET + 1, min(spare + pockets[them, QUEEN], 3))
    _note(tally, side, v.PROMOTED, popcount(pos.promoted & pos.sides[side]))
    weak = tally.attacked[side, EVERY_PIECE] & ~_guarded_by(tally, them) & ~occupied(pos)
    _note(tally, side, v.CAMP_HOLES, popcount(weak & as_white(side, _ENEMY_CAMP)))


@unaliased
def variant_prospects(tally: Tally, pos: Position, side: int) -> int:
    """What the network makes of one side, in centipawns."""
    side &= 1
    _note_army(tally, pos, side)
    _note_king(tally, pos, side)
    _note_pins(tally, pos, side)
    _note_forcing_moves(tally, pos, side)
    if pos.rules & KING_OF_THE_HILL:
        _note_hill(tally, pos, side)
        first, last = v.HILL_DISTANCE, v.CHECKS_GIVEN
    elif pos.rules & THREE_CHECK:
        _note_checks(tally, pos, side)
        first, last = v.CHECKS_GIVEN, v.BLASTS
    elif pos.rules & ATOMIC:
        _note_blasts(tally, pos, side)
        first, last = v.BLASTS, v.POCKET
    else:
        _note_pockets(tally, pos, side)
        first, last = v.POCKET, v.INPUTS

    for neuron in range(v.NEURONS):
        tally.neurons[neuron] = 0
    _weigh(tally, side, v.BIAS, v.COMMON)
    _weigh(tally, side, first, last)
    total = tally.neurons[0] * tally.outputs[0]  # the first neuron is a plain sum
    for neuron in range(1, v.NEURONS):
        total += max(tally.neurons[neuron], 0) * tally.outputs[neuron]
    return total * v.ODDS_SCALE // (v.UNIT * v.UNIT)
