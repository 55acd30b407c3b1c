"""Plays one game between two engines, and says how it ended."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import chess

from ics.arena.entrants import Entrant
from ics.drivers.driver import Driver
from ics.drivers.failures import EngineFailure
from ics.drivers.protocol import describe_thought
from ics.rules.clock import GameClock
from ics.rules.outcome import Ending, Outcome
from ics.rules.scores import FORCED
from ics.rules.scoresheet import Scoresheet
from ics.rules.variants import variant_of

# Adjudication: both engines must agree, for so many plies running.
HOPELESS_SCORE, HOPELESS_PLIES = 1000, 8
DEAD_SCORE, DEAD_PLIES, DEAD_FROM_MOVE = 10, 16, 40


@dataclass(frozen=True)
class MatchRules:
    adjudicate: bool = False
    margin: float = 0  # seconds by which a clock may be overstepped
    hang_after: float = 60  # seconds for one move of a player without a clock


class Verdict(NamedTuple):
    outcome: Outcome
    forfeit: str = ""
    """What happened, if an engine failed or ran out of time."""


def adjudication(board: chess.Board, scores: list[int | None]) -> Outcome | None:
    """`scores` are for White, one a ply."""

    def agreed(plies: int, low: float, high: float) -> bool:
        return len(scores) >= plies and all(
            s is not None and low <= s <= high for s in scores[-plies:]
        )

    # In losing chess any estimate can turn in one move, so only a forced win counts.
    estimates_hold = not variant_of(board).losing
    hopeless = HOPELESS_SCORE if estimates_hold else FORCED
    if agreed(HOPELESS_PLIES, hopeless, float("inf")):
        return Outcome(Ending.ADJUDICATED_LOSS, chess.BLACK)
    if agreed(HOPELESS_PLIES, float("-inf"), -hopeless):
        return Outcome(Ending.ADJUDICATED_LOSS, chess.WHITE)
    may_be_dead = estimates_hold and board.fullmove_number > DEAD_FROM_MOVE
    if may_be_dead and agreed(DEAD_PLIES, -DEAD_SCORE, DEAD_SCORE):
        return Outcome(Ending.ADJUDICATED_DRAW)
    return None


class Referee:
    def __init__(
        self,
        record: Scoresheet,
        entrants: Mapping[chess.Color, Entrant],
        drivers: Mapping[chess.Color, Driver],
        rules: MatchRules,
    ) -> None:
        self.record, self.board = record, record.board
        self.entrants, self.drivers, self.rules = entrants, drivers, rules
        timed = {color: each.limits.clock for color, each in entrants.items() if each.limits.clock}
        self.clock = GameClock(
            {color: round(given.mine * 1000) for color, given in timed.items()},
            {color: round(given.increment * 1000) for color, given in timed.items()},
        )
        self.scores: list[int | None] = []

    async def play(self) -> Verdict:
        color = chess.WHITE
        try:
            for color in chess.COLORS:
                await self.drivers[color].new_game(self.record.variant)
            while not (outcome := self._outcome()):
                color = self.board.turn
                if verdict := await self._play_move(color):
                    return verdict
        except EngineFailure as failure:
            story = failure.explain(self.entrants[color].name, self.board.fen())
            return Verdict(Outcome(failure.ending, color), story)
        return Verdict(outcome)

    def _outcome(self) -> Outcome | None:
        if outcome := self.record.position.outcome():
            return outcome
        return adjudication(self.board, self.scores) if self.rules.adjudicate else None

    async def _play_move(self, color: chess.Color) -> Verdict | None:
        limits, banked = self.entrants[color].limits, self.clock.banked
        patience = (limits.move_time or 0) + self.rules.hang_after
        if left := limits.clock:
            mine, theirs = banked[color] / 1000, banked.get(not color, banked[color]) / 1000
            left = replace(left, mine=mine, theirs=theirs)
            patience = max(mine + self.rules.margin, 0.001)
        self.clock.begin_turn(color, 0, running=left is not None)
        reply = await self.drivers[color].think(self.board, replace(limits, clock=left), patience)
        if not self.clock.charge(round(reply.seconds * 1000), round(self.rules.margin * 1000)):
            story = (
                f"{self.entrants[color].name} took {reply.seconds:.3f} s"
                f" with {banked[color] / 1000:.3f} s left\n  FEN: {self.board.fen()}"
            )
            return Verdict(self.record.position.outcome_on_time(), story)
        if left and left.moves_to_go(self.board) == 1:
            banked[color] += round((left.base or 0) * 1000)
        if reply.move is None:
            return Verdict(Outcome(Ending.RESIGNATION, color))
        self.scores.append(reply.score and (reply.score if color else -reply.score))
        self.record.push(reply.move, describe_thought(reply))
        return None
