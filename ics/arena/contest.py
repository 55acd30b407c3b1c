"""Schedules the games, and plays several at a time."""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import chess

from ics.arena.entrants import Entrant
from ics.arena.referee import Forfeit, Referee, Rules
from ics.arena.standings import Fixture, Standings
from ics.client.dialect import Limits
from ics.client.driver import Driver
from ics.client.failures import EngineFailure
from ics.client.record import Record
from ics.client.rules import Ending
from ics.core.variants import Variant
from ics.errors import UserError

# Left to themselves, some engines take every core, or play from a book of their own.
LEVEL_FIELD = {"Threads": "1", "OwnBook": "false"}
TERMINATIONS = {"time": "time forfeit", "illegal move": "rules infraction"}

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


def time_control(limits: Limits) -> str:
    if not (clock := limits.clock):
        return "-"
    period = f"{clock.period}/" if clock.period else ""
    return f"{period}{clock.mine:g}" + (f"+{clock.increment:g}" if clock.increment else "")


def new_record(fixture: Fixture) -> Record:
    white, black = time_control(fixture.white.limits), time_control(fixture.black.limits)
    clocks = {"WhiteTimeControl": white, "BlackTimeControl": black}
    return Record(
        fixture.opening,
        Event="chess-ics arena",
        Round=str(fixture.number),
        White=fixture.white.name,
        Black=fixture.black.name,
        **({"TimeControl": white} if white == black else clocks),
    )


class Contest:
    def __init__(
        self,
        standings: Standings,
        variant: Variant,
        rules: Rules,
        on_game: Callable[[Fixture, Ending, Record], None],
    ) -> None:
        self.standings, self.variant, self.rules, self.on_game = standings, variant, rules, on_game
        self._idle: dict[Entrant, list[Driver]] = defaultdict(list)
        self._drivers: list[Driver] = []

    async def run(self, fixtures: Iterator[Fixture], concurrency: int) -> None:
        """Play to the end, or until cancelled. No engine is left running."""
        try:
            for entrant in self.standings.entrants:
                await self._inspect(entrant)
            async with asyncio.TaskGroup() as boards:
                for _ in range(concurrency):
                    boards.create_task(self._play_in_turn(fixtures))
        except* (UserError, OSError) as errors:
            raise errors.exceptions[0] from None
        finally:
            await asyncio.gather(*(driver.close() for driver in self._drivers))

    async def _inspect(self, entrant: Entrant) -> None:
        """An engine that cannot even start is a mistake in the command, not a string of losses."""
        driver = self._take(entrant)
        try:
            await driver.new_game(self.variant)
        except EngineFailure as failure:
            raise UserError(failure.explain(entrant.name)) from None
        if entrant.limits.nodes and driver.protocol != "UCI":
            raise UserError(f"{entrant.name} speaks {driver.protocol}, which has no limit on nodes")
        self._idle[entrant].append(driver)

    def _take(self, entrant: Entrant) -> Driver:
        if self._idle[entrant]:
            return self._idle[entrant].pop()
        self._drivers.append(Driver(entrant.program, defaults=LEVEL_FIELD))
        return self._drivers[-1]

    async def _play_in_turn(self, fixtures: Iterator[Fixture]) -> None:
        while self.standings.passed is None and (fixture := next(fixtures, None)):
            record = new_record(fixture)
            drivers = {color: self._take(entrant) for color, entrant in fixture.sides.items()}
            ending = await Referee(record, fixture.sides, drivers, self.rules).play()
            for color, entrant in fixture.sides.items():
                self._idle[entrant].append(drivers[color])
            if isinstance(ending, Forfeit):
                record.tags["Termination"] = TERMINATIONS.get(ending.cause, "abandoned")
            elif ending.reason.endswith("adjudication"):
                record.tags["Termination"] = "adjudication"
            self.standings.add(fixture, ending)
            self.on_game(fixture, ending, record)
