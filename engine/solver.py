"""The solver as its callers see it."""

import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.cache import warm_up
from engine.notation import read_fen
from engine.request import Request, Solution
from engine.variants import rules_of

if TYPE_CHECKING:
    from engine.solving.prover import Prover

MEMORY_MB = 256
LEAST_MEMORY_MB, MOST_MEMORY_MB = 16, 65536
_LINE_NODES = 3_000_000  # for finding the rest of a line, once the result is proved
_ENDLESS_LINE = 8  # the plies to give of a line that has no known end


class Solver:
    """Proves positions won, drawn or lost with best play. Give each thread its own.

    Its tables and trees take at most `memory_mb` megabytes. `tablebases` are as for `Engine`.
    """

    def __init__(self, *, memory_mb: int = MEMORY_MB, tablebases: Sequence[Path] = ()) -> None:
        from engine.lookup import Tablebases

        if not LEAST_MEMORY_MB <= memory_mb <= MOST_MEMORY_MB:
            limits = f"from {LEAST_MEMORY_MB} to {MOST_MEMORY_MB} MB"
            raise ValueError(f"the memory must be {limits}, not {memory_mb}")
        self._memory_mb = memory_mb
        self._tablebases = Tablebases([*map(Path, tablebases)]) if tablebases else None

    @functools.cached_property
    def _prover(self) -> "Prover":
        from engine.core.memory import Table
        from engine.solving.prover import Prover

        table_mb = self._memory_mb // 4
        return Prover(Table(table_mb), self._memory_mb - table_mb, self._tablebases)

    def solve(
        self,
        request: Request,
        stop: threading.Event | None = None,
        *,
        on_progress: Callable[[Solution], None] | None = None,
    ) -> Solution:
        """Work on a position until it is proved, or `stop`, `seconds` or `nodes` ends the work.

        The request's other limits and its level play no part. A bad FEN, an illegal move or a
        variant that is not solvable raises ValueError. `on_progress` gets what is known so far,
        now and then.
        """
        read_fen(request.fen, request.chess960, request.variant)  # before any compiling
        if not rules_of(request.variant).solvable:
            raise ValueError(f"the solver knows chess and losing chess, not {request.variant}")
        warm_up(request.variant, prove=True)
        found = self._prover.prove(request, stop, on_progress)
        return self._with_whole_line(request, found, stop) if found.line else found

    def _with_whole_line(
        self, request: Request, found: Solution, stop: threading.Event | None
    ) -> Solution:
        """A proof may keep only the start of its line. Solving from there gives the rest."""
        most = found.nodes + _LINE_NODES if request.nodes is None else request.nodes
        while len(found.line) < (found.plies or _ENDLESS_LINE):
            onward = replace(
                request,
                moves=request.moves + found.line,
                nodes=min(most - found.nodes, _LINE_NODES),
                seconds=None if request.seconds is None else request.seconds - found.seconds,
            )
            rest = self._prover.prove(onward, stop, polish=False)
            fits = found.plies is None or len(found.line) + (rest.plies or 0) <= found.plies
            more = rest.line if fits else ()
            nodes, seconds = found.nodes + rest.nodes, found.seconds + rest.seconds
            found = replace(found, line=found.line + more, nodes=nodes, seconds=seconds)
            if not more:
                break
        return found
