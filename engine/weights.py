"""The evaluation's weights: a JSON file with a [middlegame, endgame] pair for each feature.

A variant's file has its network too: a row for each input, and last the output's.
"""

import functools
import json
from pathlib import Path

from engine.core.features import FEATURES
from engine.core.tally import pack
from engine.core.variant_features import INPUTS, NEURONS

SHIPPED = Path(__file__).with_name("weights.json")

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
