"""Principal variation search.

Scores are for the side to move, and fail soft: one at or below `alpha` is an upper bound, one at
or above `beta` a lower bound. Once `s.stopped` is set, scores mean nothing and none is stored.
"""

from engine.core.exchange import wins_at_least
from engine.core.history import (
    learn_correction,
    learn_from_cutoff,
    learn_from_evaluation,
    learn_from_fail_low,
)
from engine.core.jit import IN_VARIANT, i64, inline, native, step
from engine.core.line import (
    appraise,
    descend,
    draw_score,
    extend_pv,
    is_draw,
    must_stop,
    overlooks,
    prefetch_entry,
    sudden_end,
)
from engine.core.movegen import is_legal
from engine.core.ordering import map_threats, next_move, start_moves
from engine.core.position import NO_MOVE, is_quiet
from engine.core.pruning import (
    FAIL_HIGH,
    FAIL_LOW,
    PV,
    is_far_ahead,
    is_far_behind,
    is_futile,
    is_surprise,
    may_be_singular,
    may_pass,
    reduction,
)
from engine.core.quiescence import quiesce
from engine.core.state import (
    DECISIVE,
    DRAW,
    INFINITE,
    MATE,
    MAX_PLY,
    MAX_TRIED,
    UNKNOWN,
    Search,
    is_urgent,
)
from engine.core.table import EXACT, LOWER, NO_BOUND, UPPER, Entry, bears_on, probe, store

_EVEN = _NO_DEPTH = i64(0)


@native
def search(s: Search, ply: int, depth: int, alpha: int, beta: int, expected: int) -> int:
    if depth <= 0:
        return quiesce(s, ply, alpha, beta)
    frame = s.frames[ply]
    pos, margins = frame.pos, s.margins

    # 1. The line may end here, or be too long to beat a mate that is already known.
    frame.pv_length = 0
    if must_stop(s) or ply >= MAX_PLY or is_draw(s, ply):
        return draw_score(s, ply)
    if IN_VARIANT and sudden_end(s, ply) != UNKNOWN:
        return sudden_end(s, ply)
    alpha, beta = max(alpha, ply - MATE), min(beta, MATE - ply - 1)
    if alpha >= beta:
        return alpha

    # 2. The table may have the answer. It knows nothing of the fifty-move rule.
    known = probe(s, pos.key, ply)
    may_gamble = expected != PV and not frame.excluded and not s.thorough
    if may_gamble and known.depth >= depth and bears_on(known, beta) and pos.halfmoves < 90:
        return known.score

    # 3. The position may be lopsided enough to settle without trying its moves.
    evaluation, estimate = appraise(s, ply, known)
    s.frames[ply + 1].killer = NO_MOVE
    s.frames[ply + 2].cutoffs = 0
    if margins.learns_from_evaluation and not frame.excluded:
        learn_from_evaluation(s, s.frames[ply - 1], frame.static)
    if may_gamble and not is_urgent(frame):
        verdict = _settle_early(s, ply, depth, beta, expected, estimate)
        if verdict != UNKNOWN:
            if margins.keeps_evaluation and known.evaluation == UNKNOWN:
                store(s, pos.key, ply, Entry(NO_MOVE, DRAW, evaluation, _NO_DEPTH, NO_BOUND))
            return verdict

    # 4. With no move to try first, a shallower search is the cheap way to find one.
    needs_a_move = expected >= PV or margins.reduces_any_unknown
    if depth >= 4 and not known.move and needs_a_move and not s.thorough:
        depth -= 1

    # 5. If only the table's move is good, look deeper at it. If several are, one will hold.
    extension = 0
    if not frame.excluded and may_be_singular(s, ply, depth, known):
        bar = known.score - margins.singular_per_ply * depth // 16
        others = _search_without(s, ply, depth, bar, expected, known.move)
        if others < bar:
            by_far = others < bar - margins.doubly_singular
            extension = 1 + (expected != PV and by_far and ply < s.root_depth)
        elif bar >= beta:
            return bar
        elif known.score >= beta or expected == FAIL_HIGH:
            extension = -margins.not_singular
    elif expected == FAIL_HIGH and is_surprise(s, ply, depth, alpha, known):
        extension = 1

    # 6. Try the moves, and remember what came of it.
    best, best_move = _search_moves(s, ply, depth, alpha, beta, expected, known.move, extension)
    if not s.stopped and not frame.excluded:
        if expected == FAIL_HIGH and not best_move:
            learn_from_fail_low(s, s.frames[ply - 1], depth)
        bound = LOWER if best >= beta else EXACT if best_move else UPPER
        _remember(s, ply, Entry(best_move, best, evaluation, min(depth, MAX_PLY), bound))
    return best


