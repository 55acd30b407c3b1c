"""The moves of live games, written as one row for each group of commits, whatever their number.

To rewrite a game's own row after every move would cost more than the move itself. So that row is
written at the start, at the end, and when anything but a move changes it. In between, the log
holds a line for each move, `game move spent clock`, and recovery adds those to the row. A line
with only a game says that its row has been rewritten, and so already has the moves before.
"""

from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import islice, takewhile
from typing import NamedTuple

import chess

from ics.core.record import GameRecord, Ply

# The log is trimmed by rewriting the rows of games whose moves are oldest in it, a few at a time.
KEPT_GROUPS = 1200
REWRITES_IN_A_GROUP = 20


class LogPage(NamedTuple):
    number: int
    lines: str
    oldest_needed: int
    """The pages before this one can go."""
    logged: list[GameRecord]
    rewritten: list[int]


class MoveLog:
    def __init__(self) -> None:
        self._page = 0  # recovery leaves the log empty
        self._unlogged: dict[int, tuple[GameRecord, int]] = {}
        """By id, each game with moves to log, and the index of the first."""
        self._first_page: dict[int, tuple[GameRecord, int]] = {}
        """By id, each game with moves that are only in the log, and the page of the first."""

    def __len__(self) -> int:
        return len(self._unlogged)

    def add(self, record: GameRecord) -> None:
        if record.id not in self._unlogged:
            self._unlogged[record.id] = record, len(record.plies) - 1

    def overdue(self) -> list[GameRecord]:
        """The games whose rows should be rewritten now."""
        old = takewhile(lambda game: game[1] < self._page - KEPT_GROUPS, self._first_page.values())
        return [record for record, _ in islice(old, REWRITES_IN_A_GROUP)]

    def turn_page(self, rewritten: list[int], waiting: Container[int], *, moves: bool) -> LogPage:
        """What to commit together with the `rewritten` games' rows; with `moves`, the others'.

        A game that is `waiting` to be rewritten gets no line, which might not follow from its row.
        """
        lines, logged = [str(game_id) for game_id in rewritten], []
        for game_id in rewritten:
            self._unlogged.pop(game_id, None)
        if moves:
            for game_id, (record, first) in self._unlogged.items():
                if game_id not in waiting:
                    logged.append(record)
                    for move, spent, clock in record.plies[first:]:
                        lines.append(f"{game_id} {move.uci()} {spent} {clock}")
            self._unlogged = {}
        self._page += 1
        _, oldest = next(iter(self._first_page.values()), (None, self._page))
        return LogPage(self._page, "\n".join(lines), oldest, logged, rewritten)

    def note_committed(self, page: LogPage) -> None:
        for game_id in page.rewritten:
            self._first_page.pop(game_id, None)
        for record in page.logged:
            self._first_page.setdefault(record.id, (record, page.number))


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
