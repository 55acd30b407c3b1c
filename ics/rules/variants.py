"""The variants. Each is one class, which is all that it takes to add one.

No code outside this package asks which variant it has: it asks the variant a question.
"""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

import chess
import chess.variant

from ics.errors import UserError
from ics.rules.outcome import WORDINGS, Ending, Outcome

FEN_FAULTS = {
    chess.Status.EMPTY_BOARD: "the board is empty",
    chess.Status.MISSING_KING: "a king is missing",
    chess.Status.TOO_MANY_KINGS: "there are too many kings",
    chess.Status.PAWNS_ON_BACKRANK: "a pawn stands on the first or last rank",
    chess.Status.TOO_MUCH_MATERIAL: "a side has too many pieces",
    chess.Status.OPPOSITE_CHECK: "the side that is not to move is in check",
    chess.Status.INVALID_CASTLING_RIGHTS: "the castling rights do not fit the kings and rooks",
    chess.Status.INVALID_EP_SQUARE: "no pawn has just passed the en passant square",
    chess.Status.IMPOSSIBLE_CHECK: "no move could have given this check",
}
HIGHEST_MOVE_NUMBER = 500  # XBoard indexes a fixed array by the ply
START_NUMBERS = range(960)
VARIANTS: dict[str, "Variant"] = {}
"""By the names that are stored."""
SPELLINGS: dict[str, "Variant"] = {}


class Category(StrEnum):
    POOL = "211"
    LIGHTNING = "lightning"
    BLITZ = "blitz"
    STANDARD = "standard"
    SUICIDE = "suicide"  # all losing chess
    WILD = "wild"  # Chess960


class LichessVariant(NamedTuple):
    key: str
    name: str


FROM_POSITION = LichessVariant("fromPosition", "From Position")


class Variant:
    """The defaults suit a variant that python-chess referees, and that is new to FICS clients."""

    name: str
    title: str
    aliases: Sequence[str] = ()
    description: str
    """For `help variants`."""
    summary = ""
    """What a player is told at the start, if the variant's word on the wire does not say it."""
    tip = ""
    """What a player is told beside the board, in a browser and in `play`."""
    victory = ""
    """Goes on from "White wins by", for a win by the variant's own rule."""
    board_class: type[chess.Board] = chess.Board
    shuffled = False
    """Whether each game starts from one of the 960 orders of the back rank."""
    chess960_castling = False
    categories: Sequence[Category] = ()
    """Those in which its games can be rated."""
    known_to_fics_clients = False
    fics_letter = "w"
    """In lists of games. Empty for that of the clock."""
    lichess: LichessVariant | None = None
    """None if lichess, and so any client of its API, has no such variant."""

    def __init_subclass__(cls) -> None:
        VARIANTS[cls.name] = variant = cls()
        SPELLINGS.update(dict.fromkeys((cls.name, *cls.aliases), variant))

    def __reduce__(self) -> tuple[Callable[[str], "Variant"], tuple[str]]:
        return find_variant, (self.name,)

    @property
    def uci_names(self) -> Sequence[str]:
        """The values of an engine's UCI_Variant that will do."""
        return (self.rules,)

    @property
    def xboard_name(self) -> str:
        return "fischerandom" if self.chess960_castling else str(self.board_class.xboard_variant)

    @property
    def pgn_name(self) -> str:
        return "Chess960" if self.chess960_castling else self.board_class.aliases[0]

    @property
    def rules(self) -> str:
        """The name under which an engine knows the moves and the endings."""
        return str(self.board_class.uci_variant)

    @property
    def usual(self) -> bool:
        """Whether it is the one that is meant when none is named."""
        return self is CHESS

    @property
    def orthodox(self) -> bool:
        """Whether the moves and the endings are those of chess, whatever the start."""
        return self.board_class is chess.Board

    @property
    def losing(self) -> bool:
        """Whether captures are compulsory, and the aim is to lose every piece."""
        return self.board_class.captures_compulsory

    def board(self, fen: str | None) -> chess.Board:
        return self.board_class(
            fen or self.board_class.starting_fen, chess960=self.chess960_castling
        )

    def numbered_start(self, number: int) -> str:
        """The FEN of a shuffled start, by its Chess960 number."""
        return self.board(chess.Board.from_chess960_pos(number).fen()).fen()

    def category(self, minutes: int, increment: int) -> Category:
        """That whose ratings are shown with its games."""
        return self.categories[0] if self.categories else Category.WILD

    def wire_name(self, minutes: int, increment: int) -> str:
        return self.name

    def outcome(self, board: chess.Board) -> Outcome | None:
        """The end that the position itself brings, whatever led to it."""
        if board.is_variant_end():
            if board.is_variant_draw():
                return Outcome(Ending.VARIANT_DRAW)
            return Outcome(Ending.VARIANT_LOSS, board.turn == board.is_variant_loss())
        if not any(board.generate_legal_moves()):
            mated = board.is_check()
            return Outcome(Ending.CHECKMATE, board.turn) if mated else Outcome(Ending.STALEMATE)
        if not (board.pawns | board.rooks | board.queens) and board.is_insufficient_material():
            return Outcome(Ending.NO_MATERIAL)
        return None

    def reason(self, outcome: Outcome, players: tuple[str, str] | None = None) -> str:
        """In the server's words if the players are named, White first; or else as said offline."""
        words, (white, black) = WORDINGS[outcome.ending], players or ("White", "Black")
        text = words.offline if words.offline and not players else words.on_the_server
        side, other = (white, black) if outcome.side == chess.WHITE else (black, white)
        return text.format(side=side, other=other, victory=self.victory)

    def check_fen(self, fen: str) -> str:
        """The FEN in full, if it is of a position that could arise in this variant."""
        try:
            board = self.board(fen.strip("\"' ") or "?")
        except ValueError as error:
            raise UserError(f"That is not a FEN: {str(error).partition(':')[0]}.") from None
        if status := board.status():
            faults = (text for fault, text in FEN_FAULTS.items() if status & fault)
            raise UserError(f"That position is impossible: {next(faults, 'it breaks a rule')}.")
        if board.fullmove_number > HIGHEST_MOVE_NUMBER or board.halfmove_clock > 150:
            raise UserError(
                f"A FEN's move number is at most {HIGHEST_MOVE_NUMBER}, and its ply count 150."
            )
        return board.fen()


