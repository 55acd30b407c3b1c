"""Alpha-beta search for losing chess.

Depth is a budget, counted in quarters of a ply, and a move costs by how much choice there was.
An only move is free, so a forced line is followed to its end, and a choice of captures has a
further horizon than a free move. There is no null move, for having to move is what loses this game.
"""

import math

from engine.core.bitboards import bit
from engine.core.endings import final_result, is_dead_in_losing_chess
from engine.core.history import capture_merit, learn_from_cutoff, quiet_merit
from engine.core.jit import constants, entry, i64, inline, native, prefetch, step
from engine.core.line import descend, extend_pv, misjudgement, must_stop, overlooks, repeats
from engine.core.losing.evaluation import Network, Survey, take_survey, weigh
from engine.core.movegen import add_free_moves, list_compulsory_moves
from engine.core.ordering import take_best
from engine.core.position import NO_MOVE, origin_of, target_of
from engine.core.proofs.tree import PROVED
from engine.core.root import promote
from engine.core.state import (
    DECISIVE,
    DRAW,
    INFINITE,
    MATE,
    MAX_PLY,
    MAX_TRIED,
    UNKNOWN,
    Frame,
    Search,
)
from engine.core.table import EXACT, LOWER, UPPER, Entry, bears_on, bucket_address, probe, store

PLY = 4
_HORIZON = PLY  # the depth at which a side that need not capture is evaluated
_STEP = 3  # what an iteration adds
_ROOT = i64(0)
_DEEPEST = 250  # that the table can hold
_FIRST, _KILLER = 1 << 24, 1 << 20  # ranks in the order of moves
_LOGS = constants([round(16 * math.log(max(n, 1))) for n in range(64)])


class Judge:
    """What one thread needs to evaluate."""

    network: Network
    survey: Survey


@inline
def _final_score(s: Search, ply: int) -> int:
    return final_result(s.frames[ply].pos) * (MATE - ply)


@native
def search(s: Search, judge: Judge, ply: int, depth: int, alpha: int, beta: int) -> int:
    frame = s.frames[ply]
    pos, listed = frame.pos, frame.candidates

    # 1. The game may end here.
    frame.pv_length = 0
    if must_stop(s) or ply >= MAX_PLY or repeats(s, ply) or is_dead_in_losing_chess(pos):
        return DRAW
    if not pos.sides[pos.turn & 1]:
        return MATE - ply
    alpha, beta = max(alpha, ply - MATE), min(beta, MATE - ply)
    if alpha >= beta:
        return alpha

    # 2. An only capture needs no thought.
    list_compulsory_moves(pos, listed)
    forced = listed.count != 0
    if listed.count == 1 and pos.halfmoves < 100:
        descend(s, ply, listed.moves[0])
        score = -search(s, judge, ply + 1, depth, -beta, -alpha)
        if beta - alpha > 1:
            extend_pv(s, ply, frame.move)
        return score

    # 3. Evaluate, which also shows up a stalemate. At the horizon that is all.
    prefetch(bucket_address(s, pos.key))
    if not take_survey(judge.survey, pos, forced) and not forced:
        return _final_score(s, ply)
    if pos.halfmoves >= 100:
        return DRAW
    static = weigh(judge.network, judge.survey) * (160 - pos.halfmoves) // 160
    static += misjudgement(s, pos) if s.noise else 0
    if depth <= (0 if forced else _HORIZON):
        return static

    # 4. The table may have the answer, or the position be too good to need a search.
    depth = min(depth, _DEEPEST)
    known = probe(s, pos.key, ply)
    if known.evaluation == PROVED and pos.halfmoves < 90:
        return known.score
    if beta - alpha == 1:
        decided = abs(known.score) >= DECISIVE and (known.score > 0) == (known.score >= beta)
        if (known.depth >= depth or decided) and bears_on(known, beta) and pos.halfmoves < 90:
            return known.score
        if _is_far_ahead(depth, static, beta, forced):
            return static

    # 5. Try the moves, and remember what came of it.
    frame.static = static
    _rank_moves(s, judge, ply, known.move)
    best, best_move = _search_moves(s, judge, ply, depth, alpha, beta, forced)
    if not s.stopped:
        bound = LOWER if best >= beta else EXACT if best_move else UPPER
        store(s, pos.key, ply, Entry(best_move, best, UNKNOWN, depth, bound))
    return best


@inline
def _is_offer(move: int, attacked: int, en_prise: int) -> bool:
    """Whether the opponent will have to capture, discovered attacks aside."""
    return attacked & bit(target_of(move)) | en_prise & ~bit(origin_of(move)) != 0


