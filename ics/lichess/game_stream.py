"""One game, as it is told to one of its players."""

import math

import chess

from ics.core import events
from ics.core.events import Event, View, Voice
from ics.core.game import Game
from ics.core.hall import Hall
from ics.core.offer import GameRequest, OfferKind
from ics.core.record import GameRecord
from ics.lichess import views
from ics.lichess.stream import Stream
from ics.rules.position import Diagram
from ics.web.views import Json

SERVER = "lichess"  # the name by which clients know the server's own lines of chat
ONTO_THE_ROOK = {"e1g1": "e1h1", "e1c1": "e1a1", "e8g8": "e8h8", "e8c8": "e8a8"}


class MoveList:
    """A game's moves in UCI, kept from one state to the next. To castle is to take the rook."""

    def __init__(self, record: GameRecord) -> None:
        self._record, self._moves = record, list[str]()
        start = record.terms.start()
        self._first_ply = _ply(start.diagram)
        castles = start.board.castling_rights and not start.board.chess960
        kings = chess.SquareSet(start.board.kings if castles else 0)
        self._king_left = dict.fromkeys(kings, math.inf)
        """For each king's first square, the index of the first move from it."""

    def __len__(self) -> int:
        return len(self._moves)

    def up_to(self, diagram: Diagram | None) -> str:
        """The game may have gone on since that position. None is its latest."""
        moves, left, plies = self._moves, self._king_left, self._record.plies
        count = _ply(diagram) - self._first_ply if diagram else len(plies)
        if count < len(moves):
            del moves[count:]
            left.update({square: math.inf for square in left if left[square] >= count})
        for index in range(len(moves), min(count, len(plies))):
            move = plies[index].move
            uci = move.uci()
            if move.from_square in left and left[move.from_square] > index:
                left[move.from_square], uci = index, ONTO_THE_ROOK.get(uci, uci)
            moves.append(uci)
        return " ".join(moves)


class GameStream:
    """It is silent while the game waits to go on after a restart, or for its result's commit."""

    def __init__(self, stream: Stream, hall: Hall, record: GameRecord, name: str) -> None:
        self.stream, self.record = stream, record
        self._hall, self._color = hall, record.color_of(name)
        self._moves = MoveList(record)
        self._game: Game | None = None
        self._offers: Json = {}
        self._opponent_gone = False
        self._begin(None)

    def receive(self, event: Event) -> None:
        game = self._game
        if game is None:
            if not isinstance(event, events.GameStarted):
                self._begin(None)
            elif event.board and event.record is self.record:
                self._begin(event.board.view)
            return
        match event:
            # The last board is left to the ending, or a bot would search a finished game.
            case events.BoardShown() if event.view.number == game.number:
                if not (game.settling and event.view.diagram is game.position.diagram):
                    self.stream.send(self._state(event.view, OfferKind.DRAW))
            case events.OfferMade() | events.OfferGone():
                self._note_offers(game)
            case events.GameEnded() if event.record is self.record:
                if event.outcome.status in views.OVER:
                    self.stream.send(self._last_state())
                    self.stream.end()
                else:
                    self.stream.cut_off()
            case events.Speech():
                self._hear(event)
            case events.TableNotice() | events.Notice(urgent=True):
                self.tell(SERVER, "player", event.text)
                self._note_opponent(game)

    def tell(self, name: str, room: str, text: str) -> None:
        if self._game:
            self.stream.send({"type": "chatLine", "room": room, "username": name, "text": text})

    def _begin(self, view: View | None) -> None:
        game = self._hall.games.live.get(self.record.id)
        if game and not game.settling:
            self._game = game
            state = self._state(view or game.view(), OfferKind.DRAW, OfferKind.TAKEBACK)
            self.stream.send(views.full(self.record, state))
            self._note_opponent(game)
        elif not game and self.record.status in views.OVER:
            self.stream.send(views.full(self.record, self._last_state()))
            self.stream.end()

    def _state(self, view: View, *offered: OfferKind) -> Json:
        """BotLi reads no move from a state with a takeback, so one with a move names none."""
        self._offers = _flags(self._game.requests if self._game else [], offered)
        state = self._clocks(self._moves.up_to(view.diagram), view.white_ms, view.black_ms)
        return state | {"status": "started"} | self._offers

    def _last_state(self) -> Json:
        record = self.record
        assert record.outcome
        white, black = (max(0, record.clocks[color]) for color in chess.COLORS)
        return self._clocks(self._moves.up_to(None), white, black) | views.status(record.outcome)

    def _clocks(self, moves: str, white_ms: int, black_ms: int) -> Json:
        terms = self.record.terms
        if not terms.timed:
            white_ms = black_ms = views.NO_CLOCK_MS
        increment = terms.increment * 1000
        times = {"wtime": white_ms, "btime": black_ms, "winc": increment, "binc": increment}
        return {"type": "gameState", "moves": moves} | times

    def _note_offers(self, game: Game) -> None:
        """No state is sent without news, since a simple bot moves whenever it gets one."""
        kinds = OfferKind.DRAW, OfferKind.TAKEBACK
        board_follows = game.settling or len(self._moves) != len(self.record.plies)
        if not board_follows and _flags(game.requests, kinds) != self._offers:
            self.stream.send(self._state(game.view(), *kinds))

    def _note_opponent(self, game: Game) -> None:
        """Without `claimWinInSeconds`, at the end of which BotLi sends its token to lichess."""
        gone = game.players[not self._color].receiver is None
        if gone != self._opponent_gone:
            self._opponent_gone = gone
            self.stream.send({"type": "opponentGone", "gone": gone})

    def _hear(self, speech: events.Speech) -> None:
        name = speech.speaker.name
        opponent = name == self.record.sides[not self._color].name
        if speech.voice in (Voice.KIBITZ, Voice.WHISPER):
            self.tell(name, "player" if opponent else "spectator", speech.text)
        elif speech.voice is Voice.ANNOUNCEMENT:
            self.tell(SERVER, "player", f"{name} announces: {speech.text}")
        elif opponent and speech.voice in (Voice.SAY, Voice.TELL):
            self.tell(name, "player", speech.text)


def _flags(requests: list[GameRequest], kinds: tuple[OfferKind, ...]) -> Json:
    return {
        "bw"[request.game.color_of(request.sender)] + request.kind: True
        for request in requests
        if request.kind in kinds
    }


def _ply(diagram: Diagram) -> int:
    return 2 * diagram.move_number + (diagram.turn == chess.BLACK)
