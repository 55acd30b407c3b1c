"""The engine as its callers see it."""

import functools
import math
import random
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine import levels
from engine.cache import warm_up
from engine.losing import levels as losing_levels
from engine.notation import read_fen, write_move
from engine.request import MATE_SCORE, Answer, Request, Solution
from engine.timing import SearchTimer
from engine.variants import Rules, rules_of

if TYPE_CHECKING:
    from engine.searcher import Searcher
    from engine.solving.prover import Prover
    from engine.weights import Trained

MAX_HASH_MB = 65536
MAX_THREADS = 64
MOVE_OVERHEAD = 0.03
PROOF_MB = 64  # for proof trees, beside the hash table. It is not touched until they need it.

_PROVING = 0.5  # the share of a move's time or nodes that the solver may have
_LOOKING_UP = 0.5  # and the share of its time that the tablebases may have
_UNTIMED_PROOF_NODES = 3_000_000


class Engine:
    """A chess player. Give each thread its own; they search at once, without the GIL.

    `book` is a Polyglot file, `tablebases` are folders of Gaviota or Syzygy files, and `network`
    is a file of the trainer's, to use instead of Bach's own. One that is missing raises OSError,
    and one that is something else raises ValueError.
    """

    def __init__(
        self,
        *,
        hash_mb: int = 16,
        threads: int = 1,
        book: Path | None = None,
        tablebases: Sequence[Path] = (),
        network: Path | None = None,
    ) -> None:
        # Imported here, so that `import engine` loads neither NumPy nor python-chess.
        from engine.core.memory import Table
        from engine.lookup import BookAndTablebases

        if not 1 <= hash_mb <= MAX_HASH_MB:
            raise ValueError(f"the hash size must be from 1 to {MAX_HASH_MB} MB, not {hash_mb}")
        if not 1 <= threads <= MAX_THREADS:
            raise ValueError(f"the threads must number from 1 to {MAX_THREADS}, not {threads}")
        self.move_overhead = MOVE_OVERHEAD
        """The seconds kept back from a clock for the move to reach it."""
        self._threads = threads
        self._lookup = BookAndTablebases(book, tablebases)
        self._network = _read_network(network) if network else None
        self._table = Table(hash_mb)
        self._scratch = Table(1)
        self._teams: dict[tuple[str, bool, bool], list[Searcher]] = {}
        self._counts_pieces = False

    def _searchers(self, request: Request) -> list["Searcher"]:
        """One for each thread. The first leads."""
        read_fen(request.fen, request.chess960, request.variant)  # before any compiling
        warm_up(request.variant, prove=request.prove)
        rules = rules_of(request.variant)
        counts_pieces = rules.losing and request.same_value
        if rules.losing and counts_pieces != self._counts_pieces:
            self._counts_pieces = counts_pieces
            self._table.clear()  # of the other evaluation's scores
        # Grades depend on how the lower levels play, so they keep the hand-made evaluation.
        neural = rules.build == "chess" and request.level == levels.FULL_STRENGTH
        kind = rules.name if rules.build == "variants" else rules.build, counts_pieces, neural
        if kind not in self._teams:
            self._teams[kind] = self._new_team(rules, counts_pieces, neural)
        return self._teams[kind]

    def _new_team(self, rules: Rules, counts_pieces: bool, neural: bool) -> list["Searcher"]:
        from engine.searcher import NeuralSearcher, Searcher

        threads = range(self._threads)
        if rules.build == "chess":
            return [NeuralSearcher(self._network) for _ in threads] if neural else [Searcher()]
        if rules.build == "variants":
            from engine.variant_searcher import VariantSearcher
            from engine.weights import of_variant

            return [VariantSearcher(of_variant(rules.name)) for _ in threads]
        from engine.losing.searcher import LosingSearcher
        from engine.losing.weights import counting

        network = counting() if counts_pieces else None
        return [LosingSearcher(network, 0 if helps else PROOF_MB) for helps in threads]

    @functools.cached_property
    def _prover(self) -> "Prover":
        from engine.solving.prover import Prover

        return Prover(self._table, PROOF_MB, self._lookup.tablebases)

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
        team = self._searchers(request)
        timer = SearchTimer(request, self.move_overhead, ponder_hit)
        ply = _set_up(team[0], request)
        if not request.prove or request.only_moves or not rules_of(request.variant).solvable:
            return self._choose(request, team, ply, timer, stop, on_progress)

        solution = self._prover.prove(_share_for_proof(request, timer), stop)
        if solution.line:
            return replace(_answer_from(solution), seconds=timer.elapsed)
        if request.nodes is not None:
            request = replace(request, nodes=max(request.nodes - solution.nodes, 1))
        answer = self._choose(request, team, ply, timer, stop, on_progress)
        return replace(answer, proof=solution.proof, nodes=answer.nodes + solution.nodes)

    def _choose(
        self,
        request: Request,
        team: list["Searcher"],
        ply: int,
        timer: SearchTimer,
        stop: threading.Event | None,
        on_progress: Callable[[Answer], None] | None,
    ) -> Answer:
        legal = team[0].legal_moves()
        if not legal:
            return team[0].verdict()
        if rules_of(request.variant).losing and not (request.analysis or request.only_moves):
            moves = [write_move(move, False) for move in legal]
            if move := losing_levels.random_move(request, moves):
                return Answer(move, 0, None, depth=0, nodes=0, pv=(move,), seconds=timer.elapsed)

        deadline = timer.elapsed + _LOOKING_UP * (timer.usual - timer.elapsed)

        def may_go_on() -> bool:
            in_time = timer.pondering or timer.elapsed < deadline
            return in_time and not (stop and stop.is_set())

        known = self._lookup.consult(request, ply, may_go_on)
        if isinstance(known, Answer):
            return replace(known, seconds=timer.elapsed)
        request = replace(request, only_moves=known)
        return self._search(request, team, ply, timer, stop, on_progress)

    def _search(
        self,
        request: Request,
        team: list["Searcher"],
        ply: int,
        timer: SearchTimer,
        stop: threading.Event | None,
        on_progress: Callable[[Answer], None] | None,
    ) -> Answer:
        from engine.deepening import Deepening

        leader, table = team[0], self._table
        if rules_of(request.variant).losing:
            handicap = losing_levels.handicap(request, ply)
        else:
            handicap = levels.handicap(request, ply, leader.material())
        if request.level < levels.FULL_STRENGTH:
            # Starting afresh, a level plays the same whatever was searched before it.
            table = self._scratch
            table.clear()
            leader.forget()
        table.open()
        seed = 0 if request.seed is None else random.Random(request.seed + ply).getrandbits(63)
        # A search that is set in nodes is meant to be repeatable, which threads are not.
        team = team if handicap.nodes is None else [leader]
        for searcher in team:
            if searcher is not leader:
                _set_up(searcher, request)
            if request.only_moves:
                searcher.restrict(request.only_moves)
            quirks = handicap.noise, handicap.blindness, handicap.contempt
            searcher.begin(table, handicap.nodes, seed, *quirks)
        return Deepening(request, team, table, timer).run(stop, on_progress)

    def new_game(self) -> None:
        """Forget all earlier searches. This is only needed to make a search repeatable."""
        self._table.clear()
        for team in self._teams.values():
            for searcher in team:
                searcher.forget()

    def perft(self, request: Request, depth: int) -> dict[str, int]:
        """For each legal move, how many lines of `depth` plies start with it."""
        searcher = self._searchers(request)[0]
        _set_up(searcher, request)
        return {
            write_move(move, request.chess960): searcher.perft(move, depth)
            for move in searcher.legal_moves()
        }


