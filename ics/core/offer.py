"""What one player proposes to another, or to anyone."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

import chess

from ics.core.player import Player
from ics.core.record import GameRecord
from ics.core.terms import Terms, TimeControl

if TYPE_CHECKING:
    from ics.core.game import Game


class OfferKind(StrEnum):
    MATCH = "match"
    DRAW = "draw"
    ABORT = "abort"
    ADJOURN = "adjourn"
    TAKEBACK = "takeback"
    SWITCH = "switch"
    PAUSE = "pause"
    UNPAUSE = "unpause"


@dataclass(slots=True, eq=False)
class Challenge:
    number: int
    sender: Player
    recipient: Player
    terms: Terms
    color: chess.Color | None = None
    """The colour that the sender asks for."""
    resumes: GameRecord | None = None
    kind: OfferKind = OfferKind.MATCH
    game_id: int | None = None
    """That which its game will have, if anyone has needed to know."""

    def clock_of(self, player: Player) -> TimeControl:
        """With time odds, a new game's terms are as they would be if the sender had White."""
        resumes = self.resumes
        color = resumes.color_of(player.name) if resumes else player is self.sender
        return self.terms.clock_of(color)


@dataclass(slots=True, eq=False)
class GameRequest:
    """An offer within a game."""

    number: int
    sender: Player
    recipient: Player
    game: Game
    kind: OfferKind
    plies: int = 0
    """How many to take back."""


Offer = Challenge | GameRequest


@dataclass(slots=True, eq=False)
class Seek:
    number: int
    seeker: Player
    terms: Terms
    color: chess.Color | None = None
    lowest: int = 0
    highest: int = 9999
    manual: bool = False
    """Whether an answer comes as a challenge, and does not start the game."""
    formula: bool = False
    """Whether only those who fit the seeker's formula may take it."""
