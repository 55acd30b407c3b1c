"""A game as it is played, and its PGN."""

import textwrap
from datetime import datetime
from pathlib import Path

import chess

from ics.client.dialect import MATE, Reply
from ics.client.rules import pgn_name, variant_of
from ics.core.variants import CHESS
from ics.errors import UserError
from ics.formats import printable


def describe_score(score: int) -> str:
    """Pawns, as in +0.35, or moves to mate, as in -M4."""
    if abs(score) > MATE - 1000:
        return f"{'+' if score > 0 else '-'}M{abs(MATE - abs(score))}"
    return f"{score / 100:+.2f}"


def describe_thought(reply: Reply) -> str:
    """Score, depth and time, as match runners write them: +0.35/12 0.204s."""
    score = "" if reply.score is None else f"{describe_score(reply.score)}/{reply.depth or 0} "
    return f"{score}{reply.seconds:.3f}s"


class Record:
    """Each move is put into words as it is played. To export a whole game with python-chess would
    hold up the other games of a match for some 30 ms, while their clocks run.
    """

    def __init__(self, start: chess.Board, **tags: str) -> None:
        self.board = start.root()
        self.tags = {
            "Event": "?",
            "Site": "?",
            "Date": f"{datetime.now().astimezone():%Y.%m.%d}",
            "Round": "-",
            "White": "?",
            "Black": "?",
            "Result": "*",
            **tags,
        }
        self._moves: list[tuple[str, str, str]] = []  # number, SAN, comment
        self.go_to(start)

    def go_to(self, board: chess.Board) -> None:
        """Take on the board's game, and keep the comments on the moves that it shares."""
        if board.root() != self.board.root():
            self.board, self._moves = board.root(), []
        while self.board.move_stack != board.move_stack[: len(self._moves)]:
            self.pop()
        for move in board.move_stack[len(self._moves) :]:
            self.push(move)

    def push(self, move: chess.Move, comment: str = "") -> str:
        """Play a legal move, and return it in SAN."""
        number = f"{self.board.fullmove_number}{'.' if self.board.turn else '...'}"
        san = self.board.san_and_push(move)
        self._moves.append((number, san, comment))
        return san

    def pop(self) -> None:
        self.board.pop()
        self._moves.pop()

    def pgn(self, result: str, reason: str) -> str:
        words: list[str] = []
        for number, san, comment in self._moves:
            if not number.endswith("...") or not words or words[-1].endswith("}"):
                words.append(number)
            words += [san, braced(comment)] if comment else [san]
        # A comment stays on one line: a line that began with its % would be skipped.
        text = " ".join(word.replace(" ", "\0") for word in (*words, braced(reason), result))
        lines = textwrap.wrap(text, 79, break_long_words=False, break_on_hyphens=False)
        values = self.tags | {"Result": result}
        fen, variant = self.board.root().fen(), variant_of(self.board)
        if variant is not CHESS:
            values["Variant"] = pgn_name(variant)
        if variant is not CHESS or fen != chess.STARTING_FEN:
            values |= {"SetUp": "1", "FEN": fen}
        tags = [f'[{name} "{quoted(value)}"]' for name, value in values.items()]
        return "\n".join([*tags, "", *lines, "", ""]).replace("\0", " ")


def braced(comment: str) -> str:
    return "{" + printable(comment).replace("{", "(").replace("}", ")") + "}"


def quoted(tag: str) -> str:
    return printable(tag).replace("\\", "\\\\").replace('"', '\\"')


def append_pgn(path: Path, text: str) -> None:
    """Add to the file, which is closed between games so that it can be read or moved."""
    try:
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
