"""Who a player is, and what stays with them between logins."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import chess

from ics.core.ratings import Rating
from ics.core.record import GameRecord
from ics.core.terms import Terms
from ics.rules.variants import VARIANTS, Category
from ics.settings import Settings
from ics.text.formula import Formula

HISTORY_LENGTH = 20


@dataclass(slots=True)
class Preferences:
    """The variables that persist, under the names that `set` knows them by."""

    open: int = 1
    rated: int = 1
    time: int = 3
    inc: int = 2
    tell: int = 1
    shout: int = 1
    cshout: int = 1
    kibitz: int = 1
    chanoff: int = 0
    seek: int = 1
    bell: int = 0
    unobserve: int = 1
    silence: int = 0
    echo: int = 1
    formulas: dict[str, str] = field(default_factory=dict)
    """As they were typed, under the names f1 to f9 and formula."""


@dataclass(slots=True)
class Lists:
    """Handles, or channel numbers as text."""

    censor: set[str] = field(default_factory=set)
    noplay: set[str] = field(default_factory=set)
    notify: set[str] = field(default_factory=set)
    channel: set[str] = field(default_factory=set)


class Series(NamedTuple):
    """The rated games against a house bot on one clock, in which the server chose the colours.

    Grades come from these, so their colours alternate whatever is played in between.
    """

    bot: str
    variant: str
    minutes: int
    increment: int

    @classmethod
    def of(cls, opponent: "Account", terms: Terms) -> "Series | None":
        if opponent.house and terms.rated and not terms.colors_picked:
            return cls(opponent.name, terms.variant.name, terms.minutes, terms.increment)
        return None


@dataclass(slots=True, eq=False, weakref_slot=True)
class Account:
    name: str
    id: int | None = None
    """None for a guest, whose account lasts for one login."""
    admin: bool = False
    computer: bool = False
    house: bool = False
    banned: bool = False
    muted: bool = False
    assistant: bool = False
    organiser: bool = False
    team: str | None = None
    """Empty for a student without one, and None for someone who is not enrolled."""
    last_seen: float | None = None
    logons: list[tuple[float, bool]] = field(default_factory=list)
    """The latest times at which they logged in (True) or out."""
    address: str = ""
    """Of the latest login since the server started."""
    ratings: dict[Category, Rating] = field(default_factory=dict)
    preferences: Preferences = field(default_factory=Preferences)
    formula: Formula[Any] | None = None
    """That of the preferences, parsed, from when the player logs in."""
    lists: Lists = field(default_factory=Lists)
    notes: list[str] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    games_finished: int = 0
    """Also the history number of the last of them."""
    last_color: dict[str | Series, chess.Color] = field(default_factory=dict)
    """The colour had in the last finished game against each opponent, and in each series."""
    guest_history: deque[GameRecord] | None = None

    @property
    def guest(self) -> bool:
        return self.id is None

    @property
    def staff(self) -> bool:
        return self.admin or self.assistant

    @property
    def may_organise(self) -> bool:
        return self.staff or self.organiser

    @property
    def titled_name(self) -> str:
        return self.name + "(*)" * self.admin + "(C)" * self.computer + "(U)" * self.guest

    def categories_shown(self, settings: Settings) -> list[Category]:
        """Those that it has played. A house bot is also shown at its usual game, as it began."""
        bot, usual = self.house and settings.bots.get(self.name), set[Category]()
        if bot:
            usual |= {*VARIANTS[bot.plays[0]].categories, Category.POOL}
        rated = [(c, self.ratings[c]) for c in Category if c in self.ratings]
        return [c for c, rating in rated if rating.games or not bot or c in usual]

    def rating(self, category: Category) -> Rating:
        """The rating to reckon with, which for a newcomer is the starting one."""
        return self.ratings.get(category) or Rating()

    def note_finished(self, record: GameRecord, opponent: "Account") -> None:
        self.games_finished += 1
        if self.guest or not opponent.guest:  # or a house bot would collect every guest's name
            self.last_color[opponent.name] = record.color_of(self.name)
        if series := Series.of(opponent, record.terms):
            self.last_color[series] = record.color_of(self.name)
        if self.guest:
            self.guest_history = self.guest_history or deque(maxlen=HISTORY_LENGTH)
            self.guest_history.append(record)


def color_due(account: Account, opponent: Account, terms: Terms) -> chess.Color | None:
    """The colour that alternates from the pair's last finished game, if they have had one."""
    for key in (Series.of(opponent, terms), opponent.name):
        if key and key in account.last_color:
            return not account.last_color[key]
    return opponent.last_color.get(account.name)
