"""The network that corrects the evaluation at full strength.

It has one hidden layer, which is worked out twice: as each side sees the board, turned so that its
own pieces move up and its king is on the left. Its inputs are the pieces on their squares, their
offsets from that king, the pairs of pawns on the same or neighbouring files, and the terms of the
hand-made evaluation, from which it learns with far fewer games.
"""

from typing import Annotated, NamedTuple

import numpy as np

from engine.core.bitboards import BLACK, FILE_A, KING, PAWN, WHITE, sideways
from engine.core.features import FEATURE_COUNT
from engine.core.jit import Array, copy, i64, inline, lsb, unaliased
from engine.core.position import Position, king_square, occupied
from engine.core.vectors import add_row, squares_times_row

NEURONS = 32  # a power of two, since LLVM pads a vector to one
UNIT = 256  # a neuron is cut off at 0 and at this, and then squared
FINE_BITS = 2  # its sum has these many more, since the rounding errors of its inputs add up
MOST_OUTPUT = 127  # so that a neuron times its output weight fits in 16 bits
MAX_TERMS = 512

# Where each kind of input starts. The pieces on their squares are the first.
OFFSET_INPUTS = 12 * 64
PAIR_INPUTS = OFFSET_INPUTS + 12 * 15 * 15
TERM_INPUTS = PAIR_INPUTS + 4 * 48 * 18
INPUTS = TERM_INPUTS + 2 * FEATURE_COUNT

# Which terms to list. The network has no use for those that only say where the pieces stand.
FOR_THE_NETWORK, EVERY_TERM = i64(1), i64(2)


class Network:
    inputs: Annotated[Array[int], np.int16, (INPUTS, NEURONS)]
    # In centipawns, for the mover's neurons and the other side's: middlegame, and then endgame.
    outputs: Annotated[Array[int], np.int16, (4, NEURONS)]


class Hidden:
    neurons: Annotated[Array[int], np.int16, (2, NEURONS)]  # by side


class Accumulators:
    """The hidden layer, for the position that was last evaluated."""

    of_pieces: Hidden
    hidden: Hidden  # with the terms added
    pos: Position


class View(NamedTuple):
    """How one side looks at the board."""

    opposing: int  # the other side's pieces
    turning: int  # with which to xor a square
    corner: int  # the offset of a1 from its king


class Terms:
    """What the hand-made evaluation has counted in a position."""

    wanted: int  # 0, FOR_THE_NETWORK or EVERY_TERM
    listed: Annotated[Array[int], np.int32, MAX_TERMS]  # see `term_at`
    length: int
    of_pawns: int  # how many of the first are the pawns'; none if those were remembered


@inline
def view_of(pos: Position, side: int) -> View:
    king = king_square(pos, side)
    turning = 56 * side ^ 7 * (king >> 2 & 1)
    return View(pos.sides[side ^ 1], turning, _on_grid(i64(63)) - _on_grid(king ^ turning))


@inline
def _on_grid(square: int) -> int:
    """With rows of 15, no two offsets between squares are the same number."""
    return square + 7 * (square >> 3)


@inline
def piece_inputs(pos: Position, view: View, square: int) -> tuple[int, int]:
    """For where a piece stands, and for its offset from the king."""
    piece, turned = 6 * (view.opposing >> square & 1) + pos.board[square], square ^ view.turning
    return 64 * piece + turned, OFFSET_INPUTS + 225 * piece + view.corner + _on_grid(turned)


@inline
def paired_with(pos: Position, square: int) -> int:
    """If a pawn stands here, those on its own and the neighbouring files, itself included."""
    file = FILE_A << (square & 7)
    return pos.pieces[PAWN] & (file | sideways(file)) * (pos.board[square] == PAWN)


@inline
def pair_input(view: View, one: int, other: int) -> int:
    low = min(one ^ view.turning, other ^ view.turning)
    high = low ^ one ^ other
    owners = 2 * (view.opposing >> (low ^ view.turning) & 1)
    owners += view.opposing >> (high ^ view.turning) & 1
    gap = high - low + 1  # 8 for each rank, and 0 to 2 for the file
    return PAIR_INPUTS + 18 * (48 * owners + low - 8) + 3 * (gap >> 3) + (gap & 7)


@inline
def term_at(terms: Terms, index: int) -> tuple[int, int]:
    """`2 * feature + side`, and the count."""
    return terms.listed[index] & 0xFFFF, terms.listed[index] >> 16


@inline
def term_input(owned_feature: int, side: int) -> int:
    return TERM_INPUTS + (owned_feature ^ side)


@inline
def _clear(hidden: Hidden) -> None:
    for side in range(2):
        for neuron in range(NEURONS):
            hidden.neurons[side, neuron] = 0


@inline
def _add_pieces(network: Network, hidden: Hidden, pos: Position, squares: int, sign: int) -> None:
    views, uncounted = (view_of(pos, WHITE), view_of(pos, BLACK)), occupied(pos)
    squares &= uncounted
    while squares:
        square = lsb(squares)
        uncounted ^= squares & -squares
        squares &= squares - 1
        for side in range(2):
            for row in piece_inputs(pos, views[side], square):
                add_row(hidden.neurons[side], network.inputs, row, sign)
        others = paired_with(pos, square) & uncounted
        while others:
            for side in range(2):
                row = pair_input(views[side], square, lsb(others))
                add_row(hidden.neurons[side], network.inputs, row, sign)
            others &= others - 1


@unaliased
def _update(network: Network, hidden: Hidden, last: Position, pos: Position) -> None:
    """Go straight from the last position to this one. In a search they differ by a few pieces."""
    changed = last.sides[WHITE] ^ pos.sides[WHITE]
    for kind in range(6):
        changed |= last.pieces[kind] ^ pos.pieces[kind]
    if changed & pos.pieces[KING]:  # and with it every offset
        _clear(hidden)
        changed = -1
    else:
        _add_pieces(network, hidden, last, changed, i64(-1))
    _add_pieces(network, hidden, pos, changed, i64(1))
    copy(last, pos)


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
        _clear(of_pawns)
        _add_terms(network, of_pawns, terms, i64(0), terms.of_pawns)
    _update(network, kept.of_pieces, kept.pos, pos)
    hidden = kept.hidden
    copy(hidden, of_pawns)
    for side in range(2):
        add_row(hidden.neurons[side], kept.of_pieces.neurons, side, i64(1))
    _add_terms(network, hidden, terms, terms.of_pawns, terms.length)

    middlegame = endgame = UNIT * UNIT // 2
    for role in range(2):
        neurons = hidden.neurons[pos.turn & 1 ^ role]
        middlegame += squares_times_row(neurons, FINE_BITS, UNIT, network.outputs, role)
        endgame += squares_times_row(neurons, FINE_BITS, UNIT, network.outputs, 2 + role)
    return middlegame // (UNIT * UNIT), endgame // (UNIT * UNIT)
