"""One game as its pages follow it. Each change is rendered once, however many watch."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Callable
from weakref import WeakValueDictionary

from ics.core.account import Account
from ics.core.chat import check_not_muted
from ics.core.events import (
    BoardShown,
    ClocksHeld,
    Event,
    GameEnded,
    Speech,
    TableNotice,
    Topic,
    Voice,
)
from ics.core.game import Game
from ics.core.hall import Hall
from ics.core.record import GameRecord
from ics.errors import UserError
from ics.rules.outcome import Status
from ics.web.game_state import Steps, game_message
from ics.web.sender import PageMessage, WebSocketSender, encode
from ics.web.talk import ChatLine

LINES_KEPT = 30  # for a page that is reloaded
GAMES_WITH_TALK = 2000  # the latest to have begun
OVER = (Status.FINISHED, Status.ABORTED)

Viewer = Callable[[], Account | None]


class GameFeed:
    """It sits among the game's spectators whenever that is being played."""

    def __init__(self, hall: Hall, record: GameRecord, talk: deque[ChatLine] | None) -> None:
        self._hall, self.game_id, self.talk = hall, record.id, talk
        self.players = {side.name for side in record.sides.values()}
        self.steps = None if record.status in OVER else Steps(record)
        """Let go once the game is over, since its page may stay open for days."""
        self._game: Game | None = None
        self._viewers: dict[WebSocketSender, Viewer] = {}
        self._stale = False

    @property
    def game(self) -> Game | None:
        return self._game if self._game and self in self._game.spectators else None

    def sit_at(self, game: Game) -> None:
        self._game = game
        game.spectators.add(self)
        self._show()

    def add(self, sender: WebSocketSender, viewer: Viewer, steps: Steps) -> None:
        """Call it straight after `steps.catch_up`."""
        if not self._viewers:
            steps.unchanged = steps.position.plies
        self._viewers[sender] = viewer
        sender.send(game_message(steps, self.game, self._hall.now()))
        for line in self.talk or ():
            if self._hears(viewer(), line):
                sender.send(line.message(earlier=True))

    def remove(self, sender: WebSocketSender) -> None:
        del self._viewers[sender]

    def is_viewed_by(self, account: Account) -> bool:
        return any(viewer() is account for viewer in self._viewers.values())

    def check_may_talk(self, speaker: Account) -> None:
        check_not_muted(speaker)
        if self.talk is None:
            raise UserError("The talk about this game is closed.")

    def pass_on(self, line: ChatLine) -> None:
        if self.talk is not None:
            self.talk.append(line)
        hearers = [page for page, viewer in self._viewers.items() if self._hears(viewer(), line)]
        self._hall.broadcast(hearers, PageMessage(line.message()))

    def receive(self, event: Event) -> None:
        match event:
            case BoardShown() | ClocksHeld() | TableNotice(of_a_connection=True):
                # Afterwards, so that the players have their boards before any page is served.
                if not self._stale:
                    self._stale = True
                    asyncio.get_running_loop().call_soon(self._catch_up)
            case GameEnded() if self.steps:
                self.steps.record, self._game = event.record, self.game
                self._show()
                if event.record.status in OVER:
                    self.steps = None
            case TableNotice():
                self._tell_all(encode({"type": "remark", "text": event.text}))
            case Speech():
                self.pass_on(ChatLine.of(event, self._hall.wall()))

    def _hears(self, account: Account | None, line: ChatLine) -> bool:
        if account is None or account.name == line.name:
            return True
        deaf = line.voice is Voice.WHISPER or not account.preferences.kibitz
        return not ((deaf and account.name in self.players) or line.name in account.lists.censor)

    def _catch_up(self) -> None:
        self._stale = False
        if self.game and not self.game.settling:  # or the last move goes out with the result
            self._show()

    def _show(self) -> None:
        if self._viewers and (steps := self.steps):
            deque(steps.catching_up(), maxlen=0)  # a move or two, since they are up to date
            first, steps.unchanged = steps.unchanged, steps.position.plies
            self._tell_all(game_message(steps, self.game, self._hall.now(), first))

    def _tell_all(self, message: str) -> None:
        """The players' own pages first, since the others may be thousands."""
        players = filter(None, map(self._hall.presence.get, self.players))
        pages = [page for each in players for page in getattr(each.receiver, "senders", ())]
        self._hall.broadcast(own := self._viewers.keys() & pages, frame := PageMessage(message))
        self._hall.broadcast(self._viewers.keys() - own, frame)


class GameFeeds:
    """A feed lasts while its game is played or a page shows it. Its talk is kept for longer."""

    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._feeds: WeakValueDictionary[int, GameFeed] = WeakValueDictionary()
        self._talk: OrderedDict[int, deque[ChatLine]] = OrderedDict()
        hall.games.on_start.append(self._game_started)
        hall.events.audience[Topic.GAME_ENDS].add(self)

    def of(self, record: GameRecord) -> GameFeed:
        game = self._hall.games.live.get(record.id)
        if (feed := self._feeds.get(record.id)) is None:
            # The hall's own record, if it has one, is the one that will change.
            own = (game.record if game else None) or self._hall.adjournments.get(record) or record
            feed = self._feeds[record.id] = GameFeed(self._hall, own, self._talk.get(record.id))
        if game and not feed.game:
            feed.talk = self._talk.setdefault(record.id, deque(maxlen=LINES_KEPT))
            if len(self._talk) > GAMES_WITH_TALK:
                self._talk.popitem(last=False)
            feed.sit_at(game)
        return feed

    def has_talk(self, record: GameRecord) -> bool:
        return record.id in self._talk

    def _game_started(self, game: Game) -> None:
        if game.record.id in self._feeds:  # a stored game goes on
            self.of(game.record)

    def receive(self, event: Event) -> None:
        """A stored game that is decided has no spectators to tell."""
        match event:
            case GameEnded(number=0) if feed := self._feeds.get(event.record.id):
                feed.receive(event)
