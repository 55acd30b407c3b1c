"""A venue where each game is a Dask task, referee and all, so no clock pays for the network."""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial

from ics.arena.entrants import Entrant
from ics.arena.referee import MatchRules
from ics.arena.standings import Fixture
from ics.arena.venue import Board, Played, play_elsewhere
from ics.cluster.workers import SOON, WorkerPool
from ics.drivers.packing import PackedProgram
from ics.errors import UserError, WorkLost
from ics.rules.variants import Variant
from ics.settings import ClusterSettings

log = logging.getLogger(__name__)


class ClusterVenue:
    def __init__(
        self,
        settings: ClusterSettings,
        entrants: Sequence[Entrant],
        variant: Variant,
        rules: MatchRules,
        most_boards: int | None,
    ) -> None:
        packed = {entrant: PackedProgram.pack(entrant.program) for entrant in entrants}
        self._work = partial(play_elsewhere, variant, rules, packed)
        self._workers = WorkerPool(settings, self._work)
        self._boards = asyncio.Semaphore(most_boards or 2**31)

    async def prepare(self) -> None:
        self._workers.start()
        while not self._workers.threads:
            if self._workers.fault:
                raise UserError(f"cluster: {self._workers.fault}")
            self._workers.ask_for_more()
            await asyncio.sleep(SOON)

    async def free_board(self) -> Board:
        await self._boards.acquire()
        await asyncio.sleep(0)  # for the last game to take its thread
        await self._workers.free_worker()
        return self._play

    async def close(self) -> None:
        await self._workers.close()

    async def _play(self, fixture: Fixture) -> Played:
        while True:
            try:
                played: Played = await self._workers.run("arena", partial(self._work, fixture))
                self._boards.release()
                return played
            except WorkLost as error:
                log.warning("cluster: game %d starts again (%s)", fixture.number, error)
