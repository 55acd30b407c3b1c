"""What the players of a game have agreed to."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

import chess

from ics.rules.position import GamePosition
from ics.rules.variants import CHESS, VARIANTS, Category, Variant
from ics.settings import CourseSettings, PoolSettings

MOST_MINUTES = MOST_INCREMENT = 300
SHORTEST_CLOCK = 10_000  # what a game of 0 minutes plus an increment starts with


class Origin(StrEnum):
    MATCH = "match"
    POOL = "pool"
    TOURNAMENT = "tournament"
    API = "api"


class TimeControl(NamedTuple):
    minutes: int
    increment: int

    @property
    def initial_ms(self) -> int:
        return max(self.minutes * 60_000, SHORTEST_CLOCK) if any(self) else 0


@dataclass(frozen=True, slots=True)
class Terms:
    minutes: int = 3
    increment: int = 2
    rated: bool = False
    variant: Variant = CHESS
    fen: str | None = None
    level: int | None = None
    """The level that a house bot was asked to play at, in place of its own."""
    origin: Origin = Origin.MATCH
    colors_picked: bool = False
    """Whether a player chose the colours, and not the server."""
    tournament: int | None = None
    odds: TimeControl | None = None
    """Black's clock, if it differs. The minutes and the increment are then White's."""
    event: str | None = None
    """The title of the tournament."""
    round: int | None = None
    known_to_fics_clients: bool = field(init=False, compare=False, repr=False)
    """Whether one could follow the game. It is asked at every board."""

    def __post_init__(self) -> None:
        known = self.variant.known_to_fics_clients and not self.variant.hides(self.fen)
        object.__setattr__(self, "known_to_fics_clients", known)

    @property
    def timed(self) -> bool:
        return bool(self.minutes or self.increment)

    @property
    def initial_ms(self) -> int:
        return self.clock_of(chess.WHITE).initial_ms

    def clock_of(self, color: chess.Color) -> TimeControl:
        return self.odds if self.odds and not color else TimeControl(self.minutes, self.increment)

    def initial_clocks(self) -> dict[chess.Color, int]:
        return {color: self.clock_of(color).initial_ms for color in chess.COLORS}

    def with_clocks_swapped(self) -> "Terms":
        if self.odds is None:
            return self
        minutes, increment = self.odds
        return replace(self, minutes=minutes, increment=increment, odds=self.clock_of(chess.WHITE))

    @property
    def binding(self) -> bool:
        """Whether there is no free abort, so that nobody can dodge an opponent."""
        return self.origin in (Origin.POOL, Origin.TOURNAMENT)

    @property
    def category(self) -> Category:
        if self.origin is Origin.POOL:
            return Category.POOL
        return self.variant.category(self.minutes, self.increment)

    @property
    def wire_name(self) -> str:
        return self.variant.wire_name(self.minutes, self.increment)

    @property
    def kind_of_game(self) -> str:
        """What a client might be unable to follow."""
        chosen = self.fen and not (self.variant.dealt or self.variant.usual)
        return self.variant.name + " from a position" * bool(chosen) + " at odds" * bool(self.odds)

    @property
    def type_letter(self) -> str:
        return self.variant.fics_letter or self.wire_name[0]

    def start(self, moves: Iterable[chess.Move] = ()) -> GamePosition:
        """The position at the start, or after those moves."""
        return GamePosition(self.variant, self.fen, moves)

    def dealt(self, rng: random.Random) -> "Terms":
        """With a start position drawn, if the variant needs one and none was chosen."""
        if self.fen or not self.variant.dealt:
            return self
        return replace(self, fen=self.variant.deal(rng))


def terms_set_by(settings: PoolSettings | CourseSettings) -> Terms:
    """Those of the pool's games, or of the games that a rubric grades."""
    origin = Origin.POOL if isinstance(settings, PoolSettings) else Origin.MATCH
    return Terms(
        settings.minutes, settings.increment, True, VARIANTS[settings.variant], origin=origin
    )


POOL_TERMS = terms_set_by(PoolSettings())
"""Unless the settings say otherwise."""
