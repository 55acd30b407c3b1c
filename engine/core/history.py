"""Learning during a search: which moves tend to refute, and where the evaluation tends to err."""

from engine.core.bitboards import BLACK, PAWN, WHITE
from engine.core.jit import IN_VARIANT, inline, lsr, native
from engine.core.pawns import scramble
from engine.core.position import (
    Position,
    is_drop,
    is_quiet,
    mover_of,
    origin_of,
    target_of,
    victim_of,
)
from engine.core.state import CORRECTION_BITS, UNKNOWN, Frame, History, Search

_LIMIT_BITS = 13  # every statistic stays within 2 ** 13 of zero
TWO_TEMPI = 30  # what the evaluations before and after an idle move add up to


@inline
def placement_of(pos: Position, move: int) -> int:
    return ((pos.turn & 1) * 6 + mover_of(pos, move)) * 64 + target_of(move)


@inline
def _quiet_index(frame: Frame, move: int) -> tuple[int, int]:
    """A move is judged apart for each side, and for whether its two squares are attacked."""
    flees, risks = frame.threats >> origin_of(move) & 1, frame.threats >> target_of(move) & 1
    row = 4 * flees + 2 * risks + (frame.pos.turn & 1)
    if IN_VARIANT and is_drop(move):
        return row, 4096 + (move >> 6 & 511)
    return row, move & 4095


@inline
def _nudged(value: int, bonus: int) -> int:
    """Move a statistic towards its limit, by less the nearer it already is."""
    return value + bonus - (value * abs(bonus) >> _LIMIT_BITS)


@inline
def quiet_merit(history: History, frame: Frame, move: int) -> int:
    placement = placement_of(frame.pos, move)
    return (
        history.quiet[_quiet_index(frame, move)]
        + history.follow_up[frame.last_placement & 1023, placement]
        + history.follow_up[frame.earlier_placement & 1023, placement]
    )


@inline
def capture_merit(history: History, pos: Position, move: int) -> int:
    return history.capture[placement_of(pos, move), victim_of(pos, move)] + 0


@native
def _reward(s: Search, frame: Frame, move: int, bonus: int) -> None:
    pos, history = frame.pos, s.history
    placement = placement_of(pos, move)
    if not is_quiet(pos, move):
        index = placement, victim_of(pos, move)
        history.capture[index] = _nudged(history.capture[index], bonus)
        return
    index = _quiet_index(frame, move)
    history.quiet[index] = _nudged(history.quiet[index], bonus)
    for earlier in (frame.last_placement, frame.earlier_placement):
        if earlier:
            index = earlier, placement
            history.follow_up[index] = _nudged(history.follow_up[index], bonus)


@inline
def _bonus(s: Search, depth: int) -> int:
    return min(s.margins.bonus_per_ply * depth - 60, s.margins.most_bonus)


@native
def learn_from_cutoff(s: Search, ply: int, depth: int, refutation: int) -> None:
    """Favour the move that refuted a position over those that were tried in vain."""
    frame = s.frames[ply]
    bonus, quiet = _bonus(s, depth), is_quiet(frame.pos, refutation)
    if quiet:
        frame.killer = refutation
    _reward(s, frame, refutation, bonus)
    for index in range(frame.tried_count):
        move = frame.tried[index] + 0
        if quiet or not is_quiet(frame.pos, move):
            _reward(s, frame, move, -bonus * s.margins.malus >> 4)


@inline
def learn_from_fail_low(s: Search, parent: Frame, depth: int) -> None:
    """Favour a quiet move to which an answer was expected, and none found."""
    if s.margins.fail_low_bonus and parent.move and is_quiet(parent.pos, parent.move):
        _reward(s, parent, parent.move, _bonus(s, depth) * s.margins.fail_low_bonus >> 4)


@inline
def learn_from_evaluation(s: Search, parent: Frame, static: int) -> None:
    """Favour a quiet move by what it gained at once. `static` is the evaluation after it."""
    known = static != UNKNOWN and parent.static != UNKNOWN
    if known and parent.move and is_quiet(parent.pos, parent.move):
        gain = TWO_TEMPI - static - parent.static
        index = _quiet_index(parent, parent.move)
        s.history.quiet[index] = _nudged(s.history.quiet[index], min(max(5 * gain, -600), 600))


@inline
def _correction_slots(frame: Frame) -> tuple[int, int, int, int]:
    """Positions are alike if they share their pawns, one side's pieces, or their last two moves."""
    pos = frame.pos
    pawns, shift = pos.pieces[PAWN], 64 - CORRECTION_BITS
    return (
        lsr(scramble(scramble(pawns) ^ pawns & pos.sides[WHITE]), shift),
        lsr(scramble(pos.sides[WHITE] & ~pawns), shift),
        lsr(scramble(pos.sides[BLACK] & ~pawns), shift),
        lsr(scramble(frame.last_placement << 10 | frame.earlier_placement), shift),
    )


@inline
def correction(s: Search, frame: Frame) -> int:
    """By how much searches of like positions have exceeded their evaluations."""
    total = 0
    for likeness, slot in enumerate(_correction_slots(frame)):
        if likeness < s.margins.likenesses:
            total += s.history.correction[likeness, slot, frame.pos.turn & 1]
    return total >> 7


@native
def learn_correction(s: Search, frame: Frame, depth: int, error: int) -> None:
    bonus = min(max(error * depth * s.margins.correction_rate >> 2, -2000), 2000)
    for likeness, slot in enumerate(_correction_slots(frame)):
        index = likeness, slot, frame.pos.turn & 1
        s.history.correction[index] = _nudged(s.history.correction[index], bonus)
