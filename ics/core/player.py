"""A player is an account that is present, and whatever receives its events."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from ics.core.account import Account
from ics.errors import UserError

if TYPE_CHECKING:
    from ics.core.events import Event
    from ics.core.examination import Examination
    from ics.core.game import Game
    from ics.core.offer import Offer, Seek
    from ics.core.record import GameRecord
    from ics.core.terms import Terms
    from ics.core.timers import Timer
    from ics.rules.variants import Variant


class Receiver(Protocol):
    def receive(self, event: Event) -> None: ...


@dataclass(slots=True, eq=False)
class Player:
    account: Account
    receiver: Receiver | None = None
    """None while a game waits for the player to reconnect."""
    ready: bool = False
    """False just after login, while the client may still be setting itself up."""
    timer: Timer | None = None
    """Runs until the player is ready, or until the wait for a reconnection ends."""
    awaited_until: int | None = None
    """When that wait ends, while a game waits for them."""
    may_return: bool = False
    """Whether a guest can be known again, as by a cookie, so that their game waits for them."""
    arrived_at: int = 0
    active_at: int = 0
    timeseal: int = 0
    """The version in use, or 0."""
    lag_ms: float | None = None
    """A moving average of the time that timeseal takes to answer a ping."""
    interface: str = ""
    engine: str = ""
    busy: str = ""
    hosted: int | None = None
    """The number of the version, if this is an engine that the server runs."""
    console: bool = False
    """Whether this is a second login beside the account's engine, which cannot play."""
    variants: tuple[Variant, ...] = ()
    """Those that a house bot plays, its usual one first. Anyone else may play any."""
    bach: bool = False
    """Whether it is a house bot on our own engine."""
    follows: Callable[[Terms], bool] | None = None
    """Says which games their program can show, if it was made for FICS or lichess."""
    games: list[Game] = field(default_factory=list)
    """Only a house bot has more than one."""
    called: bool = False
    """Whether a tournament game is due, so that no other may be begun."""
    examining: Examination | None = None
    observing: list[Game | Examination] = field(default_factory=list)
    """The first is the primary game."""
    following: str | None = None
    offers: list[Offer] = field(default_factory=list)
    """Those made and those received."""
    seeks: list[Seek] = field(default_factory=list)
    last_game: GameRecord | None = None

    @property
    def name(self) -> str:
        return self.account.name

    @property
    def house(self) -> bool:
        return self.account.house

    @property
    def game(self) -> Game | None:
        return self.games[0] if self.games else None

    @property
    def free(self) -> bool:
        """Whether a game could start now."""
        return self.receiver is not None and (
            self.account.house or not (self.games or self.console)
        )

    @property
    def playing(self) -> bool:
        return bool(self.games)

    @property
    def due(self) -> tuple[int, int] | None:
        """Identifies what cannot wait, if anything: a move, or a client's set-up for its game."""
        for game in self.games:
            if game.players[game.turn] is self:
                return game.record.id, len(game.record.plies)
        return None if self.ready or self.account.guest else (0, self.arrived_at)

    def charge_stall(self, ms: int) -> None:
        for game in self.games:
            game.charge_stall(self, ms)

    def can_follow(self, terms: Terms) -> bool:
        return self.follows is None or self.follows(terms)

    def check_can_follow(self, terms: Terms) -> None:
        if not self.can_follow(terms):
            raise UserError(f"Your client cannot follow {terms.kind_of_game}. A browser can.")

    def set_timer(self, timer: Timer | None) -> None:
        if self.timer:
            self.timer.cancel()
        self.timer = timer

    def censors(self, other: Player) -> bool:
        return other.account.name in self.account.lists.censor

    def receive(self, event: Event) -> None:
        if self.receiver is not None:
            self.receiver.receive(event)
