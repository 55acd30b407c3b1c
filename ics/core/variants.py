"""A variant holds its start position, end conditions, rating category and wire name."""

from collections.abc import Sequence

import chess
import chess.variant

from ics.core.outcome import Ending, Outcome
from ics.core.ratings import Category
from ics.errors import UserError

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


class Variant:
    """Ordinary chess. Another variant overrides what differs."""

    name = "chess"
    rules = "chess"
    """The name under which an engine knows the moves and the endings."""
    categories: Sequence[Category] = (
        Category.LIGHTNING,
        Category.BLITZ,
        Category.STANDARD,
        Category.POOL,
    )
    """Those in which its games can be rated."""
    summary = ""
    """What a player must be told, since the wire name does not say it."""
    shuffled = False
    """Whether each game starts from one of the 960 orders of the back rank."""

    def board(self, fen: str | None) -> chess.Board:
        return chess.Board(fen or chess.STARTING_FEN)

    def numbered_start(self, number: int) -> str:
        """The FEN of a shuffled start, by its Chess960 number."""
        return self.board(chess.Board.from_chess960_pos(number).fen()).fen()

    def category(self, minutes: int, increment: int) -> Category:
        if len(self.categories) == 1:
            return self.categories[0]
        if not (minutes or increment):  # never rated, but shown with this rating
            return Category.STANDARD
        thrice_expected = 3 * minutes + 2 * increment
        if thrice_expected < 3 * 3:
            return Category.LIGHTNING
        return Category.BLITZ if thrice_expected < 3 * 15 else Category.STANDARD

    def wire_name(self, minutes: int, increment: int) -> str:
        return self.category(minutes, increment).value if minutes or increment else "untimed"

    def outcome(self, board: chess.Board) -> Outcome | None:
        """The end that the position itself brings, whatever led to it."""
        if not any(board.generate_legal_moves()):
            mated = board.is_check()
            return Outcome(Ending.CHECKMATE, board.turn) if mated else Outcome(Ending.STALEMATE)
        if not (board.pawns | board.rooks | board.queens) and board.is_insufficient_material():
            return Outcome(Ending.NO_MATERIAL)
        return None

    def can_win(self, board: chess.Board, color: chess.Color) -> bool:
        return not board.has_insufficient_material(color)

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


class Chess960(Variant):
    name = "chess960"
    categories = (Category.WILD,)
    shuffled = True

    def board(self, fen: str | None) -> chess.Board:
        return chess.Board(fen or chess.STARTING_FEN, chess960=True)

    def wire_name(self, minutes: int, increment: int) -> str:
        return "wild/fr"


class Suicide(Variant):
    """Losing chess as FICS plays it."""

    name = rules = "suicide"
    categories = (Category.SUICIDE,)
    summary = "captures are compulsory, and in stalemate the side with fewer pieces wins"
    board_class: type[chess.Board] = chess.variant.SuicideBoard

    def board(self, fen: str | None) -> chess.Board:
        board = self.board_class(fen or chess.STARTING_FEN)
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

    name = rules = "antichess"
    summary = "captures are compulsory, and a side that is stalemated wins"
    board_class = chess.variant.AntichessBoard

    def stalemate(self, board: chess.Board) -> Outcome:
        return Outcome(Ending.WINNING_STALEMATE, not board.turn)


class Antichess960(Antichess):
    name = "antichess960"
    shuffled = True


CHESS, CHESS960 = Variant(), Chess960()
SUICIDE, ANTICHESS, ANTICHESS960 = Suicide(), Antichess(), Antichess960()
VARIANTS = {each.name: each for each in (CHESS, CHESS960, SUICIDE, ANTICHESS, ANTICHESS960)}
"""By the names that are stored."""
SPELLINGS = VARIANTS | {
    **dict.fromkeys(("wild/fr", "fr", "fischerandom"), CHESS960),
    **dict.fromkeys(("giveaway", "w26"), ANTICHESS),
}
START_NUMBERS = range(960)
