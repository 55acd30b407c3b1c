"""The evaluation in floating point, and its gradient. `core/network.py` has it in integers."""

from typing import Annotated, Any

import numpy as np

from engine import weights
from engine.core.endings import FULL_SCALE, winning_chances
from engine.core.evaluation import FULL_PHASE, phase_of, weigh
from engine.core.features import FEATURE_COUNT, KNIGHT_MOBILITY, MATERIAL
from engine.core.jit import Array, allocate, entry, i64, inline, lsb, unaliased
from engine.core.network import (
    EVERY_TERM,
    FINE_BITS,
    INPUTS,
    MAX_TERMS,
    MOST_OUTPUT,
    NEURONS,
    OFFSET_INPUTS,
    TERM_INPUTS,
    UNIT,
    Terms,
    pair_input,
    paired_with,
    piece_inputs,
    term_at,
    term_input,
    view_of,
)
from engine.core.pawns import pawn_slot
from engine.core.position import Position, occupied
from engine.core.tally import Tally
from engine.core.vectors import add_row
from engine.training.samples import ODDS_SCALE, expectation, restore

MOST_INPUT = 2  # so that no sum of rows is likely to overflow 16 bits
_INPUT_UNIT = UNIT << FINE_BITS
_MOST_ROWS = MAX_TERMS + 2 * 64 + 48 * 17  # the terms, two for a piece, and the pairs of pawns


class Parameters:
    inputs: Annotated[Array[float], np.float32, (INPUTS, NEURONS)]
    outputs: Annotated[Array[float], np.float32, (4, NEURONS)]
    weights: Annotated[Array[float], np.float32, (FEATURE_COUNT, 2)]


class Trace:
    """What the forward pass leaves for the backward one. Its rows are by role: the mover first."""

    hidden: Annotated[Array[float], np.float32, (2, NEURONS)]
    slopes: Annotated[Array[float], np.float32, (2, NEURONS)]
    rows: Annotated[Array[int], np.int64, (2, _MOST_ROWS)]
    counts: Annotated[Array[float], np.float32, _MOST_ROWS]
    length: int
    shares: Annotated[Array[float], np.float32, 2]  # of the middlegame and the endgame
    pos: Position


def untrained(dice: np.random.Generator) -> Any:
    """Parameters that evaluate as the hand-made evaluation does."""
    parameters: Any = allocate(Parameters)
    for rows in parameters.inputs[:OFFSET_INPUTS], parameters.inputs[TERM_INPUTS:]:
        rows[:] = dice.normal(0, 0.02, rows.shape)  # the rest are too rare to unlearn noise
    parameters.weights[:] = weights.read()
    return parameters


def resumed(trained: weights.Trained) -> Any:
    parameters: Any = allocate(Parameters)
    parameters.inputs[:], parameters.outputs[:] = trained.inputs / _INPUT_UNIT, trained.outputs
    parameters.weights[:] = trained.weights
    return parameters


def quantised(parameters: Any, made_by: str) -> weights.Trained:
    pairs = tuple((middle, end) for middle, end in np.rint(parameters.weights).astype(int).tolist())
    inputs, outputs = np.rint(parameters.inputs * _INPUT_UNIT), np.rint(parameters.outputs)
    return weights.Trained(pairs, inputs.astype(np.int16), outputs.astype(np.int16), made_by)


def round_centipawns(parameters: Any) -> None:
    for values in parameters.weights, parameters.outputs:
        np.rint(values, out=values)


def keep_in_range(parameters: Any) -> None:
    np.clip(parameters.inputs, -MOST_INPUT, MOST_INPUT, out=parameters.inputs)
    np.clip(parameters.outputs, -MOST_OUTPUT, MOST_OUTPUT, out=parameters.outputs)


@inline
def _list_input(trace: Trace, for_mover: int, for_other: int, count: int) -> None:
    trace.rows[0, trace.length], trace.rows[1, trace.length] = for_mover, for_other
    trace.counts[trace.length] = count
    trace.length += 1


