"""The search's gambles: what to skip, and what to search less deeply."""

import math

from engine.core.bitboards import QUEEN
from engine.core.exchange import spoils, wins_at_least
from engine.core.history import TWO_TEMPI, capture_merit, quiet_merit
from engine.core.jit import IN_VARIANT, constants, i64, inline, native, popcount
from engine.core.ordering import LOSING
from engine.core.position import is_quiet, occupied, officers, special_of, target_of
from engine.core.state import DECISIVE, INFINITE, UNKNOWN, Frame, Search, is_urgent
from engine.core.table import LOWER, Entry
from engine.core.threats import is_forcing

# What a node is expected to do. Negating it gives what is expected of its first child.
FAIL_LOW, PV, FAIL_HIGH = i64(-1), i64(0), i64(1)

_PLY = 1024  # reductions are summed in fractions of a ply
_LOGS = constants([round(32 * math.log(max(n, 1))) for n in range(64)])


@inline
def is_far_ahead(s: Search, frame: Frame, depth: int, estimate: int, beta: int) -> bool:
    """Reverse futility: so near the horizon, the opponent will not make up this much."""
    margin = s.margins.ahead_per_ply * (depth - frame.improving) + 15
    return depth <= 8 and estimate - margin >= beta > -DECISIVE


@inline
def is_far_behind(s: Search, depth: int, estimate: int, alpha: int) -> bool:
    """Razoring: only a capture could make up this much."""
    return depth <= 3 and estimate + s.margins.behind_per_ply * depth < alpha < DECISIVE


@inline
def may_pass(s: Search, ply: int, depth: int, estimate: int, beta: int) -> bool:
    """Whether to try a null move. With only pawns, having to move is too often the problem."""
    frame = s.frames[ply]
    return (
        depth >= 3
        and min(estimate, frame.static + 20 * depth - s.margins.pass_lead) >= beta > -DECISIVE
        and s.frames[ply - 1].move != 0
        and not frame.verifying
        and officers(frame.pos, frame.pos.turn) != 0
    )


@inline
def may_be_singular(s: Search, ply: int, depth: int, known: Entry) -> bool:
    """Whether the table's move is good enough, at enough depth, to test against the others."""
    return (
        depth >= s.margins.singular_depth
        and not s.thorough
        and known.move != 0
        and known.bound & LOWER != 0
        and known.depth >= depth - 3
        and abs(known.score) < DECISIVE
        and ply < 2 * s.root_depth
    )


@inline
def is_surprise(s: Search, ply: int, depth: int, alpha: int, known: Entry) -> bool:
    """Too shallow to test for it, the table's move is likely singular if it beat the evaluation."""
    return (
        s.margins.extends_surprises != 0
        and depth < s.margins.singular_depth
        and known.bound & LOWER != 0
        and UNKNOWN < s.frames[ply].static < alpha - 25
        and ply < s.root_depth
    )


@inline
def _usual_reduction(s: Search, depth: int, tried: int) -> int:
    lateness = _LOGS[min(depth, 63) & 63] * _LOGS[min(tried + 1, 63) & 63]
    return s.margins.reduction + lateness * s.margins.reduction_growth // 64


@native
def is_futile(s: Search, ply: int, depth: int, alpha: int, move: int, tried: int) -> bool:
    """Whether to skip a move, given that another already avoids mate."""
    frame = s.frames[ply]
    pos, margins = frame.pos, s.margins
    if s.thorough or not officers(pos, pos.turn) or (s.prunes_less and is_forcing(pos, move)):
        return False
    if IN_VARIANT and frame.threatened:
        return False  # few moves parry it, and only playing them shows which
    if IN_VARIANT and is_forcing(pos, move):
        return depth <= 7 and not wins_at_least(pos, move, -150 * depth)
    if not is_quiet(pos, move):
        least = -margins.capture_loss * depth
        return depth <= 7 and frame.stage == LOSING and not wins_at_least(pos, move, least)

    if tried >= (4 + depth * depth * margins.late_moves // 16) >> (1 - frame.improving):
        frame.skip_quiets = True  # late-move pruning
    merit = quiet_merit(s.history, frame, move)
    cut = _usual_reduction(s, depth, tried) - merit * margins.reduction_history // 128
    left = max(depth - cut // _PLY, 0)
    # After a sacrifice with check, a quiet move may threaten mate.
    chasing = s.prunes_less and s.frames[ply - 1].pos.checkers
    if left <= (4 if chasing else 7) and not pos.checkers and alpha < DECISIVE:
        gain = margins.futile + margins.futile_per_ply * left
        gain += merit * margins.futile_history // 1024
        hopeless = frame.static + gain <= alpha or merit < -2500 * depth
        if hopeless and not is_forcing(pos, move):
            return True
    return left <= 7 and not wins_at_least(pos, move, -25 * left * left - 20 * depth)


@native
def reduction(s: Search, ply: int, depth: int, expected: int, move: int, tried: int) -> int:
    """By how many plies to shorten the first look at a late move, which has just been played."""
    frame = s.frames[ply]
    pos, margins = frame.pos, s.margins
    if s.thorough or depth < 2 or tried < 1 + (expected == PV):
        return 0
    amount = _usual_reduction(s, depth, tried)
    if is_quiet(pos, move):
        amount -= quiet_merit(s.history, frame, move) * margins.reduction_history // 128
        amount -= _PLY * (move == frame.killer)
        amount += _PLY * (frame.hash_move != 0 and not is_quiet(pos, frame.hash_move))
    else:
        amount -= _PLY * (1 + (frame.stage != LOSING)) + capture_merit(s.history, pos, move) // 8
    amount += margins.reduction_fail_high * (expected == FAIL_HIGH)
    amount -= margins.reduction_pv * (expected == PV)
    amount += margins.reduction_worsening * (1 - frame.improving)
    amount += margins.reduction_refuted * (s.frames[ply + 1].cutoffs > 2)
    amount -= _PLY * is_urgent(s.frames[ply + 1])
    return max(min(amount // _PLY, depth - 2), 0)


@inline
def is_late_capture(s: Search, ply: int, move: int, tried: int) -> bool:
    """Past the horizon, once a few captures have failed, only a recapture or a check may do."""
    recapture = target_of(move) == target_of(s.frames[ply - 1].move)
    if recapture or not 0 < s.margins.late_captures <= tried:
        return False
    return not is_forcing(s.frames[ply].pos, move)


@inline
def lazy_evaluation(s: Search, ply: int, alpha: int) -> int:
    """A guess from the move before, if it is so low that the truth would hardly matter, or UNKNOWN.

    In an ending, one move can change too much.
    """
    parent, pos = s.frames[ply - 1], s.frames[ply].pos
    plain_move = parent.move and not special_of(parent.move) and not pos.checkers
    if s.margins.lazy and plain_move and parent.static != UNKNOWN and popcount(occupied(pos)) > 12:
        guess = TWO_TEMPI - parent.static - spoils(parent.pos, parent.move)
        if guess + s.margins.lazy < alpha < DECISIVE:
            return guess
    return UNKNOWN


@inline
def best_hope(s: Search, frame: Frame, move: int) -> int:
    """Delta pruning: the most that a capture could bring, if its victim is won for nothing."""
    pos = frame.pos
    # Taking one of the last few pieces may turn a loss into a draw.
    drastic = popcount(pos.sides[pos.turn & 1 ^ 1]) <= 4 or special_of(move) == QUEEN
    if drastic or is_urgent(frame):
        return INFINITE
    return frame.static + spoils(pos, move) * 5 // 4 + s.margins.hope
