"""All that one searching thread owns, as one record."""

from typing import Annotated

import numpy as np

from engine.core.jit import IN_VARIANT, Array, i64, inline
from engine.core.margins import Margins
from engine.core.movegen import MAX_MOVES, MoveList
from engine.core.position import Position
from engine.core.tally import Tally

MAX_PLY = 126
MAX_PAST = 128  # a position further back than the fifty-move rule reaches cannot recur
MAX_TRIED = 32
CORRECTION_BITS = 13

# Being mated `n` plies from the root scores `n - MATE`.
MATE = i64(32000)
DECISIVE = i64(MATE - 2 * MAX_PLY)
INFINITE = i64(MATE + 1)
DRAW = i64(0)
UNKNOWN = i64(-INFINITE - 1)

PLACEMENTS = 2 * 6 * 64  # a side's piece on a square


class Frame:
    """One ply of the line being searched."""

    pos: Position
    static: int  # the evaluation as corrected by experience; UNKNOWN in check
    improving: int  # whether that is better than it was a move ago
    move: int  # the move being searched; NO_MOVE for a pass
    last_placement: int  # the piece and target of the move that led here; 0 for none
    earlier_placement: int  # and of the move before that
    killer: int  # the quiet move that last refuted a sibling
    cutoffs: int  # how many of its siblings have been refuted
    excluded: int  # the move to leave out, while testing whether it is the only good one
    verifying: int  # whether a pass has succeeded here, and real moves must now confirm it
    reversible: int  # plies since a capture, a pawn move or a pass

    # What `ordering.map_threats` finds. The arrays are by the kind of the piece that moves.
    threats: int  # the squares that the opponent attacks; 0 if they are not mapped
    dangers: Annotated[Array[int], np.int64, 6]  # those that it attacks with a cheaper piece
    safe_checks: Annotated[Array[int], np.int64, 6]

    # In the variants.
    winning_move: int  # one that ends the game at once, or NO_MOVE
    threatened: int  # whether the opponent would have such a move, which is as urgent as a check
    wants_forcing: int  # whether to try forcing moves when other quiet ones are skipped
    forcing: Annotated[Array[int], np.int64, 6]  # by kind, the squares that make a move so

    # The state of `ordering.next_move`.
    stage: int
    hash_move: int
    skip_quiets: int
    cursor: int
    losing_count: int
    candidates: MoveList

    tried_count: int
    tried: Annotated[Array[int], np.int16, MAX_TRIED]
    pv_length: int
    pv: Annotated[Array[int], np.int16, MAX_PLY + 2]


@inline
def is_urgent(frame: Frame) -> bool:
    """Whether the side to move would lose by passing."""
    if IN_VARIANT and frame.threatened:
        return True
    return frame.pos.checkers != 0


class RootMove:
    move: int
    score: int
    nodes: int
    pv_length: int
    pv: Annotated[Array[int], np.int16, MAX_PLY + 2]


class History:
    """What the search has learned about moves, and about its own evaluation."""

    quiet: Annotated[Array[int], np.int16, (8, 4096 + 5 * 64)]  # see `history._quiet_index`
    capture: Annotated[Array[int], np.int16, (PLACEMENTS, 8)]  # by placement and victim
    follow_up: Annotated[Array[int], np.int16, (PLACEMENTS, PLACEMENTS)]  # by two placements
    correction: Annotated[Array[int], np.int16, (4, 1 << CORRECTION_BITS, 2)]


class Search:
    tally: Tally  # first, so that its network is aligned
    evaluate: int  # the address of that function
    table: int  # the address of the transposition table, which threads share
    buckets: int
    age: int
    halt: int  # the address of a word that another thread sets to end the search

    nodes: int
    node_limit: int
    stopped: int
    root_depth: int
    thorough: int  # whether to try every move to the full depth, gambling on nothing
    margins: Margins
    prunes_less: int  # whether to give up depth for a closer look at sacrifices

    seed: int
    noise: int  # the most by which an evaluation is misjudged, in centipawns
    blindness: int  # the chance in 1024 of overlooking a move
    contempt: int  # what the side at the root would give to avoid a draw, in centipawns

    past: int  # how many of `keys` come before the root
    keys: Annotated[Array[int], np.int64, MAX_PAST + MAX_PLY + 2]
    choices: MoveList  # the legal moves at the root, or those of them that may be chosen
    root_count: int
    root_moves: Annotated[Array[RootMove], RootMove, MAX_MOVES + 1]  # the last is for sorting
    # The last two stay blank: they are what `frames[ply - 2]` finds near the root.
    frames: Annotated[Array[Frame], Frame, MAX_PLY + 4]
    history: History
