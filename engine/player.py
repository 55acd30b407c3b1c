"""The engine as its callers see it."""

import functools
import random
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine import levels
from engine.cache import warm_up
from engine.notation import read_fen, write_move
from engine.request import Answer, Request
from engine.timing import Timer

if TYPE_CHECKING:
    from engine.searcher import Searcher

MAX_HASH_MB = 65536
MAX_THREADS = 64
MOVE_OVERHEAD = 0.03


class Engine:
    """A chess player. Give each thread its own; they search at once, without the GIL.

    `book` is a Polyglot file, and `tablebases` are folders of Gaviota or Syzygy files. One that
    is missing raises OSError, and one that is something else raises ValueError.
    """

    def __init__(
        self,
        *,
        hash_mb: int = 16,
        threads: int = 1,
        book: Path | None = None,
        tablebases: Sequence[Path] = (),
    ) -> None:
        # Imported here, so that `import engine` loads neither NumPy nor python-chess.
        from engine.core.memory import Table
        from engine.lore import Lore

        if not 1 <= hash_mb <= MAX_HASH_MB:
            raise ValueError(f"the hash size must be from 1 to {MAX_HASH_MB} MB, not {hash_mb}")
        if not 1 <= threads <= MAX_THREADS:
            raise ValueError(f"the threads must number from 1 to {MAX_THREADS}, not {threads}")
        self.move_overhead = MOVE_OVERHEAD
        """The seconds kept back from a clock for the move to reach it."""
        self._threads = threads
        self._lore = Lore(book, tablebases)
        self._table = Table(hash_mb)
        self._scratch = Table(1)

    @functools.cached_property
    def _searchers(self) -> list["Searcher"]:
        warm_up()
        from engine.searcher import Searcher

        return [Searcher() for _ in range(self._threads)]

    def think(
        self,
        request: Request,
        stop: threading.Event | None = None,
        *,
        on_progress: Callable[[Answer], None] | None = None,
        ponder_hit: threading.Event | None = None,
    ) -> Answer:
        """Choose a move. A bad FEN, an illegal move or an unknown level raises ValueError.

        Once `stop` is set, the best move so far comes back within a few milliseconds.
        `on_progress` gets the answer so far after each depth. If `ponder_hit` is given, the
        request's time limits start to run only when it is set.
        """
        leader = self._searchers[0]
        timer = Timer(request, self.move_overhead, ponder_hit)
        ply = _set_up(leader, request)
        if not leader.legal_moves():
            return leader.verdict()

        def may_go_on() -> bool:
            return not (stop and stop.is_set()) and not timer.is_enough(1)

        known = self._lore.consult(request, ply, may_go_on)
        if isinstance(known, Answer):
            return replace(known, seconds=timer.elapsed)
        request = replace(request, only_moves=known)
        return self._search(request, ply, timer, stop, on_progress)

    def _search(
        self,
        request: Request,
        ply: int,
        timer: Timer,
        stop: threading.Event | None,
        on_progress: Callable[[Answer], None] | None,
    ) -> Answer:
        from engine.deepening import Deepening

        leader, table = self._searchers[0], self._table
        handicap = levels.handicap(request, ply, leader.material())
        if request.level < levels.FULL_STRENGTH:
            # Starting afresh, a level plays the same whatever was searched before it.
            table = self._scratch
            table.clear()
            leader.forget()
        table.open()
        seed = 0 if request.seed is None else random.Random(request.seed + ply).getrandbits(63)
        # A search that is set in nodes is meant to be repeatable, which threads are not.
        team = self._searchers if handicap.nodes is None else [leader]
        for searcher in team:
            if searcher is not leader:
                _set_up(searcher, request)
            if request.only_moves:
                searcher.restrict(request.only_moves)
            searcher.begin(table, handicap.nodes, seed, handicap.noise, handicap.blindness)
        return Deepening(request, team, table, timer).run(stop, on_progress)

    def new_game(self) -> None:
        """Forget all earlier searches. This is only needed to make a search repeatable."""
        self._table.clear()
        for searcher in self._searchers:
            searcher.forget()

    def perft(self, request: Request, depth: int) -> dict[str, int]:
        """For each legal move, how many lines of `depth` plies start with it."""
        searcher = self._searchers[0]
        _set_up(searcher, request)
        return {
            write_move(move, request.chess960): searcher.perft(move, depth)
            for move in searcher.legal_moves()
        }


def _set_up(searcher: "Searcher", request: Request) -> int:
    """Give a searcher the request's position. Returns how many plies into the game that is."""
    if request.level not in levels.LEVELS:
        raise ValueError(f"the level must be from 1 to 20, not {request.level!r}")
    if request.lines < 1:
        raise ValueError(f"the lines must number 1 or more, not {request.lines}")
    setup = read_fen(request.fen, request.chess960)
    searcher.set_position(setup, request.moves)
    return 2 * max(setup.move_number - 1, 0) + setup.turn + len(request.moves)
