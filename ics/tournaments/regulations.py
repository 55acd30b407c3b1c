"""What the organiser of a tournament decides."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from ics.core.terms import MOST_INCREMENT, MOST_MINUTES, POOL_TERMS
from ics.rules.variants import CHESS, Category
from ics.text.typed import clean

LONGEST_NAME, MOST_MATCH_GAMES, MOST_ROUNDS, LONGEST_ARENA_MINUTES = 60, 20, 20, 720
HIGHEST_RATING = 9999


class Regulations(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    system: Literal["swiss", "arena", "roundrobin", "knockout", "gauntlet"]
    name: Annotated[str, Field(max_length=LONGEST_NAME), AfterValidator(clean)] = ""
    minutes: Annotated[int, Field(ge=0, le=MOST_MINUTES)] = POOL_TERMS.minutes
    increment: Annotated[int, Field(ge=0, le=MOST_INCREMENT)] = POOL_TERMS.increment
    rated: bool = True
    variant: str = CHESS.name
    games: Annotated[int, Field(ge=1, le=MOST_MATCH_GAMES)] = 2
    """In a match."""
    rounds: Annotated[int, Field(ge=1, le=MOST_ROUNDS)] | None = None
    """Of a Swiss."""
    duration: Annotated[int, Field(ge=1, le=LONGEST_ARENA_MINUTES)] | None = None
    """Of an arena, in minutes."""
    weekly: bool = False
    seed: Category | None = None
    """None for that in which most of the entrants have played."""
    open: bool = False
    """Whether players can sign up, within the limits that follow."""
    lowest: Annotated[int, Field(ge=0, le=HIGHEST_RATING)] = 0
    highest: Annotated[int, Field(ge=0, le=HIGHEST_RATING)] = HIGHEST_RATING
    enrolled: bool = False
    players: Literal["anyone", "people", "computers"] = "anyone"

    @property
    def limits(self) -> list[str]:
        """In words."""
        ratings = (self.lowest, self.highest) != (0, HIGHEST_RATING)
        said = {
            self.players: self.players != "anyone",
            "enrolled students": self.enrolled,
            f"ratings {self.lowest}-{self.highest}": ratings,
        }
        return [words for words, holds in said.items() if holds]
