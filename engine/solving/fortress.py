"""Python's handle on the proof that a side cannot win. Importing this imports Numba."""

from typing import Any, cast

import numpy as np

from engine.core.jit import allocate, layout
from engine.core.proofs import fortress
from engine.searcher import Searcher

_PLACE = layout(fortress.Place)
_MOST_PLACES = (1 << 31) // fortress.LINKS_EACH - 1


class FortressProof:
    """`found` it at a searcher's root, then `build` it for as long as it `is_open`."""

    def __init__(self, searcher: Searcher, size: int) -> None:
        """It takes at most `size` bytes."""
        room = min(size // (_PLACE.itemsize + 4), _MOST_PLACES)
        self._searcher = searcher
        self._places: Any = np.empty(room, _PLACE)
        self._index: Any = np.empty(room, np.int32)
        self._fortress = cast(Any, allocate(fortress.Fortress))
        self._count = 0
        self.is_open = False

    def found(self, attacker: int, count: int) -> None:
        """Ask whether `attacker` can be kept from winning, with this fifty-move count."""
        f = self._fortress
        f["attacker"], f["room"] = attacker, len(self._places)
        f["used"] = f["links"] = f["front"] = 0
        self._index.fill(0)
        self._count, self.is_open = count, True

    def build(self, nodes: int) -> bool:
        """Work on. True once the proof is complete."""
        if not self.is_open:
            return False
        state = self._searcher.state
        with self._searcher.budget(nodes):
            outcome = fortress.close(state, self._fortress, self._places, self._index, self._count)
        self.is_open = outcome == fortress.OPEN
        return bool(outcome == fortress.CLOSED)

    @property
    def defence(self) -> int:
        """The move that holds, if the defender is to move."""
        return int(self._places[1]["move"])
