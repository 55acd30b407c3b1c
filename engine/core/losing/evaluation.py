"""The evaluation of losing chess: counts of features, weighed by a small neural network.

A sum of features will not do, since a piece is a burden while its owner has safe moves to spare
and an asset when they run out.
"""

from typing import Annotated

import numpy as np

from engine.core.bitboards import (
    BISHOP,
    KING,
    KNIGHT,
    KNIGHT_ATTACKS,
    PAWN,
    QUEEN,
    ROOK,
    attacks,
    forward,
    pawn_attacks,
    relative,
)
from engine.core.jit import Array, constants, i64, inline, lsb, popcount, unaliased
from engine.core.position import Position, occupied, owned
from engine.core.rules import SUPERQUEEN
from engine.core.vectors import add_row

# First come the mover's pieces and then the waiter's, by kind, rank, and file from the edge.
_SQUARES = 6 * 32
# Then each of the two has these features, and has them again for when the mover must capture.
_SIZES = {
    "material": 6,
    "army": 17,  # by the number of pieces
    "safe_moves": 6,  # to squares that the enemy does not attack, by piece
    "freedom": 12,  # by the number of safe moves
    "offers": 6,  # moves that the enemy must capture, by the piece offered
    "gifts": 6,  # offers that leave no recapture, by the enemy piece that takes
    "trades": 6,  # the other offers, likewise
    "forced_gifts": 5,  # by the number of gifts that only one piece can take
    "duties": 6,  # the enemy pieces that the side attacks, by the piece that would take
    "victims": 6,  # the same, by the piece that would be taken
    "bare_victims": 3,  # by the number of them that are undefended
    "blocked_pawns": 1,
}
_STARTS = np.cumsum([0, *_SIZES.values()], dtype=np.int64)
MATERIAL, ARMY, SAFE_MOVES, FREEDOM, OFFERS, GIFTS, TRADES, FORCED_GIFTS = _STARTS[:8]
DUTIES, VICTIMS, BARE_VICTIMS, BLOCKED_PAWNS, _BLOCK = _STARTS[8:]
FEATURE_COUNT = 2 * _SQUARES + 4 * int(_BLOCK)
MOST_FEATURES = 128  # that one position has

NEURONS = 32
UNIT = 1024  # a weight of one
ODDS_SCALE = 200  # the score at which a win is e times as likely as a loss
_LIMIT = 3000

_FOLDED = constants([4 * (square >> 3) + min(square & 7, ~square & 7) for square in range(64)])
_THIRD_RANK = constants([0xFF << 16, 0xFF << 40])


def material_features(movers: bool) -> list[int]:
    """The features that count the mover's pieces, or else the waiter's."""
    blocks = (0, 2) if movers else (1, 3)
    return [
        2 * _SQUARES + _BLOCK * block + MATERIAL + kind for block in blocks for kind in range(6)
    ]


class Network:
    inputs: Annotated[Array[int], np.int32, (FEATURE_COUNT, NEURONS)]
    outputs: Annotated[Array[int], np.int32, NEURONS]


class Survey:
    """A position's features, and the working memory for finding and weighing them."""

    length: int
    features: Annotated[Array[int], np.int32, MOST_FEATURES]
    counts: Annotated[Array[int], np.int32, MOST_FEATURES]
    attacked: Annotated[Array[int], np.int64, (2, 6)]  # by side and kind
    once: Annotated[Array[int], np.int64, 2]  # the squares that a side attacks at least once
    twice: Annotated[Array[int], np.int64, 2]
    neurons: Annotated[Array[int], np.int32, NEURONS]


@inline
def _note(survey: Survey, feature: int, count: int) -> None:
    survey.features[survey.length & 127], survey.counts[survey.length & 127] = feature, count
    survey.length += count != 0


@inline
def _survey_pieces(survey: Survey, pos: Position, side: int, first: int, kind: int) -> None:
    pieces, by_kind = owned(pos, side, kind), 0
    squares = _SQUARES * (side != pos.turn) + 32 * kind
    _note(survey, first + MATERIAL + kind, popcount(pieces))
    while pieces:
        square = lsb(pieces)
        _note(survey, squares + _FOLDED[relative(side, square) & 63], i64(1))
        if kind == PAWN:
            reach = pawn_attacks(side, pieces & -pieces)
        else:
            reach = attacks(kind, square, occupied(pos))
        if kind == QUEEN and pos.rules & SUPERQUEEN:
            reach |= KNIGHT_ATTACKS[square]
        survey.twice[side] |= survey.once[side] & reach
        survey.once[side] |= reach
        by_kind |= reach
        pieces &= pieces - 1
    survey.attacked[side, kind] = by_kind


