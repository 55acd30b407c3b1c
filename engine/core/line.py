"""The line being searched: stepping along it, judging where it stands, and when it must end."""

from engine.core.bitboards import distance
from engine.core.endings import is_dead
from engine.core.history import correction, placement_of
from engine.core.jit import IN_VARIANT, call_at, copy, inline, load_shared, lsr, native, prefetch
from engine.core.movegen import list_legal_moves
from engine.core.pawns import scramble
from engine.core.position import (
    NO_MOVE,
    Position,
    find_checks,
    has_won,
    likely_key_after,
    origin_of,
    pass_turn,
    play,
    target_of,
)
from engine.core.state import DECISIVE, MATE, UNKNOWN, Frame, Search, is_urgent
from engine.core.table import Entry, bears_on, bucket_address
from engine.core.threats import winning_move


@inline
def _find_threats(s: Search, frame: Frame) -> None:
    """A level that overlooks moves is not told of them here."""
    pos = frame.pos
    frame.winning_move, frame.threatened, frame.wants_forcing = NO_MOVE, False, True
    if not s.blindness and not has_won(pos, pos.turn ^ 1):
        frame.winning_move = winning_move(pos, pos.turn)
        frame.threatened = not frame.winning_move and winning_move(pos, pos.turn ^ 1) != NO_MOVE


@native
def descend(s: Search, ply: int, move: int) -> None:
    """Set up the next frame with the position after a move, or after a pass for NO_MOVE."""
    frame, child = s.frames[ply], s.frames[ply + 1]
    copy(child.pos, frame.pos)
    child.earlier_placement = frame.last_placement
    frame.move = move
    if move == NO_MOVE:
        pass_turn(child.pos)
        prefetch(bucket_address(s, child.pos.key))
        find_checks(child.pos)
        child.last_placement = child.reversible = 0
    else:
        child.last_placement = placement_of(frame.pos, move)
        play(child.pos, move)
        child.reversible = frame.reversible + 1 if child.pos.halfmoves else 0
    s.keys[s.past + ply + 1] = child.pos.key
    if IN_VARIANT:
        prefetch(bucket_address(s, child.pos.key))  # drops, blasts and checks spoil the guess
        _find_threats(s, child)


@inline
def sudden_end(s: Search, ply: int) -> int:
    """The score if a variant's own rule has ended the game, or will in one move. Else UNKNOWN."""
    frame = s.frames[ply]
    if has_won(frame.pos, frame.pos.turn ^ 1):
        return ply - MATE
    if frame.winning_move:
        frame.pv[0], frame.pv_length = frame.winning_move, 1
        return MATE - ply - 1
    return UNKNOWN


@inline
def prefetch_entry(s: Search, pos: Position, move: int) -> None:
    """Start to fetch the table's entry for the position after a move. Memory is slow."""
    prefetch(bucket_address(s, likely_key_after(pos, move)))


@inline
def must_stop(s: Search) -> bool:
    """Count a node, and say whether the budget is spent.

    The first ply is searched regardless, within reason, so that no move is played blind.
    """
    s.nodes += 1
    if s.nodes >= s.node_limit or load_shared(s.halt):
        s.stopped = s.root_depth > 1 or s.nodes > 5000
    return s.stopped != 0


@inline
def repeats(s: Search, ply: int) -> bool:
    """Whether the position stands for the third time, or for the second within the search.

    What could be repeated once in the search could be repeated again.
    """
    now, seen = s.past + ply, False
    for back in range(4, s.frames[ply].reversible + 1, 2):
        if s.keys[now - back] == s.keys[now]:
            if seen or back < ply:
                return True
            seen = True
    return False


@native
def is_draw(s: Search, ply: int) -> bool:
    frame = s.frames[ply]
    if IN_VARIANT and has_won(frame.pos, frame.pos.turn ^ 1):
        return False
    if frame.pos.halfmoves >= 100:
        list_legal_moves(frame.pos, frame.candidates)
        return frame.candidates.count > 0 or not frame.pos.checkers  # mate comes first
    return repeats(s, ply) or is_dead(frame.pos)


@inline
def draw_score(s: Search, ply: int) -> int:
    return s.contempt if ply & 1 else -s.contempt


@inline
def _dice(s: Search, subject: int) -> int:
    """A number below 1024 that is the same for the same subject throughout a search."""
    return lsr(scramble(scramble(subject ^ s.seed)), 54)


@inline
def misjudgement(s: Search, pos: Position) -> int:
    """By how much a weak level errs in evaluating a position."""
    return (_dice(s, pos.key) - 512) * s.noise >> 9


@inline
def overlooks(s: Search, ply: int, move: int) -> bool:
    """Whether a weak level fails to see a move.

    As a person does, it misses the same move in every line, a long one more often than a short
    one, and a recapture least of all.
    """
    if not s.blindness:
        return False
    recapture = target_of(move) == target_of(s.frames[ply - 1].move)
    obscurity = 2 if recapture else 2 + min(distance(origin_of(move), target_of(move)), 4)
    return 4 * _dice(s, move) < s.blindness * obscurity


@native
def appraise(s: Search, ply: int, known: Entry) -> tuple[int, int]:
    """Evaluate a position and fill in its frame's `static` and `improving`.

    Returns the plain evaluation, for the table, and the best estimate that is to be had.
    """
    frame = s.frames[ply]
    pos = frame.pos
    if is_urgent(frame):
        frame.static, frame.improving = UNKNOWN, False
        return UNKNOWN, UNKNOWN
    plain = known.evaluation if known.evaluation != UNKNOWN else call_at(s.evaluate, s.tally, pos)
    static = (plain * (256 - pos.halfmoves) >> 8) + correction(s, frame)  # fades without progress
    if s.noise:
        static += misjudgement(s, pos)
    frame.static = static = min(max(static, 1 - DECISIVE), DECISIVE - 1)
    frame.improving = static > s.frames[ply - 2].static
    if abs(known.score) < DECISIVE and bears_on(known, static):
        return plain, known.score
    return plain, static


@inline
def extend_pv(s: Search, ply: int, move: int) -> None:
    """Make the principal variation at `ply` this move and the line that follows it."""
    frame, child = s.frames[ply], s.frames[ply + 1]
    frame.pv[0] = move
    for index in range(child.pv_length):
        frame.pv[index + 1] = child.pv[index]
    frame.pv_length = child.pv_length + 1
