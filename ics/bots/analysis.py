"""The engine's advice to people, which gives way to the house bots and keeps out of live games."""

import asyncio
from collections.abc import Hashable

from engine import Answer, Request
from ics.bots.scheduler import Job, Scheduler
from ics.bots.thinker import Skill
from ics.core.game import Game
from ics.core.hall import Hall
from ics.errors import UserError
from ics.rules.position import GamePosition
from ics.rules.scores import MATE, mate_score
from ics.runtime.workload import paced

QUEUE_MS = 10_000  # how long a search gives way to the house bots' moves
OPENING_PLIES = 10  # so early a position is in many games, and tells nobody anything
UNFINISHED = "The engine does not help with a game that its players have yet to finish."


def request_for(position: GamePosition) -> Request:
    """At full strength, and as yet with no limit."""
    fen, moves = position.recent_history()
    return Request(
        fen=fen,
        moves=tuple(move.uci() for move in moves),
        chess960=position.board.chess960,
        variant=position.variant.rules,
    )


def score_of(answer: Answer) -> int:
    """For the side to move, as ics.rules.scores describes."""
    if answer.mate is None:
        return answer.score
    return mate_score(answer.mate) if answer.mate else MATE * (1 if answer.score > 0 else -1)


async def advise(hall: Hall, scheduler: Scheduler | None, request: Request) -> Answer | None:
    """For someone who is waiting, and would rather be refused than wait behind many others."""
    if scheduler and scheduler.advising >= hall.settings.limits.analyses:
        raise UserError("The engine has too many analyses waiting. Try again shortly.")
    if scheduler and scheduler.compiling_for(request.variant):
        raise UserError("The engine is being compiled for this variant. Try again in a minute.")
    return await consult(hall, scheduler, request, QUEUE_MS)


async def consult(
    hall: Hall, scheduler: Scheduler | None, request: Request, patience_ms: int
) -> Answer | None:
    if scheduler and (compiling := scheduler.compiling_for(request.variant)):
        await asyncio.wait([compiling])
    if scheduler is None or not Skill.needed_for(request.variant) <= scheduler.skills:
        raise UserError("The engine is not ready yet.")
    search: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()
    due = hall.now() + patience_ms + round((request.seconds or 0) * 1000)

    def done(answer: Answer | None) -> None:
        if not search.cancelled():
            search.set_result(answer)

    job = Job(request, due, done, background=True)
    scheduler.submit(job)
    scheduler.advising += 1
    try:
        return await search
    finally:
        scheduler.advising -= 1
        scheduler.cancel(job)


def positions_in_play(hall: Hall, besides: Game | None = None) -> set[Hashable]:
    return {
        game.position.diagram.key
        for game in hall.games.live.values()
        if game.position.plies > OPENING_PLIES and game is not besides
    }


def check_not_in_play(hall: Hall, position: GamePosition, besides: Game | None = None) -> None:
    if position.diagram.key in positions_in_play(hall, besides):
        raise UserError("The engine does not help with a position that is being played right now.")


async def check_not_stored(hall: Hall, name: str, position: GamePosition) -> None:
    """Refuses the position of one of that player's adjourned games."""
    stored = hall.adjournments
    async for record in paced(stored.of(name)):
        own = stored.position_of(record) if record in stored else None
        if own and own.plies > OPENING_PLIES and own.diagram.key == position.diagram.key:
            raise UserError(UNFINISHED)
