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
from ics.core.variants import CHESS, SPELLINGS, START_NUMBERS, VARIANTS, Variant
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
    variant: Variant | None = None
    start: int | None = None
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
        variant = self.variant or (
            opponent.variants[0] if opponent and opponent.variants else CHESS
        )
        fen = self.start_position(variant)
        if fen and Position(Terms(variant=variant, fen=fen)).outcome():
            raise UserError("The game is already over in that position.")
        bars = {
            "a guest is playing": caller.account.guest or (opponent and opponent.account.guest),
            "it is untimed": not (minutes or increment),
            "its start position was chosen": fen,
            "a level was chosen": self.level,
        }
        bar = next((why for why, holds in bars.items() if holds), None)
        rated = not bar and bool(usual.rated if self.rated is None else self.rated)
        terms = Terms(minutes, increment, rated, variant, fen, self.level)
        return terms, f"The game will be unrated, since {bar}." if bar and self.rated else None

    def start_position(self, variant: Variant) -> str | None:
        """The FEN in full, if a position was chosen."""
        if self.start is None:
            return None if self.fen is None else variant.check_fen(self.fen)
        if not variant.shuffled or self.fen is not None:
            raise UserError('"start" goes with chess960 or antichess960, and not with a FEN.')
        return variant.numbered_start(self.start)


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
        elif word in SPELLINGS:
            proposal.variant = SPELLINGS[word]
        elif word == "wild":
            kind, line = split_word(line)
            if kind.lower() != "fr":
                raise BadArguments('The one wild game here is "wild fr", which is Chess960.')
            proposal.variant = SPELLINGS["fr"]
        elif seeking and word in MANUAL:
            proposal.manual |= MANUAL[word]
        elif seeking and (found := re.fullmatch(r"([0-9]{1,4})-([0-9]{1,4})", word)):
            proposal.ratings = int(found[1]), int(found[2])
            if proposal.ratings[0] > proposal.ratings[1]:
                raise BadArguments("A range of ratings has the lower one first.")
        elif not seeking and word == "level":
            proposal.level, line = _number_within(LEVELS, "A level", line)
        elif not seeking and word == "start":
            proposal.start, line = _number_within(START_NUMBERS, "A start position", line)
        elif not seeking and word == "fen":
            proposal.fen, line = line, ""
        else:
            known = ["rated", "unrated", "white", "black", "untimed", *VARIANTS]
            known += ["manual"] if seeking else ["level", "start", "fen"]
            raise BadArguments(f'"{typed}" is not a term of a game.{suggestion(word, known)}')
    if len(numbers) > 2:
        raise BadArguments("A clock is two numbers: the minutes, and the seconds added each move.")
    proposal.minutes, proposal.increment = [*numbers, None, None][:2]
    return proposal


def _number_within(allowed: range, what: str, line: str) -> tuple[int, str]:
    word, rest = split_word(line)
    if (number := number_from(word, what)) not in allowed:
        raise BadArguments(f"{what} is from {allowed[0]} to {allowed[-1]}.")
    return number, rest
