"""The game that a player asks for, and the terms that follow from that."""

from dataclasses import dataclass

import chess

from ics.core.account import Account
from ics.core.player import Player
from ics.core.terms import MOST_INCREMENT, MOST_MINUTES, Terms, TimeControl
from ics.errors import UserError
from ics.rules.house_rules import HouseRules
from ics.rules.position import GamePosition
from ics.rules.variants import CHESS, Variant


@dataclass(slots=True)
class Proposal:
    """None where it was left to the defaults."""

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
    formula: bool = False
    odds: TimeControl | None = None
    """The opponent's clock, if it is not the same."""
    house_rules: HouseRules = HouseRules()  # noqa: RUF009 (it is a tuple)
    """Besides any that the variant has."""

    def terms(self, account: Account, opponent: Player | None) -> tuple[Terms, str | None]:
        """The terms, and the reason if they cannot be rated as was asked."""
        usual = account.preferences
        minutes, increment = usual.time, usual.inc
        if self.minutes is not None:
            minutes, increment = self.minutes, self.increment or 0
        clocks = {TimeControl(minutes, increment), self.odds or TimeControl(minutes, increment)}
        odds = self.odds if len(clocks) > 1 else None
        if odds and not (opponent and all(map(any, clocks))):
            raise UserError("Time odds are for a challenge, and give both sides a clock.")
        if any(each.minutes > MOST_MINUTES or each.increment > MOST_INCREMENT for each in clocks):
            raise UserError(
                f"A game has at most {MOST_MINUTES} minutes, and {MOST_INCREMENT} seconds a move."
            )
        if self.level and not (opponent and opponent.house):
            raise UserError("Only a house bot can be asked to play at a level.")
        variant = self.variant or (
            opponent.variants[0] if opponent and opponent.variants else CHESS
        )
        variant = variant.with_rules(self.house_rules)
        if variant.house_rules.same_value and not (opponent and opponent.bach):
            raise UserError('Only a house bot, such as AntiBach, can be asked for "samevalue".')
        fen = self.start_position(variant)
        if fen and GamePosition(variant, fen).outcome():
            raise UserError("The game is already over in that position.")
        bars = {
            "a guest is playing": account.guest or (opponent and opponent.account.guest),
            "it has house rules": variant.house_rules,
            "it is untimed": not (minutes or increment),
            "it has time odds": odds,
            "its start position was chosen": fen,
            "a level was chosen": self.level,
        }
        bar = next((why for why, holds in bars.items() if holds), None)
        rated = not bar and bool(usual.rated if self.rated is None else self.rated)
        terms = Terms(minutes, increment, rated, variant, fen, self.level, odds=odds)
        return terms, f"The game will be unrated, since {bar}." if bar and self.rated else None

    def start_position(self, variant: Variant) -> str | None:
        """The FEN in full, if a position was chosen."""
        if self.start is None:
            return None if self.fen is None else variant.check_fen(self.fen)
        if not variant.shuffled or self.fen is not None:
            raise UserError('"start" goes with chess960 or antichess960, and not with a FEN.')
        return variant.numbered_start(self.start)
