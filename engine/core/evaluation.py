"""The evaluation: a weighted sum of features, blended from middlegame to endgame.

The search knows only `evaluate` and the `Tally` that it hands over.
"""

from engine.core import features as f
from engine.core.bitboards import (
    BISHOP,
    BLACK,
    DARK_SQUARES,
    FILE_A,
    KING,
    KING_ATTACKS,
    KNIGHT,
    KNIGHT_ATTACKS,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    attacks,
    bishop_attacks,
    bit,
    distance,
    forward,
    pawn_attacks,
    relative,
    rook_attacks,
    several,
    sideways,
)
from engine.core.endings import FULL_SCALE, is_mopping_up, mop_up, winning_chances
from engine.core.jit import IN_VARIANT, constants, inline, lsb, native, popcount, unaliased
from engine.core.network import corrections
from engine.core.pawns import as_white, passers_prospects, pawn_entry, pawn_slot, square_feature
from engine.core.position import Position, king_square, occupied, officers, owned
from engine.core.rules import CRAZYHOUSE
from engine.core.tally import EVERY_PIECE, Tally, placement_term, term, unpack
from engine.core.variant_evaluation import variant_prospects

FULL_PHASE = 24
_LIMIT = 10_000

_MOBILITY = constants(
    [0, *map(int, (f.KNIGHT_MOBILITY, f.BISHOP_MOBILITY, f.ROOK_MOBILITY, f.QUEEN_MOBILITY))]
)
_OWN_CENTRE = 0x3C3C_3C00
_THIRD_RANK = 0xFF_0000


def _king_zone(king: int) -> int:
    """Nine squares around a king, moved inwards if it stands on an edge."""
    centre = 8 * min(max(king >> 3, 1), 6) + min(max(king & 7, 1), 6)
    return 0x07_0707 << centre - 9


_KING_ZONES = constants([_king_zone(king) for king in range(64)])


@inline
def _start_attack_maps(tally: Tally, pos: Position, side: int) -> None:
    pushed = forward(side, owned(pos, side, PAWN))
    by_pawns, by_king = sideways(pushed), KING_ATTACKS[king_square(pos, side)]
    tally.attacked[side, PAWN] = by_pawns
    tally.attacked[side, KING] = by_king
    tally.attacked[side, EVERY_PIECE] = by_pawns | by_king
    tally.attacked_twice[side] = by_pawns & by_king
    tally.king_attackers[side] = 0


@inline
def _minor_placement(tally: Tally, pos: Position, side: int, kind: int, square: int) -> int:
    from_king = distance(square, king_square(pos, side))
    score = term(tally, side, f.MINOR_FROM_KING + kind - KNIGHT, from_king - 3)
    if kind == BISHOP:
        colour = DARK_SQUARES if bit(square) & DARK_SQUARES else ~DARK_SQUARES
        pawns = owned(pos, side, PAWN) & colour
        blocked = pawns & forward(side ^ 1, occupied(pos))
        score += term(tally, side, f.PAWNS_ON_BISHOPS_COLOUR, popcount(pawns) - 2)
        score += term(tally, side, f.BLOCKED_PAWNS_ON_BISHOPS_COLOUR, popcount(blocked))
    return score


@inline
def _rook_placement(tally: Tally, pos: Position, side: int, square: int) -> int:
    pawns = pos.pieces[PAWN] & FILE_A << (square & 7)
    return term(tally, side, f.ROOK_ON_OPEN_FILE + (pawns == 0), not pawns & pos.sides[side])


@inline
def _has_queen(pos: Position, side: int) -> bool:
    return owned(pos, side, QUEEN) != 0


