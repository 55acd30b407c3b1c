"""What the tablebases prove. They know nothing of a game's past, so not all that they say holds."""

from collections import Counter
from collections.abc import Callable

import chess

from engine.lookup import UNKNOWN_PLIES, MoveResult, Tablebases
from engine.request import Solution


def look_up(
    tablebases: Tablebases, board: chess.Board, may_go_on: Callable[[], bool]
) -> Solution | None:
    """A proof from a position in the tables, or from a winning capture that leads into them."""
    legal = list(board.legal_moves)
    known: dict[chess.Move, MoveResult] = {}
    for move in legal:
        known |= tablebases.outcomes(board, [move], may_go_on) or {}
    if not known:
        return None
    fresh = not _has_repeated(board)
    certain = {move: each for move, each in known.items() if _holds(board, move, each, fresh)}
    if not certain:
        return None
    move, best = max(certain.items(), key=lambda item: item[1].rank)
    if best.result == 0:
        if len(known) < len(legal) or any(each.result > 0 for each in known.values()):
            return None
        return Solution("draw", (board.uci(move),), method="tablebases")
    if best.result < 0 and len(certain) < len(legal):
        return None
    return Solution(
        "win" if best.result > 0 else "loss",
        (board.uci(move),),
        plies=best.plies if best.to_mate else None,
        shortest=best.to_mate and len(certain) == len(legal),
        method="tablebases",
    )


def _holds(board: chess.Board, move: chess.Move, outcome: MoveResult, fresh: bool) -> bool:
    """Whether neither a third repetition nor the fifty-move rule could cut a win short."""
    if outcome.result == 0 or (outcome.to_mate and outcome.plies == 1):
        return True
    if outcome.plies == UNKNOWN_PLIES:  # a WDL table supposes that the count has just begun
        return board.is_zeroing(move)
    plies = outcome.plies + (not outcome.to_mate)  # Syzygy's distances may be a ply short
    if board.is_zeroing(move):
        return plies - 1 <= 100
    return fresh and board.halfmove_clock + plies <= 100


def _has_repeated(board: chess.Board) -> bool:
    """Whether a position that could yet come back has stood twice."""
    past = board.copy(stack=board.halfmove_clock)
    seen = Counter([past.epd()])
    while past.move_stack:
        past.pop()
        seen[past.epd()] += 1
    return max(seen.values()) > 1
