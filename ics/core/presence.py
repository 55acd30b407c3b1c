"""Who is here, and who wants to be told of it."""

import itertools
import string
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from random import Random

from ics.core.account import Account
from ics.core.delivery import EventQueue
from ics.core.events import AvailabilityChanged, Notice, PresenceChanged, Topic
from ics.core.player import Player
from ics.errors import MOST_COMPARED, UserError, suggestion
from ics.runtime.rate_limits import network_of
from ics.text.handles import complete

GUEST_NAMES = 26**4
GUEST_NAME_STEP = 282_427  # shares no factor with that, and so reaches every name


class NoSuchPlayer(UserError):
    def __init__(self, typed: str, hint: str) -> None:
        super().__init__(f'No player named "{typed}" is logged in.{hint}')
        self.hint = hint


@dataclass
class Presence:
    rng: Random
    events: EventQueue

    def __post_init__(self) -> None:
        self._online: dict[str, Player] = {}
        self._names: list[str] = []
        """The keys of `_online`, in order."""
        self._guest_numbers = itertools.count(self.rng.randrange(GUEST_NAMES), GUEST_NAME_STEP)
        self.awaited: dict[str, Player] = {}
        """Those who have left a game that goes on."""
        self.consoles: dict[str, Player] = {}
        """The second logins, beside engines."""
        self.hosted: set[str] = set()
        """Those whose engines the server will start when they have a game to play."""
        self.sanctioned_guests: dict[str, Account] = {}
        """By address, since a guest can come back under any name."""
        self._notified_of: defaultdict[str, set[Player]] = defaultdict(set)

    def __iter__(self) -> Iterator[Player]:
        return iter(self._online.values())

    def __len__(self) -> int:
        return len(self._online)

    def get(self, name: str) -> Player | None:
        return self._online.get(name.lower())

    def everyone(self) -> list[Player]:
        """With the consoles, which hear what is said to all."""
        return [*self._online.values(), *self.consoles.values()]

    def seated(self, name: str) -> Player | None:
        """The player of that name, even if only their game is here."""
        return self.get(name) or self.awaited.get(name.lower())

    def find(self, typed: str) -> Player:
        """The player who is logged in under that name, or under the only one that starts so."""
        if player := self.get(typed):
            return player
        names = self.names_near(typed)
        if name := complete(typed, names):
            return self._online[name.lower()]
        raise NoSuchPlayer(typed, suggestion(typed, names))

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

    def add(self, player: Player) -> None:
        self._online[key := player.name.lower()] = player
        insort(self._names, key)
        self._announce(player, arrived=True)

    def remove(self, player: Player) -> None:
        del self._online[key := player.name.lower()], self._names[bisect_left(self._names, key)]
        self._announce(player, arrived=False)

    def set_notify(self, player: Player, name: str, wanted: bool) -> None:
        if wanted:
            self._notified_of[name].add(player)
        else:
            self._notified_of[name].discard(player)
            if not self._notified_of[name]:
                del self._notified_of[name]

    def notified_of(self, name: str) -> Collection[Player]:
        """Those here who have that name on their notify list."""
        return self._notified_of.get(name, ())

    def announce_availability(self, player: Player) -> None:
        audience = self.events.audience[Topic.AVAILABILITY]
        if audience and not player.house:
            available = player.free and bool(player.account.preferences.open)
            self.events.broadcast(
                audience - {player}, AvailabilityChanged(player.account, available)
            )

    def _announce(self, player: Player, *, arrived: bool) -> None:
        for name in player.account.lists.notify:
            self.set_notify(player, name, arrived)
        self.events.broadcast(
            self.events.audience[Topic.PRESENCE], PresenceChanged(player, arrived)
        )
        notice = Notice(f"Notification: {player.name} has {'arrived' if arrived else 'departed'}.")
        self.events.broadcast(self.notified_of(player.name), notice)
        if arrived:
            self.announce_availability(player)
