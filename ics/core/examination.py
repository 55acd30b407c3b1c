"""A board on which players step through a game, or try moves of their own."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import chess

from ics.core.events import BoardShown, ExaminationLeft, ExaminerMade, Notice, Role, View
from ics.core.player import Player
from ics.core.position import Position
from ics.core.record import GameRecord, Ply, Side, clocks_after
from ics.core.terms import Terms
from ics.core.variants import Variant
from ics.errors import UserError

if TYPE_CHECKING:
    from ics.core.hall import Hall

LONGEST_VARIATION = 1000


class Examination:
    def __init__(self, number: int, source: GameRecord) -> None:
        self.number, self.source, self.terms = number, source, source.terms
        self.position = Position(source.terms)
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


class Examinations:
    def __init__(self, hall: Hall) -> None:
        self.hall = hall

    def start(self, player: Player, record: GameRecord) -> Examination:
        """Gives the player a board at the start of that game, in place of any that they had."""
        if player.games:
            raise UserError("You cannot examine while you are playing a game.")
        if player.receiver is None:
            raise UserError("You have left.")
        self.leave(player)
        examination = Examination(self.hall.tables.lowest_free(), record)
        self.hall.tables.add(examination)
        examination.examiners.append(player)
        player.examining = examination
        return examination

    def blank_record(self, player: Player, variant: Variant, fen: str | None) -> GameRecord:
        sides = {color: Side(player.name, player.account.id) for color in chess.COLORS}
        clocks = dict.fromkeys(chess.COLORS, 0)
        terms = Terms(0, 0, variant=variant, fen=fen).dealt(self.hall.rng)
        return GameRecord(0, terms, sides, self.hall.wall(), clocks)

    def invite(self, examination: Examination, host: Player, guest: Player) -> None:
        """Lets an observer move the pieces too."""
        hall = self.hall
        if guest not in examination.observers:
            raise UserError(f"{guest.name} must first observe game {examination.number}.")
        if guest.games or guest.examining:
            raise UserError(f"{guest.name} is busy with another game.")
        hall.send(guest, hall.observers.stop(guest, examination))
        examination.examiners.append(guest)
        guest.examining = examination
        hall.send(guest, ExaminerMade(examination.number, host.name))
        hall.send(guest, BoardShown(examination.view(), Role.EXAMINER))

    def leave(self, player: Player) -> None:
        hall, examination = self.hall, player.examining
        if examination is None:
            return
        player.examining = None
        examination.examiners.remove(player)
        hall.send(player, ExaminationLeft(examination.number))
        if examination.examiners:
            self.tell_table(examination, f"{player.name} has stopped examining.")
        else:
            hall.observers.dismiss(examination)
            hall.tables.remove(examination)

    def show(self, examination: Examination) -> None:
        view = examination.view()
        self.hall.broadcast(examination.examiners, BoardShown(view, Role.EXAMINER))
        self.hall.broadcast(examination.observers, BoardShown(view, Role.EXAMINATION_OBSERVER))

    def tell_table(self, examination: Examination, text: str) -> None:
        notice = Notice(f"Game {examination.number}: {text}")
        self.hall.broadcast([*examination.examiners, *examination.observers], notice)
