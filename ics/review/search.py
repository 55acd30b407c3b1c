"""Has the engine score each position of a game, and look harder where a move seems to be bad."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import chess

from engine import Answer, Request
from engine.variants import plays
from ics.bots.analysis import request_for, score_of
from ics.core.record import GameRecord
from ics.review.chances import INACCURACY, MISTAKE, chances
from ics.rules.scores import MATE
from ics.runtime.workload import paced

Think = Callable[[Request], Awaitable[Answer]]

MOST_PLIES = 1000  # of one game, so that the longest holds up no other for long
FIRST_LOOK, SECOND_LOOK, ALL_MOVES = 25_000, 220_000, 100_000  # nodes
PLIES_FOR_A_SECOND_LOOK = 4  # a game gets one for each so many
LINE_PLIES = 8


class Evaluation(NamedTuple):
    score: int
    """For White."""
    line: tuple[str, ...] = ()
    """The best play, in UCI. Empty where the position ends the game."""

    def chances_of(self, color: chess.Color) -> float:
        return chances(self.score if color else -self.score)


def can_review(record: GameRecord) -> bool:
    return plays(record.terms.variant.rules)


class GameSearch:
    def __init__(self, record: GameRecord, think: Think) -> None:
        self._record, self._think = record, think
        self._requests: list[tuple[chess.Color, Request]] = []

    async def evaluate(self) -> list[Evaluation]:
        """One for each position, from the start."""
        position, plies = self._record.terms.start(), self._record.plies[:MOST_PLIES]
        async for ply in paced([*plies, None]):
            request = replace(request_for(position), analysis=True)
            self._requests.append((position.board.turn, request))
            if ply:
                position.push(ply.move)
        found = [Evaluation(0)] * len(self._requests)
        if outcome := position.outcome():
            found[-1] = Evaluation(round(MATE * (2 * outcome.score(chess.WHITE) - 1)))
        open_positions = range(len(found) - bool(outcome))
        # Backwards, so that the engine's table already knows how each position went on.
        for index in reversed(open_positions):
            found[index] = await self._evaluate(index, FIRST_LOOK)
        unchecked = set(open_positions)
        for _ in range(2 + len(plies) // PLIES_FOR_A_SECOND_LOOK):
            if (doubtful := self._most_doubtful(found, unchecked)) is None:
                break
            unchecked.remove(doubtful)
            found[doubtful] = await self._evaluate(doubtful, SECOND_LOOK)
        return found

    async def good_moves(self, index: int) -> list[str]:
        """All that give away less than an inaccuracy, in a position that has been evaluated."""
        answer = await self._think(replace(self._requests[index][1], nodes=ALL_MOVES, lines=256))
        enough = chances(score_of(answer)) - INACCURACY
        lines = (answer, *answer.alternatives)
        return [each.move for each in lines if each.move and chances(score_of(each)) > enough]

    async def _evaluate(self, index: int, nodes: int) -> Evaluation:
        turn, request = self._requests[index]
        answer = await self._think(replace(request, nodes=nodes))
        return Evaluation(score_of(answer) * (1 if turn else -1), answer.pv[:LINE_PLIES])

    def _most_doubtful(self, found: Sequence[Evaluation], unchecked: set[int]) -> int | None:
        """A position beside the swing whose judgement a better score is likeliest to change."""
        white = [chances(each.score) for each in found]
        doubts = [
            (abs(swing - MISTAKE), -index)
            for index in unchecked
            for other in (index - 1, index + 1)
            if 0 <= other < len(white) and (swing := abs(white[index] - white[other])) > INACCURACY
        ]
        return -min(doubts)[1] if doubts else None
