"""Quiescence: past the horizon, play out the captures before trusting the evaluation."""

from engine.core.jit import i64, native
from engine.core.line import (
    appraise,
    descend,
    draw_score,
    is_draw,
    must_stop,
    overlooks,
    prefetch_entry,
)
from engine.core.movegen import checks_directly, is_legal
from engine.core.ordering import LOSING, next_move, start_moves
from engine.core.position import NO_MOVE
from engine.core.pruning import best_hope
from engine.core.state import DECISIVE, DRAW, MATE, MAX_PLY, Search
from engine.core.table import LOWER, UPPER, Entry, bears_on, probe, store

_HORIZON = i64(0)


@native
def quiesce(s: Search, ply: int, alpha: int, beta: int) -> int:
    frame = s.frames[ply]
    pos = frame.pos
    frame.pv_length = 0
    if must_stop(s) or ply >= MAX_PLY or is_draw(s, ply):
        return draw_score(s, ply)
    known = probe(s, pos.key, ply)
    if beta - alpha == 1 and bears_on(known, beta) and pos.halfmoves < 90:
        return known.score

    # The side to move need not capture, but it must answer a check.
    evaluation, best = appraise(s, ply, known)
    if pos.checkers:
        best = ply - MATE
    best_move = NO_MOVE
    start_moves(frame, known.move, not pos.checkers)
    while best < beta:
        move = next_move(s, ply)
        if move == NO_MOVE:
            break
        prefetch_entry(s, pos, move)
        if best > -DECISIVE:
            if frame.stage == LOSING:
                break
            frame.skip_quiets = True
            if overlooks(s, ply, move):
                continue
            hope = best_hope(frame, move)
            if hope <= alpha and not checks_directly(pos, move):
                best = max(best, hope)
                continue
        if not is_legal(pos, move):
            continue
        descend(s, ply, move)
        score = -quiesce(s, ply + 1, -beta, -max(alpha, best))
        if s.stopped:
            return DRAW
        if score > best:
            best = score
            best_move = move if score > alpha else best_move

    bound = LOWER if best >= beta else UPPER
    store(s, pos.key, ply, Entry(best_move, best, evaluation, _HORIZON, bound))
    return best
