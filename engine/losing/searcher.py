"""Python's handle on the compiled search of losing chess. Importing this imports Numba."""

from typing import Any, cast

from engine.core.jit import allocate, precompile
from engine.core.losing import search
from engine.core.memory import Table
from engine.losing import weights
from engine.searcher import Searcher
from engine.solving.tree import ProofTree

# The nodes that each tree gets, for one that the alpha-beta search has had.
_ATTACK_SHARE, _DEFENCE_SHARE = 0.25, 0.4


class LosingSearcher(Searcher):
    """Alpha-beta search, which after each depth lets proof-number search look further.

    One tree looks for a win, and another for a refutation of the best move. What they prove goes
    into the table, where the alpha-beta search finds it. They share `proof_mb` megabytes.
    """

    def __init__(self, evaluation: weights.Weights | None = None, proof_mb: int = 0) -> None:
        super().__init__()
        rows = weights.read() if evaluation is None else evaluation
        self._judge = cast(Any, allocate(search.Judge))
        self._judge.network.inputs[:], self._judge.network.outputs[:] = rows[:-1], rows[-1]
        self._has_trees = proof_mb > 0
        self._attack, self._defence = (ProofTree(self, proof_mb << 19) for _ in range(2))
        self._defended: int | None = None  # the move that the second tree is about

    def deepen(self, depth: int, lines: int = 1, thorough: bool = False) -> bool:
        """No depth is `thorough` here: proof-number search is what finds the hidden wins."""
        if not self._has_trees or self.state["blindness"]:
            return self._search(depth, lines)
        if not self.state["root_count"]:
            self._attack.plant(self.turn, self.legal_moves())
            self._defended = None
        before = self.nodes
        if not self._search(depth, lines):
            return False
        spent = self.nodes - before
        while self._proves_something(spent):
            if not self._search(depth, lines):
                return False
        return True

    def _search(self, depth: int, lines: int) -> bool:
        for first in range(lines):
            search.deepen(self.state, self._judge, first, depth)
        return not self.state["stopped"]

    def _proves_something(self, spent: int) -> bool:
        best = self.line()
        if best.mate is not None:
            return False
        if self._attack.grow(int(spent * _ATTACK_SHARE)):
            return True
        if best.moves[0] != self._defended:
            self._defended = best.moves[0]
            self._defence.plant(self.turn ^ 1, best.moves[:1])
        return self._defence.grow(int(spent * _DEFENCE_SHARE))


def compile_search() -> None:
    precompile(search.deepen)


def compile_the_rest() -> None:
    searcher = LosingSearcher()
    searcher.exercise("antichess")
    searcher.begin(Table(1))
    tree = ProofTree(searcher, 1 << 20)
    tree.plant(searcher.turn, searcher.legal_moves())
    tree.grow(1)
