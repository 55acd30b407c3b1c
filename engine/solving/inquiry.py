"""One position's proof: the methods take turns, and each turn is longer than the last.

The engine's own search takes a turn too. It only suggests what to try to prove, and how.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.core.proofs import horizon
from engine.core.proofs.fortress import LATE
from engine.core.state import MAX_PLY
from engine.notation import write_move
from engine.request import MATE_SCORE, Request, Solution
from engine.searcher import MAX_DEPTH, Searcher
from engine.solving.fortress import FortressProof
from engine.solving.tree import ProofTree

_FIRST_TURN, _LONGEST_TURN = 2000, 500_000  # in nodes
_POLISH = 2_000_000  # the least that is spent on shortening a win
_FURTHEST = MAX_PLY - 6
_FEW_PIECES = 10


@dataclass(frozen=True)
class Tools:
    """The memory for one variant's proofs."""

    searcher: Searcher
    trees: tuple[ProofTree, ...]  # one for each side's win, where proof numbers are of use
    fortress: FortressProof


class Inquiry:
    def __init__(self, request: Request, tools: Tools, count: int) -> None:
        """The searcher has begun on the position. A draw may rely on the fifty-move `count`."""
        self._chess960 = request.chess960
        self._searcher, self._trees, self._fortress = tools.searcher, tools.trees, tools.fortress
        self._mover, self._count = tools.searcher.turn, count
        self._game = hash((*tools.searcher.history(), count))
        self._depth = 0  # that the engine's search has finished
        self._cleared = [0, 0]  # for each side, the plies within which it cannot win
        self._win: Solution | None = None
        self._victor = self._mover
        self._besieged = False
        self._defence: int | None = None  # a move with which the mover cannot lose
        for side, tree in enumerate(self._trees):
            tree.plant(side, tools.searcher.legal_moves())

    def run(self, report: Callable[[Solution], None], polish: bool) -> Solution:
        """Go on until there is a proof or the searcher is spent. To `polish` is to shorten it."""
        searcher, nodes, enough = self._searcher, _FIRST_TURN, None
        while not searcher.is_spent:
            self._follow_the_engine(nodes)
            self._look_further(nodes)
            if not self._win:
                self._grow_trees(2 * nodes)
            if self._win:
                enough = enough or 3 * searcher.nodes + _POLISH
                if not polish or self._standing().shortest or searcher.nodes >= enough:
                    break
            elif self._defence_holds_for_both(nodes):
                assert self._defence is not None
                return Solution("draw", self._written([self._defence]), method="closed set")
            report(self._standing())
            nodes = min(nodes + nodes // 2, _LONGEST_TURN)
        return self._standing()

    def _standing(self) -> Solution:
        found = replace(self._win or Solution(None), no_win_within=self._cleared[self._mover])
        shortest = found.plies is not None and self._cleared[self._victor] >= found.plies - 1
        return replace(found, shortest=shortest)

    def _follow_the_engine(self, nodes: int) -> None:
        """Search on, and if that claims a win, put the claim to the test."""
        searcher = self._searcher
        with searcher.budget(nodes):
            while self._depth < MAX_DEPTH and searcher.deepen(self._depth + 1):
                self._depth += 1
        score = searcher.line().score
        plies = MATE_SCORE - abs(score)
        if plies <= self._longest_of_use():
            self._seek_win(self._mover ^ (score < 0), plies, 3 * nodes)

    def _look_further(self, nodes: int) -> None:
        """Rule out ever longer wins. In the end this misses none, and finds the shortest."""
        behind = self._searcher.line().score < 0
        sides = {self._victor} if self._win else {self._mover, self._mover ^ behind}
        for side in sides:
            until = self._searcher.nodes + nodes
            while self._cleared[side] < self._longest_of_use():
                plies = min(self._cleared[side] + 2, self._longest_of_use())
                if not self._seek_win(side, plies, until - self._searcher.nodes):
                    break

    def _longest_of_use(self) -> int:
        return min(self._win.plies - 1 if self._win and self._win.plies else _FURTHEST, _FURTHEST)

    def _seek_win(self, side: int, within: int, nodes: int) -> bool:
        """False if the nodes ran out first."""
        state = self._searcher.state
        if within <= self._cleared[side]:
            return True
        state["seed"] = hash((self._game, side))
        with self._searcher.budget(nodes):
            plies = horizon.find_win(state, side, within)
            finished = not state["stopped"]
        if plies != horizon.NO_WIN:
            root = state["frames"][0]
            self._note_win(
                side, plies, root["pv"][: root["pv_length"]].tolist(), "exhaustive search"
            )
        elif finished:
            self._cleared[side] = within
        return finished

    def _grow_trees(self, nodes: int) -> None:
        favourite = self._mover ^ (self._searcher.line().score < 0)
        for side, tree in enumerate(self._trees):
            if tree.grow(2 * nodes if side == favourite else nodes // 2):
                self._note_win(side, tree.plies, tree.line(), "proof-number search")
                return

    def _note_win(self, side: int, plies: int, line: list[int], method: str) -> None:
        proof = "win" if side == self._mover else "loss"
        self._win, self._victor = Solution(proof, self._written(line), plies, method=method), side

    def _defence_holds_for_both(self, nodes: int) -> bool:
        """Work on proving that the mover cannot lose, and then that the opponent cannot."""
        searcher, fortress = self._searcher, self._fortress
        if not self._besieged:
            drawish = self._depth > 3 and searcher.line().score == 0
            if not (drawish or self._count >= LATE or searcher.pieces <= _FEW_PIECES):
                return False
            fortress.found(self._mover ^ 1, self._count)
            self._besieged = True
        if self._defence is None and fortress.build(2 * nodes):
            self._defence = fortress.defence
            fortress.found(self._mover, self._count)
        return self._defence is not None and fortress.build(2 * nodes)

    def _written(self, moves: list[int]) -> tuple[str, ...]:
        return tuple(write_move(move, self._chess960) for move in moves)
