"""Losing chess, with and without house rules."""

import functools
from collections.abc import Sequence
from random import Random

import chess
import chess.variant

from ics.rules import starts
from ics.rules.house_rules import RULED_BOARDS, HouseRules
from ics.rules.outcome import Ending, Outcome
from ics.rules.variants.base import Category, LichessVariant, Variant


class Suicide(Variant):
    """Losing chess as FICS plays it."""

    name, title = "suicide", "Suicide"
    description = (
        "losing chess. Captures are compulsory, there is no check or castling, a pawn may become a "
        "king, and whoever loses every piece wins. In stalemate, the side with fewer pieces wins."
    )
    summary = "captures are compulsory, and in stalemate the side with fewer pieces wins"
    tip = f"Lose all your pieces to win: {summary}."
    board_class: type[chess.Board] = chess.variant.SuicideBoard
    opening_lines = "losing"
    categories: Sequence[Category] = (Category.SUICIDE,)
    known_to_fics_clients, fics_letter = True, "S"
    takes_house_rules = True

    def with_rules(self, rules: HouseRules) -> Variant:
        return _under_house_rules(self.plain, self.house_rules.and_also(rules)) if rules else self

    def board(self, fen: str | None) -> chess.Board:
        board = super().board(fen)
        board.castling_rights = chess.BB_EMPTY
        return board

    def deal(self, rng: Random) -> str | None:
        scramble = self.house_rules.scramble
        return starts.SCRAMBLES[scramble][1](rng) if scramble else super().deal(rng)

    def category(self, minutes: int, increment: int) -> Category:
        return Category.SUICIDE

    def wire_name(self, minutes: int, increment: int) -> str:
        return "suicide"  # for every kind of losing chess: any other word is fatal to PyChess

    def outcome(self, board: chess.Board) -> Outcome | None:
        for color in (board.turn, not board.turn):
            if not board.occupied_co[color]:
                return Outcome(Ending.ALL_GIVEN_AWAY, not color)
        if not any(board.generate_pseudo_legal_moves()):
            return self.stalemate(board)
        return Outcome(Ending.OPPOSITE_BISHOPS) if board.is_insufficient_material() else None

    def stalemate(self, board: chess.Board) -> Outcome:
        white, black = (chess.popcount(board.occupied_co[color]) for color in chess.COLORS)
        if white == black:
            return Outcome(Ending.STALEMATE_WITH_EQUAL_PIECES)
        return Outcome(Ending.STALEMATE_WITH_FEWER_PIECES, white > black)


class Antichess(Suicide):
    """Losing chess as the rest of the world plays it."""

    name, title = "antichess", "Antichess"
    aliases: Sequence[str] = ("giveaway", "w26")
    description = 'as suicide, but a side that is stalemated wins. Also "giveaway".'
    summary = "captures are compulsory, and a side that is stalemated wins"
    tip = f"Lose all your pieces to win: {summary}."
    board_class = chess.variant.AntichessBoard
    # Giveaway is antichess with castling, and our FEN gives no right to that.
    uci_names, xboard_name = ("antichess", "giveaway"), "giveaway"
    lichess: LichessVariant | None = LichessVariant("antichess", "Antichess")

    def stalemate(self, board: chess.Board) -> Outcome:
        return Outcome(Ending.WINNING_STALEMATE, not board.turn)


class Antichess960(Antichess):
    name, title = "antichess960", "Antichess960"
    aliases = ()
    description = "antichess, with the back rank shuffled."
    shuffled, dealt, lichess = True, True, None


@functools.cache
def _under_house_rules(plain: Variant, rules: HouseRules) -> Variant:
    ruled = type(plain)()
    ruled.house_rules, ruled.categories, ruled.lichess = rules, (), None
    ruled.name, ruled.title = f"{plain.name} {rules}", f"{plain.title} ({rules})"
    ruled.summary = f"{plain.summary}; {rules.summary}"
    ruled.tip = f"{plain.tip} Here {rules.summary}."
    if rules.of_the_moves:
        ruled.board_class = RULED_BOARDS[plain.board_class, rules.of_the_moves]
        ruled.known_to_fics_clients, ruled.opening_lines = False, ""
    if rules.scramble:
        ruled.shuffled, ruled.dealt, ruled.any_material = False, True, True
    return ruled
