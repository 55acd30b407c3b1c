"""The order in which moves are tried. Each kind is generated only if the earlier ones fail.

While a move waits in the list, its rank is kept in the bits above it.
"""

from engine.core.bitboards import (
    BISHOP,
    KING,
    KING_ATTACKS,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    attacks,
    pawn_attacks,
    spread,
)
from engine.core.exchange import spoils, wins_at_least
from engine.core.history import capture_merit, quiet_merit
from engine.core.jit import IN_VARIANT, i64, inline, lsb, native, unaliased
from engine.core.movegen import add_noisy_moves, add_quiet_moves, is_candidate
from engine.core.position import (
    NO_MOVE,
    Position,
    is_drop,
    is_promotion,
    is_quiet,
    kind_on,
    king_square,
    mover_of,
    occupied,
    origin_of,
    owned,
    special_of,
    target_of,
)
from engine.core.state import Frame, History, Search, is_urgent
from engine.core.threats import add_forcing_moves, forcing_squares

HASH_MOVE, LIST_NOISY, WINNING, KILLER, LIST_QUIET, QUIET, FORCING, LOSING = map(i64, range(8))
_EVEN = i64(0)


@inline
def start_moves(frame: Frame, hash_move: int, skip_quiets: bool) -> None:
    frame.stage, frame.hash_move, frame.skip_quiets = HASH_MOVE, hash_move, skip_quiets
    frame.threats = 0


@inline
def _attacked_by(pos: Position, side: int, kind: int) -> int:
    pieces, squares = owned(pos, side, kind), 0
    while pieces:
        squares |= attacks(kind, lsb(pieces), occupied(pos))
        pieces &= pieces - 1
    return squares


@native
def map_threats(frame: Frame) -> None:
    """Note what the opponent attacks, by which quiet moves are then ordered and remembered."""
    pos = frame.pos
    them = pos.turn & 1 ^ 1
    king, hit = king_square(pos, them), pawn_attacks(them, owned(pos, them, PAWN))
    hit |= _attacked_by(pos, them, KNIGHT)
    frame.dangers[ROOK] = hit = hit | _attacked_by(pos, them, BISHOP)
    frame.dangers[QUEEN] = hit = hit | _attacked_by(pos, them, ROOK)
    frame.threats = hit = hit | _attacked_by(pos, them, QUEEN) | KING_ATTACKS[king]
    for kind in range(KING):
        frame.safe_checks[kind] = forcing_squares(pos, pos.turn, kind) & ~hit


@unaliased
def _list_noisy(history: History, frame: Frame) -> None:
    pos, listed = frame.pos, frame.candidates
    listed.count = frame.cursor = frame.losing_count = 0
    add_noisy_moves(pos, listed)
    for index in range(listed.count):
        move = listed.moves[index]
        gain = spoils(pos, move) + 800 * (special_of(move) == QUEEN)
        rank = 16 * gain - kind_on(pos, origin_of(move)) + (capture_merit(history, pos, move) >> 1)
        listed.moves[index] = rank << 16 | move


@unaliased
def _list_quiet(history: History, frame: Frame) -> None:
    pos, listed = frame.pos, frame.candidates
    add_quiet_moves(pos, listed)
    them, ours = pos.turn ^ 1, pos.sides[pos.turn & 1]
    hit_by_pawns = pawn_attacks(them, owned(pos, them, PAWN))
    for index in range(frame.cursor & 1023, listed.count & 1023):
        move = listed.moves[index]
        kind, rank = mover_of(pos, move), quiet_merit(history, frame, move)
        danger = hit_by_pawns * (kind != PAWN)
        if not IN_VARIANT and frame.threats:
            danger |= frame.dangers[kind]
            rank += 6000 * (frame.safe_checks[kind] >> target_of(move) & 1)
        flees = (danger & ours) >> origin_of(move) & 1  # a drop does not
        rank += 6000 * flees - 8000 * (danger >> target_of(move) & 1)
        listed.moves[index] = rank << 16 | move


@unaliased
def _favour_attacks(frame: Frame) -> None:
    """In the variants, move the forcing moves up the list, and drops far from both kings down."""
    pos, listed = frame.pos, frame.candidates
    us = pos.turn & 1
    for kind in range(KING + 1):
        frame.forcing[kind] = forcing_squares(pos, us, kind)
    near = spread(KING_ATTACKS[king_square(pos, us ^ 1)]) | KING_ATTACKS[king_square(pos, us)]
    for index in range(frame.cursor & 1023, listed.count & 1023):
        move = listed.moves[index] & 0xFFFF
        target = target_of(move)
        bonus = 8000 * (frame.forcing[mover_of(pos, move)] >> target & 1)
        bonus -= 2000 * is_drop(move) * (~near >> target & 1)
        listed.moves[index] += bonus << 16


@inline
def take_best(frame: Frame) -> int:
    """Remove the best waiting move from the list."""
    moves, first = frame.candidates.moves, frame.cursor & 1023
    best = moves[first]
    for index in range(first + 1, frame.candidates.count & 1023):
        other = moves[index]  # no branch here, for it could not be predicted
        moves[index], best = min(other, best), max(other, best)
    frame.cursor = first + 1
    return best & 0xFFFF


@native
def next_move(s: Search, ply: int) -> int:
    """The next candidate, which may yet be illegal, or NO_MOVE when there are no more."""
    frame = s.frames[ply]
    pos, listed = frame.pos, frame.candidates

    if frame.stage == HASH_MOVE:
        frame.stage = LIST_NOISY
        move = frame.hash_move
        if move and is_candidate(pos, move) and not (frame.skip_quiets and is_quiet(pos, move)):
            return move

    if frame.stage == LIST_NOISY:
        frame.stage = WINNING
        _list_noisy(s.history, frame)

    if frame.stage == WINNING:
        while frame.cursor < listed.count:
            move = take_best(frame)
            if move == frame.hash_move:
                continue
            underpromotion = is_promotion(move) and special_of(move) != QUEEN
            if not underpromotion and wins_at_least(pos, move, _EVEN):
                return move
            listed.moves[frame.losing_count] = move  # into the part of the list that is used up
            frame.losing_count += 1
        frame.stage = KILLER

    if frame.stage == KILLER:
        frame.stage = LIST_QUIET
        move = frame.killer
        wanted = move and move != frame.hash_move and not frame.skip_quiets
        if wanted and is_quiet(pos, move) and is_candidate(pos, move):
            return move

    if frame.stage == LIST_QUIET:
        frame.stage = QUIET
        if not frame.skip_quiets:
            _list_quiet(s.history, frame)
            if IN_VARIANT:
                _favour_attacks(frame)
        elif IN_VARIANT and frame.wants_forcing and not is_urgent(frame):
            frame.stage = FORCING
            add_forcing_moves(pos, listed)

    if IN_VARIANT and frame.stage == FORCING:
        while frame.cursor < listed.count:
            frame.cursor += 1
            if wins_at_least(pos, listed.moves[frame.cursor - 1], _EVEN):
                return listed.moves[frame.cursor - 1]
        frame.stage, frame.cursor = LOSING, 0

    if frame.stage == QUIET:
        while frame.cursor < listed.count and not frame.skip_quiets:
            move = take_best(frame)
            if move != frame.hash_move and move != frame.killer:
                return move
        frame.stage, frame.cursor = LOSING, 0

    if frame.cursor < frame.losing_count:
        frame.cursor += 1
        return listed.moves[frame.cursor - 1]
    return NO_MOVE