@inline
def _pieces(tally: Tally, pos: Position, side: int, kind: int) -> int:
    """Score a side's pieces of one kind, and add their attacks to the maps."""
    pawns, pieces = owned(pos, side, PAWN), owned(pos, side, kind)
    stuck = pawns & forward(side ^ 1, occupied(pos))
    usable = ~(tally.attacked[side ^ 1, PAWN] | stuck | owned(pos, side, KING))
    zone = _KING_ZONES[king_square(pos, side ^ 1)]
    zone_feature = f.KING_ZONE_ATTACK + 4 * _has_queen(pos, side) + kind - KNIGHT
    # Bishops and rooks look through queens, and rooks through each other.
    blockers = occupied(pos) & ~(0 if kind == QUEEN else pos.pieces[QUEEN] | pieces)

    score = placement_term(tally, side, f.MATERIAL + kind, popcount(pieces))
    with_pawns = popcount(pieces) * (popcount(pawns) - 4)
    score += term(tally, side, f.PAWNS_WITH_PIECE + kind - KNIGHT, with_pawns)
    by_others, by_kind, twice, king_attackers = tally.attacked[side, EVERY_PIECE], 0, 0, 0
    while pieces:
        square = lsb(pieces)
        pieces &= pieces - 1
        reach = attacks(kind, square, blockers)
        twice |= reach & (by_others | by_kind)
        by_kind |= reach
        king_attackers += reach & zone != 0
        score += placement_term(tally, side, square_feature(kind, relative(side, square)), 1)
        score += term(tally, side, _MOBILITY[kind] + popcount(reach & usable), 1)
        score += term(tally, side, zone_feature, popcount(reach & zone))
        if kind <= BISHOP:
            score += _minor_placement(tally, pos, side, kind, square)
        elif kind == ROOK:
            score += _rook_placement(tally, pos, side, square)
    tally.attacked[side, kind] = by_kind
    tally.attacked[side, EVERY_PIECE] = by_others | by_kind
    tally.attacked_twice[side] |= twice
    tally.king_attackers[side] += king_attackers
    return score


@inline
def _army(tally: Tally, pos: Position, side: int, outposts: int) -> int:
    knights, bishops = owned(pos, side, KNIGHT), owned(pos, side, BISHOP)
    behind_pawns = forward(side ^ 1, pos.pieces[PAWN])
    return (
        _pieces(tally, pos, side, KNIGHT)
        + _pieces(tally, pos, side, BISHOP)
        + _pieces(tally, pos, side, ROOK)
        + _pieces(tally, pos, side, QUEEN)
        + term(tally, side, f.BISHOP_PAIR, several(bishops))
        + term(tally, side, f.OUTPOST, popcount(knights & outposts))
        + term(tally, side, f.OUTPOST + 1, popcount(bishops & outposts))
        + term(tally, side, f.MINOR_BEHIND_PAWN, popcount((knights | bishops) & behind_pawns))
    )


@inline
def _each_victim(tally: Tally, pos: Position, side: int, feature: int, victims: int) -> int:
    score = 0
    for kind in range(KING):
        score += term(tally, side, feature + kind, popcount(victims & pos.pieces[kind]))
    return score


@inline
def _threats(tally: Tally, pos: Position, side: int) -> int:
    them, maps = side ^ 1, tally.attacked
    ours, theirs = maps[side, EVERY_PIECE], maps[them, EVERY_PIECE]
    held = maps[them, PAWN] | tally.attacked_twice[them] & ~tally.attacked_twice[side]
    pieces = officers(pos, them)
    weak = (pieces | owned(pos, them, PAWN)) & ~held & ours
    by_minors = (pieces | weak) & (maps[side, KNIGHT] | maps[side, BISHOP])
    by_rooks = (weak | owned(pos, them, QUEEN)) & maps[side, ROOK]

    vacant = ~occupied(pos)
    pushes = forward(side, owned(pos, side, PAWN)) & vacant
    pushes |= forward(side, pushes & as_white(side, _THIRD_RANK)) & vacant
    pushes &= ~maps[them, PAWN] & (ours | ~theirs)
    behind_pawns = forward(them, owned(pos, side, PAWN))
    behind_pawns |= forward(them, behind_pawns)
    space = as_white(side, _OWN_CENTRE) & behind_pawns & ~theirs
    return (
        _each_victim(tally, pos, side, f.THREAT_BY_PAWN, pieces & maps[side, PAWN])
        + _each_victim(tally, pos, side, f.THREAT_BY_MINOR, by_minors)
        + _each_victim(tally, pos, side, f.THREAT_BY_ROOK, by_rooks)
        + term(tally, side, f.THREAT_BY_KING, weak & maps[side, KING] != 0)
        + term(tally, side, f.THREAT_BY_PAWN_PUSH, popcount(pawn_attacks(side, pushes) & pieces))
        + term(tally, side, f.HANGING_PIECE, popcount(weak & ~theirs))
        + term(tally, side, f.CONTESTED_SQUARE, popcount(ours & theirs & ~held))
        + term(tally, side, f.SPACE, popcount(space))
    )


