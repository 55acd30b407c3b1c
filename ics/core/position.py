"""A board with its history, refereed by python-chess."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import chess

from ics.core.outcome import Ending, Outcome
from ics.core.terms import Terms

PIECE_VALUES = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9}
QUIET_PLIES_TO_DRAW = 100


class Diagram(NamedTuple):
    """One position as it is shown, with the move that led to it."""

    squares: str
    """A letter or "-" for each of a1, b1, ... h8."""
    turn: chess.Color
    castling: tuple[bool, bool, bool, bool]
    """White short, White long, Black short, Black long."""
    double_step_file: int | None
    quiet_plies: int
    """Plies since a pawn move, a capture or castling."""
    move_number: int
    material: tuple[int, int]
    """White's, then Black's."""
    last_move: chess.Move | None
    san: str | None
    key: Hashable
    """Equal for positions that count as a repetition."""


class Position:
    __slots__ = ("_seen", "board", "diagrams", "variant")

    def __init__(self, terms: Terms, moves: Iterable[chess.Move] = ()) -> None:
        self.variant = terms.variant
        self.board = board = terms.variant.board(terms.fen)
        self.diagrams: list[Diagram] = []
        self._seen: Counter[Hashable] = Counter()
        squares = _squares(board)
        self._add(squares, _castling(board), board.halfmove_clock, _material(squares), None, None)
        for move in moves:
            self.push(move)

    @property
    def diagram(self) -> Diagram:
        return self.diagrams[-1]

    @property
    def plies(self) -> int:
        return len(self.diagrams) - 1

    def push(self, move: chess.Move) -> None:
        """Plays a legal move."""
        board, before, rights = self.board, self.diagrams[-1], self.board.castling_rights
        source, target = move.from_square, move.to_square
        piece = before.squares[source]
        san = board.san_and_push(move)
        castles, captures, pawn = san[0] == "O", "x" in san, piece in "Pp"
        if castles or move.promotion or (captures and before.squares[target] == "-"):
            squares = _squares(board)
        else:  # the usual case, some ten times quicker than reading the board
            squares = before.squares[:source] + "-" + before.squares[source + 1 :]
            squares = squares[:target] + piece + squares[target + 1 :]
        self._add(
            squares,
            before.castling if board.castling_rights == rights else _castling(board),
            0 if pawn or captures or castles else before.quiet_plies + 1,
            _material(squares) if captures or move.promotion else before.material,
            move,
            san,
        )

    def pop(self) -> None:
        self.board.pop()
        self._seen[self.diagrams.pop().key] -= 1

    def outcome(self) -> Outcome | None:
        """The end of the game, if this is it. Mate outranks the draws by counting."""
        if outcome := self.variant.outcome(self.board):
            return outcome
        diagram = self.diagrams[-1]
        if self._seen[diagram.key] >= 3:
            return Outcome(Ending.REPETITION)
        if diagram.quiet_plies >= QUIET_PLIES_TO_DRAW:
            return Outcome(Ending.HUNDRED_PLIES)
        return None

    def _add(
        self,
        squares: str,
        castling: tuple[bool, bool, bool, bool],
        quiet_plies: int,
        material: tuple[int, int],
        move: chess.Move | None,
        san: str | None,
    ) -> None:
        board, passed = self.board, self.board.ep_square
        file = None if passed is None else chess.square_file(passed)
        usable = file if file is not None and board.has_legal_en_passant() else None
        key = (squares, board.turn, castling, usable)
        self._seen[key] += 1
        number = board.fullmove_number
        self.diagrams.append(
            Diagram(
                squares, board.turn, castling, file, quiet_plies, number, material, move, san, key
            )
        )


def _squares(board: chess.Board) -> str:
    squares = ["-"] * 64
    for square, piece in board.piece_map().items():
        squares[square] = piece.symbol()
    return "".join(squares)


def _castling(board: chess.Board) -> tuple[bool, bool, bool, bool]:
    return (
        board.has_kingside_castling_rights(chess.WHITE),
        board.has_queenside_castling_rights(chess.WHITE),
        board.has_kingside_castling_rights(chess.BLACK),
        board.has_queenside_castling_rights(chess.BLACK),
    )


def _material(squares: str) -> tuple[int, int]:
    return (
        sum(squares.count(piece.upper()) * value for piece, value in PIECE_VALUES.items()),
        sum(squares.count(piece) * value for piece, value in PIECE_VALUES.items()),
    )
