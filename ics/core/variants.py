"""A variant holds its start position, end conditions, rating category and wire name."""

import chess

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

    def board(self, fen: str | None) -> chess.Board:
        return chess.Board(fen or chess.STARTING_FEN)

    def category(self, minutes: int, increment: int) -> Category:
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


CHESS = Variant()
VARIANTS = {CHESS.name: CHESS}
