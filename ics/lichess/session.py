"""An account's streams, and the player that they stand for.

The account is in the hall while any stream is open, and for a few seconds after its last call.
"""

import contextlib
import logging
from collections.abc import Iterator
from http import HTTPStatus

from aiohttp import web

from ics.app.actions import Actions
from ics.app.services import Services
from ics.core import events
from ics.core.account import Account
from ics.core.events import Event, Fate
from ics.core.game import Game
from ics.core.offer import Challenge, GameRequest, OfferKind, Seek
from ics.core.player import Player
from ics.core.record import GameRecord
from ics.core.timers import Timer
from ics.errors import Busy
from ics.lichess import views
from ics.lichess.game_stream import GameStream
from ics.lichess.stream import Stream
from ics.runtime.rate_limits import TokenBucket
from ics.store.tokens import Token
from ics.web.refusals import Refusal
from ics.web.views import Json

log = logging.getLogger(__name__)

LINGER_MS = 5000
MOST_STREAMS = 16  # beside the event stream; then the oldest is cut off
CHALLENGE_ENDS = {
    Fate.DECLINED: ("challengeDeclined", "declined"),
    Fate.WITHDRAWN: ("challengeCanceled", "canceled"),
    Fate.LAPSED: ("challengeCanceled", "canceled"),
    Fate.ACCEPTED: (None, "accepted"),
}