@inline
def _survey_army(survey: Survey, pos: Position, side: int, first: int) -> None:
    survey.once[side] = survey.twice[side] = 0
    _note(survey, first + ARMY + popcount(pos.sides[side]), i64(1))
    _survey_pieces(survey, pos, side, first, PAWN)
    _survey_pieces(survey, pos, side, first, KNIGHT)
    _survey_pieces(survey, pos, side, first, BISHOP)
    _survey_pieces(survey, pos, side, first, ROOK)
    _survey_pieces(survey, pos, side, first, QUEEN)
    _survey_pieces(survey, pos, side, first, KING)


@inline
def _survey_moves(survey: Survey, pos: Position, side: int, first: int) -> bool:
    """Note what a side's moves would lead to. False if it has none but captures."""
    them, vacant, pawns = side ^ 1, ~occupied(pos), owned(pos, side, PAWN)
    pushes = forward(side, pawns) & vacant
    _note(survey, first + BLOCKED_PAWNS, popcount(pawns) - popcount(pushes))
    pushes |= forward(side, pushes & _THIRD_RANK[side]) & vacant

    freedom, by_pieces = 0, 0
    for kind in range(KING + 1):
        targets = pushes if kind == PAWN else survey.attacked[side, kind] & vacant
        safe = popcount(targets & ~survey.once[them])
        _note(survey, first + SAFE_MOVES + kind, safe)
        _note(survey, first + OFFERS + kind, popcount(targets) - safe)
        freedom += safe
        by_pieces |= 0 if kind == PAWN else targets
    _note(survey, first + FREEDOM + min(freedom, 11), i64(1))

    gifts = pushes & ~survey.once[side] | by_pieces & ~survey.twice[side]
    trades = (pushes | by_pieces) & ~gifts
    forced = popcount(gifts & survey.once[them] & ~survey.twice[them])
    _note(survey, first + FORCED_GIFTS + min(forced, 4), i64(1))
    for kind in range(KING + 1):
        _note(survey, first + GIFTS + kind, popcount(gifts & survey.attacked[them, kind]))
        _note(survey, first + TRADES + kind, popcount(trades & survey.attacked[them, kind]))
    return pushes | by_pieces != 0


@inline
def _survey_captures(survey: Survey, pos: Position, side: int, first: int) -> None:
    victims = survey.once[side] & pos.sides[side ^ 1]
    if victims:
        bare = popcount(victims & ~survey.once[side ^ 1])
        _note(survey, first + BARE_VICTIMS + min(bare, 2), i64(1))
        for kind in range(KING + 1):
            _note(survey, first + DUTIES + kind, popcount(victims & survey.attacked[side, kind]))
            _note(survey, first + VICTIMS + kind, popcount(victims & pos.pieces[kind]))


@unaliased
def take_survey(survey: Survey, pos: Position, forced: bool) -> bool:
    """List a position's features. False if the mover has no moves other than captures."""
    us, mover = pos.turn & 1, 2 * _SQUARES + 2 * _BLOCK * forced
    survey.length = 0
    for role in range(2):
        _survey_army(survey, pos, us ^ role, mover + _BLOCK * role)
    may_move = False
    for role in range(1, -1, -1):
        _survey_captures(survey, pos, us ^ role, mover + _BLOCK * role)
        may_move = _survey_moves(survey, pos, us ^ role, mover + _BLOCK * role)
    return may_move


@unaliased
def weigh(network: Network, survey: Survey) -> int:
    """The worth of the surveyed position to the mover."""
    for neuron in range(NEURONS):
        survey.neurons[neuron] = 0
    for index in range(survey.length):
        feature, count = survey.features[index & 127], survey.counts[index & 127]
        add_row(survey.neurons, network.inputs, feature, count)
    total = 0
    for neuron in range(NEURONS):
        total += max(survey.neurons[neuron], 0) * network.outputs[neuron]
    return min(max(total * ODDS_SCALE // (UNIT * UNIT), -_LIMIT), _LIMIT)
