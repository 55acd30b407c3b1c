"""A board on which players step through a game, or try moves of their own."""

from dataclasses import dataclass, replace

import chess

from ics.core.events import Role, View
from ics.core.player import Player
from ics.core.record import GameRecord, Ply, Side, clocks_after
from ics.core.terms import Terms
from ics.errors import UserError
from ics.rules.variants import Variant

LONGEST_VARIATION = 1000


@dataclass(frozen=True, slots=True)
class Draft:
    """A position that is being set up, and need not be a possible one yet."""

    variant: Variant
    pieces: str = "8/8/8/8/8/8/8/8"
    turn: chess.Color = chess.WHITE
    castling: str = ""
    passed: str = ""
    """The file of a pawn that can be taken en passant."""

    @classmethod
    def of(cls, variant: Variant, board: chess.Board) -> "Draft":
        _, _, castling, passed, *_ = board.fen().split()
        pieces = board.board_fen(promoted=False)
        return cls(variant, pieces, board.turn, castling.strip("-"), passed[0].strip("-"))

    @property
    def fen(self) -> str:
        turn, rank = ("w", 6) if self.turn else ("b", 3)
        passed = f"{self.passed}{rank}" if self.passed else "-"
        return f"{self.pieces} {turn} {self.castling or '-'} {passed} 0 1"


class Examination:
    def __init__(self, number: int, source: GameRecord) -> None:
        self.number = number
        self.examiners: list[Player] = []
        self.observers: set[Player] = set()
        self._open(source)

    def _open(self, source: GameRecord) -> None:
        self.source, self.terms = source, source.terms
        self.position = source.terms.start()
        self._main = list(source.plies)
        self._line = self._main
        """The main line or a variation, with the plies that lie ahead."""
        self._branch: int | None = None
        """How many plies the variation shares with the main line."""
        self.outcome = source.outcome
        """That of the main line, until it is changed."""
        self._first_clocks: dict[chess.Color, int] = {}
        """Those that were set for a side before its first move."""
        self.draft: Draft | None = None

    @property
    def record(self) -> GameRecord:
        """The game as far as the board shows it."""
        return replace(self.source, plies=self._line[: self.position.plies], outcome=None)

    @property
    def at_the_end(self) -> bool:
        return not self.plies_ahead

    @property
    def plies_ahead(self) -> int:
        return len(self._line) - self.position.plies

    @property
    def in_variation(self) -> bool:
        return self._branch is not None

    def role_of(self, player: Player) -> Role:
        if player in self.examiners:
            return Role.EXAMINER
        return Role.EXAMINATION_OBSERVER if player in self.observers else Role.ONLOOKER

    def view(self) -> View:
        played, diagram = self._line[: self.position.plies], self.position.diagram
        clocks = self._clocks()
        return View(
            self.number,
            self.source.white.name,
            self.source.black.name,
            self.terms,
            diagram,
            clocks[chess.WHITE],
            clocks[chess.BLACK],
            played[-1].spent if played else 0,
            ticking=False,
        )

    def _clocks(self) -> dict[chess.Color, int]:
        plies, turn = self.position.plies, self.position.board.turn
        unmoved = {c: ms for c, ms in self._first_clocks.items() if self._last_ply_of(c) < 0}
        return clocks_after(self.terms, self._line[max(0, plies - 2) : plies], turn) | unmoved

    def _last_ply_of(self, color: chess.Color) -> int:
        return self.position.plies - (2 if color == self.position.board.turn else 1)

    def set_clock(self, color: chess.Color, ms: int) -> None:
        if (ply := self._last_ply_of(color)) < 0:
            self._first_clocks[color] = ms
        else:
            self._line[ply] = self._line[ply]._replace(clock=ms)

    def rename(self, color: chess.Color, name: str) -> None:
        self.source = replace(self.source, sides=self.source.sides | {color: Side(name, None)})

    def set_up(self, draft: Draft, *, done: bool = False) -> None:
        """Drops the moves, and shows that position. Once `done`, it must be a possible one."""
        variant = draft.variant
        fen = variant.check_fen(draft.fen) if done else draft.fen
        usual = fen == variant.board(None).fen() and not variant.dealt
        terms = Terms(0, 0, variant=variant, fen=None if usual else fen)
        clocks = dict.fromkeys(chess.COLORS, 0)
        self._open(GameRecord(0, terms, self.source.sides, self.source.started_at, clocks))
        self.draft = None if done else draft

    def check_set_up(self) -> None:
        if self.draft:
            raise UserError('The board is being set up. "bsetup done" ends that.')

    def commit(self) -> None:
        """Makes the moves up to the present position the main line, and drops any others."""
        self._main = self._line = self._line[: self.position.plies]
        self._branch = self.outcome = None

    def play(self, move: chess.Move) -> None:
        ply = self.position.plies
        if self.at_the_end or self._line[ply].move != move:
            if ply >= len(self.source.plies) + LONGEST_VARIATION:
                raise UserError(f"A variation holds at most {LONGEST_VARIATION} half moves.")
            played, turn = self._line[:ply], self.position.board.turn
            self._line = [*played, Ply(move, 0, self._clocks()[turn])]
            if self._main and self._branch is None:  # a scratch board has no main line to leave
                self._branch = ply
        self.position.push(move)

    def forward(self) -> int:
        """Takes one step, if the line goes on, and says how many it took."""
        if self.at_the_end:
            return 0
        self.position.push(self._line[self.position.plies].move)
        return 1

    def backward(self, plies: int) -> int:
        """To back out of a variation is to return to the main line."""
        plies = min(plies, self.position.plies)
        self.position.take_back(plies)
        if self._branch is not None and self.position.plies <= self._branch:
            self._line, self._branch = self._main, None
        return plies

    def revert(self) -> None:
        if self._branch is None:
            raise UserError("You are on the main line.")
        self.backward(self.position.plies - self._branch)
