"""Where games are played. Here: between processes on this machine."""

import asyncio
import functools
import sys
import tempfile
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from ics.arena.entrants import Entrant
from ics.arena.referee import MatchRules, Referee, Verdict
from ics.arena.standings import Fixture
from ics.drivers.driver import Driver
from ics.drivers.failures import EngineFailure
from ics.drivers.packing import PackedProgram
from ics.drivers.protocol import Limits
from ics.errors import UserError
from ics.rules.pgn import termination
from ics.rules.scoresheet import Scoresheet
from ics.rules.variants import Variant

# Left to themselves, some engines take every core, or play from a book of their own.
LEVEL_FIELD = {"Threads": "1", "OwnBook": "false"}

Played = tuple[Verdict, Scoresheet]
Board = Callable[[Fixture], Awaitable[Played]]


class Venue(Protocol):
    async def prepare(self) -> None:
        """Raises UserError if no game could be played."""

    async def free_board(self) -> Board:
        """Waits for one. It is the caller's for one game."""

    async def close(self) -> None:
        """No engine is left running."""


class LocalVenue:
    def __init__(
        self, entrants: Sequence[Entrant], variant: Variant, rules: MatchRules, boards: int
    ) -> None:
        self._entrants, self._variant, self._rules = entrants, variant, rules
        self._boards = asyncio.Semaphore(boards)
        self._idle: dict[Entrant, list[Driver]] = defaultdict(list)
        self._drivers: list[Driver] = []
        self._warn = functools.cache(lambda text: print(text, file=sys.stderr, flush=True))  # once

    async def prepare(self) -> None:
        for entrant in self._entrants:
            await self._inspect(entrant)

    async def free_board(self) -> Board:
        await self._boards.acquire()
        return self._play

    async def close(self) -> None:
        await asyncio.gather(*(driver.close() for driver in self._drivers))

    async def _inspect(self, entrant: Entrant) -> None:
        """An engine that cannot even start is a mistake in the command, not a string of losses."""
        driver = self._take(entrant)
        try:
            await driver.new_game(self._variant)
        except EngineFailure as failure:
            raise UserError(failure.explain(entrant.name)) from None
        driver.check_limits(entrant.limits)
        self._idle[entrant].append(driver)

    def _take(self, entrant: Entrant) -> Driver:
        if self._idle[entrant]:
            return self._idle[entrant].pop()
        self._drivers.append(Driver(entrant.program, defaults=LEVEL_FIELD, warn=self._warn))
        return self._drivers[-1]

    async def _play(self, fixture: Fixture) -> Played:
        record = new_record(fixture)
        drivers = {color: self._take(entrant) for color, entrant in fixture.sides.items()}
        verdict = await Referee(record, fixture.sides, drivers, self._rules).play()
        result, reason = verdict.outcome.result, self._variant.reason(verdict.outcome)
        for color, entrant in fixture.sides.items():
            drivers[color].end_game(record.board, result, reason)
            self._idle[entrant].append(drivers[color])
        if (how := termination(verdict.outcome)) != "normal":
            record.tags["Termination"] = how
        self._boards.release()
        return verdict, record


async def play_elsewhere(
    variant: Variant,
    rules: MatchRules,
    packed: dict[Entrant, PackedProgram],
    fixture: Fixture | None = None,
) -> Played | None:
    """On a cluster's worker. Without a fixture, it only shows that every player can start there."""
    with tempfile.TemporaryDirectory(prefix="chess-ics-", ignore_cleanup_errors=True) as scratch:
        here = {who: replace(who, program=packed[who].unpack(Path(scratch))) for who in packed}
        venue = LocalVenue(list(here.values()), variant, rules, 1)
        try:
            if fixture is None:
                await venue.prepare()
                return None
            fixture = replace(fixture, white=here[fixture.white], black=here[fixture.black])
            played = await (await venue.free_board())(fixture)
        finally:
            await venue.close()
    if played[0].forfeit:  # when a machine shuts down, the engines may go before their worker
        await asyncio.sleep(1)
    return played


def time_control(limits: Limits) -> str:
    if not (clock := limits.clock):
        return "-"
    period = f"{clock.period}/" if clock.period else ""
    base = clock.mine if clock.base is None else clock.base
    return f"{period}{base:g}" + (f"+{clock.increment:g}" if clock.increment else "")


def new_record(fixture: Fixture) -> Scoresheet:
    white, black = time_control(fixture.white.limits), time_control(fixture.black.limits)
    clocks = {"WhiteTimeControl": white, "BlackTimeControl": black}
    return Scoresheet(
        fixture.opening,
        Event="chess-ics arena",
        Round=str(fixture.number),
        White=fixture.white.name,
        Black=fixture.black.name,
        **({"TimeControl": white} if white == black else clocks),
    )
