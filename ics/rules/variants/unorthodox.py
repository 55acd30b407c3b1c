"""The variants in which the king is royal, but the moves or the aim are not those of chess."""

import re

import chess
import chess.variant

from ics.rules.boards import CrazyhouseBoard, LosersBoard
from ics.rules.outcome import Ending, Outcome
from ics.rules.variants.base import Category, LichessVariant, Variant


class Crazyhouse(Variant):
    name, title, aliases = "crazyhouse", "Crazyhouse", ("zh",)
    description = (
        "a piece that you take goes into your hand, a promoted one as a pawn. In place "
        "of a move you may drop one on an empty square, as N@f3 or P@e4, but no pawn on the first "
        'or last rank. There is no fifty-move rule. Also "zh".'
    )
    tip = "What you take is yours to drop on an empty square, as N@f3."
    board_class = CrazyhouseBoard
    opening_lines, fifty_move_rule = "chess", False
    categories = (Category.CRAZYHOUSE,)
    known_to_fics_clients, fics_letter = True, "z"
    lichess = LichessVariant("crazyhouse", "Crazyhouse")

    def pockets(self, board: chess.Board) -> tuple[str, str]:
        assert isinstance(board, CrazyhouseBoard)
        white, black = (str(board.pockets[color]).upper()[::-1] for color in chess.COLORS)
        return white, black

    def hides(self, fen: str | None) -> bool:
        return bool(fen and re.search(r"~|\[\w", fen))


class Atomic(Variant):
    name, title = "atomic", "Atomic"
    description = (
        "a capture explodes both pieces, and all but pawns on the squares around. Explode the "
        "other king, or mate it. A king cannot capture, and kings that touch cannot be checked."
    )
    tip = "A capture explodes the pieces around it, but for pawns. Explode the king to win."
    victory = "exploding the king"
    board_class = chess.variant.AtomicBoard
    categories = (Category.ATOMIC,)
    known_to_fics_clients, fics_letter = True, "x"
    lichess = LichessVariant("atomic", "Atomic")

    def outcome(self, board: chess.Board) -> Outcome | None:
        hopeless = board.is_insufficient_material()  # as even a rook may be
        return super().outcome(board) or (Outcome(Ending.NO_MATERIAL) if hopeless else None)


class Losers(Variant):
    name, title = "losers", "Losers"
    description = (
        "captures are compulsory, but check and castling are as in chess. You win by being mated "
        "or stalemated, or by losing all but your king."
    )
    tip = "Captures are compulsory. Win by being mated or stalemated, or left with a bare king."
    victory = "being checkmated"
    board_class = LosersBoard
    categories = (Category.LOSERS,)
    known_to_fics_clients, fics_letter = True, "L"

    def outcome(self, board: chess.Board) -> Outcome | None:
        if board.is_variant_end():
            return Outcome(Ending.ALL_GIVEN_AWAY, board.turn == board.is_variant_loss())
        if any(board.generate_legal_moves()):
            return None
        ending = Ending.VARIANT_LOSS if board.is_check() else Ending.WINNING_STALEMATE
        return Outcome(ending, not board.turn)


class ThreeCheck(Variant):
    name, title, aliases = "threecheck", "Three-check", ("3check", "three-check", "w25")
    description = 'chess, but the third check that you give wins at once. Also "3check".'
    summary = "the third check wins"
    tip = "Give three checks to win."
    victory = "giving the third check"
    board_class = chess.variant.ThreeCheckBoard
    opening_lines = "chess"
    categories = (Category.THREE_CHECK,)
    known_to_fics_clients = True
    rules, uci_names = name, ("3check", name)
    lichess = LichessVariant("threeCheck", "Three-check")

    def wire_name(self, minutes: int, increment: int) -> str:
        return "w25"  # ICC's word, and the one that both XBoard and PyChess know

    def checks(self, board: chess.Board) -> tuple[int, int]:
        assert isinstance(board, chess.variant.ThreeCheckBoard)
        return 3 - board.remaining_checks[chess.WHITE], 3 - board.remaining_checks[chess.BLACK]

    def hides(self, fen: str | None) -> bool:
        return bool(fen and "+" in fen and " 3+3 " not in fen)


class KingOfTheHill(Variant):
    name, title, aliases = "kingofthehill", "King of the Hill", ("koth",)
    description = "chess, but a king that reaches d4, d5, e4 or e5 wins at once."
    summary = "a king that reaches d4, d5, e4 or e5 wins"
    tip = "Bring your king to d4, d5, e4 or e5 to win."
    victory = "bringing the king to the centre"
    board_class = chess.variant.KingOfTheHillBoard
    opening_lines = "chess"
    categories = (Category.KING_OF_THE_HILL,)
    lichess = LichessVariant("kingOfTheHill", "King of the Hill")


class Horde(Variant):
    name, title = "horde", "Horde"
    description = (
        "White has 36 pawns and no king, and must mate. Black must take every white piece. A pawn "
        "on the first rank may step two squares, and cannot then be taken en passant."
    )
    summary = "White must mate, and Black take every piece"
    tip = "White wins by mate, and Black by taking every white piece."
    victory = "capturing the whole horde"
    board_class = chess.variant.HordeBoard
    categories = (Category.HORDE,)
    lichess = LichessVariant("horde", "Horde")


class RacingKings(Variant):
    name, title = "racingkings", "Racing Kings"
    description = (
        "no move may give check, and the first king on the eighth rank wins. If Black's arrives "
        "straight after White's, it is a draw."
    )
    summary = "no move may give check, and the first king on the eighth rank wins"
    tip = "Bring your king to the eighth rank to win. No move may give check."
    victory = "bringing the king to the eighth rank"
    board_class = chess.variant.RacingKingsBoard
    same_direction = True
    categories = (Category.RACING_KINGS,)
    lichess = LichessVariant("racingKings", "Racing Kings")
