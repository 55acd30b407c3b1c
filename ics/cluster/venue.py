"""A venue whose boards are the threads of the cluster's workers.

A whole game is played and refereed on one worker, so the network is never on a player's clock.
"""

import asyncio
import logging
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ics.arena.entrants import Entrant
from ics.arena.referee import MatchRules
from ics.arena.standings import Fixture
from ics.arena.venue import Board, LocalVenue, Played
from ics.cluster.network import Unreachable
from ics.cluster.programs import PackedProgram
from ics.cluster.workers import Worker, WorkerPool
from ics.errors import UserError
from ics.rules.variants import Variant
from ics.settings import ClusterSettings

log = logging.getLogger(__name__)

# In seconds.
SILENCE = 15  # after which a worker is given up. Nobody is waiting, and its games start over.
FORFEIT_DELAY = 1


class WorkerGames:
    """The service on a worker."""

    def __init__(
        self,
        entrants: Sequence[tuple[Entrant, PackedProgram]],
        variant: Variant,
        rules: MatchRules,
        threads: int,
    ) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="chess-ics-", ignore_cleanup_errors=True)
        self._entrants = [
            replace(entrant, program=packed.unpack(Path(self._scratch.name)))
            for entrant, packed in entrants
        ]
        self._venue = LocalVenue(self._entrants, variant, rules, threads)

    async def prepare(self) -> None:
        await self._venue.prepare()

    async def play(self, fixture: Fixture, white: int, black: int) -> Played:
        """The players go by their places in the list, since the fixture has only copies."""
        board = await self._venue.free_board()
        fixture = replace(fixture, white=self._entrants[white], black=self._entrants[black])
        verdict, record = await board(fixture)
        if verdict.forfeit:
            # When a machine shuts down the engines may go first, which is no fault of theirs.
            await asyncio.sleep(FORFEIT_DELAY)
        return verdict, record

    async def close(self) -> None:
        await self._venue.close()
        self._scratch.cleanup()


class ClusterVenue:
    def __init__(
        self,
        settings: ClusterSettings,
        entrants: Sequence[Entrant],
        variant: Variant,
        rules: MatchRules,
        most_boards: int | None,
    ) -> None:
        packed = [(entrant, PackedProgram.pack(entrant.program)) for entrant in entrants]
        self._workers = WorkerPool(settings, partial(WorkerGames, packed, variant, rules), SILENCE)
        self._entrants, self._most_boards = entrants, most_boards
        self._playing: Counter[Worker] = Counter()
        self._queue = asyncio.Lock()  # so that a game to be played again keeps its turn

    async def prepare(self) -> None:
        if not await self._workers.count():
            log.warning("cluster: waiting for a worker to join")
        self._workers.start()
        while not self._workers.ready:
            if self._workers.all_refused:
                raise UserError("cluster: every worker was refused")
            await self._news()

    async def free_board(self) -> Board:
        return partial(self._play, await self._reserve())

    async def close(self) -> None:
        await self._workers.close()

    async def _news(self) -> None:
        self._workers.news.clear()
        await self._workers.news.wait()

    async def _reserve(self) -> Worker:
        async with self._queue:
            while not (worker := self._least_busy()):
                await self._news()
            self._playing[worker] += 1
            return worker

    def _least_busy(self) -> Worker | None:
        if self._playing.total() == self._most_boards:
            return None
        return min(
            (worker for worker in self._workers.ready if self._playing[worker] < worker.threads),
            key=lambda worker: self._playing[worker] / worker.threads,
            default=None,
        )

    async def _play(self, worker: Worker, fixture: Fixture) -> Played:
        white, black = map(self._entrants.index, (fixture.white, fixture.black))
        while True:
            try:
                return await worker.call(WorkerGames.play, fixture, white, black)
            except Unreachable:
                log.warning("cluster: game %d starts again when a worker is free", fixture.number)
            except UserError as error:
                raise UserError(f"cluster: on worker {worker.address}, {error}") from None
            finally:
                self._playing -= Counter([worker])
                self._workers.news.set()
            worker = await self._reserve()
