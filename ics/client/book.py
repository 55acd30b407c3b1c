"""Opening moves from a Polyglot book, which `connect` plays without asking the engine."""

import random
from pathlib import Path

import chess
import chess.polyglot

from ics.errors import UserError

CHOICES = ("weighted", "uniform", "best")
USUAL_MOVES = 20
SAMPLES = 200  # entries by which a book is told from another kind of file


class OpeningBook:
    def __init__(
        self,
        path: Path,
        moves: int = USUAL_MOVES,
        choice: str = CHOICES[0],
        rng: random.Random | None = None,
    ) -> None:
        self._moves, self._choice, self._rng = moves, choice, rng or random.Random()
        try:
            with path.open("rb"):
                size = path.stat().st_size
            if not size or size % chess.polyglot.ENTRY_STRUCT.size:
                raise UserError(f"{path} is not a Polyglot book: it is {size} bytes long")
            self._reader = chess.polyglot.open_reader(path)
        except OSError as error:
            raise UserError(f"cannot read {path}: {error.strerror}") from None
        count = len(self._reader)
        keys = [self._reader[index].key for index in range(0, count, count // SAMPLES + 1)]
        if keys != sorted(keys):
            self.close()
            raise UserError(f"{path} is not a Polyglot book: its entries are not in order")

    def close(self) -> None:
        self._reader.close()

    def move(self, board: chess.Board) -> chess.Move | None:
        """A legal move, unless the game has left the book. One of weight 0 is never played."""
        if board.fullmove_number > self._moves:
            return None
        entries = list(self._reader.find_all(board))
        if not entries:
            return None
        if self._choice == "best":
            return max(entries, key=lambda entry: entry.weight).move
        weights = [entry.weight for entry in entries] if self._choice == "weighted" else None
        return self._rng.choices(entries, weights)[0].move
