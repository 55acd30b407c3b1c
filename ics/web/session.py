"""One browser, with all of its tabs, and the player that it may stand for.

Logging in to read is not arriving in the hall, which would push out the same account's telnet
client or engine. A session arrives only when one of its pages asks to.
"""

import asyncio
import functools
import logging
from typing import NamedTuple

from ics.app.actions import Actions
from ics.app.services import Services
from ics.core import events
from ics.core.account import Account
from ics.core.events import Event, Fate, Voice
from ics.core.offer import Challenge
from ics.core.player import Player
from ics.core.timers import Timer
from ics.errors import UserError
from ics.runtime.rate_limits import TokenBucket
from ics.web.affairs import affairs_of, turn_in
from ics.web.form_memory import FormMemory, Receipt
from ics.web.game_feed import GameFeeds
from ics.web.sender import PageMessage, WebSocketSender, encode
from ics.web.talk import PRIVATE, ChatHistory, ChatLine
from ics.web.views import Json

log = logging.getLogger(__name__)

BETWEEN_PAGES_MS = 5000  # with no page open, before the connection counts as dropped
TELLS_KEPT_WHILE_AWAY = 20  # fewer, since far more sessions are remembered than can be here
AT_A_TABLE = (Voice.KIBITZ, Voice.WHISPER)  # which a game's feed passes on
HEARD_ON_ANY_PAGE = (*PRIVATE, Voice.ANNOUNCEMENT)
OWN_AFFAIRS = (
    events.GameStarted,
    events.GameEnded,
    events.OfferMade,
    events.OfferGone,
    events.Notice,
    events.Dismissed,
)


class Tab(NamedTuple):
    """What an open page shows."""

    game_id: int | None = None
    chat: bool = False


