"""One browser, with all of its tabs, and the player that it may stand for.

Logging in to read is not arriving in the hall, which would push out the same account's telnet
client or engine. A session arrives only when it wants to play or talk.
"""

import asyncio
import functools
import logging

from ics.app.actions import Actions
from ics.app.services import Services
from ics.core import events
from ics.core.account import Account
from ics.core.events import Event, Fate, Voice
from ics.core.offer import Challenge, Offer
from ics.core.player import Player
from ics.core.timers import Timer
from ics.errors import UserError
from ics.runtime.rate_limits import TokenBucket
from ics.web import views
from ics.web.form_memory import FormMemory
from ics.web.game_feed import GameFeed, speech_message
from ics.web.sender import PageMessage, WebSocketSender, encode
from ics.web.views import Json

log = logging.getLogger(__name__)

BETWEEN_PAGES_MS = 5000  # with no page open, before the connection counts as dropped
HEARD_ON_ANY_PAGE = (Voice.TELL, Voice.SAY, Voice.ANNOUNCEMENT)
OWN_AFFAIRS = (
    events.GameStarted,
    events.GameEnded,
    events.OfferMade,
    events.OfferGone,
    events.Notice,
    events.Dismissed,
)


class BrowserSession:
    def __init__(
        self, services: Services, account: Account | None, password_hash: str | None, address: str
    ) -> None:
        self._services, self._hall, self.address = services, services.hall, address
        self.account = account
        """None for a guest who has yet to arrive."""
        self.password_hash = password_hash
        """As it was at login, so that a new password ends the session."""
        self.senders: set[WebSocketSender] = set()
        self.feed: GameFeed | None = None
        """Of the player's latest game, in which a bot may speak, or resign, before a page opens."""
        limits = self._hall.settings.limits
        self.commands = TokenBucket(
            limits.commands_at_once, limits.commands_per_second, self._hall.now()
        )
        self._player: Player | None = None
        self._leaving: Timer | None = None
        self._reported, self._stale = "", False

    @functools.cached_property
    def forms(self) -> FormMemory:
        return FormMemory()

    @property
    def user(self) -> Account | None:
        """The account, if it is a registered one."""
        return None if self.account is None or self.account.guest else self.account

    @property
    def player(self) -> Player | None:
        """While the session is in the hall."""
        return self._player if self._player and self._player.receiver is self else None

    @property
    def seated(self) -> Player | None:
        """The account's player, through whatever connection, or through none during a game."""
        player = self._hall.presence.seated(self.account.name) if self.account else None
        return player if player and player.account is self.account else None

    @property
    def awaited(self) -> bool:
        """Whether a game goes on without the session's player, and waits for them."""
        return self.seated is not None and self.seated.receiver is None

    @property
    def obstacle(self) -> str | None:
        """Why the session cannot play."""
        if self.account is None or self.account.guest:
            guests = self._hall.settings.server.guests
            return None if guests else "This server admits no guests. Log in to play."
        if self.account.banned:
            return f"{self.account.name} is banned from this server."
        if self.account.computer:
            return f"{self.account.name} is a computer account, which does not play from a browser."
        return None

    @property
    def elsewhere(self) -> bool:
        """Whether the account is in the hall through another connection."""
        if self.account is None or self.account.guest or self.player:
            return False
        other = self._hall.presence.get(self.account.name)
        return other is not None and not other.hosted

    def actions(self, *, take_over: bool = False) -> Actions:
        """Arrives in the hall, if the session is not there yet."""
        return Actions(self._services, self.player or self._arrive(take_over))

    def _arrive(self, take_over: bool) -> Player:
        presence, account = self._hall.presence, self.account
        if obstacle := self.obstacle:
            raise UserError(obstacle)
        if self.elsewhere and not take_over:
            raise UserError("You are logged in somewhere else. The Play page can move you here.")
        if account is None or (
            account.guest and presence.seated(account.name) and not self.awaited
        ):
            account = self.account = presence.new_guest(presence.guest_name(), self.address)
        arrivals, replaces = self._hall.arrivals, self.elsewhere
        player = arrivals.arrive(account, self)
        if replaces and player.console:
            player = arrivals.take_over(player, by_hand=True)
        self._player = player
        player.interface, player.may_return = "Browser", True
        arrivals.make_ready(player)
        log.info("%s logged in from a browser", account.titled_name)
        return player

    def leave(self) -> None:
        self.feed = None
        if player := self.player:
            log.info("%s logged out", player.name)
            self._hall.arrivals.depart(player)

    def attach(self, sender: WebSocketSender) -> None:
        if self._leaving:
            self._leaving.cancel()
        if self.awaited and not self.obstacle:
            self.actions()
        self.report()
        self.senders.add(sender)
        sender.send(self._reported)

    def detach(self, sender: WebSocketSender) -> None:
        self.senders.remove(sender)
        if self.player and not self.senders:
            self._leaving = self._hall.call_later(BETWEEN_PAGES_MS, self.leave)

    def receive(self, event: Event) -> None:
        match event:
            case events.GameStarted() if event.board:  # and not someone else's game
                if game := self._hall.games.live.get(event.record.id):
                    self.feed = GameFeed.of(self._hall, game)
                self._tell(encode({"type": "started", "gameID": event.record.id}))
            case events.Speech() if event.voice in HEARD_ON_ANY_PAGE:
                self._tell(speech_message(event))
            case events.OfferGone(received=False, fate=Fate.DECLINED):
                offer = event.offer
                what = "challenge" if isinstance(offer, Challenge) else f"{offer.kind} offer"
                self._notify(f"{offer.recipient.name} declines your {what}.")
            case events.OfferGone(offer=Challenge()) if event.reason and not self._playing():
                self._notify(f"The challenge has lapsed: {event.reason}.")
            case events.Notice():
                self._notify(event.text)
            case events.Dismissed():
                self._notify(event.reason)
        if isinstance(event, OWN_AFFAIRS) and self.senders and not self._stale:
            self._stale = True
            asyncio.get_running_loop().call_soon(self.report)

    def report(self) -> None:
        """Tells every tab where the session stands, if that has changed."""
        player, self._stale = self.player, False
        state: Json = {
            "type": "me",
            "name": self.account and self.account.name,
            "present": player is not None,
            "elsewhere": self.elsewhere,
            "obstacle": self.obstacle,
            "gameID": player and player.game and player.game.record.id,
            "lastGameID": player and player.last_game and player.last_game.id,
            "againstBot": bool(player and player.game and player.game.opponent_of(player).house),
            "inPool": player in self._hall.pool.entries,
            "offers": [_offer(offer, player) for offer in player.offers] if player else [],
        }
        if (message := encode(state)) != self._reported:
            self._reported = message
            self._tell(message)

    def _playing(self) -> bool:
        return bool(self.player and self.player.games)

    def _notify(self, text: str) -> None:
        self._tell(encode({"type": "notice", "text": text}))

    def _tell(self, message: str) -> None:
        self._hall.broadcast(self.senders, PageMessage(message))


def _offer(offer: Offer, player: Player) -> Json:
    received = offer.recipient is player
    described: Json = {
        "number": offer.number,
        "kind": offer.kind.value,
        "received": received,
        "name": (offer.sender if received else offer.recipient).name,
    }
    if not isinstance(offer, Challenge):
        return described | {"plies": offer.plies}
    color = None if offer.color is None else offer.color != received
    return described | {
        "caption": views.caption(offer.terms),
        "color": views.color_name(color),
        "fen": offer.terms.fen,
        "resumes": offer.resumes is not None,
    }
