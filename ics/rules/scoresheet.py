"""A game as `arena`, `play` and `connect` keep it, and the positions that one can start from."""

import itertools
import re
from datetime import datetime

import chess

from ics.rules.pgn import PgnWriter
from ics.rules.position import Diagram, GamePosition
from ics.rules.variants import CHESS, Variant, variant_of

CHECKS = re.compile(r"\+?[0-9]\+[0-9]")
"""In three-check's FEN: those left, before the counters; or after them, as +0+0, those given."""


class Scoresheet:
    """It counts fifty moves as FIDE does. Its `board` has the whole game, as engines need it."""

    def __init__(self, start: chess.Board, **tags: str) -> None:
        self.tags = {"Date": f"{datetime.now().astimezone():%Y.%m.%d}", **tags}
        self._set_up(start.root())
        self.go_to(start)

    def _set_up(self, root: chess.Board) -> None:
        self.board, self.variant = root, variant_of(root)
        self.position = GamePosition(self.variant, root.fen(), fide=True)
        self._moves: list[tuple[Diagram, str]] = []

    def go_to(self, board: chess.Board) -> None:
        """Takes on the board's game, and keeps the comments on the moves that it shares."""
        if board.root() != self.board.root():
            self._set_up(board.root())
        while self.board.move_stack != board.move_stack[: len(self._moves)]:
            self.pop()
        for move in board.move_stack[len(self._moves) :]:
            self.push(move)

    def push(self, move: chess.Move, comment: str = "") -> str:
        """Plays a legal move, and returns it in SAN."""
        self.board.push(move)
        self.position.push(move)
        self._moves.append((self.position.diagram, comment))
        return self.position.diagram.san or ""

    def pop(self) -> None:
        self.board.pop()
        self.position.take_back(1)
        self._moves.pop()

    def pgn(self, result: str, reason: str) -> str:
        usual_start = self.variant.usual and self.position.fen == chess.STARTING_FEN
        writer = PgnWriter(self.variant, None if usual_start else self.position.fen, self.tags)
        for diagram, comment in self._moves:
            writer.add_move(diagram.san or "", comment)
        return writer.finish(result, reason)


class GameOver(ValueError):
    def __init__(self) -> None:
        super().__init__("the game is already over")


def playable(board: chess.Board, variant: Variant) -> chess.Board:
    """The board, if a game can go on from it. Otherwise raises ValueError."""
    if (found := variant_of(board)) is not variant_of(variant.board(None)):
        raise ValueError(f"this is {found.name}, not {variant.name}")
    if not all(board.move_stack):
        raise ValueError("a side passes")
    if status := variant.faults(board):
        raise ValueError(f"impossible position: {str(status.name).lower().replace('_', ' ')}")
    if Scoresheet(board).position.outcome():
        raise GameOver
    return board


def set_up(line: str, variant: Variant) -> chess.Board:
    """From a FEN or an EPD line, without any right to castle that its pieces rule out."""
    fields = re.sub(r'"[^"]*"|[;,]', " ", line).split()
    if not fields or fields[0].count("/") < 7:
        raise ValueError("expected a FEN or an EPD position")
    checks = [field for field in fields[4:7] if CHECKS.fullmatch(field)][:1]
    fields = [field for field in fields if field not in checks]
    counters = list(itertools.takewhile(str.isdecimal, fields[4:6]))
    operations = fields[4 + len(counters) :]
    if operations[:1] == ["moves"]:
        raise ValueError("moves cannot follow a FEN; write them as PGN, under a FEN tag")
    operands = dict(itertools.pairwise(operations))
    counters += [operands.get("hmvc", "0"), operands.get("fmvn", "1")][len(counters) :]
    counters.insert(2 if checks and checks[0][0] == "+" else 0, "".join(checks))
    board = variant.board(" ".join(fields[:4] + counters if len(fields) >= 4 else fields))
    kept, as_chess960 = board.clean_castling_rights(), board.copy()
    as_chess960.chess960 = True
    for rank in chess.BB_RANK_1, chess.BB_RANK_8:
        # One stale right is common in studies. Two that suit Chess960 are no accident.
        rights = as_chess960.clean_castling_rights() & rank
        if rights & ~kept and (rights.bit_count() == 2 or fields[2].strip("KQkq")):
            raise ValueError(f"these castling rights are those of chess960, not {variant.name}")
    board.castling_rights = kept
    return board


def read_start(line: str, variant: Variant = CHESS) -> chess.Board:
    """A FEN or an EPD line from which a game can go on. Raises ValueError."""
    if len(line.split(maxsplit=3)) < 4:
        raise ValueError("expected a FEN or an EPD position")
    return playable(set_up(line, variant), variant)
