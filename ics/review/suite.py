"""Reads test positions in EPD: each has best moves (`bm`), or moves to avoid (`am`)."""

import re
from typing import NamedTuple

import chess

from ics.errors import UserError
from ics.rules.notation import parse_move
from ics.rules.scoresheet import read_start
from ics.rules.variants import Variant, find_variant

OPERATION = re.compile(r'(?<![^\s;])([A-Za-z]\w{0,14})\s+(?:"([^"]*)"|([^;]*))')
LONGEST_LINE = 4000


class Problem(NamedTuple):
    name: str
    board: chess.Board
    best: list[chess.Move]
    avoid: list[chess.Move]

    def is_solved_by(self, move: chess.Move | None) -> bool:
        return move is not None and move not in self.avoid and (move in self.best or not self.best)

    @property
    def wanted(self) -> str:
        sans = " ".join(map(self.board.san, self.best or self.avoid))
        return sans if self.best else f"not {sans}"


def read_problem(line: str, variant: Variant) -> Problem:
    """Raises ValueError. An operation `variant` overrides the one given."""
    if len(line) > LONGEST_LINE:
        raise ValueError(f"the line is over {LONGEST_LINE} characters")
    rest = "".join(line.split(maxsplit=4)[4:])
    operations = {code: quoted or plain for code, quoted, plain in OPERATION.findall(rest)}
    try:
        board = read_start(line, find_variant(operations.get("variant", variant.name)))
        best, avoid = (
            [parse_move(board, word) for word in operations.get(code, "").replace(",", " ").split()]
            for code in ("bm", "am")
        )
    except UserError as error:
        raise ValueError(str(error)) from None
    if not (best or avoid):
        raise ValueError("it has neither bm nor am")
    return Problem(operations.get("id", "").strip(), board, best, avoid)
