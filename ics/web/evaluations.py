"""The engine's opinion of each position of a game that is over."""

import asyncio
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from http import HTTPStatus

import chess

from engine.variants import VARIANTS as ENGINE_VARIANTS
from ics.app.services import Services
from ics.bots.analysis import consult, positions_in_play, request_for
from ics.bots.thinker import Skill
from ics.core.record import GameRecord
from ics.rules.outcome import Status
from ics.rules.position import GamePosition
from ics.runtime.tasks import TaskSet
from ics.runtime.workload import pause
from ics.web.refusals import Refusal
from ics.web.views import Json

NODES = 30_000
SECONDS = 2.0  # far more than those nodes take, so that a busy machine gives the same graph
PATIENCE_MS = 3_600_000  # so long that it never presses ahead of a move
MOST_KEPT, MOST_WAITING = 200, 20


@dataclass(slots=True)
class Evaluation:
    positions: int
    scores: list[tuple[Hashable, Json | None]] = field(default_factory=list)
    """Each with the key of its position."""

    @property
    def complete(self) -> bool:
        return len(self.scores) == self.positions


class Evaluations:
    """One search at a time, in the background, for whichever games have been asked about."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._kept: OrderedDict[int, Evaluation] = OrderedDict()
        self._tasks = TaskSet()
        self._turn = asyncio.Lock()

    def of(self, record: GameRecord) -> Json:
        """The scores so far. To ask is to have the rest worked out."""
        hall = self._services.hall
        if record.id in hall.games.live or record.status not in (Status.FINISHED, Status.ABORTED):
            raise Refusal(HTTPStatus.CONFLICT, "game is not over")
        if record.id not in self._kept:
            if (rules := record.terms.variant.rules) not in ENGINE_VARIANTS:
                return {"scores": [], "complete": True}
            scheduler, skills = self._services.scheduler, Skill.needed_for(rules)
            if not (scheduler and skills <= scheduler.skills) or len(self._tasks) >= MOST_WAITING:
                return {"scores": [], "complete": False}
            self._begin(record)
        self._kept.move_to_end(record.id)
        evaluation, in_play = self._kept[record.id], positions_in_play(hall)
        return {
            "scores": [None if key in in_play else score for key, score in evaluation.scores],
            "complete": evaluation.complete,
        }

    async def close(self) -> None:
        await self._tasks.cancel()

    def _begin(self, record: GameRecord) -> None:
        evaluation = self._kept[record.id] = Evaluation(record.length + 1)
        if len(self._kept) > MOST_KEPT:
            self._kept.popitem(last=False)
        self._tasks.start(self._work_through(record, evaluation))

    async def _work_through(self, record: GameRecord, evaluation: Evaluation) -> None:
        position = record.terms.start()
        evaluation.scores.append((position.diagram.key, await self._score(position)))
        for ply in record.plies:
            position.push(ply.move)
            evaluation.scores.append((position.diagram.key, await self._score(position)))

    async def _score(self, position: GamePosition) -> Json | None:
        """From White's side."""
        await pause()
        if outcome := position.outcome():
            return {"result": outcome.result}
        request = replace(request_for(position), nodes=NODES, seconds=SECONDS, analysis=True)
        async with self._turn:
            answer = await consult(
                self._services.hall, self._services.scheduler, request, PATIENCE_MS
            )
        if answer is None:
            return None
        sign = 1 if position.board.turn == chess.WHITE else -1
        return {"mate": answer.mate * sign} if answer.mate else {"cp": answer.score * sign}
