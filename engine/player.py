"""The engine as its callers see it."""

import random
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from engine import levels
from engine.cache import warm_up
from engine.notation import read_fen, write_move
from engine.request import Answer, Request
from engine.timing import Timer, difficulty

if TYPE_CHECKING:
    pass


class Engine:
    def __init__(
        self,
        *,
        hash_mb: int = 16,
        threads: int = 1,
        book: Path | None = None,
        tablebases: Sequence[Path] = (),
    ) -> None:
        warm_up()
        from engine.searcher import Searcher, Table

        self.move_overhead = 0.03
        self._table = Table(hash_mb)
        self._scratch = Table(1)
        self._searcher = Searcher()

    def think(self, request: Request, stop: threading.Event | None = None) -> Answer:
        from engine.searcher import MAX_DEPTH

        timer = Timer(request, self.move_overhead, None)
        searcher = self._searcher
        setup = read_fen(request.fen, request.chess960)
        searcher.set_position(setup, request.moves)
        opening = request.seed is not None and 2 * setup.move_number + len(request.moves) < 14
        handicap = levels.handicap(request.level, opening=opening, finishing=False)
        legal = searcher.legal_moves()
        if not legal:
            mated = searcher.in_check
            return Answer(None, -32000 * mated, 0 if mated else None, 0, 0, (), timer.elapsed)
        table = self._table
        if request.level < levels.FULL_STRENGTH:
            table = self._scratch
            table.clear()
            searcher.forget()
        table.open()
        nodes = min((n for n in (request.nodes, handicap.nodes) if n is not None), default=None)
        seed = random.Random(request.seed).getrandbits(63)
        searcher.begin(table, nodes, seed, handicap.noise, handicap.blindness)
        reached, steady, last = 0, 0, None
        with timer.watching(stop, table.halt):
            for depth in range(1, min(max(request.depth or MAX_DEPTH, 1), MAX_DEPTH) + 1):
                if not searcher.deepen(depth):
                    break
                reached, line = depth, searcher.line()
                steady = steady + 1 if last and last.moves[0] == line.moves[0] else 0
                drop = last.score - line.score if last else 0
                last = line
                hard = difficulty(line.nodes / searcher.nodes, steady, drop)
                if timer.is_enough(hard if len(legal) > 1 else 0.01):
                    break
        line = searcher.line()
        pv = tuple(write_move(move, request.chess960) for move in line.moves)
        return Answer(pv[0], line.score, line.mate, reached, searcher.nodes, pv, timer.elapsed)
