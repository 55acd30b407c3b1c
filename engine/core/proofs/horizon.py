"""Is there a win within so many plies? An exhaustive search, with a table of its own answers.

An answer must not depend on the path to its position. So the search takes no notice of its own
repetitions, which a shortest win never needs, and bars just the positions that the game itself
has used up. Near the fifty-move limit, the count is part of a position's key.

The engine's search, which has used the same table, suggests which move to try first.
"""

from engine.core.bitboards import EMPTY
from engine.core.jit import entry, i64, inline, native, step
from engine.core.line import descend, must_stop
from engine.core.movegen import list_legal_moves
from engine.core.ordering import take_best
from engine.core.pawns import scramble
from engine.core.position import NO_MOVE, is_losing_chess, victim_of
from engine.core.proofs.rules import UNDECIDED, times_played, winner
from engine.core.state import DECISIVE, MATE, UNKNOWN, Search
from engine.core.table import EXACT, LOWER, Entry, probe, store

NO_WIN = i64(1000)  # as a number of plies
_ROOT = i64(0)
_FIRST, _KILLER = 1 << 20, 1 << 16  # ranks in the order of moves


@inline
def _is_barred(s: Search, ply: int) -> bool:
    """Whether a position would stand for the third time, or be the root again."""
    key = s.frames[ply].pos.key
    if not 0 < ply <= s.frames[ply].reversible:
        return False
    return key == s.keys[s.past] or times_played(s, key) > 1


@native
def _rank_moves(s: Search, ply: int, left: int, first: int) -> None:
    """Captures and checks come early. With time to spare, so do moves that leave few replies."""
    frame, child = s.frames[ply], s.frames[ply + 1]
    listed = frame.candidates
    for index in range(listed.count):
        move = listed.moves[index]
        rank = _KILLER * (move == frame.killer) + 8 * (victim_of(frame.pos, move) != EMPTY)
        if left > 3 and listed.count > 1:
            descend(s, ply, move)
            list_legal_moves(child.pos, child.candidates)
            rank -= child.candidates.count
            s.nodes += 1
        listed.moves[index] = (_FIRST if move == first else rank) << 16 | move
    frame.cursor = 0


@native
def _plies_to_win(s: Search, attacker: int, ply: int, left: int) -> int:
    """The length of a win that takes at most `left` plies, or NO_WIN. `hash_move` begins it."""
    frame = s.frames[ply]
    pos = frame.pos
    if must_stop(s) or _is_barred(s, ply):
        return NO_WIN
    victor = winner(frame)
    if victor != UNDECIDED:
        return i64(0) if victor == attacker else NO_WIN
    if not is_losing_chess(pos) and (left & 1) != (pos.turn == attacker):
        left -= 1  # only the attacker's move can mate
    if left <= 0:
        return NO_WIN
    if left == 1 and not is_losing_chess(pos):
        return _mate_in_one(s, attacker, ply)

    key = pos.key ^ s.seed ^ (scramble(pos.halfmoves) if pos.halfmoves + left >= 100 else 0)
    known = probe(s, key, _ROOT)
    if known.bound and known.score <= left:
        frame.hash_move = known.move
        return known.score
    if known.bound and known.score == NO_WIN and known.depth >= left:
        return NO_WIN

    if pos.turn == attacker:
        plies, move = _attack(s, attacker, ply, left, known.move)
    else:
        plies, move = _defend(s, attacker, ply, left, known.move)
    if not s.stopped:
        store(s, key, _ROOT, Entry(move, plies, UNKNOWN, min(plies, left), EXACT))
    frame.hash_move = move
    return plies


@inline
def _mate_in_one(s: Search, attacker: int, ply: int) -> int:
    frame, child = s.frames[ply], s.frames[ply + 1]
    s.nodes += frame.candidates.count // 4
    for index in range(frame.candidates.count):
        descend(s, ply, frame.candidates.moves[index])
        if child.pos.checkers and winner(child) == attacker:
            frame.hash_move = frame.move
            return i64(1)
    return NO_WIN


@step
def _attack(s: Search, attacker: int, ply: int, left: int, first: int) -> tuple[int, int]:
    frame = s.frames[ply]
    hint = probe(s, frame.pos.key, _ROOT)
    trusted = hint.bound & LOWER != 0 and hint.score >= max(DECISIVE, MATE - left)
    if not trusted and left > 2 and frame.candidates.count > 1:
        # To refute a wrong move is costly, so first look for a shorter win.
        plies = _plies_to_win(s, attacker, ply, left - 2)
        if plies != NO_WIN:
            return plies, frame.hash_move
        list_legal_moves(frame.pos, frame.candidates)
    _rank_moves(s, ply, left, hint.move if trusted else first or hint.move)
    for _ in range(frame.candidates.count):
        descend(s, ply, take_best(frame))
        plies = _plies_to_win(s, attacker, ply + 1, left - 1)
        if plies != NO_WIN:
            frame.killer = frame.move
            return plies + 1, frame.move
    return NO_WIN, NO_MOVE


@step
def _defend(s: Search, attacker: int, ply: int, left: int, first: int) -> tuple[int, int]:
    frame = s.frames[ply]
    _rank_moves(s, ply, left, first)
    longest, best_move = i64(0), NO_MOVE
    for _ in range(frame.candidates.count):
        descend(s, ply, take_best(frame))
        plies = _plies_to_win(s, attacker, ply + 1, left - 1)
        if plies == NO_WIN:
            frame.killer = frame.move
            return NO_WIN, frame.move
        if plies >= longest:
            longest, best_move = plies + 1, frame.move
    return longest, best_move


@entry
def find_win(s: Search, attacker: int, left: int) -> int:
    """The plies of a win within `left`, with its line in the root's `pv`, or NO_WIN.

    `s.seed` must stand for the attacker and the game so far. NO_WIN proves nothing if `s.stopped`.
    """
    root = s.frames[_ROOT]
    s.root_depth, root.pv_length = 2, 0
    plies = left = _plies_to_win(s, attacker, _ROOT, left)
    while 0 < left < NO_WIN:
        ply, move = root.pv_length, s.frames[root.pv_length].hash_move
        root.pv[ply], root.pv_length = move, ply + 1
        descend(s, ply, move)
        left = _plies_to_win(s, attacker, ply + 1, left - 1)
    return plies
