"""The top of the tree, and the few compiled functions that Python calls."""

from engine.core.bitboards import BLACK, EMPTY, KING
from engine.core.endings import final_result
from engine.core.jit import IN_VARIANT, Array, entry, i64, inline, lsb, native, step
from engine.core.line import appraise, descend, extend_pv
from engine.core.movegen import MoveList, list_legal_moves
from engine.core.ordering import QUIET, next_move, start_moves
from engine.core.position import (
    CASTLING,
    EN_PASSANT,
    NO_MOVE,
    Position,
    attackers,
    castled_squares,
    count_check,
    find_checks,
    is_exposed_in_atomic,
    is_losing_chess,
    king_square,
    occupied,
    offer_en_passant,
    origin_of,
    owned,
    pass_turn,
    play,
    pocket,
    put,
    set_rules,
    special_of,
    toggle_castling,
    toggle_promoted,
)
from engine.core.pruning import PV, reduction
from engine.core.rules import ATOMIC
from engine.core.search import search_child
from engine.core.state import DECISIVE, INFINITE, MAX_PAST, Search
from engine.core.table import probe

_ROOT = i64(0)


@entry
def set_up(
    s: Search,
    rules: int,
    squares: Array[int],
    turn: int,
    castling: int,
    en_passant: int,
    halfmoves: int,
) -> bool:
    """Put a position at the root. False if the side to move could take the king.

    `squares` holds `8 * side + kind` for each square, and `en_passant` is a bitboard.
    """
    root = s.frames[_ROOT]
    root.pos = s.frames[-1].pos  # a blank one
    pos = root.pos
    set_rules(pos, rules)
    for square in range(64):
        pos.board[square] = EMPTY
        if squares[square] != EMPTY:
            put(pos, squares[square] >> 3, squares[square] & 7, square)
    if turn == BLACK:
        pass_turn(pos)
    toggle_castling(pos, castling)
    if en_passant:
        offer_en_passant(pos, lsb(en_passant))
    find_checks(pos)
    pos.halfmoves = halfmoves
    s.past = root.reversible = 0
    s.keys[0] = pos.key
    if is_losing_chess(pos):
        return True
    if IN_VARIANT and rules & ATOMIC:
        king = owned(pos, turn ^ 1, KING)
        return not king or not is_exposed_in_atomic(pos, turn ^ 1, lsb(king), occupied(pos))
    return not attackers(pos, king_square(pos, turn ^ 1), occupied(pos)) & pos.sides[turn]


@entry
def add_to_set_up(s: Search, pockets: Array[int], promoted: int, checks: Array[int]) -> None:
    """Give a root that was just set up what only the variants have. The arrays are by side."""
    pos = s.frames[_ROOT].pos
    for side in range(2):
        for kind in range(KING):
            for _ in range(pockets[side, kind]):
                pocket(pos, side, kind, i64(1))
        for _ in range(checks[side]):
            count_check(pos, side)
    while promoted:
        toggle_promoted(pos, lsb(promoted))
        promoted &= promoted - 1
    s.keys[0] = pos.key


@native
def find_move(pos: Position, legal: MoveList, written: int) -> int:
    """The legal move with these squares and promotion, or NO_MOVE. Overwrites `legal`.

    Castling may be written as the king taking its rook, or as the king's two steps.
    """
    list_legal_moves(pos, legal)
    for index in range(legal.count):
        move = legal.moves[index]
        if written == (move if special_of(move) < EN_PASSANT else move & 4095):
            return move
        if special_of(move) == CASTLING:
            king, (target, _) = origin_of(move), castled_squares(pos, move)
            if abs(target - king) == 2 and written == king | target << 6:
                return move
    return NO_MOVE


@entry
def advance_root(s: Search, written: Array[int], count: int) -> int:
    """Play moves at the root, up to the first illegal one. Returns how many were played."""
    root = s.frames[_ROOT]
    for index in range(count):
        move = find_move(root.pos, s.choices, written[index])
        if move == NO_MOVE:
            return index
        play(root.pos, move)
        if s.past == MAX_PAST:
            for older in range(MAX_PAST):
                s.keys[older] = s.keys[older + 1]
        s.past = root.reversible = min(s.past + 1, MAX_PAST) if root.pos.halfmoves else 0
        s.keys[s.past] = root.pos.key
    list_legal_moves(root.pos, s.choices)
    return count


