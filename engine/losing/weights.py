"""The network's weights: a JSON file with a row for each feature, and last the output's."""

import functools
import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.core.losing.evaluation import (
    FEATURE_COUNT,
    NEURONS,
    ODDS_SCALE,
    UNIT,
    material_features,
)

SHIPPED = Path(__file__).with_name("weights.json")
SHAPE = FEATURE_COUNT + 1, NEURONS

Weights = NDArray[np.int32]


@functools.cache
def read(path: Path = SHIPPED) -> Weights:
    rows = np.array(json.loads(path.read_text(encoding="utf-8"))["weights"], np.int32)
    if rows.shape != SHAPE:
        raise ValueError(f"{path} needs {SHAPE[0]} rows of {SHAPE[1]} weights")
    return rows


def counting() -> Weights:
    """A network that only counts: it scores 100 for each piece that the mover has fewer."""
    rows = np.zeros(SHAPE, np.int32)
    each = 100 * UNIT // ODDS_SCALE
    # A neuron passes on nothing below zero, so there is one for a lead and one for a deficit.
    rows[material_features(movers=True), :2] = -each, each
    rows[material_features(movers=False), :2] = each, -each
    rows[-1, :2] = UNIT, -UNIT
    return rows


def write(path: Path, weights: Weights, made_by: str) -> None:
    body = ",\n  ".join(json.dumps(row, separators=(",", ":")) for row in weights.tolist())
    text = f'{{\n "made_by": {json.dumps(made_by)},\n "weights": [\n  {body}\n ]\n}}\n'
    path.write_text(text, encoding="utf-8")
