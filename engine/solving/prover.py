"""The solver's memory, and what it settles without a search. Importing this imports Numba."""

import threading
from collections.abc import Callable
from dataclasses import replace

from engine.boards import board_of
from engine.core.jit import precompile
from engine.core.memory import Table
from engine.core.proofs import horizon, rules
from engine.lookup import Tablebases
from engine.losing.searcher import LosingSearcher
from engine.notation import read_fen
from engine.request import Request, Solution
from engine.searcher import Searcher
from engine.solving.fortress import FortressProof
from engine.solving.inquiry import Inquiry, Tools
from engine.solving.tablebases import look_up
from engine.solving.tree import ProofTree
from engine.timing import SearchTimer
from engine.variants import rules_of


class Prover:
    def __init__(self, table: Table, megabytes: int, tablebases: Tablebases | None) -> None:
        """Beside the table, it takes at most `megabytes`."""
        self._table, self._size, self._tablebases = table, megabytes << 20, tablebases
        self._tools: dict[bool, Tools] = {}

    def prove(
        self,
        request: Request,
        stop: threading.Event | None = None,
        on_progress: Callable[[Solution], None] | None = None,
        *,
        polish: bool = True,
    ) -> Solution:
        """Work within the request's `seconds` and `nodes`."""
        timer = SearchTimer(replace(request, clock=None), 0, None)
        tools = self._tools_for(rules_of(request.variant).losing)
        searcher = tools.searcher
        count = _set_up(searcher, request)
        self._table.open()
        searcher.begin(self._table, request.nodes)

        def stamped(solution: Solution) -> Solution:
            return replace(solution, nodes=searcher.nodes, seconds=timer.elapsed)

        def report(solution: Solution) -> None:
            if on_progress:
                on_progress(stamped(solution))

        with timer.watching(stop, self._table.halt):
            found = _by_the_rules(searcher, count) or self._look_up(searcher, request, count)
            return stamped(found or Inquiry(request, tools, count).run(report, polish))

    def _tools_for(self, losing: bool) -> Tools:
        if losing not in self._tools:
            self._tools.clear()  # the memory is for one set
            searcher = LosingSearcher() if losing else Searcher()
            share = self._size // (3 if losing else 1)
            trees = tuple(ProofTree(searcher, share) for _ in range(2 * losing))
            self._tools[losing] = Tools(searcher, trees, FortressProof(searcher, share))
        return self._tools[losing]

    def _look_up(self, searcher: Searcher, request: Request, count: int) -> Solution | None:
        if not (self._tablebases and rules_of(request.variant).orthodox):
            return None
        if count != searcher.halfmoves or not self._tablebases.may_cover(searcher.pieces):
            return None
        return look_up(self._tablebases, board_of(request), lambda: not searcher.is_spent)


def _set_up(searcher: Searcher, request: Request) -> int:
    """Give a searcher the position. Returns the fifty-move count that a draw may rely on.

    On the server, castling starts the count again. So that a proof holds there too, a draw relies
    on no count in which there was, or could yet be, castling.
    """
    setup = read_fen(request.fen, request.chess960, request.variant)
    searcher.set_position(setup, request.moves)
    count = searcher.halfmoves
    if not (setup.castling and count):
        return count
    counted = max(len(request.moves) - count, 0)
    searcher.set_position(setup, request.moves[:counted])
    could_castle = searcher.state["frames"][0]["pos"]["castling"]
    searcher.play(request.moves[counted:])
    return 0 if could_castle else count


def _by_the_rules(searcher: Searcher, count: int) -> Solution | None:
    """The result, if the game is over."""
    legal, history = searcher.legal_moves(), searcher.history()
    if not legal:
        score = searcher.verdict().score
        proof = "win" if score > 0 else "loss" if score else "draw"
        return Solution(proof, plies=0 if score else None, shortest=bool(score), method="rules")
    if count >= 100 or history.count(history[-1]) > 2 or rules.is_dead_at_root(searcher.state):
        return Solution("draw", method="rules")
    return None


def compile_search() -> None:
    precompile(horizon.find_win)


def compile_the_rest() -> None:
    searcher = Searcher()
    searcher.set_position(read_fen(Request().fen))
    searcher.begin(Table(1))
    rules.is_dead_at_root(searcher.state)
    fortress = FortressProof(searcher, 1 << 20)
    fortress.found(0, 0)
    fortress.build(1)
