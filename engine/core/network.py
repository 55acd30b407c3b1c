"""The network that corrects the evaluation at full strength.

It has one hidden layer, which is worked out twice: as each side sees the board, turned so that its
own pieces move up and its king is on the left. Its inputs are the pieces on their squares, and
the terms of the hand-made evaluation, from which it learns with far fewer games.
"""

from typing import Annotated

import numpy as np

from engine.core.bitboards import BLACK, WHITE
from engine.core.features import FEATURE_COUNT
from engine.core.jit import Array, copy, i64, inline, lsb, unaliased
from engine.core.position import Position, king_square, occupied
from engine.core.vectors import add_row, squares_times_row

NEURONS = 32  # a power of two, since LLVM pads a vector to one
UNIT = 256  # a neuron is cut off at 0 and at this, and then squared
MOST_OUTPUT = 127  # so that a neuron times its output weight fits in 16 bits
PIECE_INPUTS = 2 * 6 * 64
INPUTS = PIECE_INPUTS + 2 * FEATURE_COUNT
MAX_TERMS = 512


class Network:
    inputs: Annotated[Array[int], np.int16, (INPUTS, NEURONS)]
    # In centipawns, for the mover's neurons and the other side's: middlegame, and then endgame.
    outputs: Annotated[Array[int], np.int16, (4, NEURONS)]


class Hidden:
    neurons: Annotated[Array[int], np.int16, (2, NEURONS)]  # by side


class Accumulators:
    """The pieces' part of the hidden layer, for the position that was last evaluated.

    Both mirror images are kept for each side, so that a king may cross the board at no cost.
    """

    views: Annotated[Array[int], np.int16, (4, NEURONS)]  # by `view_of`
    hidden: Hidden  # each side's view, with the terms added
    pos: Position


class Terms:
    """What the hand-made evaluation has counted in a position."""

    wanted: int  # by the network, or by a trainer
    listed: Annotated[Array[int], np.int32, MAX_TERMS]  # see `term_at`
    length: int
    of_pawns: int  # how many of the first are the pawns'; none if those were remembered


@inline
def view_of(pos: Position, side: int) -> int:
    return 2 * side + (king_square(pos, side) >> 2 & 1)


@inline
def piece_input(pos: Position, square: int, view: int) -> int:
    opposing = pos.sides[BLACK] >> square & 1 ^ view >> 1
    turned = square ^ 56 * (view >> 1) ^ 7 * (view & 1)
    return (6 * opposing + pos.board[square]) * 64 + turned


@inline
def term_at(terms: Terms, index: int) -> tuple[int, int]:
    """`2 * feature + side`, and the count."""
    return terms.listed[index] & 0xFFFF, terms.listed[index] >> 16


@inline
def term_input(owned_feature: int, side: int) -> int:
    return PIECE_INPUTS + (owned_feature ^ side)


@inline
def _add_pieces(network: Network, kept: Accumulators, squares: int, sign: int) -> None:
    squares &= occupied(kept.pos)
    while squares:
        square = lsb(squares)
        squares &= squares - 1
        for view in range(4):
            row = piece_input(kept.pos, square, view)
            add_row(kept.views[view], network.inputs, row, sign)


@inline
def _update(network: Network, kept: Accumulators, pos: Position) -> None:
    """Go straight from the last position to this one. In a search they differ by a few pieces."""
    changed = kept.pos.sides[WHITE] ^ pos.sides[WHITE]
    for kind in range(6):
        changed |= kept.pos.pieces[kind] ^ pos.pieces[kind]
    _add_pieces(network, kept, changed, i64(-1))
    copy(kept.pos, pos)
    _add_pieces(network, kept, changed, i64(1))


@inline
def _add_terms(network: Network, hidden: Hidden, terms: Terms, first: int, last: int) -> None:
    for index in range(first & MAX_TERMS - 1, last & MAX_TERMS - 1):
        feature, count = term_at(terms, index)
        for side in range(2):
            add_row(hidden.neurons[side], network.inputs, term_input(feature, side), count)


@unaliased
def corrections(
    network: Network, kept: Accumulators, terms: Terms, of_pawns: Hidden, pos: Position
) -> tuple[int, int]:
    """What to add for the side to move, in the middlegame and in the endgame.

    `of_pawns` is the pawns' part of the hidden layer, which is remembered with their score.
    """
    if terms.of_pawns:
        for side in range(2):
            for neuron in range(NEURONS):
                of_pawns.neurons[side, neuron] = 0
        _add_terms(network, of_pawns, terms, i64(0), terms.of_pawns)
    _update(network, kept, pos)
    hidden = kept.hidden
    copy(hidden, of_pawns)
    for side in range(2):
        add_row(hidden.neurons[side], kept.views, view_of(pos, side), i64(1))
    _add_terms(network, hidden, terms, terms.of_pawns, terms.length)

    middlegame = endgame = UNIT * UNIT // 2
    for role in range(2):
        neurons = hidden.neurons[pos.turn & 1 ^ role]
        middlegame += squares_times_row(neurons, UNIT, network.outputs, role)
        endgame += squares_times_row(neurons, UNIT, network.outputs, 2 + role)
    return middlegame // (UNIT * UNIT), endgame // (UNIT * UNIT)
