"""A board on which players step through a game, or try moves of their own."""

from dataclasses import replace

import chess

from ics.core.events import Role, View
from ics.core.player import Player
from ics.core.record import GameRecord, Ply, clocks_after
from ics.errors import UserError

LONGEST_VARIATION = 1000


class Examination:
    def __init__(self, number: int, source: GameRecord) -> None:
        self.number, self.source, self.terms = number, source, source.terms
        self.position = source.terms.start()
        self.examiners: list[Player] = []
        self.observers: set[Player] = set()
        self._main = list(source.plies)
        self._line = self._main
        """The main line or a variation, with the plies that lie ahead."""
        self._branch: int | None = None
        """How many plies the variation shares with the main line."""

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
        clocks = clocks_after(self.terms, played, diagram.turn)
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

    def play(self, move: chess.Move) -> None:
        ply = self.position.plies
        if self.at_the_end or self._line[ply].move != move:
            if ply >= len(self._main) + LONGEST_VARIATION:
                raise UserError(f"A variation holds at most {LONGEST_VARIATION} half moves.")
            played, turn = self._line[:ply], self.position.board.turn
            self._line = [*played, Ply(move, 0, clocks_after(self.terms, played, turn)[turn])]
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