@inline
def _king_attack(tally: Tally, pos: Position, side: int) -> int:
    """Score a side's attack on the enemy king."""
    them, maps, queen = side ^ 1, tally.attacked, _has_queen(pos, side)
    king = king_square(pos, them)
    zone = _KING_ZONES[king]
    undefended = ~maps[them, EVERY_PIECE]
    thin = ~tally.attacked_twice[them] & (undefended | maps[them, KING] | maps[them, QUEEN])
    weak = maps[side, EVERY_PIECE] & thin
    safe = ~pos.sides[side] & (undefended | weak & tally.attacked_twice[side])

    diagonal, straight = bishop_attacks(king, occupied(pos)), rook_attacks(king, occupied(pos))
    checks = (
        KNIGHT_ATTACKS[king] & maps[side, KNIGHT],
        diagonal & maps[side, BISHOP],
        straight & maps[side, ROOK],
        (diagonal | straight) & maps[side, QUEEN],
    )
    unsafe = (checks[0] | checks[1] | checks[2]) & ~safe & ~pos.sides[side]
    score = term(tally, side, f.UNSAFE_CHECK + queen, popcount(unsafe))
    score += term(tally, side, f.WEAK_KING_SQUARE + queen, popcount(weak & zone))

    # Dangers feed on each other, so their sum is a feature too, with a weight for each size.
    pressure = 2 * tally.king_attackers[side] + popcount(weak & zone)
    for piece, squares in enumerate(checks):
        possible = squares & safe != 0
        score += term(tally, side, f.SAFE_CHECK + 4 * queen + piece, possible)
        pressure += 2 * possible
    return score + term(tally, side, f.KING_PRESSURE + 16 * queen + min(pressure, 15), 1)


@inline
def _prospects(tally: Tally, pos: Position, side: int, passers: int) -> int:
    """Score whatever needs the finished attack maps of both sides."""
    score = _threats(tally, pos, side)
    if _has_queen(pos, side) or popcount(officers(pos, side)) > 2:
        score += _king_attack(tally, pos, side)
    score += passers_prospects(tally, pos, side, passers & pos.sides[side])
    score += term(tally, side, f.TEMPO, pos.turn == side)
    if IN_VARIANT:
        return score
    return score + mop_up(tally, pos, side) if is_mopping_up(pos, side) else score


@inline
def phase_of(pos: Position) -> int:
    """From FULL_PHASE with all the pieces on the board down to 0 with only pawns."""
    if IN_VARIANT and pos.rules & CRAZYHOUSE:
        return FULL_PHASE
    minors = popcount(pos.pieces[KNIGHT] | pos.pieces[BISHOP])
    majors = 2 * popcount(pos.pieces[ROOK]) + 4 * popcount(pos.pieces[QUEEN])
    return min(minors + majors, FULL_PHASE)


@inline
def needs_technique(pos: Position) -> bool:
    """The network knows nothing of such endings, since its games stop before them."""
    return is_mopping_up(pos, WHITE) or is_mopping_up(pos, BLACK)


@unaliased
def weigh(tally: Tally, pos: Position) -> int:
    """The sum of the terms, for White."""
    tally.terms.length = 0
    pawns = pawn_entry(tally, pos)
    tally.terms.of_pawns = tally.terms.length
    _start_attack_maps(tally, pos, WHITE)
    _start_attack_maps(tally, pos, BLACK)
    score = pawns.score + _army(tally, pos, WHITE, pawns.outposts[WHITE])
    score -= _army(tally, pos, BLACK, pawns.outposts[BLACK])
    score += _prospects(tally, pos, WHITE, pawns.passers)
    return score - _prospects(tally, pos, BLACK, pawns.passers)


@native
def evaluate(tally: Tally, pos: Position) -> int:
    """The worth of a position to the side to move, in centipawns."""
    middlegame, endgame = unpack(weigh(tally, pos))
    if not IN_VARIANT and tally.terms.wanted:
        of_pawns = pawn_slot(tally, pos).hidden
        early, late = corrections(tally.network, tally.accumulators, tally.terms, of_pawns, pos)
        sign = 0 if needs_technique(pos) else 1 - 2 * pos.turn
        middlegame += sign * early
        endgame += sign * late
    phase = phase_of(pos)
    blend = middlegame * phase + endgame * (FULL_PHASE - phase)
    if IN_VARIANT:  # what is known of chess's endings does not hold
        lead = (blend if pos.turn == WHITE else -blend) // FULL_PHASE
        lead += variant_prospects(tally, pos, pos.turn)
        lead -= variant_prospects(tally, pos, pos.turn ^ 1)
        return min(max(lead, -_LIMIT), _LIMIT)
    strong = WHITE if blend > 0 else BLACK
    lead = abs(blend) * winning_chances(pos, strong) // (FULL_PHASE * FULL_SCALE)
    return lead if pos.turn == strong else -lead
