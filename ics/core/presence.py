"""Who is here: arrivals, departures, and the wait for a player whose connection dropped."""

from __future__ import annotations

import itertools
import string
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ics.allowance import network_of
from ics.core.account import Account
from ics.core.events import AvailabilityChanged, Dismissed, Notice, PresenceChanged
from ics.core.handles import complete
from ics.core.player import Player, Receiver
from ics.core.topics import Topic
from ics.errors import MOST_COMPARED, UserError, suggestion

if TYPE_CHECKING:
    from ics.core.hall import Hall

SETUP_MS = 2000  # for a client to set itself up, before it is handed a game
GUEST_NAMES = 26**4
GUEST_NAME_STEP = 282_427  # shares no factor with that, and so reaches every name


class Presence:
    def __init__(self, hall: Hall) -> None:
        self.hall = hall
        self._online: dict[str, Player] = {}
        self._names: list[str] = []
        """The keys of `_online`, in order."""
        self._guest_numbers = itertools.count(hall.rng.randrange(GUEST_NAMES), GUEST_NAME_STEP)
        self._awaited: dict[str, Player] = {}
        """Those who have left a game that goes on."""
        self.sanctioned_guests: dict[str, Account] = {}
        """By address, since a guest can come back under any name."""
        self._notified_of: defaultdict[str, set[Player]] = defaultdict(set)

    def __iter__(self) -> Iterator[Player]:
        return iter(self._online.values())

    def __len__(self) -> int:
        return len(self._online)

    def get(self, name: str) -> Player | None:
        return self._online.get(name.lower())

    def seated(self, name: str) -> Player | None:
        """The player of that name, even if only their game is here."""
        return self.get(name) or self._awaited.get(name.lower())

    def find(self, typed: str) -> Player:
        """The player who is logged in under that name, or under the only one that starts so."""
        if player := self.get(typed):
            return player
        names = self.names_near(typed)
        if name := complete(typed, names):
            return self._online[name.lower()]
        raise UserError(f'No player named "{typed}" is logged in.{suggestion(typed, names)}')

    def names_near(self, typed: str) -> list[str]:
        """Those next to it in the alphabet, and so the first of any that start with it."""
        at = bisect_left(self._names, typed.lower())
        near = self._names[max(0, at - MOST_COMPARED) : at + MOST_COMPARED]
        return [self._online[key].name for key in near]

    def guest_name(self) -> str:
        """One that nobody has, or has been offered: every other name comes before it does again."""
        while True:
            number = next(self._guest_numbers)
            name = "Guest" + "".join(string.ascii_uppercase[number // 26**i % 26] for i in range(4))
            if not self.seated(name):
                return name

    def new_guest(self, name: str, address: str) -> Account:
        earlier = self.sanctioned_guests.get(network_of(address))
        if earlier and earlier.banned:
            raise UserError("From your address, guest connections have been prevented.")
        return Account(name, muted=bool(earlier and earlier.muted), address=address)

    def arrive(self, account: Account, receiver: Receiver, *, timeseal: int = 0) -> Player:
        """Logs a player in, in place of anyone who holds the name."""
        hall, key = self.hall, account.name.lower()
        if earlier := self._online.get(key):
            self.dismiss(earlier, f"{account.name} has arrived - you can't both be logged in.")
        player = self._awaited.pop(key, None)
        if player is None or player.account is not account:
            player = Player(account)
        self._online[key] = player
        insort(self._names, key)
        player.receiver, player.timeseal = receiver, timeseal
        player.interface = player.engine = player.busy = ""
        account.last_seen = hall.wall()
        hall.ledger.remember(account, "last_seen")
        player.arrived_at = player.active_at = hall.now()
        _cancel_timer(player)
        player.timer = hall.call_later(SETUP_MS, lambda: self.make_ready(player))
        for name in account.lists.notify:
            self.set_notify(player, name, True)
        hall.chat.tune_in(player)
        self._announce(player, arrived=True)
        for game in player.games:
            game.watch_the_clock()
            hall.notify(game.opponent_of(player), f"Game {game.number}: {player.name} is back.")
        return player

    def make_ready(self, player: Player) -> None:
        """The client can take a game now, so it gets the one that is waiting, if any."""
        if player.ready or player.receiver is None:
            return
        self.cut_setup_short(player)
        for game in player.games:
            if not game.settling:
                self.hall.games.introduce(game, player, resumed=True)
        self.hall.adjournments.resume_interrupted(player)

    def cut_setup_short(self, player: Player) -> None:
        _cancel_timer(player)
        player.ready = True

    def dismiss(self, player: Player, reason: str) -> None:
        if player.receiver is not None:
            self.hall.send(player.receiver, Dismissed(reason))
            self.depart(player)

    def depart(self, player: Player) -> None:
        """Logs a player out. The game of one who may return goes on for a while without them."""
        hall, account = self.hall, player.account
        del self._online[key := player.name.lower()], self._names[bisect_left(self._names, key)]
        player.receiver, player.ready = None, False
        _cancel_timer(player)
        hall.offers.drop_all(player, f"{player.name} has left")
        hall.seeks.remove(player.seeks)
        if not player.games:  # or they keep their place for as long as the game waits
            hall.pool.leave(player)
        hall.examinations.leave(player)
        hall.observers.follow(player, None)
        hall.observers.stop_all(player)
        hall.chat.tune_out(player)
        for audience in hall.audience.values():
            audience.discard(player)
        for name in account.lists.notify:
            self.set_notify(player, name, False)
        account.last_seen = hall.wall()
        hall.ledger.remember(account, "last_seen")
        self._announce(player, arrived=False)
        if account.guest and not player.may_return:
            self._give_up_on(player)
        elif player.games:
            self._wait_for(player)

    def _wait_for(self, player: Player) -> None:
        hall, seconds = self.hall, self.hall.settings.play.reconnect_seconds
        self._awaited[player.name.lower()] = player
        player.timer = hall.call_later(round(seconds * 1000), lambda: self._give_up_on(player))
        for game in player.games:
            if not game.settling:
                text = f"{player.name} has disconnected, and has {seconds:g} seconds to come back."
                hall.games.tell_table(game, text)

    def _give_up_on(self, player: Player) -> None:
        for game in list(player.games):
            self.hall.games.abandon(game, player)

    def freed(self, player: Player) -> None:
        """A game of this player's is over."""
        if player.receiver is not None:
            self.hall.adjournments.resume_interrupted(player)
            if player.free:
                self.announce_availability(player)
        elif not player.games and self._awaited.get(player.name.lower()) is player:
            del self._awaited[player.name.lower()]
            self.hall.pool.leave(player)
            _cancel_timer(player)

    def set_notify(self, player: Player, name: str, wanted: bool) -> None:
        if wanted:
            self._notified_of[name].add(player)
        else:
            self._notified_of[name].discard(player)
            if not self._notified_of[name]:
                del self._notified_of[name]

    def announce_availability(self, player: Player) -> None:
        audience = self.hall.audience[Topic.AVAILABILITY]
        if audience and not player.house:
            available = player.free and bool(player.account.preferences.open)
            self.hall.broadcast(audience - {player}, AvailabilityChanged(player.account, available))

    def _announce(self, player: Player, *, arrived: bool) -> None:
        hall = self.hall
        hall.broadcast(hall.audience[Topic.PRESENCE], PresenceChanged(player, arrived))
        notice = Notice(f"Notification: {player.name} has {'arrived' if arrived else 'departed'}.")
        hall.broadcast(self._notified_of.get(player.name, ()), notice)
        if arrived:
            self.announce_availability(player)


def _cancel_timer(player: Player) -> None:
    if player.timer:
        player.timer.cancel()
        player.timer = None
