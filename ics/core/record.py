"""A game as it is kept: plain data, the same while it is played and once it is stored."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import chess

from ics.core.ratings import shown_rating
from ics.core.terms import Terms
from ics.rules.eco import Opening, opening_of
from ics.rules.outcome import Outcome, Status
from ics.rules.position import GamePosition


class Ply(NamedTuple):
    move: chess.Move
    spent: int = 0
    """Milliseconds of thought."""
    clock: int = 0
    """The mover's milliseconds afterwards, increment included."""


class Thought(NamedTuple):
    """What a player's engine says of the search behind a move."""

    score: int
    """For the mover, as ics.rules.scores describes."""
    depth: int = 0
    nodes: int = 0


@dataclass(slots=True)
class Side:
    name: str
    account_id: int | None
    """None for a guest."""
    rating: float | None = None
    """Before the game; None for a player with no rating in its category."""
    rating_after: float | None = None
    engine: str | None = None
    hosted: int | None = None
    """The number of the version, if the server ran the engine."""
    by_hand: bool = False
    """Whether a person took over from the engine."""

    @property
    def points(self) -> int | None:
        return None if self.rating is None else shown_rating(self.rating)


@dataclass(slots=True, eq=False)
class GameRecord:
    id: int
    terms: Terms
    sides: dict[chess.Color, Side]
    started_at: float
    clocks: dict[chess.Color, int]
    """Milliseconds when the last turn began, or when the game ended."""
    plies: list[Ply] = field(default_factory=list)
    outcome: Outcome | None = None
    ended_at: float | None = None
    unread_plies: int = 0
    """A list of stored games only counts their plies, and leaves them in the database."""
    void: bool = False
    thoughts: dict[int, Thought] = field(default_factory=dict)
    """By the index of the ply. Nobody is shown them until the game is over."""
    first_moves: str = ""
    """In UCI, for a game in such a list: enough to name the opening."""

    def copy(self) -> "GameRecord":
        """One that later changes to this game do not reach."""
        sides = {color: replace(side) for color, side in self.sides.items()}
        plies, thoughts = self.plies.copy(), self.thoughts.copy()
        return replace(self, sides=sides, clocks=self.clocks.copy(), plies=plies, thoughts=thoughts)

    @property
    def length(self) -> int:
        return len(self.plies) + self.unread_plies

    @property
    def title(self) -> str:
        """For the log."""
        terms = self.terms
        kind = f"{'rated' if terms.rated else 'unrated'} {terms.category}"
        players = f"{self.white.name} vs. {self.black.name}"
        return f"game {self.id} ({players}, {kind} {terms.minutes} {terms.increment})"

    @property
    def white(self) -> Side:
        return self.sides[chess.WHITE]

    @property
    def black(self) -> Side:
        return self.sides[chess.BLACK]

    @property
    def status(self) -> Status:
        return self.outcome.status if self.outcome else Status.LIVE

    @property
    def has_guest(self) -> bool:
        return self.white.account_id is None or self.black.account_id is None

    @property
    def hosted(self) -> bool:
        return bool(self.white.hosted or self.black.hosted)

    def color_of(self, name: str) -> chess.Color:
        return self.white.name == name

    def opponent_of(self, name: str) -> Side:
        return self.sides[not self.color_of(name)]

    def reason(self, outcome: Outcome) -> str:
        return self.terms.variant.reason(outcome, (self.white.name, self.black.name))

    def opening(self) -> Opening | None:
        listed = map(chess.Move.from_uci, self.first_moves.split())
        played = (ply.move for ply in self.plies)
        return opening_of(self.terms.start(), listed if self.first_moves else played)

    def replay(self) -> GamePosition:
        return self.terms.start(ply.move for ply in self.plies)


def clocks_after(terms: Terms, plies: list[Ply], turn: chess.Color) -> dict[chess.Color, int]:
    """Both clocks as they stood once `plies` had been played, with `turn` to move."""
    return {
        not turn: plies[-1].clock if plies else terms.clock_of(not turn).initial_ms,
        turn: plies[-2].clock if len(plies) > 1 else terms.clock_of(turn).initial_ms,
    }