@step
def _settle_early(s: Search, ply: int, depth: int, beta: int, expected: int, estimate: int) -> int:
    """A score that makes a full search needless, or UNKNOWN."""
    # The side that has taken a sacrifice is far ahead, until it is mated.
    if is_far_ahead(s, s.frames[ply], depth << s.prunes_less, estimate, beta):
        return (estimate + beta) // 2
    # And the side that made it is far behind, with a mate that need not be a capture.
    if not s.prunes_less and is_far_behind(s, depth, estimate, beta - 1):
        score = quiesce(s, ply, beta - 1, beta)
        if score < beta:
            return score
    if may_pass(s, ply, depth, estimate, beta):
        further = depth * s.margins.pass_per_ply // 48 + min((estimate - beta) // 180, 3)
        left = depth - 4 - (0 if s.prunes_less else further)
        descend(s, ply, NO_MOVE)
        score = -search(s, ply + 1, left, -beta, 1 - beta, -expected)
        if score >= beta and depth >= 10:  # deep enough that a zugzwang would be costly to miss
            s.frames[ply].verifying = True
            score = search(s, ply, left, beta - 1, beta, FAIL_LOW)
            s.frames[ply].verifying = False
        if score >= beta:
            return score if score < DECISIVE else beta  # a pass proves no mate
    return UNKNOWN


@step
def _search_without(s: Search, ply: int, depth: int, bar: int, expected: int, move: int) -> int:
    """A shallow test of whether any other move reaches `bar`."""
    s.frames[ply].excluded = move
    score = search(s, ply, (depth - 1) // 2, bar - 1, bar, expected or FAIL_LOW)
    s.frames[ply].excluded = NO_MOVE
    return score


@step
def _search_moves(
    s: Search,
    ply: int,
    depth: int,
    alpha: int,
    beta: int,
    expected: int,
    hash_move: int,
    hash_extension: int,
) -> tuple[int, int]:
    """The best score, and its move if that beat `alpha`."""
    frame = s.frames[ply]
    best, best_move, tried = -INFINITE, NO_MOVE, i64(0)
    frame.tried_count = frame.pv_length = 0
    start_moves(frame, hash_move, False)
    if not IN_VARIANT and s.margins.maps_threats:
        map_threats(frame)
    while True:
        move = next_move(s, ply)
        if move == NO_MOVE:
            break
        prefetch_entry(s, frame.pos, move)
        if move == frame.excluded or not is_legal(frame.pos, move):
            continue
        may_skip = best > -DECISIVE
        if may_skip and (overlooks(s, ply, move) or is_futile(s, ply, depth, alpha, move, tried)):
            tried += 1
            continue

        descend(s, ply, move)
        extension = hash_extension if move == hash_move else 0
        left = depth - 1 + (extension or _check_extension(s, ply, move))
        cut = reduction(s, ply, depth, expected, move, tried)
        score = search_child(s, ply, left, cut, alpha, beta, expected, tried)
        # A move that loses at once is as good as illegal, and makes no other move a late one.
        counts = not (IN_VARIANT and s.frames[ply + 1].winning_move != NO_MOVE)
        tried += counts
        if s.stopped:
            break

        best = max(best, score)
        if score > alpha:
            alpha, best_move = score, move
            if expected == PV:
                extend_pv(s, ply, move)
            if score >= beta:
                surprise = s.margins.surprise_bonus * (frame.static < beta - 1)
                learn_from_cutoff(s, ply, depth + surprise, move)
                frame.cutoffs += 1
                break
        if counts and frame.tried_count < MAX_TRIED:
            frame.tried[frame.tried_count] = move
            frame.tried_count += 1

    if best == -INFINITE:
        best = alpha if frame.excluded else ply - MATE if frame.pos.checkers else DRAW
    return best, best_move


@step
def search_child(
    s: Search, ply: int, depth: int, cut: int, alpha: int, beta: int, expected: int, tried: int
) -> int:
    """Score the move just played. After the first, each must earn a full search in stages."""
    if not tried:
        return -search(s, ply + 1, depth, -beta, -alpha, -expected)
    score = -search(s, ply + 1, depth - cut, -alpha - 1, -alpha, FAIL_HIGH)
    if score > alpha and cut:
        if s.margins.adjusts_second_look and ply:  # deeper if it did well, less if it scraped by
            depth += (score > alpha + 40 + 2 * depth) - (score < alpha + 8 and cut > 1)
        score = -search(s, ply + 1, depth, -alpha - 1, -alpha, -expected or FAIL_HIGH)
    if score > alpha and expected == PV:
        score = -search(s, ply + 1, depth, -beta, -alpha, PV)
    return score


@inline
def _check_extension(s: Search, ply: int, move: int) -> int:
    """A check that gives nothing away costs no depth."""
    checks = s.margins.extends_checks and s.frames[ply + 1].pos.checkers and ply < 2 * s.root_depth
    return 1 if checks and wins_at_least(s.frames[ply].pos, move, _EVEN) else 0


@inline
def _remember(s: Search, ply: int, result: Entry) -> None:
    frame = s.frames[ply]
    store(s, frame.pos.key, ply, result)
    # A capture's gain says nothing about how well quiet positions are judged.
    quiet = not is_urgent(frame) and (not result.move or is_quiet(frame.pos, result.move))
    if quiet and abs(result.score) < DECISIVE and bears_on(result, frame.static):
        learn_correction(s, frame, result.depth, result.score - frame.static)