@inline
def _cost(choices: int, forced: bool, idle: bool) -> int:
    """The depth that a move uses up. An `idle` move neither captures nor offers."""
    if forced:
        return 2 + (choices > 2)
    return min(PLY if idle else PLY - 1, _LOGS[min(choices, 63)] // 6)


@inline
def _is_far_ahead(depth: int, static: int, beta: int, forced: bool) -> bool:
    return depth <= 5 * PLY and static - 20 - 20 * depth - 60 * forced >= beta > -DECISIVE


@inline
def _is_futile(frame: Frame, ahead: int, alpha: int, tried: int) -> bool:
    """Whether to skip an idle move, with `ahead` to go to the horizon."""
    return tried >= 4 + ahead * ahead // 4 or frame.static + 80 + 25 * ahead <= alpha


@inline
def _reduction(
    s: Search, frame: Frame, move: int, ahead: int, tried: int, forced: bool, idle: bool, pv: bool
) -> int:
    """By how much to shorten the first look at a late move."""
    cut = _LOGS[min(1 + ahead // 2, 63)] * _LOGS[min(tried + 1, 63)] * (20 if idle else 10) >> 12
    return cut if forced else max(cut - 2 * pv - quiet_merit(s.history, frame, move) // 2048, 0)


@native
def _rank_moves(s: Search, judge: Judge, ply: int, hash_move: int) -> None:
    """Rank the captures, or else list and rank the free moves of the position last surveyed."""
    frame = s.frames[ply]
    pos, listed = frame.pos, frame.candidates
    forced, attacked = listed.count != 0, judge.survey.once[pos.turn & 1 ^ 1]
    if not forced:
        add_free_moves(pos, listed)
    for index in range(listed.count):
        move = listed.moves[index]
        if forced:
            rank = capture_merit(s.history, pos, move)
        else:
            rank = quiet_merit(s.history, frame, move) + _KILLER * (move == frame.killer)
            rank += 2000 * _is_offer(move, attacked, attacked & pos.sides[pos.turn & 1])
        listed.moves[index] = (_FIRST if move == hash_move else rank) << 16 | move
    frame.cursor = frame.tried_count = s.frames[ply + 2].killer = 0


@step
def _search_moves(
    s: Search, judge: Judge, ply: int, depth: int, alpha: int, beta: int, forced: bool
) -> tuple[int, int]:
    """The best score, and its move if that beat `alpha`."""
    frame = s.frames[ply]
    choices, ahead = frame.candidates.count, max(depth - _HORIZON, 0)
    attacked = judge.survey.once[frame.pos.turn & 1 ^ 1]
    en_prise = attacked & frame.pos.sides[frame.pos.turn & 1]
    best, best_move, in_pv = -INFINITE, NO_MOVE, beta - alpha > 1
    for tried in range(choices):
        move = take_best(frame)
        idle = not forced and not _is_offer(move, attacked, en_prise)
        if best > -DECISIVE:
            if idle and not in_pv and _is_futile(frame, ahead, alpha, tried):
                continue
            if overlooks(s, ply, move):
                continue
        cost = _cost(choices, forced, idle)
        cut = _reduction(s, frame, move, ahead, tried, forced, idle, in_pv)
        descend(s, ply, move)
        score = _search_child(s, judge, ply, depth - cost, cut, alpha, beta, tried)
        if s.stopped:
            break

        best = max(best, score)
        if score > alpha:
            alpha, best_move = score, move
            if in_pv:
                extend_pv(s, ply, move)
            if score >= beta:
                learn_from_cutoff(s, ply, 1 + ahead // PLY, move)
                break
        if frame.tried_count < MAX_TRIED:
            frame.tried[frame.tried_count] = move
            frame.tried_count += 1
    return best, best_move


@step
def _search_child(
    s: Search, judge: Judge, ply: int, depth: int, cut: int, alpha: int, beta: int, tried: int
) -> int:
    """Score the move just played. After the first, each must earn a full search in stages."""
    if tried:
        score = -search(s, judge, ply + 1, depth - cut, -alpha - 1, -alpha)
        if score > alpha and cut and depth > 0:
            score = -search(s, judge, ply + 1, depth, -alpha - 1, -alpha)
        if score <= alpha or beta - alpha == 1:
            return score
    return -search(s, judge, ply + 1, depth, -beta, -alpha)


@inline
def _list_root_moves(s: Search) -> None:
    known = probe(s, s.frames[_ROOT].pos.key, _ROOT)
    s.root_count = s.choices.count
    for index in range(s.root_count):
        listed = s.root_moves[index]
        listed.move, listed.score, listed.nodes = s.choices.moves[index], DRAW, 0
        listed.pv[0], listed.pv_length = listed.move, 1
        if listed.move == known.move:
            s.frames[_ROOT + 1].pv_length = 0
            promote(s, index, _ROOT, DRAW)


@step
def _search_root(s: Search, judge: Judge, first: int, depth: int, alpha: int, beta: int) -> int:
    best = -INFINITE
    for index in range(first, s.root_count):
        before, tried = s.nodes, index - first
        descend(s, _ROOT, s.root_moves[index].move)
        cut = _LOGS[min(s.root_depth, 63)] * _LOGS[min(tried, 63)] >> 9
        score = _search_child(s, judge, _ROOT, depth, cut, alpha, beta, tried)
        s.root_moves[index].nodes += s.nodes - before
        if s.stopped:
            break
        best = max(best, score)
        if score > alpha:
            alpha = score
            promote(s, index, first, score)
            if score >= beta:
                break
    return best


@entry
def deepen(s: Search, judge: Judge, first: int, depth: int) -> None:
    """As `root.deepen` does for ordinary chess. This depth counts iterations."""
    if not s.root_count:
        _list_root_moves(s)
    s.root_depth = depth
    s.nodes += 1
    guess = s.root_moves[first].score
    width = 40 + abs(guess) // 8 if depth >= 4 and abs(guess) < DECISIVE else 3 * INFINITE
    alpha, beta = max(guess - width, -INFINITE), min(guess + width, INFINITE)
    while not s.stopped:
        score = _search_root(s, judge, first, _HORIZON + _STEP * (depth - 1), alpha, beta)
        width *= 2
        if score <= alpha:
            alpha = max(score - width, -INFINITE)
        elif score >= beta:
            beta = min(score + width, INFINITE)
        else:
            break
