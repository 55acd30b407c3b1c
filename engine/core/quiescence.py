"""Quiescence: past the horizon, play out the captures before trusting the evaluation.

In the variants, its first ply tries the quiet moves that are forcing too.
"""

from engine.core.jit import IN_VARIANT, i64, native
from engine.core.line import (
    appraise,
    descend,
    draw_score,
    is_draw,
    must_stop,
    overlooks,
    prefetch_entry,
    sudden_end,
)
from engine.core.movegen import is_legal
from engine.core.ordering import LOSING, next_move, start_moves
from engine.core.position import NO_MOVE
from engine.core.pruning import best_hope, is_late_capture, lazy_evaluation
from engine.core.state import DECISIVE, DRAW, MATE, MAX_PLY, UNKNOWN, Search, is_urgent
from engine.core.table import LOWER, UPPER, Entry, bears_on, probe, store
from engine.core.threats import is_forcing

_HORIZON = i64(0)


@native
def quiesce(s: Search, ply: int, alpha: int, beta: int) -> int:
    frame = s.frames[ply]
    pos = frame.pos
    frame.pv_length = 0
    if must_stop(s) or ply >= MAX_PLY or is_draw(s, ply):
        return draw_score(s, ply)
    if IN_VARIANT and sudden_end(s, ply) != UNKNOWN:
        return sudden_end(s, ply)
    known = probe(s, pos.key, ply)
    if beta - alpha == 1 and bears_on(known, beta) and pos.halfmoves < 90:
        return known.score

    # The side to move need not capture, but it must answer a check.
    evaluation = known.evaluation
    best = frame.static = lazy_evaluation(s, ply, alpha) if evaluation == UNKNOWN else UNKNOWN
    if best == UNKNOWN:
        evaluation, best = appraise(s, ply, known)
    if is_urgent(frame):
        best = ply - MATE
    best_move, tried = NO_MOVE, 0
    start_moves(frame, known.move, not is_urgent(frame))
    while best < beta:
        move = next_move(s, ply)
        if move == NO_MOVE:
            break
        prefetch_entry(s, pos, move)
        if best > -DECISIVE:
            if frame.stage == LOSING:
                break
            frame.skip_quiets = True
            if overlooks(s, ply, move) or is_late_capture(s, ply, move, tried):
                continue
            hope = best_hope(s, frame, move)
            if hope <= alpha and not is_forcing(pos, move):
                best = max(best, hope)
                continue
        if not is_legal(pos, move):
            continue
        tried += 1
        descend(s, ply, move)
        if IN_VARIANT:
            s.frames[ply + 1].wants_forcing = False  # one ply of them is enough
        score = -quiesce(s, ply + 1, -beta, -max(alpha, best))
        if s.stopped:
            return DRAW
        if score > best:
            best = score
            best_move = move if score > alpha else best_move
    if IN_VARIANT and best == ply - MATE < beta and not pos.checkers:
        return DRAW  # threatened, but stalemated

    if s.margins.tempers and -DECISIVE < beta < best < DECISIVE:
        best = (best + beta) // 2  # so shallow a look tends to overstate
    bound = LOWER if best >= beta else UPPER
    store(s, pos.key, ply, Entry(best_move, best, evaluation, _HORIZON, bound))
    return best