@inline
def _list_inputs(trace: Trace, terms: Terms) -> None:
    pos, us, them, once = trace.pos, trace.pos.turn, trace.pos.turn ^ 1, i64(1)
    our_view, their_view = view_of(pos, us), view_of(pos, them)
    trace.length, squares = 0, occupied(pos)
    while squares:
        square = lsb(squares)
        squares &= squares - 1
        ours, theirs = piece_inputs(pos, our_view, square), piece_inputs(pos, their_view, square)
        for which in range(2):
            _list_input(trace, ours[which], theirs[which], once)
        others = paired_with(pos, square) & squares
        while others:
            pair = square, lsb(others)
            others &= others - 1
            _list_input(trace, pair_input(our_view, *pair), pair_input(their_view, *pair), once)
    for index in range(terms.length):
        feature, count = term_at(terms, index)
        if not MATERIAL <= feature >> 1 < KNIGHT_MOBILITY:  # see `placement_term`
            _list_input(trace, term_input(feature, us), term_input(feature, them), count)


@inline
def _for_the_mover(terms: Terms, index: int, turn: int) -> tuple[int, float]:
    """A term's feature, and its count with a minus sign if it is the other side's."""
    feature, count = term_at(terms, index)
    return feature >> 1, np.float32(count * (1 - 2 * (feature & 1 ^ turn)))  # type: ignore[return-value]


@unaliased
def _forward(parameters: Parameters, trace: Trace, terms: Terms) -> float:
    pos = trace.pos
    _list_inputs(trace, terms)
    for role in range(2):
        for neuron in range(NEURONS):
            trace.hidden[role, neuron] = 0
    for at in range(trace.length):
        for role in range(2):
            add_row(trace.hidden[role], parameters.inputs, trace.rows[role, at], trace.counts[at])

    middlegame = endgame = 0.0
    for index in range(terms.length):
        feature, count = _for_the_mover(terms, index, pos.turn)
        middlegame += parameters.weights[feature, 0] * count
        endgame += parameters.weights[feature, 1] * count
    for role in range(2):
        for neuron in range(NEURONS):
            clipped = trace.hidden[role, neuron] = min(max(trace.hidden[role, neuron], 0), 1)
            middlegame += clipped * clipped * parameters.outputs[role, neuron]
            endgame += clipped * clipped * parameters.outputs[2 + role, neuron]

    phase = phase_of(pos) / FULL_PHASE
    blend = middlegame * phase + endgame * (1 - phase)
    scale = winning_chances(pos, pos.turn if blend > 0 else pos.turn ^ 1) / FULL_SCALE
    trace.shares[0], trace.shares[1] = scale * phase, scale * (1 - phase)
    return blend * scale


@unaliased
def _backward(
    parameters: Parameters, gradient: Parameters, trace: Trace, terms: Terms, slope: float
) -> None:
    early, late = np.float32(slope * trace.shares[0]), np.float32(slope * trace.shares[1])
    for index in range(terms.length):
        feature, count = _for_the_mover(terms, index, trace.pos.turn)
        gradient.weights[feature, 0] += float(early * count)
        gradient.weights[feature, 1] += float(late * count)
    for role in range(2):
        for neuron in range(NEURONS):
            clipped = trace.hidden[role, neuron]
            gradient.outputs[role, neuron] += float(early * clipped * clipped)
            gradient.outputs[2 + role, neuron] += float(late * clipped * clipped)
            pull = early * parameters.outputs[role, neuron]
            pull += late * parameters.outputs[2 + role, neuron]
            trace.slopes[role, neuron] = float((clipped + clipped) * pull) if clipped < 1 else 0
    for at in range(trace.length):
        for role in range(2):
            add_row(gradient.inputs[trace.rows[role, at]], trace.slopes, role, trace.counts[at])


@entry
def run(
    parameters: Parameters,
    gradient: Parameters,
    tally: Tally,
    trace: Trace,
    samples: Any,
    scores: Any,
    learns: bool,
) -> float:
    """Score the samples, and return their total squared error. If it `learns`, add its gradient."""
    total, tally.terms.wanted = 0.0, EVERY_TERM
    for row in range(len(samples)):
        restore(samples[row], trace.pos)
        weigh(tally, trace.pos)
        pawn_slot(tally, trace.pos).kings = -1  # remembered terms would not be listed next time
        scores[row] = score = _forward(parameters, trace, tally.terms)
        expected = expectation(score)
        error = expected - samples[row].target
        total += error * error
        if learns:
            slope = 2 * error * expected * (1 - expected) / ODDS_SCALE
            _backward(parameters, gradient, trace, tally.terms, slope)
    return total
