"""The evaluation in floating point, and its gradient. `core/network.py` has it in integers."""

from typing import Annotated, Any

import numpy as np

from engine import weights
from engine.core.endings import FULL_SCALE, winning_chances
from engine.core.evaluation import FULL_PHASE, phase_of, weigh
from engine.core.features import FEATURE_COUNT
from engine.core.jit import Array, allocate, entry, inline, lsb, unaliased
from engine.core.network import (
    INPUTS,
    MAX_TERMS,
    MOST_OUTPUT,
    NEURONS,
    UNIT,
    Terms,
    piece_input,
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


class Parameters:
    inputs: Annotated[Array[float], np.float32, (INPUTS, NEURONS)]
    outputs: Annotated[Array[float], np.float32, (4, NEURONS)]
    weights: Annotated[Array[float], np.float32, (FEATURE_COUNT, 2)]


class Trace:
    """What the forward pass leaves for the backward one. Its rows are by role: the mover first."""

    hidden: Annotated[Array[float], np.float32, (2, NEURONS)]
    slopes: Annotated[Array[float], np.float32, (2, NEURONS)]
    rows: Annotated[Array[int], np.int64, (2, MAX_TERMS + 64)]
    counts: Annotated[Array[float], np.float32, MAX_TERMS + 64]
    length: int
    shares: Annotated[Array[float], np.float32, 2]  # of the middlegame and the endgame
    pos: Position


def untrained(dice: np.random.Generator) -> Any:
    """Parameters that evaluate as the hand-made evaluation does."""
    parameters: Any = allocate(Parameters)
    parameters.inputs[:] = dice.normal(0, 0.02, parameters.inputs.shape)
    parameters.weights[:] = weights.read()
    return parameters


def resumed(trained: weights.Trained) -> Any:
    parameters: Any = allocate(Parameters)
    parameters.inputs[:], parameters.outputs[:] = trained.inputs / UNIT, trained.outputs
    parameters.weights[:] = trained.weights
    return parameters


def quantised(parameters: Any, made_by: str) -> weights.Trained:
    pairs = tuple((middle, end) for middle, end in np.rint(parameters.weights).astype(int).tolist())
    inputs, outputs = np.rint(parameters.inputs * UNIT), np.rint(parameters.outputs)
    return weights.Trained(pairs, inputs.astype(np.int16), outputs.astype(np.int16), made_by)


def keep_in_range(parameters: Any) -> None:
    np.clip(parameters.inputs, -MOST_INPUT, MOST_INPUT, out=parameters.inputs)
    np.clip(parameters.outputs, -MOST_OUTPUT, MOST_OUTPUT, out=parameters.outputs)


@inline
def _list_inputs(trace: Trace, terms: Terms) -> None:
    pos = trace.pos
    length, squares = 0, occupied(pos)
    while squares:
        for role in range(2):
            trace.rows[role, length] = piece_input(pos, lsb(squares), view_of(pos, pos.turn ^ role))
        trace.counts[length] = 1
        length += 1
        squares &= squares - 1
    for index in range(terms.length):
        feature, trace.counts[length] = term_at(terms, index)
        for role in range(2):
            trace.rows[role, length] = term_input(feature, pos.turn ^ role)
        length += 1
    trace.length = length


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
    total, tally.terms.wanted = 0.0, True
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
