"""Schedules the games, and plays as many at a time as the venue has boards."""

import asyncio
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

import chess

from ics.arena.entrants import Entrant
from ics.arena.referee import Verdict
from ics.arena.standings import Fixture, Standings
from ics.arena.venue import Board, Venue
from ics.errors import UserError
from ics.rules.scoresheet import Scoresheet

Pairing = tuple[Entrant, Entrant]


def pairings(entrants: Sequence[Entrant], gauntlet: bool) -> list[Pairing]:
    everyone = itertools.combinations(entrants, 2)
    return [pairing for pairing in everyone if not gauntlet or pairing[0] is entrants[0]]


def schedule(
    meetings: Sequence[Pairing], openings: Iterable[chess.Board], games: int
) -> Iterator[Fixture]:
    """Everyone plays each opening with both colours before the next, so a stop is always fair."""
    numbers = itertools.count(1)
    for index, opening in zip(range(games // 2), openings, strict=False):
        for pairing in meetings:
            for white, black in (pairing, pairing[::-1]):
                yield Fixture(next(numbers), white, black, index, opening)


class Contest:
    def __init__(
        self,
        standings: Standings,
        venue: Venue,
        on_game: Callable[[Fixture, Verdict, Scoresheet], None],
    ) -> None:
        self.standings, self.venue, self.on_game = standings, venue, on_game

    async def run(self, fixtures: Iterator[Fixture]) -> None:
        """Play to the end, or until cancelled. No engine is left running."""
        try:
            await self.venue.prepare()
            async with asyncio.TaskGroup() as games:
                for fixture in fixtures:
                    board = await self.venue.free_board()
                    if self.standings.passed is not None:
                        break
                    games.create_task(self._play(board, fixture))
        except* (UserError, OSError) as errors:
            raise errors.exceptions[0] from None
        finally:
            await self.venue.close()

    async def _play(self, board: Board, fixture: Fixture) -> None:
        verdict, record = await board(fixture)
        self.standings.add(fixture, verdict)
        self.on_game(fixture, verdict, record)
