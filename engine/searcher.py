"""Python's handle on the compiled search. Importing this imports Numba."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from engine import weights
from engine.core import root
from engine.core.bitboards import EMPTY
from engine.core.jit import allocate, signed
from engine.core.state import DECISIVE, MATE, MAX_PLY, Search
from engine.core.table import AGES, BUCKET_BYTES
from engine.notation import PIECE_LETTERS, Setup, read_fen, read_move
from engine.request import START_FEN

MAX_DEPTH = MAX_PLY - 26

_CODES = {".": int(EMPTY)}
_CODES |= {letter.upper(): kind for kind, letter in enumerate(PIECE_LETTERS)}
_CODES |= {letter: 8 + kind for kind, letter in enumerate(PIECE_LETTERS)}
_NO_LIMIT = 1 << 62


class Table:
    """The memory of a transposition table, and the flag that halts all who search in it."""

    def __init__(self, megabytes: int) -> None:
        size = megabytes << 20
        self._memory = np.zeros(size + BUCKET_BYTES, np.uint8)
        self.address = -(-self._memory.ctypes.data // BUCKET_BYTES) * BUCKET_BYTES
        self.buckets = size // BUCKET_BYTES
        self.age = 0
        self._halt = np.zeros(1, np.int64)
        self.halt_address = self._halt.ctypes.data

    def clear(self) -> None:
        self._memory.fill(0)
        self.age = 0

    def open(self) -> None:
        """Begin a new search, after which older entries are the first to be replaced."""
        self.age = (self.age + 1) % AGES
        self._halt[0] = 0

    def halt(self) -> None:
        self._halt[0] = 1


@dataclass(frozen=True)
class Line:
    moves: list[int]
    score: int
    nodes: int  # spent on its first move

    @property
    def mate(self) -> int | None:
        if abs(self.score) < DECISIVE:
            return None
        moves = (int(MATE) - abs(self.score) + 1) // 2
        return moves if self.score > 0 else -moves


class Searcher:
    """One thread's search: set a position, `begin`, then `deepen` as often as there is time."""

    def __init__(self, evaluation: weights.Weights | None = None) -> None:
        self.state = cast(Any, allocate(Search))  # to NumPy its fields are arrays, with slices
        self.state.tally.weights[:] = weights.packed(evaluation or weights.read())
        self._root = self.state.frames[0]
        self._root_moves = self.state.root_moves
        self._table: Table | None = None

    def set_position(self, setup: Setup, moves: Sequence[str] = ()) -> None:
        squares: Any = np.array([_CODES[letter] for letter in setup.squares], np.int64)
        rights = int(signed(setup.castling)), setup.en_passant
        if not root.set_up(self.state, squares, setup.turn, *rights, setup.halfmoves):
            raise ValueError("bad FEN: the side that has just moved is in check")
        self.play(moves)

    def play(self, moves: Sequence[str]) -> None:
        written: Any = np.array([read_move(move) for move in moves], np.int64)
        played = root.advance_root(self.state, written, len(moves))
        if played < len(moves):
            raise ValueError(f"illegal move {moves[played][:20]!r} (move {played + 1} of the list)")

    def legal_moves(self) -> list[int]:
        """The moves at the root. Ask before searching, which reuses their list."""
        listed = self._root.candidates
        return list(listed.moves[: listed.count].tolist())

    def restrict(self, moves: Collection[int]) -> None:
        """Search only these of the legal moves."""
        listed = self._root.candidates
        listed.moves[: len(moves)] = list(moves)
        listed.count = len(moves)

    @property
    def in_check(self) -> bool:
        return bool(self._root.pos.checkers)

    def perft(self, move: int, depth: int) -> int:
        if not 1 <= depth <= MAX_DEPTH:
            raise ValueError(f"the depth must be from 1 to {MAX_DEPTH}")
        return root.perft(self.state, move, depth)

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
    ) -> None:
        s = self.state
        self._table = table  # compiled code holds only its address
        s["table"], s["buckets"], s["age"] = table.address, table.buckets, table.age
        s["halt"] = table.halt_address
        s["nodes"] = s["stopped"] = s["deepest"] = s["root_count"] = 0
        s["node_limit"] = _NO_LIMIT if nodes is None else min(nodes, _NO_LIMIT)
        s["seed"], s["noise"], s["blindness"] = seed, noise, round(blindness * 1024)

    def deepen(self, depth: int, lines: int = 1) -> bool:
        """Search the best `lines` moves to a depth. False if the search was stopped first."""
        for first in range(lines):
            root.deepen(self.state, first, depth)
        return not self.state["stopped"]

    def line(self, rank: int = 0) -> Line:
        found = self._root_moves[rank]
        moves = found["pv"][: found["pv_length"]].tolist()
        return Line(moves, int(found["score"]), int(found["nodes"]))

    @property
    def nodes(self) -> int:
        return int(self.state["nodes"])


def exercise() -> None:
    """Call each compiled function once, so that none is compiled or loaded on a clock."""
    searcher = Searcher()
    searcher.set_position(read_fen(START_FEN))
    searcher.perft(searcher.legal_moves()[0], 1)
    searcher.begin(Table(1))
    searcher.deepen(1)
