"""Sorts what went wrong for one player in a reviewed game by its likely cause."""

from collections.abc import Iterator
from typing import NamedTuple

import chess

from ics.core.record import GameRecord
from ics.review.chances import MISTAKE
from ics.review.review import Review, ReviewedMove
from ics.review.search import Evaluation, GameSearch
from ics.rules.outcome import ENGINE_FAILURES, Ending
from ics.rules.position import GamePosition
from ics.rules.scores import mate_in
from ics.runtime.workload import paced
from ics.store.reviews import Fault

MOST_POSITIONS = 3  # kept for each player of a game
SHORT_MATE = 2  # moves
WINNING, CLEAR_GAIN = 0.8, 2  # chances, and pawns
SHORT_OF_TIME_MS = 5000
DRAWS = {Ending.REPETITION: 12, Ending.HUNDRED_PLIES: 100, Ending.STALEMATE: 2}
"""With the plies before the end in which the win was thrown away."""


class Cause(NamedTuple):
    title: str
    advice: str
    section: str
    """Of the guide to writing an engine."""


STARTER, FURTHER = "From the starter to BachChoy", "From BachChoy to JackBach"
CAUSES = {
    "failure": Cause(
        "Crashes, hangs and illegal moves",
        "Run the engine on the position, and read what it prints. "
        "A hosted engine's log of each game is on its Engine page.",
        "The function",
    ),
    "time": Cause(
        "Time trouble",
        "Give each move a share of the clock, and ask whether it is up deep in the search too.",
        "The clock",
    ),
    "hung": Cause(
        "Pieces hung",
        "The reply simply took something. Search the opponent's replies with minimax; "
        "if you do already, follow captures past the last ply with a quiescence search.",
        STARTER,
    ),
    "mate allowed": Cause(
        "Short mates allowed",
        "Search deeper, with alpha-beta pruning, and score a mate wherever the search meets one.",
        STARTER,
    ),
    "mate missed": Cause(
        "Short mates missed",
        "Search three plies at least, and make a near mate worth more than a far one.",
        STARTER,
    ),
    "draw": Cause(
        "Won positions drawn",
        "Score a repetition, a stalemate and the 100-ply rule as 0, "
        "and reward progress in the endgame.",
        FURTHER,
    ),
    "tactic": Cause(
        "Deeper mistakes",
        "These take more depth to see: order the moves, and keep a transposition table.",
        FURTHER,
    ),
    "outplayed": Cause(
        "Outplayed slowly",
        "No one move lost these. Teach the evaluation where pieces belong.",
        STARTER,
    ),
}


async def faults_of(review: Review, color: chess.Color, search: GameSearch) -> list[Fault]:
    """The costliest first. Those keep their positions, as tests."""
    record, position = review.record, review.record.terms.start()
    found, boards = [], {}
    async for move in paced(review.moves):
        if move.color == color:
            boards[move.ply] = board = position.board.copy(stack=False)
            if cause := _cause(record, move, board):
                found.append(Fault(color, cause, move.ply, round(move.loss, 3)))
        position.push(move.played.move)
    if position.board.turn == color:
        boards[len(review.moves)] = position.board
    for ending in _ending(review, color):
        found = [*(fault for fault in found if fault.ply < ending.ply), ending]
    found.sort(key=lambda fault: -fault.cost)
    for place, fault in enumerate(found[:MOST_POSITIONS]):
        evaluation = review.scores[fault.ply]
        if fault.ply in boards and evaluation and evaluation.line:
            found[place] = await _as_a_test(review, fault, boards[fault.ply], search)
    return found


def _cause(record: GameRecord, move: ReviewedMove, board: chess.Board) -> str | None:
    assert move.before and move.after
    sign, variant = 1 if move.color else -1, record.terms.variant
    had, has = (mate_in(sign * each.score) or 0 for each in (move.before, move.after))
    if 0 < had <= SHORT_MATE and move.after.line and not 0 < has < had:
        return "mate missed"
    if move.loss < MISTAKE:
        return None
    if record.terms.timed and move.played.clock < min(
        SHORT_OF_TIME_MS, record.terms.initial_ms / 10
    ):
        return "time"
    if -SHORT_MATE <= has < 0:
        return "mate allowed"
    position = GamePosition(variant, board.fen(), [move.played.move])
    return "hung" if not variant.losing and _gains(position, move.after) else "tactic"


def _gains(position: GamePosition, best: Evaluation) -> bool:
    """Whether the line opens with captures that leave the side to move clearly better off."""
    sign, before = 1 if position.board.turn else -1, position.diagram.material
    for move in map(chess.Move.from_uci, best.line):
        if not position.board.is_capture(move):
            break
        position.push(move)
    after = position.diagram.material
    return sign * (after[0] - after[1] - before[0] + before[1]) >= CLEAR_GAIN


def _ending(review: Review, color: chess.Color) -> Iterator[Fault]:
    outcome, last = review.record.outcome, review.scores[-1]
    if not (outcome and last) or len(review.moves) < review.record.length:
        return
    on_time = outcome.ending in (Ending.TIME, Ending.NO_SHOW, Ending.DISCONNECTION)
    if outcome.side == color and (on_time or outcome.ending in ENGINE_FAILURES):
        cause = "time" if outcome.ending in (Ending.TIME, Ending.NO_SHOW) else "failure"
        yield Fault(color, cause, len(review.moves), round(max(last.chances_of(color), MISTAKE), 3))
    for move in review.moves[-DRAWS[outcome.ending] :] if outcome.ending in DRAWS else ():
        if move.color == color and move.before and move.before.chances_of(color) >= WINNING:
            yield Fault(color, "draw", move.ply, 0.5)
            return


async def _as_a_test(review: Review, fault: Fault, board: chess.Board, search: GameSearch) -> Fault:
    best = review.scores[fault.ply]
    assert best
    played = review.moves[fault.ply].played.move if fault.ply < len(review.moves) else None
    if fault.cause == "mate missed":
        good = [move for move in board.legal_moves if board.gives_checkmate(move)]
    else:
        good = list(map(chess.Move.from_uci, await search.good_moves(fault.ply)))
    if not good or (played in good and fault.cause != "draw"):
        good = [chess.Move.from_uci(best.line[0])]
    san = board.san(played) if played else ""
    return fault._replace(fen=board.fen(), played=san, good=list(map(board.san, good)))
