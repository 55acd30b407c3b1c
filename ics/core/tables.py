"""The numbered places at which games are played and examined."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from ics.core.examination import Examination
    from ics.core.game import Game

Table: TypeAlias = "Game | Examination"


class Tables:
    def __init__(self) -> None:
        self._tables: dict[int, Table] = {}
        self._vacant: list[int] = []

    def __iter__(self) -> Iterator[Table]:
        return iter([self._tables[number] for number in sorted(self._tables)])

    def get(self, number: int) -> Table | None:
        return self._tables.get(number)

    def lowest_free(self) -> int:
        return self._vacant[0] if self._vacant else len(self._tables) + 1

    def add(self, table: Table) -> None:
        """Takes a table that was numbered by `lowest_free`."""
        if self._vacant:
            heapq.heappop(self._vacant)
        self._tables[table.number] = table

    def remove(self, table: Table) -> None:
        del self._tables[table.number]
        heapq.heappush(self._vacant, table.number)