@entry
def root_result(s: Search) -> int:
    """How the game has ended, given that there is no legal move at the root."""
    return final_result(s.frames[_ROOT].pos)


@native
def _count_leaves(s: Search, ply: int, depth: int) -> int:
    frame, child = s.frames[ply], s.frames[ply + 1]
    if depth == 0:
        return i64(1)
    list_legal_moves(frame.pos, frame.candidates)
    if depth == 1:
        return frame.candidates.count
    leaves = 0
    for index in range(frame.candidates.count):
        child.pos = frame.pos
        play(child.pos, frame.candidates.moves[index])
        leaves += _count_leaves(s, ply + 1, depth - 1)
    return leaves


@entry
def perft(s: Search, move: int, depth: int) -> int:
    """How many lines of `depth` plies start with a root move."""
    child = s.frames[_ROOT + 1]
    child.pos = s.frames[_ROOT].pos
    play(child.pos, move)
    return _count_leaves(s, _ROOT + 1, depth - 1)


@step
def _list_root_moves(s: Search) -> None:
    """Fill `root_moves` with the choices, in the search's usual order."""
    root = s.frames[_ROOT]
    known = probe(s, root.pos.key, _ROOT)
    appraise(s, _ROOT, known)
    root.killer = s.root_count = 0
    start_moves(root, known.move, False)
    while True:
        move = next_move(s, _ROOT)
        if move == NO_MOVE:
            break
        for index in range(s.choices.count):
            if move == s.choices.moves[index]:
                listed = s.root_moves[s.root_count]
                listed.move, listed.score, listed.nodes = move, root.static, 0
                listed.pv[0], listed.pv_length = move, 1
                s.root_count += 1
    root.stage, root.hash_move = QUIET, NO_MOVE


@inline
def promote(s: Search, index: int, first: int, score: int) -> None:
    """Give a root move its score and line, and move it up to `first`."""
    root, spare = s.frames[_ROOT], s.root_moves[-1]
    s.root_moves[-1] = s.root_moves[index]
    extend_pv(s, _ROOT, spare.move)
    spare.score, spare.pv_length = score, root.pv_length
    for ply in range(root.pv_length):
        spare.pv[ply] = root.pv[ply]
    for place in range(index, first, -1):
        s.root_moves[place] = s.root_moves[place - 1]
    s.root_moves[first] = spare


@step
def _search_root(s: Search, first: int, depth: int, alpha: int, beta: int) -> int:
    best = -INFINITE
    s.frames[_ROOT + 1].cutoffs = s.frames[_ROOT + 2].cutoffs = 0
    for index in range(first, s.root_count):
        move, before, tried = s.root_moves[index].move, s.nodes, index - first
        descend(s, _ROOT, move)
        cut = max(reduction(s, _ROOT, depth, PV, move, tried) - 1, 0)
        score = search_child(s, _ROOT, depth - 1, cut, alpha, beta, PV, tried)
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
def deepen(s: Search, first: int, depth: int) -> None:
    """Find the best of the root moves from `first` on, and put it at `first`.

    It starts in a narrow window around the last score and widens that until the score fits. If
    it is stopped, the move at `first` is still the best known.
    """
    if not s.root_count:
        _list_root_moves(s)
    s.root_depth = depth
    s.nodes += 1
    guess = s.root_moves[first].score
    narrow = depth >= 4 and abs(guess) < DECISIVE
    width = s.margins.window + guess * guess // 8192 if narrow else 3 * INFINITE
    alpha, beta = max(guess - width, -INFINITE), min(guess + width, INFINITE)
    shortened = 0
    while not s.stopped:
        score = _search_root(s, first, depth - shortened, alpha, beta)
        width += width // 2
        if score <= alpha:
            alpha, beta = max(score - width, -INFINITE), (alpha + beta) // 2 + 1
            shortened = 0
        elif score >= beta:
            beta = min(score + width, INFINITE)
            shortened = min(shortened + 1, s.margins.window_shortens) if score < DECISIVE else 0
        else:
            break
