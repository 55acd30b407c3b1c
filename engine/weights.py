"""The evaluation's weights: a JSON file with a [middlegame, endgame] pair for each feature.

A variant's file has its network too: a row for each input, and last the output's. The network of
ordinary chess is larger, and is kept in NumPy's format.
"""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.core import network
from engine.core.features import FEATURE_COUNT, FEATURES
from engine.core.tally import pack
from engine.core.variant_features import INPUTS, NEURONS
from engine.files import read_arrays, write_arrays

SHIPPED = Path(__file__).with_name("weights.json")
SHIPPED_NETWORK = SHIPPED.with_name("network.npz")

Weights = tuple[tuple[int, int], ...]
Network = list[list[int]]


def of_variant(name: str) -> Path:
    return SHIPPED.with_name("variant_weights") / f"{name}.json"


def guessed() -> Weights:
    return tuple(pair for feature in FEATURES for pair in feature.guesses)


@functools.cache
def read(path: Path = SHIPPED) -> Weights:
    named = json.loads(path.read_text(encoding="utf-8"))["weights"]
    for feature in FEATURES:
        if len(named.get(feature.name, ())) != len(feature.guesses):
            raise ValueError(f"{path} needs {len(feature.guesses)} weights for {feature.name}")
    return tuple((middle, end) for feature in FEATURES for middle, end in named[feature.name])


@functools.cache
def read_network(path: Path) -> Network:
    rows: Network = json.loads(path.read_text(encoding="utf-8")).get("network", [])
    if [len(row) for row in rows] != [NEURONS] * (INPUTS + 1):
        raise ValueError(f"{path} needs a network of {INPUTS + 1} rows of {NEURONS} weights")
    return rows


def write(path: Path, weights: Weights, made_by: str, network: Network | None = None) -> None:
    entries = []
    for feature in FEATURES:
        pairs = [json.dumps(pair) for pair in weights[feature.start :][: len(feature.guesses)]]
        rows = ",\n   ".join(", ".join(pairs[at : at + 8]) for at in range(0, len(pairs), 8))
        entries.append(f'  "{feature.name}": [\n   {rows}]')
    body = ",\n".join(entries)
    text = f'{{\n "made_by": {json.dumps(made_by)},\n "weights": {{\n{body}\n }}'
    if network:
        rows = ",\n  ".join(json.dumps(row, separators=(",", ":")) for row in network)
        text += f',\n "network": [\n  {rows}\n ]'
    path.write_text(text + "\n}\n", encoding="utf-8")


def packed(weights: Weights) -> list[int]:
    return [pack(*pair) for pair in weights]


@dataclass(frozen=True)
class Trained:
    """The network of ordinary chess, and the weights of the features that were trained with it."""

    weights: Weights
    inputs: NDArray[np.int16]
    outputs: NDArray[np.int16]
    made_by: str

    def write(self, path: Path) -> None:
        write_arrays(path, **vars(self))


@functools.cache
def shipped_network() -> Trained:
    return read_trained(SHIPPED_NETWORK)


def read_trained(path: Path) -> Trained:
    shapes = {
        "weights": (FEATURE_COUNT, 2),
        "inputs": (network.INPUTS, network.NEURONS),
        "outputs": (4, network.NEURONS),
        "made_by": (),
    }
    file = read_arrays(path)
    if {name: array.shape for name, array in file.items()} != shapes:
        raise ValueError(f"{path} is not a network of this engine's shape")
    pairs = tuple((middle, end) for middle, end in file["weights"].tolist())
    return Trained(pairs, file["inputs"], file["outputs"], str(file["made_by"]))
