"""Reads the terms of a game as `match` and `seek` take them."""

import re
from dataclasses import dataclass

import chess

from ics.commands.caller import Caller
from ics.commands.registry import BadArguments, number_from, split_word
from ics.commands.text import whole_number
from ics.core.player import Player
from ics.core.position import Position
from ics.core.terms import MOST_INCREMENT, MOST_MINUTES, Terms
from ics.core.variants import CHESS, VARIANTS, Variant
from ics.errors import UserError, suggestion

RATED = {"r": True, "rated": True, "u": False, "unrated": False}
COLORS = {"w": chess.WHITE, "white": chess.WHITE, "b": chess.BLACK, "black": chess.BLACK}
MANUAL = {"m": True, "manual": True, "a": False, "auto": False, "f": False, "formula": False}
LEVELS = range(1, 21)


@dataclass(slots=True)
class Proposal:
    """What was typed; None where it was left to the defaults."""

    minutes: int | None = None
    increment: int | None = None
    rated: bool | None = None
    color: chess.Color | None = None
    variant: Variant = CHESS
    level: int | None = None
    fen: str | None = None
    manual: bool = False
    ratings: tuple[int, int] = (0, 9999)

    def terms(self, caller: Caller, opponent: Player | None) -> tuple[Terms, str | None]:
        """The terms, and the reason if they cannot be rated as was asked."""
        usual = caller.account.preferences
        minutes, increment = usual.time, usual.inc
        if self.minutes is not None:
            minutes, increment = self.minutes, self.increment or 0
        if minutes > MOST_MINUTES or increment > MOST_INCREMENT:
            raise UserError(
                f"A game has at most {MOST_MINUTES} minutes, and {MOST_INCREMENT} seconds a move."
            )
        if self.level and not (opponent and opponent.house):
            raise UserError("Only a house bot can be asked to play at a level.")
        bars = {
            "a guest is playing": caller.account.guest or (opponent and opponent.account.guest),
            "it is untimed": not (minutes or increment),
            "it starts from a FEN": self.fen,
            "a level was chosen": self.level,
        }
        bar = next((why for why, holds in bars.items() if holds), None)
        rated = not bar and bool(usual.rated if self.rated is None else self.rated)
        terms = Terms(minutes, increment, rated, self.variant, self.fen, self.level)
        return terms, f"The game will be unrated, since {bar}." if bar and self.rated else None


def read_proposal(line: str, *, seeking: bool) -> Proposal:
    proposal, numbers = Proposal(), []
    while line:
        typed, line = split_word(line)
        word = typed.lower()
        if (number := whole_number(word)) is not None:
            numbers.append(number)
        elif found := re.fullmatch(r"([0-9]{1,9})[+|]([0-9]{1,9})", word):
            numbers += [int(found[1]), int(found[2])]
        elif word == "untimed":
            numbers += [0, 0]
        elif word in RATED:
            proposal.rated = RATED[word]
        elif word in COLORS:
            proposal.color = COLORS[word]
        elif word in VARIANTS:
            proposal.variant = VARIANTS[word]
        elif seeking and word in MANUAL:
            proposal.manual |= MANUAL[word]
        elif seeking and (found := re.fullmatch(r"([0-9]{1,4})-([0-9]{1,4})", word)):
            proposal.ratings = int(found[1]), int(found[2])
            if proposal.ratings[0] > proposal.ratings[1]:
                raise BadArguments("A range of ratings has the lower one first.")
        elif not seeking and word == "level":
            level, line = split_word(line)
            proposal.level = number_from(level, "A level")
            if proposal.level not in LEVELS:
                raise BadArguments(f"A level is from {LEVELS[0]} to {LEVELS[-1]}.")
        elif not seeking and word == "fen":
            proposal.fen, line = read_fen(proposal.variant, line), ""
        else:
            known = ["rated", "unrated", "white", "black", "untimed"]
            known += ["manual"] if seeking else ["level", "fen"]
            raise BadArguments(f'"{typed}" is not a term of a game.{suggestion(word, known)}')
    if len(numbers) > 2:
        raise BadArguments("A clock is two numbers: the minutes, and the seconds added each move.")
    proposal.minutes, proposal.increment = [*numbers, None, None][:2]
    return proposal


def read_fen(variant: Variant, fen: str) -> str:
    """The FEN in full, if a game can be played from it."""
    fen = variant.check_fen(fen)
    if Position(Terms(variant=variant, fen=fen)).outcome():
        raise UserError("The game is already over in that position.")
    return fen
