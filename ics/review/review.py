"""A game with a judgement on each move, worked out from the scores of its positions."""

from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import chess

from ics.core.record import GameRecord, Ply, Thought
from ics.review.chances import JUDGEMENTS, accuracy, judgement
from ics.review.search import Evaluation
from ics.rules.position import in_san
from ics.runtime.workload import paced

PHASES = ("opening", "middlegame", "endgame")
LAST_OPENING_MOVE = 10
ENDGAME_PIECES = 6  # of both sides, without pawns and kings
DECIDED = 1000  # centipawns, past which more or fewer are no loss


class ReviewedMove(NamedTuple):
    ply: int
    """Counted from 0."""
    number: int
    color: chess.Color
    played: Ply
    san: str
    phase: str
    thought: Thought | None
    before: Evaluation | None
    """None, like `after`, for a position that stands in a live game."""
    after: Evaluation | None
    loss: float
    """The winning chances that it gave away."""
    line: list[str]
    """The best play in SAN: one move of it, or all if the move has a judgement."""

    @property
    def label(self) -> str:
        return f"{self.number}{'.' if self.color else '...'}"

    @property
    def centipawns_lost(self) -> int:
        if not (self.before and self.after and self.loss):
            return 0
        before, after = (max(-DECIDED, min(e.score, DECIDED)) for e in (self.before, self.after))
        return abs(before - after)

    @property
    def judgement(self) -> str | None:
        return judgement(self.loss)


class Summary(NamedTuple):
    moves: int
    accuracy: float | None
    average_loss: int | None
    judgements: dict[str, int]


@dataclass
class Review:
    record: GameRecord
    scores: list[Evaluation | None] = field(default_factory=list)
    moves: list[ReviewedMove] = field(default_factory=list)

    def summary(self, color: chess.Color, phase: str | None = None) -> Summary:
        own = [m for m in self.moves if m.color == color and phase in (None, m.phase)]
        losses = [move.loss for move in own]
        marks = list(map(judgement, losses))
        average = round(fmean(move.centipawns_lost for move in own)) if own else None
        counts = {name: marks.count(name) for name in reversed(JUDGEMENTS)}
        return Summary(len(own), accuracy(losses), average, counts)


async def judge(
    record: GameRecord, evaluations: Sequence[Evaluation], in_play: Container[Hashable] = ()
) -> Review:
    """It says nothing of the positions whose keys are `in_play`."""
    position, phase = record.terms.start(), 0
    review = Review(record, [None if position.diagram.key in in_play else evaluations[0]])
    async for index, (ply, after) in paced(
        enumerate(zip(record.plies, evaluations[1:], strict=False))
    ):
        board, before = position.board.copy(stack=False), review.scores[-1]
        phase = max(phase, _phase(board))
        position.push(ply.move)
        review.scores.append(shown := None if position.diagram.key in in_play else after)
        san, thought = position.diagram.san or "", record.thoughts.get(index)
        move = ReviewedMove(
            *(index, board.fullmove_number, board.turn, ply, san, PHASES[phase]),
            thought if before else None,
            before,
            shown,
            _loss(ply.move, board.turn, before, shown),
            [],
        )
        if before:
            best = map(chess.Move.from_uci, before.line[: None if move.judgement else 1])
            move.line.extend(in_san(board, best, record.terms.variant.orthodox))
        review.moves.append(move)
    return review


def _loss(
    move: chess.Move, color: chess.Color, before: Evaluation | None, after: Evaluation | None
) -> float:
    if not (before and after) or before.line[:1] == (move.uci(),):
        return 0
    return max(0, before.chances_of(color) - after.chances_of(color))


def _phase(board: chess.Board) -> int:
    if chess.popcount(board.occupied & ~board.pawns & ~board.kings) <= ENDGAME_PIECES:
        return 2
    return int(board.fullmove_number > LAST_OPENING_MOVE)
