"""What the players of a game have agreed to."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

import chess

from ics.rules.position import GamePosition
from ics.rules.variants import CHESS, START_NUMBERS, Category, Variant

MOST_MINUTES = MOST_INCREMENT = 300
SHORTEST_CLOCK = 10_000  # what a game of 0 minutes plus an increment starts with


class Origin(StrEnum):
    MATCH = "match"
    POOL = "pool"
    TOURNAMENT = "tournament"
    API = "api"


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

    @property
    def timed(self) -> bool:
        return bool(self.minutes or self.increment)

    @property
    def initial_ms(self) -> int:
        return max(self.minutes * 60_000, SHORTEST_CLOCK) if self.timed else 0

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
    def type_letter(self) -> str:
        return self.variant.fics_letter or self.wire_name[0]

    def start(self, moves: Iterable[chess.Move] = ()) -> GamePosition:
        """The position at the start, or after those moves."""
        return GamePosition(self.variant, self.fen, moves)

    def dealt(self, rng: random.Random) -> "Terms":
        """With a start position drawn, if the variant needs one and none was chosen."""
        if self.fen or not self.variant.shuffled:
            return self
        return replace(self, fen=self.variant.numbered_start(rng.choice(START_NUMBERS)))


POOL_TERMS = Terms(minutes=3, increment=2, rated=True, origin=Origin.POOL)
