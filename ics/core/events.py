"""What the core tells players. A front end turns these into its own words."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto

import chess

from ics.core.account import Account
from ics.core.offer import Offer, Seek
from ics.core.player import Player
from ics.core.record import GameRecord
from ics.core.terms import Terms
from ics.rules.outcome import Outcome
from ics.rules.position import Diagram


@dataclass(slots=True, eq=False)
class View:
    """A game or an examination at one instant."""

    number: int
    white: str
    black: str
    terms: Terms
    diagram: Diagram
    white_ms: int
    black_ms: int
    spent: int
    ticking: bool
    rendered: tuple[Hashable, str, str] | None = None
    """For a front end to keep what it can use again for another role."""


class Role(Enum):
    """What the recipient of a board is to it."""

    WHITE = auto()
    BLACK = auto()
    OBSERVER = auto()
    EXAMINER = auto()
    EXAMINATION_OBSERVER = auto()
    ONLOOKER = auto()  # asked for this one position
    READER = auto()  # of a move list that starts from it

    __hash__ = object.__hash__  # Enum's own is written in Python, and every board is looked up


PLAYING = {chess.WHITE: Role.WHITE, chess.BLACK: Role.BLACK}


class Topic(Enum):
    """News of the whole hall, which a receiver gets only by joining its audience."""

    GAME_STARTS = auto()
    GAME_ENDS = auto()
    PRESENCE = auto()
    AVAILABILITY = auto()


@dataclass(slots=True, eq=False)
class Event:
    rendered: dict[Hashable, bytes] = field(default_factory=dict, init=False, repr=False)
    """For a front end to fill, so that it renders once for each dialect, however many watch."""


@dataclass(slots=True, eq=False)
class Notice(Event):
    """A sentence for people, which no program needs to understand. It holds no user's text."""

    text: str
    urgent: bool = False
    without_commands: str = ""
    """If the text names any, for a front end that has no prompt."""


@dataclass(slots=True, eq=False, kw_only=True)
class MessageLeft(Notice):
    """With the message itself, for a front end that shows it at once."""

    number: int
    author: str
    when: float
    message: str


@dataclass(slots=True, eq=False)
class TableNotice(Event):
    """Such a sentence about one game or examination."""

    number: int
    text: str
    of_a_connection: bool = False
    """Whether it says that a player has dropped, or is back."""


@dataclass(slots=True, eq=False)
class BoardShown(Event):
    view: View
    role: Role
    turn_begins: bool = False
    """Whether the recipient's time to think starts with this board."""


@dataclass(slots=True, eq=False)
class ClocksHeld(Event):
    """To a game's spectators: the clocks stood still for a stall, and should be shown afresh."""


@dataclass(slots=True, eq=False)
class GameStarted(Event):
    """To its players. `board` is None for those who hear of every game."""

    number: int
    record: GameRecord
    resumed: bool
    board: BoardShown | None = None
    timeseal: tuple[bool, bool] = (False, False)


@dataclass(slots=True, eq=False)
class GameEnded(Event):
    number: int
    record: GameRecord
    outcome: Outcome
    color: chess.Color | None = None
    """The recipient's, if they played."""


@dataclass(slots=True, eq=False)
class ObservationStarted(Event):
    record: GameRecord
    board: BoardShown


@dataclass(slots=True, eq=False)
class ObservationEnded(Event):
    number: int
    abandoned: bool = False
    """Whether it was an examination, which its last examiner left."""


@dataclass(slots=True, eq=False)
class ExaminerMade(Event):
    number: int
    by: str


@dataclass(slots=True, eq=False)
class ExaminationLeft(Event):
    number: int


class Fate(Enum):
    ACCEPTED = auto()
    DECLINED = auto()
    WITHDRAWN = auto()
    LAPSED = auto()


@dataclass(slots=True, eq=False)
class OfferMade(Event):
    offer: Offer
    received: bool


@dataclass(slots=True, eq=False)
class OfferGone(Event):
    offer: Offer
    received: bool
    fate: Fate
    reason: str = ""


@dataclass(slots=True, eq=False)
class SeekPosted(Event):
    seek: Seek
    advertise: bool = False
    """Whether a person would want to read of it now. A client's list of seeks wants them all."""
    own: bool = False


@dataclass(slots=True, eq=False)
class SeeksRemoved(Event):
    numbers: list[int]


class Voice(Enum):
    TELL = auto()
    SAY = auto()
    CHANNEL = auto()
    SHOUT = auto()
    CHESS_SHOUT = auto()
    EMOTE = auto()
    KIBITZ = auto()
    WHISPER = auto()
    ANNOUNCEMENT = auto()


@dataclass(slots=True, eq=False)
class Speech(Event):
    voice: Voice
    speaker: Account
    text: str
    place: int | None = None
    """The number of the channel or the game."""
    terms: Terms | None = None


@dataclass(slots=True, eq=False)
class PresenceChanged(Event):
    player: Player
    arrived: bool


@dataclass(slots=True, eq=False)
class AvailabilityChanged(Event):
    account: Account
    available: bool


@dataclass(slots=True, eq=False)
class Dismissed(Event):
    """The receiver no longer stands for the player, and should say why and hang up."""

    reason: str
