"""Plays one game between two engines, and says how it ended."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import chess

from ics.arena.entrants import Entrant
from ics.client.dialect import MATE, Clock
from ics.client.driver import Driver
from ics.client.failures import EngineFailure
from ics.client.record import Record, describe_thought
from ics.client.rules import Ending, ending_on_the_board, loss, variant_of

# Adjudication: both engines must agree, for so many plies running.
HOPELESS_SCORE, HOPELESS_PLIES = 1000, 8
DEAD_SCORE, DEAD_PLIES, DEAD_FROM_MOVE = 10, 16, 40
FORCED_WIN = MATE - 1000


@dataclass(frozen=True)
class Rules:
    adjudicate: bool = False
    margin: float = 0  # seconds by which a clock may be overstepped
    hang_after: float = 60  # seconds for one move of a player without a clock


@dataclass(frozen=True)
class Forfeit(Ending):
    """A loss, or a draw against a bare king, that was not played out."""

    culprit: chess.Color
    cause: str
    story: str


def adjudication(board: chess.Board, scores: list[int | None]) -> Ending | None:
    """`scores` are for White, one a ply."""

    def agreed(plies: int, low: float, high: float) -> bool:
        return len(scores) >= plies and all(
            s is not None and low <= s <= high for s in scores[-plies:]
        )

    # In losing chess any estimate can turn in one move, so only a forced win counts.
    estimates_hold = variant_of(board).rules == "chess"
    hopeless = HOPELESS_SCORE if estimates_hold else FORCED_WIN
    if agreed(HOPELESS_PLIES, hopeless, float("inf")):
        return Ending("1-0", "White wins by adjudication")
    if agreed(HOPELESS_PLIES, float("-inf"), -hopeless):
        return Ending("0-1", "Black wins by adjudication")
    may_be_dead = estimates_hold and board.fullmove_number > DEAD_FROM_MOVE
    if may_be_dead and agreed(DEAD_PLIES, -DEAD_SCORE, DEAD_SCORE):
        return Ending("1/2-1/2", "Draw by adjudication")
    return None


class Referee:
    def __init__(
        self,
        record: Record,
        entrants: Mapping[chess.Color, Entrant],
        drivers: Mapping[chess.Color, Driver],
        rules: Rules,
    ) -> None:
        self.record, self.board = record, record.board
        self.entrants, self.drivers, self.rules = entrants, drivers, rules
        self.time_left = {
            color: entrant.limits.clock.mine
            for color, entrant in entrants.items()
            if entrant.limits.clock
        }
        self.scores: list[int | None] = []

    async def play(self) -> Ending:
        color = chess.WHITE
        try:
            for color in chess.COLORS:
                await self.drivers[color].new_game(variant_of(self.board))
            while not (ending := self._verdict()):
                color = self.board.turn
                if ending := await self._play_move(color):
                    break
        except EngineFailure as failure:
            story = failure.explain(self.entrants[color].name, self.board.fen())
            lost = loss(color, f"forfeits by {failure.cause}")
            return Forfeit(lost.result, lost.reason, color, failure.cause, story)
        return ending

    def _verdict(self) -> Ending | None:
        if ending := ending_on_the_board(self.board):
            return ending
        return adjudication(self.board, self.scores) if self.rules.adjudicate else None

    async def _play_move(self, color: chess.Color) -> Ending | None:
        limits = self.entrants[color].limits
        patience = (limits.move_time or 0) + self.rules.hang_after
        if clock := limits.clock:
            mine = self.time_left[color]
            clock = replace(clock, mine=mine, theirs=self.time_left.get(not color, mine))
            patience = max(mine + self.rules.margin, 0.001)
        reply = await self.drivers[color].think(self.board, replace(limits, clock=clock), patience)
        if clock and not self._charge(color, clock, reply.seconds):
            return self._flag(color, clock, reply.seconds)
        if reply.move is None:
            return loss(color, "resigns")
        self.scores.append(reply.score and (reply.score if color else -reply.score))
        self.record.push(reply.move, describe_thought(reply))
        return None

    def _charge(self, color: chess.Color, clock: Clock, seconds: float) -> bool:
        """Take the move's time from the clock, and say whether it was made in time."""
        new_period = (clock.base or 0) if clock.moves_to_go(self.board) == 1 else 0
        self.time_left[color] = max(0, clock.mine - seconds) + clock.increment + new_period
        return seconds <= clock.mine + self.rules.margin

    def _flag(self, color: chess.Color, clock: Clock, seconds: float) -> Forfeit:
        ending = loss(color, "forfeits on time")
        if not variant_of(self.board).can_win(self.board, not color):
            ending = Ending("1/2-1/2", "Draw: out of time, but the other side cannot win")
        story = (
            f"{self.entrants[color].name} took {seconds:.3f} s with {clock.mine:.3f} s left"
            f"\n  FEN: {self.board.fen()}"
        )
        return Forfeit(ending.result, ending.reason, color, "time", story)
