"""News of the whole hall, which a receiver gets only by joining its audience."""

from enum import Enum, auto


class Topic(Enum):
    GAME_STARTS = auto()
    GAME_ENDS = auto()
    PRESENCE = auto()
    AVAILABILITY = auto()