class ApiSession:
    def __init__(
        self, services: Services, account: Account, token: Token, everyone: dict[int, "ApiSession"]
    ) -> None:
        self._services, self._hall, self._everyone = services, services.hall, everyone
        self.account = account
        self.token = token
        """The latest to be used. To hold it keeps it in memory, so that a move needs no query."""
        limits = self._hall.settings.limits
        self.commands = TokenBucket(
            limits.commands_at_once, limits.commands_per_second, self._hall.now()
        )
        self._player: Player | None = None
        self._events: Stream | None = None
        self._streams: list[Stream] = []
        self.games: list[GameStream] = []
        self._awaited: dict[Challenge | int, Stream] = {}
        """The streams that last as long as a challenge, or the seek of that number."""
        self._used_at = self._hall.now()
        self._timer: Timer | None = None

    @property
    def player(self) -> Player | None:
        player = self._player
        return player if player and player.receiver is self and not player.console else None

    def actions(self, *, take_over: bool = False) -> Actions:
        """Arrives in the hall, if the account is not there yet."""
        player = self.player or self._arrive(take_over)
        player.active_at = self._used_at = self._hall.now()
        return Actions(self._services, player)

    def _arrive(self, take_over: bool) -> Player:
        hall, name = self._hall, self.account.name
        if hall.games.closed:
            raise Busy("The server is shutting down.")
        self.leave()  # as a console, if the server has started the account's hosted engine
        if (other := hall.presence.seated(name)) and other.hosted:
            raise Busy(f"The hosted engine of {name} is playing. Try again shortly.", 5)
        if other and other.game and not views.can_describe(other.game.terms):
            raise Busy(f"{name} is in a game of {other.game.terms.kind_of_game} elsewhere.", 5)
        if other and other.receiver and not take_over:
            reason = f"{name} is logged in somewhere else. Opening the event stream takes over."
            raise Refusal(HTTPStatus.CONFLICT, reason)
        player = hall.arrivals.arrive(self.account, self)
        if player.console:
            player = hall.arrivals.take_over(player, by_hand=False)
        self._player, self._everyone[self.token.account_id] = player, self
        player.interface, player.follows = "lichess API", views.can_describe
        if self.account.computer:
            self.note_engine()
        hall.arrivals.make_ready(player)
        self._timer = hall.call_later(LINGER_MS, self._leave_if_idle)
        log.info("%s logged in through the lichess API", self.account.titled_name)
        return player

    def note_engine(self) -> None:
        """So that nobody takes its games for a person's, whatever the account is."""
        if (player := self.player) and not player.engine:
            player.engine = self.token.label or "Bot API"
            for game in player.games:
                side = game.record.sides[game.color_of(player)]
                if not (side.engine or game.settling):
                    side.engine = player.engine
                    self._hall.ledger.revise(game.record)

    def leave(self) -> None:
        """Its streams are cut off, and not ended, so that the clients come back."""
        if self._timer:
            self._timer.cancel()
        for stream in filter(None, [self._events, *self._streams]):
            stream.cut_off()
        player, self._player, self._timer = self._player, None, None
        if self._everyone.get(self.token.account_id) is self:
            del self._everyone[self.token.account_id]
        if player and player.receiver is self:
            log.info("%s logged out", player.name)
            self._hall.arrivals.depart(player)

    def _leave_if_idle(self) -> None:
        player, idle = self.player, self._hall.now() - self._used_at
        if player and (self._events or self._streams or _has_challenged(player)):
            idle = 0
        if player and idle < LINGER_MS:
            self._timer = self._hall.call_later(LINGER_MS - idle, self._leave_if_idle)
        else:
            self.leave()

    async def serve_events(self, stream: Stream) -> web.StreamResponse:
        actions = self.actions(take_over=True)
        player = actions.player
        if stream.token.pool:
            player.check_can_follow(self._hall.pool.terms)
        if self._events:
            self._events.end()
        for each in self.games:  # lichess-bot plays a game once more for each `gameStart`
            if each.stream.client.startswith("lichess-bot"):
                each.stream.end()
        self._hall.events.deliver()
        self._events = stream
        stream.send()
        for offer in player.offers:
            if isinstance(offer, Challenge):
                stream.send({"type": "challenge", "challenge": self.describe(offer)})
        for game in player.games:
            if not game.settling:
                self._tell_of("gameStart", game.record)
        if stream.token.pool:
            actions.enter_pool(stay=True)
        else:
            actions.leave_pool()
        try:
            return await stream.serve()
        finally:
            if self._events is stream:
                self._events, self._used_at = None, self._hall.now()
                if self.player is player:
                    actions.leave_pool()

    async def serve_game(self, stream: Stream, record: GameRecord) -> web.StreamResponse:
        self._hall.events.deliver()  # so that no board older than its first is still to come
        self.games.append(game := GameStream(stream, self._hall, record, self.account.name))
        try:
            with self._holding(stream):
                return await stream.serve()
        finally:
            self.games.remove(game)

    async def serve_offer(self, stream: Stream, offer: Challenge | Seek) -> web.StreamResponse:
        """The offer stands until the client hangs up."""
        key = offer if isinstance(offer, Challenge) else offer.number
        self._awaited[key] = stream
        try:
            with self._holding(stream):
                return await stream.serve()
        finally:
            self._awaited.pop(key, None)
            if self.player and offer in self.player.offers:
                self.actions().withdraw(offer.number)
            elif self.player and offer in self.player.seeks:
                self.actions().unseek(offer.number)

    @contextlib.contextmanager
    def _holding(self, stream: Stream) -> Iterator[None]:
        self._streams.append(stream)
        for oldest in self._streams[:-MOST_STREAMS]:
            oldest.cut_off()
        try:
            yield
        finally:
            self._streams.remove(stream)
            self._used_at = self._hall.now()

    def describe(self, challenge: Challenge, status: str = "created") -> Json:
        described = views.challenge(challenge, self._hall.challenges.game_id(challenge), status)
        return described | {"direction": "out" if challenge.sender is self._player else "in"}

    def receive(self, event: Event) -> None:
        match event:
            case events.BoardShown():
                pass
            case events.GameStarted() if event.board:
                self._tell_of("gameStart", event.record)
            case events.GameEnded() if event.outcome.status in views.OVER:
                self._tell_of("gameFinish", event.record)
            case events.OfferMade(offer=Challenge() as challenge):
                self._tell({"type": "challenge", "challenge": self.describe(challenge)})
            case events.OfferGone(offer=Challenge() as challenge):
                self._note_answer(challenge, event.fate, event.reason)
            case events.OfferMade(offer=GameRequest() as request, received=True):
                player = self.player
                if player and request in player.offers and not _can_be_shown(request):
                    reason = "Its client cannot be asked for that."
                    Actions(self._services, player).decline(request.number, reason)
            case events.SeeksRemoved() if self._awaited:
                for number in self._awaited.keys() & event.numbers:
                    self._awaited[number].end()
            case events.Dismissed() if self.player is None:
                self.leave()
        for game in self.games:
            game.receive(event)

    def _tell(self, message: Json) -> None:
        if self._events:
            self._events.send(message)

    def _tell_of(self, kind: str, record: GameRecord) -> None:
        game = self._hall.games.live.get(record.id)
        self._tell({"type": kind, "game": views.summary(record, self.account.name, game)})

    def _note_answer(self, challenge: Challenge, fate: Fate, reason: str) -> None:
        kind, status = CHALLENGE_ENDS[fate]
        if kind:
            why = views.declined(reason) if fate is Fate.DECLINED else {}
            self._tell({"type": kind, "challenge": self.describe(challenge, status) | why})
        if stream := self._awaited.get(challenge):
            stream.send({"done": "accepted" if fate is Fate.ACCEPTED else "declined"})
            stream.end()


def plies_to_take_back(game: Game, asker: Player) -> int:
    """In the lichess API, a takeback is always of the asker's own last move."""
    return 2 if game.players[game.turn] is asker else 1


def _can_be_shown(request: GameRequest) -> bool:
    if request.kind is OfferKind.TAKEBACK:
        return request.plies == plies_to_take_back(request.game, request.sender)
    return request.kind is OfferKind.DRAW


def _has_challenged(player: Player) -> bool:
    return any(isinstance(each, Challenge) and each.sender is player for each in player.offers)