def _read_network(path: Path) -> "Trained":
    from engine.weights import read_trained  # which imports Numba

    return read_trained(path)


def _set_up(searcher: "Searcher", request: Request) -> int:
    """Give a searcher the request's position. Returns how many plies into the game that is."""
    if request.level not in levels.LEVELS:
        raise ValueError(f"the level must be from 1 to 20, not {request.level!r}")
    if request.lines < 1:
        raise ValueError(f"the lines must number 1 or more, not {request.lines}")
    setup = read_fen(request.fen, request.chess960, request.variant)
    searcher.set_position(setup, request.moves)
    return 2 * max(setup.move_number - 1, 0) + setup.turn + len(request.moves)


def _share_for_proof(request: Request, timer: SearchTimer) -> Request:
    """The request with the limits that the solver gets."""
    seconds = _PROVING * timer.usual if timer.usual < math.inf else None
    nodes = _UNTIMED_PROOF_NODES if seconds is None else None
    if request.nodes is not None:
        nodes = int(_PROVING * request.nodes)
    return replace(request, seconds=seconds, nodes=nodes)


def _answer_from(solution: Solution) -> Answer:
    from engine.lookup import TABLEBASE_WIN

    sign = {"win": 1, "loss": -1}.get(solution.proof or "", 0)
    plies, line = solution.plies, solution.line
    score = sign * (TABLEBASE_WIN if plies is None else MATE_SCORE - plies)
    mate = None if plies is None else sign * ((plies + 1) // 2)
    answer = Answer(line[0], score, mate, len(line), solution.nodes, line, solution.seconds)
    return replace(answer, source="solver", proof=solution.proof)
