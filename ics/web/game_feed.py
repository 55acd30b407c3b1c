"""One game as its pages see it. Each change is rendered once, however many watch."""

import asyncio
from collections import deque
from collections.abc import Callable

from ics.core.account import Account
from ics.core.events import BoardShown, Event, GameEnded, Notice, Speech, Voice
from ics.core.game import Game
from ics.core.hall import Hall
from ics.core.position import Position
from ics.core.record import GameRecord, Ply
from ics.web import views
from ics.web.outlet import Outlet, encode

REMARKS_KEPT = 30  # for a page that is reloaded

Viewer = Callable[[], Account | None]


class Steps:
    """Each position of a game, with the move that led to it. The start is number 0."""

    def __init__(self, record: GameRecord) -> None:
        self.record, self.position = record, Position(record.terms)
        self.shown = [self._step(record.terms.initial_ms)]
        self._plies: list[Ply] = []
        self.catch_up()

    def catch_up(self) -> int:
        """Returns the number of the last position that is as it was."""
        plies = self.record.plies
        kept = min(len(self._plies), len(plies))
        while kept and self._plies[kept - 1] is not plies[kept - 1]:
            kept -= 1
        if kept < len(self._plies):
            self.position.take_back(len(self._plies) - kept)
            del self._plies[kept:], self.shown[kept + 1 :]
        for ply in plies[kept:]:
            self.position.push(ply.move)
            self._plies.append(ply)
            self.shown.append(self._step(ply.clock))
        return kept

    def _step(self, clock: int) -> views.Json:
        board, diagram = self.position.board, self.position.diagram
        return {
            "fen": board.fen(),
            "san": diagram.san,
            "uci": diagram.last_move and diagram.last_move.uci(),
            "check": board.is_check(),
            "material": diagram.material[0] - diagram.material[1],
            "clock": clock,
        }


def game_message(steps: Steps, game: Game | None, now: int, first: int = 0) -> str:
    """The state of a game, with its positions from number `first` on."""
    record, position = steps.record, steps.position
    playable = game is not None and not game.settling
    moves = list(position.board.legal_moves) if playable else []
    losing = record.terms.variant.rules != "chess"
    return encode(
        {
            "type": "game",
            **views.summary(record, live=game is not None),
            "caption": views.caption(record.terms),
            "binding": record.terms.binding,
            "first": first,
            "steps": steps.shown[first:],
            "legalMoves": [move.uci() for move in moves],
            "losing": losing,
            "mustCapture": losing and any(map(position.board.is_capture, moves)),
            "clocks": views.running_clocks(record, game),
            "now": now,
        }
    )


def speech_message(speech: Speech) -> str:
    voice = speech.voice.name.lower()
    return encode(
        {"type": "speech", "voice": voice, "name": speech.speaker.name, "text": speech.text}
    )


class GameFeed:
    """It sits in the game's gallery from the first viewer, or browser player, until the end."""

    def __init__(self, hall: Hall, game: Game) -> None:
        self._hall, self._game = hall, game
        self._viewers: dict[Outlet, Viewer] = {}
        self._steps = Steps(game.record)
        self._first = len(game.record.plies)
        """The last position that every viewer has."""
        self._remarks: deque[Speech] = deque(maxlen=REMARKS_KEPT)
        self._stale = False
        game.gallery.add(self)

    @classmethod
    def of(cls, hall: Hall, game: Game) -> "GameFeed":
        return next((feed for feed in game.gallery if isinstance(feed, cls)), None) or cls(
            hall, game
        )

    def add(self, outlet: Outlet, viewer: Viewer) -> None:
        self._first = min(self._first, self._steps.catch_up())
        self._viewers[outlet] = viewer
        outlet.send(game_message(self._steps, self._game, self._hall.now()))
        self.repeat_remarks(outlet, viewer())

    @property
    def game_id(self) -> int:
        return self._game.record.id

    def repeat_remarks(self, outlet: Outlet, account: Account | None) -> None:
        for remark in self._remarks:
            if self._hears(account, remark):
                outlet.send(speech_message(remark))

    def remove(self, outlet: Outlet) -> None:
        del self._viewers[outlet]

    def receive(self, event: Event) -> None:
        match event:
            case BoardShown() if not self._stale:
                # Afterwards, so that the players have their boards before any page is served.
                self._stale = True
                asyncio.get_running_loop().call_soon(self._catch_up)
            case GameEnded():
                self._show(None)
            case Notice():
                self._tell_all(encode({"type": "remark", "text": event.text.partition(": ")[2]}))
            case Speech():
                self._remarks.append(event)
                message = speech_message(event)
                for outlet, viewer in self._viewers.items():
                    if self._hears(viewer(), event):
                        outlet.send(message)

    def _hears(self, account: Account | None, speech: Speech) -> bool:
        if account is None or account is speech.speaker:
            return True
        plays = any(player.account is account for player in self._game.players.values())
        if plays and (speech.voice is Voice.WHISPER or not account.preferences.kibitz):
            return False
        return speech.speaker.name not in account.lists.censor

    def _catch_up(self) -> None:
        self._stale = False
        if not self._game.settling:  # or the last move goes out with the result
            self._show(self._game)

    def _show(self, live: Game | None) -> None:
        if self._viewers:
            first = min(self._first, self._steps.catch_up())
            self._first = self._steps.position.plies
            self._tell_all(game_message(self._steps, live, self._hall.now(), first))

    def _tell_all(self, message: str) -> None:
        for outlet in self._viewers:
            outlet.send(message)
