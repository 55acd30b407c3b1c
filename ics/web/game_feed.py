"""One game as its pages see it. Each change is rendered once, however many watch."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator

from ics.core.account import Account
from ics.core.events import BoardShown, ClocksHeld, Event, GameEnded, Speech, TableNotice, Voice
from ics.core.game import Game
from ics.core.hall import Hall
from ics.core.record import GameRecord, Ply
from ics.runtime.workload import paced
from ics.web import views
from ics.web.sender import PageMessage, WebSocketSender, encode

REMARKS_KEPT = 30  # for a page that is reloaded

Viewer = Callable[[], Account | None]


class Steps:
    """Each position of a game as JSON, with the move that led to it. The start is number 0."""

    def __init__(self, record: GameRecord) -> None:
        self.record, self.position = record, record.terms.start()
        # A step has the clock of the side that is not to move.
        self.shown = [self._step(record.terms.clock_of(not self.position.board.turn).initial_ms)]
        self.unchanged = 0
        """The last position that is as it was when the pages were last told."""
        self._plies: list[Ply] = []

    def catching_up(self) -> Iterator[None]:
        """Takes one step at a time, so that a long game can be gone through with pauses."""
        while True:
            plies = self.record.plies
            kept = min(len(self._plies), len(plies))
            while kept and self._plies[kept - 1] is not plies[kept - 1]:
                kept -= 1
            if kept < len(self._plies):
                self.position.take_back(len(self._plies) - kept)
                del self._plies[kept:], self.shown[kept + 1 :]
                self.unchanged = min(self.unchanged, kept)
            if kept == len(plies):
                return
            self.position.push(plies[kept].move)
            self._plies.append(plies[kept])
            self.shown.append(self._step(plies[kept].clock))
            yield

    async def catch_up(self) -> None:
        async for _ in paced(self.catching_up()):
            pass

    def _step(self, clock: int) -> str:
        board, diagram = self.position.board, self.position.diagram
        step = {
            "fen": board.fen(),
            "san": diagram.san,
            "uci": diagram.last_move and diagram.last_move.uci(),
            "check": board.is_check(),
            "material": diagram.material[0] - diagram.material[1],
            "clock": clock,
        }
        return encode(step)


def game_message(steps: Steps, game: Game | None, now: int, first: int = 0) -> str:
    """The state of a game, with its positions from number `first` on."""
    record, position = steps.record, steps.position
    playable = game is not None and not game.settling
    moves = list(position.board.legal_moves) if playable else []
    losing = record.terms.variant.losing
    state = encode(
        {
            "type": "game",
            **views.summary(record),
            "caption": views.caption(record.terms),
            "binding": record.terms.binding,
            "first": first,
            "legalMoves": [move.uci() for move in moves],
            "losing": losing,
            "sameDirection": record.terms.variant.same_direction,
            "mustCapture": losing and any(map(position.board.is_capture, moves)),
            "clocks": views.running_clocks(record, game),
            "initialClocks": views.initial_clocks(record.terms),
            "now": now,
        }
    )
    # The steps are JSON already: to encode those of a long game at once would hold the loop.
    return f'{state[:-1]},"steps":[{",".join(steps.shown[first:])}]}}'


def speech_message(speech: Speech) -> str:
    voice = speech.voice.name.lower()
    return encode(
        {"type": "speech", "voice": voice, "name": speech.speaker.name, "text": speech.text}
    )


class GameFeed:
    """It sits in the game's spectators from the first viewer, or browser player, until the end."""

    def __init__(self, hall: Hall, game: Game) -> None:
        self._hall, self._game = hall, game
        self._viewers: dict[WebSocketSender, Viewer] = {}
        self.steps = Steps(game.record)
        self._remarks: deque[Speech] = deque(maxlen=REMARKS_KEPT)
        self._stale = False
        game.spectators.add(self)

    @classmethod
    def of(cls, hall: Hall, game: Game) -> "GameFeed":
        return next((feed for feed in game.spectators if isinstance(feed, cls)), None) or cls(
            hall, game
        )

    def add(self, sender: WebSocketSender, viewer: Viewer) -> None:
        """Call it straight after `steps.catch_up`."""
        if not self._viewers:
            self.steps.unchanged = self.steps.position.plies
        self._viewers[sender] = viewer
        sender.send(game_message(self.steps, self._live, self._hall.now()))
        self.repeat_remarks(sender, viewer())

    @property
    def game_id(self) -> int:
        return self._game.record.id

    @property
    def _live(self) -> Game | None:
        return self._game if self in self._game.spectators else None

    def repeat_remarks(self, sender: WebSocketSender, account: Account | None) -> None:
        for remark in self._remarks:
            if self._hears(account, remark):
                sender.send(speech_message(remark))

    def remove(self, sender: WebSocketSender) -> None:
        del self._viewers[sender]

    def receive(self, event: Event) -> None:
        match event:
            case BoardShown() | ClocksHeld() if not self._stale:
                # Afterwards, so that the players have their boards before any page is served.
                self._stale = True
                asyncio.get_running_loop().call_soon(self._catch_up)
            case GameEnded():
                self._show()
            case TableNotice():
                self._tell_all(encode({"type": "remark", "text": event.text}))
            case Speech():
                self._remarks.append(event)
                hearers = [o for o, viewer in self._viewers.items() if self._hears(viewer(), event)]
                self._hall.broadcast(hearers, PageMessage(speech_message(event)))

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
            self._show()

    def _show(self) -> None:
        if self._viewers:
            deque(self.steps.catching_up(), maxlen=0)  # a move or two, since they are up to date
            first, self.steps.unchanged = self.steps.unchanged, self.steps.position.plies
            self._tell_all(game_message(self.steps, self._live, self._hall.now(), first))

    def _tell_all(self, message: str) -> None:
        """The players' own pages first, since the others may be thousands."""
        players = (player.receiver for player in self._game.players.values())
        own = self._viewers.keys() & [o for each in players for o in getattr(each, "senders", ())]
        self._hall.broadcast(own, frame := PageMessage(message))
        self._hall.broadcast(self._viewers.keys() - own, frame)
