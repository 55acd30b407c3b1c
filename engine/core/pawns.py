"""The evaluation of pawns: structure, the king's shelter, and passed pawns."""

from engine.core import features as f
from engine.core.bitboards import (
    BLACK,
    FILE_A,
    KING,
    PAWN,
    ROOK,
    WHITE,
    bit,
    distance,
    forward,
    relative,
    rook_attacks,
    sideways,
)
from engine.core.jit import constants, flip_ranks, inline, lsb, lsr, native, popcount, signed
from engine.core.position import Position, king_square, occupied, officers, owned
from engine.core.tally import EVERY_PIECE, PAWN_TABLE_BITS, PawnEntry, Tally, placement_term, term

_OUTPOST_RANKS = 0x0000_FFFF_FF00_0000
_FOLDED = constants([8 * min(file, 7 - file) + rank for rank in range(8) for file in range(8)])
_MIX = signed(0x9E37_79B9_7F4A_7C15)


@inline
def scramble(bits: int) -> int:
    """A hash whose high bits depend on all the bits given."""
    return (bits ^ lsr(bits, 29)) * _MIX


@inline
def as_white(side: int, squares: int) -> int:
    return squares if side == WHITE else flip_ranks(squares)


@inline
def square_feature(kind: int, square: int) -> int:
    """The feature for a white piece on a square. The two wings share their weights."""
    return f.SQUARE + 32 * kind + _FOLDED[square & 63]


@inline
def _ahead(square: int) -> int:
    return FILE_A << 8 << square


@native
def _structure(tally: Tally, pos: Position, side: int, entry: PawnEntry) -> int:
    """Score one side's pawns, on a board turned so that they move up, and note its passers."""
    ours = as_white(side, owned(pos, side, PAWN))
    theirs = as_white(side, owned(pos, side ^ 1, PAWN))
    our_king = relative(side, king_square(pos, side))
    their_king = relative(side, king_square(pos, side ^ 1))
    score = placement_term(tally, side, f.MATERIAL + PAWN, popcount(ours))
    pawns = ours
    while pawns:
        square = lsb(pawns)
        pawns &= pawns - 1
        rank, ahead, beside = square >> 3, _ahead(square), sideways(bit(square))
        neighbours = ours & sideways(FILE_A << (square & 7))
        helpers = neighbours & ~sideways(ahead)
        unopposed = 0 if theirs & ahead else 1
        sentries = theirs & sideways(ahead)

        score += placement_term(tally, side, square_feature(PAWN, square), 1)
        score += term(tally, side, f.PAWN_ABREAST + rank, ours & beside != 0)
        score += term(tally, side, f.PAWN_DEFENDED + rank, popcount(ours & lsr(beside, 8)))
        if not neighbours:
            score += term(tally, side, f.ISOLATED_PAWN + unopposed, 1)
        elif not helpers and theirs & (beside << 16 | bit(square + 8)):
            score += term(tally, side, f.BACKWARD_PAWN + unopposed, 1)

        if ours & ahead:
            score += term(tally, side, f.DOUBLED_PAWN, 1)
        elif unopposed and not sentries:
            entry.passers |= bit(relative(side, square))
            near, far = distance(our_king, square + 8), distance(their_king, square + 8)
            score += term(tally, side, f.PASSER + rank, 1)
            score += term(tally, side, f.PASSER_FROM_OWN_KING + rank, min(near, 5) - 3)
            score += term(tally, side, f.PASSER_FROM_ENEMY_KING + rank, min(far, 5) - 3)
        elif unopposed and popcount(helpers) >= popcount(sentries):
            score += term(tally, side, f.CANDIDATE_PASSER + rank, 1)
    entry.outposts[side] = as_white(side, _outposts(ours, theirs))
    return score + _shelter(tally, side, our_king, ours, theirs)


@inline
def _outposts(ours: int, theirs: int) -> int:
    """The advanced squares that our pawns defend and theirs can never attack."""
    reach = sideways(lsr(theirs, 8))
    reach |= lsr(reach, 8) | lsr(reach, 16)
    return sideways(ours << 8) & ~reach & _OUTPOST_RANKS


@inline
def _shelter(tally: Tally, side: int, king: int, ours: int, theirs: int) -> int:
    """Score the nearest pawn of each side on the three files in front of a king."""
    middle = min(max(king & 7, 1), 6)
    wing = FILE_A * (0x0F if middle < 4 else 0xF0)
    score = placement_term(tally, side, square_feature(KING, king), 1)
    score += term(tally, side, f.KING_ON_PAWNLESS_WING, (ours | theirs) & wing == 0)
    for file in range(middle - 1, middle + 2):
        front = FILE_A << (king & 56 | file)
        shield = lsb(ours & front) >> 3 if ours & front else 0
        storm = lsb(theirs & front) >> 3 if theirs & front else 0
        place = 0 if file == middle else 1 if (file > middle) == (middle < 4) else 2
        blocked = shield > 0 and storm == shield + 1
        score += term(tally, side, f.SHELTER + 8 * place + shield, 1)
        score += term(tally, side, f.STORM + 8 * blocked + storm, 1)
    return score


@inline
def _kings(pos: Position) -> int:
    return king_square(pos, WHITE) << 6 | king_square(pos, BLACK)


@inline
def pawn_slot(tally: Tally, pos: Position) -> PawnEntry:
    key = scramble(scramble(owned(pos, WHITE, PAWN) ^ _kings(pos)) ^ owned(pos, BLACK, PAWN))
    return tally.pawn_table[lsr(key, 64 - PAWN_TABLE_BITS)]


@inline
def pawn_entry(tally: Tally, pos: Position) -> PawnEntry:
    """The score, for White, of all that pawns and kings decide. It is usually remembered."""
    white, black = owned(pos, WHITE, PAWN), owned(pos, BLACK, PAWN)
    kings, entry = _kings(pos), pawn_slot(tally, pos)
    if entry.white_pawns != white or entry.black_pawns != black or entry.kings != kings:
        entry.white_pawns, entry.black_pawns, entry.kings = white, black, kings
        entry.passers = 0
        entry.score = _structure(tally, pos, WHITE, entry) - _structure(tally, pos, BLACK, entry)
    return entry


@inline
def passers_prospects(tally: Tally, pos: Position, side: int, passers: int) -> int:
    """Score what the pieces do to help or stop a side's passed pawns."""
    score, blockers = 0, occupied(pos)
    guarded = tally.attacked[side ^ 1, EVERY_PIECE]
    while passers:
        square = lsb(passers)
        passers &= passers - 1
        rank = relative(side, square) >> 3
        stop, path = forward(side, bit(square)), as_white(side, _ahead(relative(side, square)))
        if stop & blockers:
            score += term(tally, side, f.PASSER_BLOCKED + rank, 1)
        elif not stop & guarded:
            score += term(tally, side, f.PASSER_MAY_ADVANCE + rank, 1)
            clear = not path & (guarded | pos.sides[side ^ 1])
            score += term(tally, side, f.PASSER_PATH_CLEAR + rank, clear)
        rooks = FILE_A << (square & 7) & ~path & owned(pos, side, ROOK)
        if rooks and rooks & rook_attacks(square, blockers):
            score += term(tally, side, f.PASSER_BACKED_BY_ROOK, 1)
        if not officers(pos, side ^ 1) and not path & blockers:
            chase = distance(king_square(pos, side ^ 1), relative(side, 56 | square & 7))
            outruns = min(7 - rank, 5) < chase - (pos.turn != side)
            score += term(tally, side, f.PASSER_OUTRUNS_KING, outruns)
    return score
