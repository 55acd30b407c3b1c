"""A player's formula, which says what games they are willing to be offered."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import chess

from ics.core.account import Account
from ics.core.player import Player
from ics.core.terms import Terms
from ics.errors import UserError
from ics.rules.variants import VARIANTS
from ics.text.formula import Vocabulary, read_formulas, tidy

# Bughouse is not played here and is 0, so that a formula can be brought from FICS as it is.
FICS_TYPES = ("lightning", "blitz", "standard", "untimed", "wild", "bughouse")


class OutsideFormula(UserError):
    def __init__(self, owner: Account) -> None:
        self.name, self.formula = owner.name, tidy(owner.preferences.formulas["formula"])
        super().__init__(f"That game does not fit {self.name}'s formula: {self.formula}")


@dataclass
class Prospect:
    """A game as the formula's owner sees it. With time odds, the opponent's clock comes first."""

    owner: Account
    opponent: Player
    terms: Terms
    color: chess.Color | None
    """That which the opponent is to have."""

    @cached_property
    def numbers(self) -> dict[str, float]:
        terms, other = self.terms, self.opponent.account
        own, theirs = (
            0 if each.guest else each.rating(terms.category).points for each in (self.owner, other)
        )
        time, inc = terms.clock_of(chess.BLACK)
        numbers = {"time": time, "inc": inc, "nonstandard": terms.odds is not None}
        numbers |= {"rating": theirs, "myrating": own, "ratingdiff": theirs - own}
        numbers |= {"rated": terms.rated, "unrated": not terms.rated}
        numbers |= {"registered": not other.guest, "computer": other.computer}
        numbers |= {"timeseal": bool(self.opponent.timeseal), "nocolor": self.color is None}
        numbers |= {"white": self.color is chess.WHITE, "black": self.color is chess.BLACK}
        return {**numbers, terms.wire_name.partition("/")[0]: 1, terms.variant.plain.name: 1}

    @cached_property
    def stakes(self) -> dict[float, int]:
        """The owner's change of rating, by score."""
        own, theirs = (a.rating(self.terms.category) for a in (self.owner, self.opponent.account))
        when, rated = self.owner.last_seen or 0, self.terms.rated
        return {score: rated * round(own.stake(score, theirs, when)) for score in (1, 0.5, 0)}

    def seconds(self, color: chess.Color, moves: float) -> float:
        minutes, increment = self.terms.clock_of(color)
        return 60 * minutes + increment * moves


def _number(name: str, game: Prospect) -> float:
    return float(game.numbers.get(name, 0))


NUMBERS = (
    *("time", "inc", "nonstandard", "rating", "myrating", "ratingdiff", "rated", "unrated"),
    *("registered", "computer", "timeseal", "nocolor", "white", "black", "private", "abuser"),
)
VARIABLES: dict[str, Callable[[Prospect], float]] = {
    **{name: partial(_number, name) for name in (*NUMBERS, *FICS_TYPES)},
    **{name: partial(_number, name) for name in VARIANTS if name.isalnum()},
    "assesswin": lambda game: game.stakes[1],
    "assessdraw": lambda game: game.stakes[0.5],
    "assessloss": lambda game: game.stakes[0],
}
VOCABULARY = Vocabulary[Prospect](
    VARIABLES,
    {
        "mymaxtime": lambda game, moves: game.seconds(chess.BLACK, moves),
        "maxtime": lambda game, moves: sum(game.seconds(color, moves) for color in chess.COLORS),
    },
)


def set_formulas(account: Account, texts: dict[str, str]) -> None:
    """Changes nothing unless all of them can be read."""
    formula = read_formulas(texts, VOCABULARY) if texts else None
    account.preferences.formulas = texts
    account.formula = formula if "formula" in texts else None


def fits(owner: Account, opponent: Player, terms: Terms, color: chess.Color | None) -> bool:
    """Whether the owner would take such a game from an opponent who asks for that colour."""
    formula = owner.formula
    return formula is None or bool(formula.value(Prospect(owner, opponent, terms, color)))
