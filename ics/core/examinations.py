"""Who examines at which board."""

from dataclasses import dataclass

from ics.core.delivery import EventQueue
from ics.core.events import BoardShown, ExaminationLeft, ExaminerMade, Role, TableNotice
from ics.core.examination import Examination
from ics.core.observers import Observers
from ics.core.player import Player
from ics.core.record import GameRecord
from ics.core.tables import Tables
from ics.errors import UserError


@dataclass
class Examinations:
    events: EventQueue
    tables: Tables
    observers: Observers

    def start(self, player: Player, record: GameRecord) -> Examination:
        """Gives the player a board at the start of that game, in place of any that they had."""
        if player.games:
            raise UserError("You cannot examine while you are playing a game.")
        if player.receiver is None:
            raise UserError("You have left.")
        player.check_can_follow(record.terms)
        self.leave(player)
        examination = Examination(self.tables.lowest_free(), record)
        self.tables.add(examination)
        examination.examiners.append(player)
        player.examining = examination
        return examination

    def invite(self, examination: Examination, host: Player, guest: Player) -> None:
        """Lets an observer move the pieces too."""
        if guest not in examination.observers:
            raise UserError(f"{guest.name} must first observe game {examination.number}.")
        if guest.games or guest.examining:
            raise UserError(f"{guest.name} is busy with another game.")
        self.events.send(guest, self.observers.stop(guest, examination))
        examination.examiners.append(guest)
        guest.examining = examination
        self.events.send(guest, ExaminerMade(examination.number, host.name))
        self.events.send(guest, BoardShown(examination.view(), Role.EXAMINER))

    def leave(self, player: Player) -> None:
        examination = player.examining
        if examination is None:
            return
        player.examining = None
        examination.examiners.remove(player)
        self.events.send(player, ExaminationLeft(examination.number))
        if examination.examiners:
            self.tell_table(examination, f"{player.name} has stopped examining.")
        else:
            self.observers.dismiss(examination)
            self.tables.remove(examination)

    def show(self, examination: Examination) -> None:
        view = examination.view()
        self.events.broadcast(examination.examiners, BoardShown(view, Role.EXAMINER))
        self.events.broadcast(examination.observers, BoardShown(view, Role.EXAMINATION_OBSERVER))

    def tell_table(self, examination: Examination, text: str) -> None:
        notice = TableNotice(examination.number, text)
        self.events.broadcast([*examination.examiners, *examination.observers], notice)
