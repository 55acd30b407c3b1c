"""The opening book of losing chess, which bench/losing_book.py makes.

For each position's EPD, the file has the moves worth playing and their scores.
"""

import functools
import json
import math
import random
from pathlib import Path

from engine.boards import board_of
from engine.levels import FULL_STRENGTH
from engine.request import Answer, Request

SHIPPED = Path(__file__).with_name("book.json")
PLIES = 8
_TOLERANCE = 25  # a move that scores this much less is played e times less often

Book = dict[str, dict[str, int]]


@functools.cache
def read() -> Book:
    return dict(json.loads(SHIPPED.read_text(encoding="utf-8"))["positions"])


def write(path: Path, book: Book, made_by: str) -> None:
    body = ",\n".join(f'  "{epd}": {json.dumps(moves)}' for epd, moves in book.items())
    text = f'{{\n "made_by": {json.dumps(made_by)},\n "positions": {{\n{body}\n }}\n}}\n'
    path.write_text(text, encoding="utf-8")


def shares(scores: dict[str, int]) -> list[float]:
    """How often each move is played."""
    odds = [math.exp((score - max(scores.values())) / _TOLERANCE) for score in scores.values()]
    return [each / sum(odds) for each in odds]


def consult(request: Request, ply: int) -> Answer | None:
    """A move by its share, or without a seed the best. The lower half of the levels have none."""
    if ply >= PLIES or 2 * request.level <= FULL_STRENGTH:
        return None
    scores = read().get(board_of(request).epd())
    if not scores:
        return None
    if request.seed is None:
        move = max(scores, key=scores.__getitem__)
    else:
        move = random.Random(request.seed + ply).choices(list(scores), shares(scores))[0]
    return Answer(move, scores[move], None, depth=0, nodes=0, pv=(move,), seconds=0, source="book")
