"""Python's handle on the compiled search. Importing this imports Numba."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from typing import Any, cast

import numpy as np

from engine import weights
from engine.core import root
from engine.core.bitboards import EMPTY
from engine.core.evaluation import evaluate
from engine.core.jit import F, address_of, allocate, precompile, signed
from engine.core.margins import PLAIN, TUNED, Margins
from engine.core.memory import Table
from engine.core.network import FOR_THE_NETWORK
from engine.core.state import DECISIVE, MAX_PLY, Search
from engine.notation import PIECE_LETTERS, Setup, read_fen, read_move, write_move
from engine.request import MATE_SCORE, START_FEN, Answer
from engine.variants import rules_of

MAX_DEPTH = MAX_PLY - 26

_CODES = {".": int(EMPTY)}
_CODES |= {letter.upper(): kind for kind, letter in enumerate(PIECE_LETTERS)}
_CODES |= {letter: 8 + kind for kind, letter in enumerate(PIECE_LETTERS)}
_WORTH = np.array([1, 3, 3, 5, 9, 0])
_NO_LIMIT = 1 << 62


@dataclass(frozen=True)
class Variation:
    moves: list[int]
    score: int
    nodes: int  # spent on its first move

    @property
    def mate(self) -> int | None:
        if abs(self.score) < DECISIVE:
            return None
        moves = (MATE_SCORE - abs(self.score) + 1) // 2
        return moves if self.score > 0 else -moves


class Searcher:
    """One thread's search: set a position, `begin`, then `deepen` as often as there is time."""

    def __init__(self, evaluation: weights.Weights | None = None) -> None:
        self.state = cast(Any, allocate(Search))  # to NumPy its fields are arrays, with slices
        self.state.tally.weights[:] = weights.packed(evaluation or weights.read())
        self.state.evaluate = address_of(self._compiled(evaluate))
        self.search_by(PLAIN)
        self._root = self.state.frames[0]
        self._root_moves = self.state.root_moves
        self._table: Table | None = None

    @staticmethod
    def _compiled(function: F) -> F:
        """A function of `core`, as compiled for this kind of searcher."""
        return function

    def search_by(self, margins: Margins) -> None:
        self.margins = margins
        self.state["margins"] = astuple(margins)

    def set_position(self, setup: Setup, moves: Sequence[str] = ()) -> None:
        self._set_up(setup)
        self.play(moves)

    def _set_up(self, setup: Setup) -> None:
        squares: Any = np.array([_CODES[letter] for letter in setup.squares], np.int64)
        rights = int(signed(setup.castling)), setup.en_passant
        rules, set_up = rules_of(setup.variant).code, self._compiled(root.set_up)
        if not set_up(self.state, rules, squares, setup.turn, *rights, setup.halfmoves):
            raise ValueError("bad FEN: the side that has just moved is in check")

    def play(self, moves: Sequence[str]) -> None:
        written: Any = np.array([read_move(move) for move in moves], np.int64)
        played = self._compiled(root.advance_root)(self.state, written, len(moves))
        if played < len(moves):
            raise ValueError(f"illegal move {moves[played][:20]!r} (move {played + 1} of the list)")

    def legal_moves(self) -> list[int]:
        listed = self.state["choices"]
        return list(listed["moves"][: listed["count"]].tolist())

    def restrict(self, names: Sequence[str]) -> None:
        """Search only these of the legal moves."""
        legal = {
            write_move(move, chess960): move
            for chess960 in (False, True)  # in that order: a king's step may look like castling
            for move in self.legal_moves()
        }
        if strangers := set(names) - legal.keys():
            raise ValueError(f"illegal move {min(strangers)[:20]!r} among those to search")
        moves = sorted({legal[name] for name in names})
        listed = self.state["choices"]
        listed.moves[: len(moves)], listed.count = moves, len(moves)

    @property
    def in_check(self) -> bool:
        return bool(self._root.pos.checkers)

    def verdict(self) -> Answer:
        """The answer when there is no legal move."""
        result = self._compiled(root.root_result)(self.state)
        score, mate = result * MATE_SCORE, 0 if result else None
        return Answer(None, score, mate, depth=0, nodes=0, pv=(), seconds=0)

    def material(self) -> tuple[int, int]:
        """What the mover has and what the opponent has, in pawns."""
        pos = self._root["pos"]
        owned = (pos["sides"][:, None] & pos["pieces"]).view(np.uint64)
        white, black = (np.bitwise_count(owned) @ _WORTH + pos["pockets"] @ _WORTH[:-1]).tolist()
        return (black, white) if pos["turn"] else (white, black)

    def perft(self, move: int, depth: int) -> int:
        if not 1 <= depth <= MAX_DEPTH:
            raise ValueError(f"the depth must be from 1 to {MAX_DEPTH}")
        return self._compiled(root.perft)(self.state, move, depth)

    def forget(self) -> None:
        """Drop all that earlier searches taught."""
        history = self.state.history
        for name in history.dtype.names:
            history[name].fill(0)
        self.state.frames["killer"] = 0

    def begin(
        self,
        table: Table,
        nodes: int | None = None,
        seed: int = 0,
        noise: int = 0,
        blindness: float = 0,
        contempt: int = 0,
    ) -> None:
        s = self.state
        self._table = table  # compiled code holds only its address
        s["table"], s["buckets"], s["age"] = table.address, table.buckets, table.age
        s["halt"] = table.halt_address
        s["nodes"] = s["stopped"] = s["root_count"] = 0
        s["node_limit"] = _NO_LIMIT if nodes is None else min(nodes, _NO_LIMIT)
        s["seed"], s["noise"], s["blindness"] = seed, noise, round(blindness * 1024)
        s["contempt"] = contempt

    def look_for_combinations(self, wanted: bool) -> None:
        """Give up some depth to find sacrifices sooner."""
        self.state["prunes_less"] = wanted

    def deepen(self, depth: int, lines: int = 1, thorough: bool = False) -> bool:
        """Search the best `lines` moves to a depth. False if the search was stopped first."""
        self.state["thorough"] = thorough
        for first in range(lines):
            self._compiled(root.deepen)(self.state, first, depth)
        return not self.state["stopped"]

    def line(self, rank: int = 0) -> Variation:
        found = self._root_moves[rank]
        moves = found["pv"][: found["pv_length"]].tolist()
        return Variation(moves, int(found["score"]), int(found["nodes"]))

    @property
    def turn(self) -> int:
        return int(self._root["pos"]["turn"])

    @property
    def halfmoves(self) -> int:
        return int(self._root["pos"]["halfmoves"])

    @property
    def pieces(self) -> int:
        return int(np.bitwise_count(self._root["pos"]["sides"].view(np.uint64)).sum())

    def history(self) -> list[int]:
        """The keys of the positions that could yet come back. The last is the root's."""
        return list(self.state["keys"][: self.state["past"] + 1].tolist())

    @contextmanager
    def budget(self, nodes: int) -> Iterator[None]:
        """Within the block, stop after this many more nodes, and afterwards be ready to go on."""
        s, limit = self.state, int(self.state["node_limit"])
        s["node_limit"] = min(limit, self.nodes + nodes)
        try:
            yield
        finally:
            s["node_limit"] = limit
            s["stopped"] = self.is_spent

    @property
    def is_spent(self) -> bool:
        """Whether the search has been halted, or has used its nodes."""
        return not self._table or self._table.is_halted or self.nodes >= self.state["node_limit"]

    @property
    def nodes(self) -> int:
        return int(self.state["nodes"])

    def exercise(self, variant: str) -> None:
        """Call each compiled function but the search."""
        self.set_position(read_fen(START_FEN, variant=variant))
        self.perft(self.legal_moves()[0], 1)
        self.verdict()


class NeuralSearcher(Searcher):
    """Evaluates with a network, and the weights that were trained with it."""

    def __init__(self, trained: weights.Trained | None = None, margins: Margins = TUNED) -> None:
        trained = trained or weights.shipped_network()
        super().__init__(trained.weights)
        tally = self.state.tally
        tally.network.inputs[:], tally.network.outputs[:] = trained.inputs, trained.outputs
        tally.terms.wanted = FOR_THE_NETWORK
        self._usual_margins = margins
        self.search_by(margins)

    def look_for_combinations(self, wanted: bool) -> None:
        if wanted != self.state["prunes_less"]:  # tuned margins hide some mates behind a sacrifice
            self.search_by(PLAIN if wanted else self._usual_margins)
        super().look_for_combinations(wanted)


def compile_search() -> None:
    precompile(root.deepen)


def compile_the_rest() -> None:
    Searcher().exercise("chess")