class BrowserSession:
    def __init__(
        self, services: Services, feeds: GameFeeds, account: Account | None, address: str
    ) -> None:
        self._services, self._hall, self.address = services, services.hall, address
        self._feeds, self.account = feeds, account
        """None for a guest who has yet to arrive."""
        self.senders: dict[WebSocketSender, Tab] = {}
        self.flash = Receipt()
        """What came of a form, for the next page to show."""
        self._unread_messages = self._messages_left = self._unseen_tells = 0
        limits = self._hall.settings.limits
        self.commands = TokenBucket(
            limits.commands_at_once, limits.commands_per_second, self._hall.now()
        )
        self._player: Player | None = None
        self._leaving: Timer | None = None
        self._reported: Json = {}
        self._turn: Json = {}
        self._stale = False

    @functools.cached_property
    def forms(self) -> FormMemory:
        return FormMemory()

    @functools.cached_property
    def _history(self) -> ChatHistory:
        return ChatHistory()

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
            raise UserError("You are logged in somewhere else. To move here, press Play here.")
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
        self._history.keep_only(TELLS_KEPT_WHILE_AWAY if self.user else 0)
        if player := self.player:
            log.info("%s logged out", player.name)
            self._hall.arrivals.depart(player)

    def attach(self, sender: WebSocketSender, tab: Tab) -> None:
        if self._leaving:
            self._leaving.cancel()
        if self.awaited and not self.obstacle:
            self.actions()
        if tab.chat:
            self._unseen_tells = 0
        self.report()
        self.senders[sender] = tab
        sender.send(self._stamped("me", self._reported))
        self._turn = {}
        self._report_the_turn()
        for line in self._history.lines() if self.account and tab != Tab() else ():
            shown = tab.chat or line.game_id == tab.game_id
            urgent = line.by_admin and line.voice in HEARD_ON_ANY_PAGE  # no censoring stops these
            if shown and self.account and (urgent or line.name not in self.account.lists.censor):
                sender.send(line.message(earlier=True))

    def detach(self, sender: WebSocketSender) -> None:
        del self.senders[sender]
        self._report_the_turn()
        if self.player and not self.senders:
            self._leaving = self._hall.call_later(BETWEEN_PAGES_MS, self.leave)

    def receive(self, event: Event) -> None:
        match event:
            case events.BoardShown():
                self._report_the_turn()
            case events.GameStarted() if event.board:  # and not someone else's game
                self._feeds.of(event.record)  # now, since a bot may speak before a page opens
                self._tell(encode({"type": "started", "gameID": event.record.id}))
            case events.Speech() if event.voice not in AT_A_TABLE:
                self.hear(ChatLine.of(event, self._hall.wall(), self._game_of(event)))
            case events.OfferGone(received=False, fate=Fate.DECLINED):
                offer = event.offer
                what = "challenge" if isinstance(offer, Challenge) else f"{offer.kind} offer"
                self._notify(f"{offer.recipient.name} declines your {what}.")
            case events.OfferGone(offer=Challenge()) if event.reason and not self._playing():
                self._notify(f"The challenge has lapsed: {event.reason}.")
            case events.MessageLeft():
                self._unread_messages += 1
                self._messages_left += 1
                self._notify(f"{event.author} has left you a message.", "/messages")
            case events.Notice():
                self._notify(event.without_commands or event.text)
            case events.Dismissed():
                self._notify(event.reason)
        if isinstance(event, OWN_AFFAIRS):
            self._report_soon()

    async def count_messages(self) -> None:
        """Counts the unread again if one is left meanwhile, since the query may have missed it."""
        left = None
        while self.user and left != self._messages_left:
            left = self._messages_left
            self._unread_messages = len(await self._services.store.messages.unread(self.user))
        self._report_soon()

    def hear(self, line: ChatLine) -> None:
        self._history.add(line)
        chats = [sender for sender, tab in self.senders.items() if tab.chat]
        if hearers := self.senders if line.voice in HEARD_ON_ANY_PAGE else chats:
            self._hall.broadcast(hearers, PageMessage(line.message()))
        if line.voice is Voice.TELL and not chats:
            self._unseen_tells += 1
            self._report_soon()

    def report(self) -> None:
        """Tells every tab where the session stands, if that has changed."""
        player, seated, self._stale = self.player, self.seated, False
        state: Json = {
            "name": self.account and self.account.name,
            "guest": self.user is None,
            "present": player is not None,
            "elsewhere": self.elsewhere,
            "gameElsewhere": seated.game.record.id
            if seated and seated.game and not player
            else None,
            "obstacle": self.obstacle,
            "unreadMessages": self._unread_messages,
            "unseenTells": self._unseen_tells,
            **affairs_of(self._services, player),
        }
        if state != self._reported:
            self._reported = state
            self._tell(self._stamped("me", state))
        self._report_the_turn()

    def _report_soon(self) -> None:
        if self.senders and not self._stale:
            self._stale = True
            asyncio.get_running_loop().call_soon(self.report)

    def _report_the_turn(self) -> None:
        """Only to the tabs that do not show the game, so that with one tab a move costs nothing."""
        if (player := self.player) is None or (game := player.game) is None:
            self._turn = {}
            return
        others = [sender for sender, tab in self.senders.items() if tab.game_id != game.record.id]
        shown = len(others) < len(self.senders)
        if others and (turn := turn_in(game, player) | {"shown": shown}) != self._turn:
            self._turn = turn
            self._hall.broadcast(others, PageMessage(self._stamped("turn", turn)))

    def _stamped(self, kind: str, state: Json) -> str:
        return encode({"type": kind, **state, "now": self._hall.now(), "wall": self._hall.wall()})

    def _game_of(self, speech: events.Speech) -> int | None:
        if speech.voice is not Voice.SAY or (player := self.player) is None:
            return None
        for record in (player.game and player.game.record, player.last_game):
            if record and record.opponent_of(player.name).name == speech.speaker.name:
                return record.id
        return None

    def _playing(self) -> bool:
        return bool(self.player and self.player.games)

    def _notify(self, text: str, link: str | None = None) -> None:
        self._tell(encode({"type": "notice", "text": text, "link": link}))

    def _tell(self, message: str) -> None:
        self._hall.broadcast(self.senders, PageMessage(message))
