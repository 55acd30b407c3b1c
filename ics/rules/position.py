"""A board with its history, refereed by python-chess."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

import chess

from ics.rules import plain_moves
from ics.rules.outcome import Ending, Outcome
from ics.rules.variants import Variant

BLACK_VALUES = dict.fromkeys("-PNBRQKk", 0) | {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9}
WHITE_VALUES = {letter.swapcase(): value for letter, value in BLACK_VALUES.items()}
LETTERS = {None: "-"} | {kind: chess.piece_symbol(kind) for kind in chess.PIECE_TYPES}
QUIET_PLIES_TO_DRAW = 100
CHECKPOINT_PLIES = QUIET_PLIES_TO_DRAW  # so that no repetition reaches back past two

Castling = tuple[bool, bool, bool, bool]


@dataclass(slots=True)
class Diagram:
    """One position as it is shown, with the move that led to it."""

    squares: str
    """A letter or "-" for each of a1, b1, ... h8."""
    turn: chess.Color
    castling: Castling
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
    occurrence: int
    pockets: tuple[str, str] | None = None
    """White's and Black's pieces in hand, in capitals."""
    checks: tuple[int, int] | None = None
    """How many White and Black have given, where that counts."""

    def tallies(self) -> list[str]:
        """What a board in text must add to its squares."""
        if self.pockets:
            return [f"White holding: [{self.pockets[0]}]", f"Black holding: [{self.pockets[1]}]"]
        if self.checks:
            return [f"Checks given: White {self.checks[0]}, Black {self.checks[1]}"]
        return []


class GamePosition:
    """It keeps its moves, and of its earlier boards only one in a hundred.

    To keep all would take most of the server's memory, and with none a takeback would have to
    replay the whole game.
    """

    __slots__ = (
        "_checkpoints",
        "_fide",
        "_quick",
        "_seen",
        "board",
        "diagram",
        "fen",
        "moves",
        "variant",
    )

    def __init__(
        self,
        variant: Variant,
        fen: str | None,
        moves: Iterable[chess.Move] = (),
        *,
        fide: bool = False,
    ) -> None:
        """On FICS castling starts the count of fifty moves again. With `fide`, it does not."""
        self.variant, self.fen, self._fide = variant, fen, fide
        self._quick = variant.orthodox
        self.moves: list[chess.Move] = []
        self._checkpoints: list[tuple[chess.Board, Diagram, dict[Hashable, int]]] = []
        self._set_up()
        for move in moves:
            self.push(move)

    def _set_up(self) -> None:
        self.board = board = self.variant.board(self.fen)
        """Its move stack stays empty."""
        self._seen: dict[Hashable, int] = {}
        """Since the last move that cannot be undone."""
        squares = _squares(board)
        material = self._material(squares)
        self._show(squares, _castling(board), board.halfmove_clock, material, None, None)

    @property
    def plies(self) -> int:
        return len(self.moves)

    def plainly_allows(self, move: chess.Move) -> bool:
        """A quick test, which most legal moves pass and no illegal one does."""
        san = self.diagram.san
        return self._quick and plain_moves.is_legal(self.board, move, not san or san[-1] in "+#")

    def push(self, move: chess.Move) -> None:
        """Plays a legal move."""
        board, before, rights = self.board, self.diagram, self.board.castling_rights
        source, target, squares = move.from_square, move.to_square, before.squares
        piece, taken = squares[source], squares[target]
        san = plain_moves.play(board, move, piece, taken) if self._quick else None
        if san is None:
            # In some variants a capture can be undone, by a drop.
            for_good = board.is_irreversible(move)
            san = san_and_push(board, move)
            board.clear_stack()
            squares = _squares(board)
            material = self._material(squares)
            counts_afresh = not board.halfmove_clock or (san[0] == "O" and not self._fide)
        else:  # some ten times quicker than reading the board
            squares = f"{squares[:source]}-{squares[source + 1 :]}"
            squares = f"{squares[:target]}{piece}{squares[target + 1 :]}"
            material = before.material
            if taken != "-":
                material = material[0] - WHITE_VALUES[taken], material[1] - BLACK_VALUES[taken]
            for_good = counts_afresh = not board.halfmove_clock
        if for_good:
            self._seen = {}
        quiet_plies = 0 if counts_afresh else before.quiet_plies + 1
        self.moves.append(move)
        castling = before.castling if board.castling_rights == rights else _castling(board)
        self._show(squares, castling, quiet_plies, material, move, san)
        if not len(self.moves) % CHECKPOINT_PLIES:
            self._checkpoints.append((board.copy(stack=False), self.diagram, self._seen.copy()))

    def take_back(self, plies: int) -> None:
        kept = self.plies - plies
        del self._checkpoints[kept // CHECKPOINT_PLIES :]
        if self._checkpoints:
            board, self.diagram, seen = self._checkpoints[-1]
            self.board, self._seen = board.copy(stack=False), seen.copy()
        else:
            self._set_up()
        restored = len(self._checkpoints) * CHECKPOINT_PLIES
        again, self.moves = self.moves[restored:kept], self.moves[:restored]
        for move in again:
            self.push(move)

    def recent_history(self) -> tuple[str, list[chess.Move]]:
        """An earlier FEN and the moves since: all that bears on repetition and the 100 plies."""
        skipped = len(self._checkpoints) - 1
        if skipped < 1:
            return self.variant.board(self.fen).fen(), self.moves
        return self._checkpoints[skipped - 1][0].fen(), self.moves[skipped * CHECKPOINT_PLIES :]

    def outcome(self) -> Outcome | None:
        """The end of the game, if this is it. Mate outranks the draws by counting."""
        diagram, board = self.diagram, self.board
        calm = self._quick and diagram.san and diagram.san[-1] not in "+#"
        goes_on = calm and plain_moves.has_pawn_step(board)
        if not goes_on and (outcome := self.variant.outcome(board)):
            return outcome
        if diagram.occurrence >= 3:
            return Outcome(Ending.REPETITION)
        if diagram.quiet_plies >= QUIET_PLIES_TO_DRAW and self.variant.fifty_move_rule:
            return Outcome(Ending.HUNDRED_PLIES)
        return None

    def outcome_on_time(self) -> Outcome:
        """What it means that the side to move has run out of time."""
        hopeless = self.board.has_insufficient_material(not self.board.turn)
        return Outcome(
            Ending.TIME_AGAINST_NO_MATERIAL if hopeless else Ending.TIME, self.board.turn
        )

    def _show(
        self,
        squares: str,
        castling: Castling,
        quiet: int,
        material: tuple[int, int],
        move: chess.Move | None,
        san: str | None,
    ) -> None:
        board = self.board
        turn = board.turn
        file = None if board.ep_square is None else chess.square_file(board.ep_square)
        usable = file if file is not None and board.has_legal_en_passant() else None
        # A variant may have more to its positions, such as pieces in hand.
        key = (squares, turn, castling, usable) if self._quick else board.epd()
        seen = self._seen[key] = self._seen.get(key, 0) + 1
        number = board.fullmove_number
        self.diagram = Diagram(
            squares, turn, castling, file, quiet, number, material, move, san, key, seen
        )
        if not self._quick:
            self.diagram.pockets = self.variant.pockets(board)
            self.diagram.checks = self.variant.checks(board)

    def _material(self, squares: str) -> tuple[int, int]:
        white, black = self.variant.pockets(self.board) or ("", "")
        return (
            sum(map(WHITE_VALUES.__getitem__, squares + white)),
            sum(map(BLACK_VALUES.__getitem__, squares + black.lower())),
        )


def san_and_push(board: chess.Board, move: chess.Move) -> str:
    """As python-chess's, but a pawn's drop is P@e4, as FICS clients and engines write it."""
    san = board.san_and_push(move)
    return f"P{san}" if move.drop == chess.PAWN else san


def in_san(board: chess.Board, moves: Iterable[chess.Move], orthodox: bool) -> Iterator[str]:
    """Plays legal moves and names each, in half the time that a `GamePosition` would take."""
    for move in moves:
        piece, taken = board.piece_type_at(move.from_square), board.piece_type_at(move.to_square)
        san = orthodox and plain_moves.play(board, move, LETTERS[piece], LETTERS[taken])
        yield san or san_and_push(board, move)


def _squares(board: chess.Board) -> str:
    squares = ["-"] * 64
    for color in chess.COLORS:
        for kind in chess.PIECE_TYPES:
            letter = chess.piece_symbol(kind).upper() if color else chess.piece_symbol(kind)
            for square in chess.scan_reversed(board.pieces_mask(kind, color)):
                squares[square] = letter
    return "".join(squares)


def _castling(board: chess.Board) -> Castling:
    if not board.castling_rights:
        return False, False, False, False
    return (
        board.has_kingside_castling_rights(chess.WHITE),
        board.has_queenside_castling_rights(chess.WHITE),
        board.has_kingside_castling_rights(chess.BLACK),
        board.has_queenside_castling_rights(chess.BLACK),
    )
