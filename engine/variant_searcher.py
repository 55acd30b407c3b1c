"""Python's handle on the search as compiled for the variants. Importing this imports Numba."""

from pathlib import Path
from typing import Any

import numpy as np

from engine import searcher, weights
from engine.core import root
from engine.core.jit import for_variants, precompile, signed
from engine.notation import PIECE_LETTERS, Setup


class VariantSearcher(searcher.Searcher):
    """For king of the hill, three-check, atomic or crazyhouse, by the weights in a file."""

    _compiled = staticmethod(for_variants)

    def __init__(self, path: Path) -> None:
        super().__init__(weights.read(path))
        *inputs, outputs = weights.read_network(path)
        self.state.tally.inputs[:], self.state.tally.outputs[:] = inputs, outputs

    def _set_up(self, setup: Setup) -> None:
        super()._set_up(setup)
        sides = PIECE_LETTERS.upper(), PIECE_LETTERS
        pockets: Any = np.array([[*map(setup.pockets.count, side)] for side in sides], np.int64)
        checks: Any = np.array(setup.checks, np.int64)
        promoted = int(signed(setup.promoted))
        for_variants(root.add_to_set_up)(self.state, pockets, promoted, checks)


def compile_search() -> None:
    precompile(for_variants(root.deepen))


def compile_the_rest() -> None:
    VariantSearcher(weights.of_variant("atomic")).exercise("atomic")
