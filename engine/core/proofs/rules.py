"""When a game is over, in any variant."""

from engine.core.endings import final_result, is_dead, is_dead_in_losing_chess
from engine.core.jit import entry, i64, inline, native
from engine.core.movegen import list_legal_moves
from engine.core.position import Position, is_losing_chess
from engine.core.state import Frame, Search

# A side stands for its victory.
NOBODY, UNDECIDED = i64(2), i64(3)


@inline
def _is_dead(pos: Position) -> bool:
    return is_dead_in_losing_chess(pos) if is_losing_chess(pos) else is_dead(pos)


@entry
def is_dead_at_root(s: Search) -> bool:
    return _is_dead(s.frames[0].pos)


@native
def winner(frame: Frame) -> int:
    """Who has won, repetition aside. If the game is UNDECIDED, the frame has its legal moves."""
    pos = frame.pos
    list_legal_moves(pos, frame.candidates)
    if not frame.candidates.count:
        result = final_result(pos)
        return pos.turn ^ (result < 0) if result else NOBODY
    return NOBODY if _is_dead(pos) or pos.halfmoves >= 100 else UNDECIDED


@native
def times_played(s: Search, key: int) -> int:
    """How often a position has stood in the game itself, up to and including the root."""
    times = 0
    for index in range(s.past + 1):
        times += s.keys[index] == key
    return times
