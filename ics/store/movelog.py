"""The moves of live games, written as one row for each group of commits, whatever their number.

To rewrite a game's own row after every move would cost more than the move itself. So that row is
written at the start, at the end, and when anything but a move changes it. In between, the log
holds a line for each move, `game move spent clock`, and recovery adds those to the row. A line
with only a game says that its row has been rewritten, and so already has the moves before.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice, takewhile
from typing import NamedTuple

import chess

from ics.core.record import GameRecord, Ply

# The log is trimmed by rewriting the rows of games whose moves are oldest in it, a few at a time.
KEPT_GROUPS = 1200
REWRITES_IN_A_GROUP = 20


class Page(NamedTuple):
    number: int
    lines: str
    oldest_needed: int
    """The pages before this one can go."""


class MoveLog:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._page = 1  # recovery leaves the log empty
        self._first_page: dict[GameRecord, int] = {}
        """For each game with moves that are only in the log. Oldest first."""

    def __len__(self) -> int:
        return len(self._lines)

    def add(self, record: GameRecord) -> None:
        move, spent, clock = record.plies[-1]
        self._lines.append(f"{record.id} {move.uci()} {spent} {clock}")
        self._first_page.setdefault(record, self._page)

    def overdue(self) -> list[GameRecord]:
        """The games whose rows should be rewritten now."""
        old = takewhile(lambda game: game[1] < self._page - KEPT_GROUPS, self._first_page.items())
        return [record for record, _ in islice(old, REWRITES_IN_A_GROUP)]

    def turn_page(self, rewritten: Iterable[GameRecord]) -> Page | None:
        """What to commit together with those games' rows."""
        self._lines += [str(r.id) for r in rewritten if self._first_page.pop(r, None)]
        if not self._lines:
            return None
        oldest = next(iter(self._first_page.values()), self._page)
        page = Page(self._page, "\n".join(self._lines), oldest)
        self._lines, self._page = [], self._page + 1
        return page


def logged_plies(pages: Iterable[str]) -> defaultdict[int, list[Ply]]:
    """By game id, the plies that came after the game's row was last written."""
    plies: defaultdict[int, list[Ply]] = defaultdict(list)
    for game, *ply in (line.split() for page in pages for line in page.splitlines()):
        if ply:
            plies[int(game)].append(Ply(chess.Move.from_uci(ply[0]), int(ply[1]), int(ply[2])))
        else:
            plies[int(game)].clear()
    return plies


def catch_up(record: GameRecord, plies: Iterable[Ply]) -> None:
    first_mover = record.terms.variant.board(record.terms.fen).turn
    for ply in plies:
        record.clocks[first_mover != len(record.plies) % 2] = ply.clock
        record.plies.append(ply)
