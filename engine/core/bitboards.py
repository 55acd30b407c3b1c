"""Squares, pieces and their attacks. Square 0 is a1, 7 is h1 and 63 is h8.

Sliders use kindergarten bitboards: a multiplication gathers the blockers on one line into six
bits, which index a table. The tables take 10 kB, so they build at once and stay in cache.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from engine.core.jit import constants, i64, inline, lsr, signed

WHITE, BLACK = i64(0), i64(1)
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, EMPTY = (i64(kind) for kind in range(7))

FILE_A = signed(0x0101_0101_0101_0101)
FILE_B = signed(0x0202_0202_0202_0202)
FILE_H = signed(0x8080_8080_8080_8080)
BACK_RANKS = signed(0xFF00_0000_0000_00FF)
DARK_SQUARES = signed(0xAA55_AA55_AA55_AA55)
_C2_TO_H7 = signed(0x0080_4020_1008_0400)

_Steps = Iterable[tuple[int, int]]
_STRAIGHT = [(1, 0), (-1, 0), (0, 1), (0, -1)]
_DIAGONAL = [(1, 1), (-1, -1), (1, -1), (-1, 1)]
_KNIGHT_STEPS = [(f, r) for f in (-2, -1, 1, 2) for r in (-2, -1, 1, 2) if abs(f) != abs(r)]


def _ray(square: int, files: int, ranks: int) -> Iterator[int]:
    file, rank = square % 8 + files, square // 8 + ranks
    while 0 <= file < 8 and 0 <= rank < 8:
        yield rank * 8 + file
        file, rank = file + files, rank + ranks


def _slide(square: int, steps: _Steps, blockers: int = 0) -> int:
    reached = 0
    for direction in steps:
        for target in _ray(square, *direction):
            reached |= 1 << target
            if blockers >> target & 1:
                break
    return reached


def _leaps(steps: _Steps) -> list[int]:
    return [_slide(square, steps, blockers=-1) for square in range(64)]


def _between(origin: int) -> list[int]:
    row = [0] * 64
    for direction in _STRAIGHT + _DIAGONAL:
        passed = 0
        for target in _ray(origin, *direction):
            row[target] = passed
            passed |= 1 << target
    return row


def _file_attacks(rank: int) -> list[int]:
    # The multiplication in `rook_attacks` reverses the file: a7 is the lowest bit of the index.
    blockers = (sum((index >> n & 1) << 8 * (6 - n) for n in range(6)) for index in range(64))
    return [_slide(8 * rank, _STRAIGHT[2:], each) for each in blockers]


KNIGHT_ATTACKS = constants(_leaps(_KNIGHT_STEPS))
KING_ATTACKS = constants(_leaps(_STRAIGHT + _DIAGONAL))
PAWN_ATTACKS = constants([_leaps([(-1, ahead), (1, ahead)]) for ahead in (1, -1)])
BISHOP_RAYS = constants([_slide(square, _DIAGONAL) for square in range(64)])
ROOK_RAYS = constants([_slide(square, _STRAIGHT) for square in range(64)])
BETWEEN = constants([_between(square) for square in range(64)])

_FILES, _RANKS = np.arange(64, dtype=np.int8) % 8, np.arange(64, dtype=np.int8) // 8
_DISTANCES = np.maximum(abs(_FILES - _FILES[:, None]), abs(_RANKS - _RANKS[:, None]))
_RISING = constants([_slide(square, _DIAGONAL[:2]) for square in range(64)])
_FALLING = constants([_slide(square, _DIAGONAL[2:]) for square in range(64)])
_ON_FILE_A = constants([_file_attacks(rank) for rank in range(8)])
_ON_EVERY_RANK = constants(
    [[_slide(file, _STRAIGHT[:2], n << 1) * int(FILE_A) for n in range(64)] for file in range(8)]
)


@inline
def bit(square: int) -> int:
    return 1 << square


@inline
def several(squares: int) -> bool:
    return squares & (squares - 1) != 0


@inline
def bishop_attacks(square: int, occupied: int) -> int:
    file = square & 7
    rising, falling = _RISING[square & 63], _FALLING[square & 63]
    return (rising & _ON_EVERY_RANK[file, lsr((occupied & rising) * FILE_B, 58)]) | (
        falling & _ON_EVERY_RANK[file, lsr((occupied & falling) * FILE_B, 58)]
    )


@inline
def rook_attacks(square: int, occupied: int) -> int:
    file, rank_start = square & 7, square & 56
    along = _ON_EVERY_RANK[file, lsr(occupied, rank_start + 1) & 63] & (255 << rank_start)
    up = _ON_FILE_A[rank_start >> 3, lsr((lsr(occupied, file) & FILE_A) * _C2_TO_H7, 58)]
    return along | up << file


@inline
def attacks(kind: int, square: int, occupied: int) -> int:
    """The squares that any piece but a pawn attacks."""
    if kind == KNIGHT:
        return KNIGHT_ATTACKS[square]
    if kind == BISHOP:
        return bishop_attacks(square, occupied)
    if kind == ROOK:
        return rook_attacks(square, occupied)
    if kind == QUEEN:
        return bishop_attacks(square, occupied) | rook_attacks(square, occupied)
    return KING_ATTACKS[square]


@inline
def forward(side: int, squares: int) -> int:
    return squares << 8 if side == WHITE else lsr(squares, 8)


@inline
def sideways(squares: int) -> int:
    return lsr(squares & ~FILE_A, 1) | (squares & ~FILE_H) << 1


@inline
def spread(squares: int) -> int:
    """The squares, and all that are a king's step from one."""
    squares |= sideways(squares)
    return squares | squares << 8 | lsr(squares, 8)


@inline
def pawn_attacks(side: int, pawns: int) -> int:
    return sideways(forward(side, pawns))


@inline
def relative(side: int, square: int) -> int:
    """A square as its name would be if `side` played White."""
    return square ^ 56 * side


@inline
def distance(one: int, other: int) -> int:
    """How many king moves apart two squares are."""
    return i64(_DISTANCES[one & 63, other & 63])
