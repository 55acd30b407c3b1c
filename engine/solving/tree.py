"""Python's handle on proof-number search. Importing this imports Numba."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from engine.core.jit import allocate, layout
from engine.core.movegen import MoveList
from engine.core.proofs import tree
from engine.searcher import Searcher

_NODE = layout(tree.Node)
_MOST_NODES = (1 << 31) - 1


class ProofTree:
    """`plant` it at a searcher's root, then `grow` it for as long as it `is_growing`."""

    def __init__(self, searcher: Searcher, size: int) -> None:
        """It takes at most `size` bytes."""
        self._searcher = searcher
        self._nodes: Any = np.empty(min(size // _NODE.itemsize, _MOST_NODES), _NODE)
        self._tree = cast(Any, allocate(tree.Tree))
        self._moves = cast(Any, allocate(MoveList))
        self.is_growing = False

    def plant(self, attacker: int, moves: Sequence[int]) -> None:
        """Ask whether `attacker` wins, if the side to move has only these moves."""
        self._moves["moves"][: len(moves)], self._moves["count"] = moves, len(moves)
        self._tree["attacker"], self._tree["room"] = attacker, len(self._nodes)
        self._tree["used"] = self._tree["scouts"] = 0
        self.is_growing = True

    def grow(self, nodes: int) -> bool:
        """Search on. True once the attacker's win is proved."""
        if not self.is_growing:
            return False
        with self._searcher.budget(nodes):
            has_room = tree.grow(self._searcher.state, self._tree, self._nodes, self._moves)
        root = self._nodes[0]
        if not (root["success"] and root["failure"]):
            self.is_growing = False
            attacking = self._tree["attacker"] == self._searcher.turn
            return bool(root["success" if attacking else "failure"] == 0)
        if not has_room:  # start again, in the slower way that needs little memory
            self.is_growing = not self._tree["scouts"]
            self._tree["used"], self._tree["scouts"] = 0, True
        return False

    @property
    def plies(self) -> int:
        """How long the proved win takes against the best defence."""
        return int(self._nodes[0]["plies"])

    def line(self) -> list[int]:
        """The main line of the proved win, as far as the tree has kept it."""
        node, moves = self._nodes[0], []
        while node["plies"]:
            moves.append(int(node["reply"]))
            if not node["count"]:
                break
            children = self._nodes[node["first"] :][: node["count"]]
            node = children[children["move"] == node["reply"]][0]
        return moves