class Chess(Variant):
    name, title = "chess", "Chess"
    description = "the usual game."
    categories = (Category.LIGHTNING, Category.BLITZ, Category.STANDARD, Category.POOL)
    known_to_fics_clients, fics_letter = True, ""
    uci_names = ("chess", "standard", "normal")
    lichess = LichessVariant("standard", "Standard")

    def category(self, minutes: int, increment: int) -> Category:
        if not (minutes or increment):  # never rated, but shown with this rating
            return Category.STANDARD
        thrice_expected = 3 * minutes + 2 * increment
        if thrice_expected < 3 * 3:
            return Category.LIGHTNING
        return Category.BLITZ if thrice_expected < 3 * 15 else Category.STANDARD

    def wire_name(self, minutes: int, increment: int) -> str:
        return self.category(minutes, increment).value if minutes or increment else "untimed"


class Chess960(Variant):
    name, title, aliases = "chess960", "Chess960", ("wild/fr", "fr", "fischerandom")
    description = (
        'also "wild fr". The back rank is shuffled. To castle, type O-O or O-O-O, or move the king '
        "onto its rook."
    )
    tip = "To castle, move the king onto its rook."
    categories = (Category.WILD,)
    shuffled = chess960_castling = known_to_fics_clients = True
    uci_names = Chess.uci_names
    lichess = LichessVariant("chess960", "Chess960")

    def wire_name(self, minutes: int, increment: int) -> str:
        return "wild/fr"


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
    categories = (Category.SUICIDE,)
    known_to_fics_clients, fics_letter = True, "S"

    def board(self, fen: str | None) -> chess.Board:
        board = super().board(fen)
        board.castling_rights = chess.BB_EMPTY
        return board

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
    description = 'also "giveaway". The same, but a side that is stalemated wins.'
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
    shuffled, lichess = True, None


class KingOfTheHill(Variant):
    name, title = "kingofthehill", "King of the Hill"
    description = "chess, but a king that reaches d4, d5, e4 or e5 wins at once. It is unrated."
    summary = "a king that reaches d4, d5, e4 or e5 wins"
    tip = "Bring your king to d4, d5, e4 or e5 to win."
    victory = "bringing the king to the centre"
    board_class = chess.variant.KingOfTheHillBoard
    lichess = LichessVariant("kingOfTheHill", "King of the Hill")


CHESS = VARIANTS["chess"]
VARIANT_HELP = f"{', '.join(VARIANTS)} (default: chess)"


def find_variant(word: str) -> Variant:
    if variant := SPELLINGS.get(word.strip().lower()):
        return variant
    raise UserError(f"there is no variant {word[:40]!r}; there are {', '.join(VARIANTS)}")


def variant_of(board: chess.Board) -> Variant:
    """Whose rules the board follows. Once its pieces are set up, antichess960 is antichess."""
    for variant in VARIANTS.values():
        if type(board) is variant.board_class and board.chess960 == variant.chess960_castling:
            return variant
    raise ValueError(f"{board.aliases[0]} is not played here")
