"""The features that the evaluation counts, each with a first guess at its worth.

A name here is the index of the feature's first weight. The guesses, in centipawns for the
middlegame and the endgame, are what the tuner starts from and what it holds rare features near.
The weights in use are in `engine/weights.json`.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.core.jit import i64


@dataclass(frozen=True)
class Feature:
    name: str
    start: int
    guesses: list[tuple[int, int]]
    row: int  # neighbours within a row of this length should be worth about the same


FEATURES: list[Feature] = []


def _count() -> int:
    return sum(len(feature.guesses) for feature in FEATURES)


def _feature(name: str, guesses: Iterable[tuple[float, float]], row: int = 1) -> int:
    rounded = [(round(middle), round(end)) for middle, end in guesses]
    FEATURES.append(Feature(name, _count(), rounded, row))
    return i64(FEATURES[-1].start)


def _square_guesses() -> Iterable[tuple[float, float]]:
    """For each piece, file from the edge (0 to 3) and rank."""
    grid = [(file, rank, file + min(rank, 7 - rank) - 3) for file in range(4) for rank in range(8)]
    yield from ((file * min(rank - 1, 3) * 2, 2 * rank - 4) for file, rank, _ in grid)
    yield from ((8 * central, 7 * central) for _, _, central in grid)
    yield from ((3 * central - 8 * (rank == 0), 3 * central) for _, rank, central in grid)
    yield from ((4 * file - 6 + 12 * (rank == 6), 2 * rank - 6) for file, rank, _ in grid)
    yield from ((0, 6 * central) for _, _, central in grid)
    yield from (((20, 35, 0, -15)[f] - 15 * min(r, 4), 11 * central) for f, r, central in grid)


def _mobility(name: str, most: int, middle: float, end: float) -> int:
    curve = [(moves + 1) ** 0.5 - (most / 2.5 + 1) ** 0.5 for moves in range(most + 1)]
    return _feature(name, [(middle * each, end * each) for each in curve], row=most + 1)


def _by_rank(name: str, middle: float, end: float) -> int:
    """A feature that grows with a pawn's advance, to these values on the seventh rank."""
    growth = [0, 0.03, 0.06, 0.15, 0.33, 0.62, 1, 1]
    return _feature(name, [(middle * each, end * each) for each in growth], row=8)


def _threats(name: str, *victims: int) -> int:
    return _feature(name, [(worth, worth * 0.8) for worth in victims])


TEMPO = _feature("tempo", [(18, 12)])
MATERIAL = _feature("material", [(80, 110), (340, 340), (350, 360), (470, 610), (1000, 1130)])
SQUARE = _feature("square", _square_guesses(), row=8)

KNIGHT_MOBILITY = _mobility("knight_mobility", 8, 24, 30)
BISHOP_MOBILITY = _mobility("bishop_mobility", 13, 22, 32)
ROOK_MOBILITY = _mobility("rook_mobility", 14, 14, 30)
QUEEN_MOBILITY = _mobility("queen_mobility", 27, 12, 32)
BISHOP_PAIR = _feature("bishop_pair", [(25, 55)])
PAWNS_ON_BISHOPS_COLOUR = _feature("pawns_on_bishops_colour", [(-3, -6)])
BLOCKED_PAWNS_ON_BISHOPS_COLOUR = _feature("blocked_pawns_on_bishops_colour", [(-3, -5)])
OUTPOST = _feature("outpost", [(25, 15), (20, 5)])  # knight, bishop
MINOR_BEHIND_PAWN = _feature("minor_behind_pawn", [(6, 6)])
MINOR_FROM_KING = _feature("minor_from_king", [(-3, 0), (-2, 0)])  # knight, bishop; a square
ROOK_ON_OPEN_FILE = _feature("rook_on_open_file", [(14, 6), (30, 8)])  # half open, open
PAWNS_WITH_PIECE = _feature("pawns_with_piece", [(0, 0)] * 4)  # knight to queen; a pawn above 4

DOUBLED_PAWN = _feature("doubled_pawn", [(-8, -20)])
ISOLATED_PAWN = _feature("isolated_pawn", [(-5, -10), (-14, -14)])  # opposed, on an open file
BACKWARD_PAWN = _feature("backward_pawn", [(-3, -4), (-14, -12)])
PAWN_ABREAST = _feature("pawn_abreast", [(n, n) for n in (0, 3, 6, 11, 24, 55, 90, 90)], row=8)
PAWN_DEFENDED = _feature("pawn_defended", [(n, n) for n in (0, 0, 11, 9, 14, 30, 55, 55)], row=8)
CANDIDATE_PASSER = _by_rank("candidate_passer", 30, 70)
PASSER = _by_rank("passer", 90, 130)
PASSER_FROM_OWN_KING = _by_rank("passer_from_own_king", 0, -20)  # a square, above 3
PASSER_FROM_ENEMY_KING = _by_rank("passer_from_enemy_king", 0, 42)
PASSER_BLOCKED = _by_rank("passer_blocked", -15, -35)
PASSER_MAY_ADVANCE = _by_rank("passer_may_advance", 25, 60)
PASSER_PATH_CLEAR = _by_rank("passer_path_clear", 15, 80)
PASSER_BACKED_BY_ROOK = _feature("passer_backed_by_rook", [(10, 20)])
PASSER_OUTRUNS_KING = _feature("passer_outruns_king", [(0, 300)])

# By victim, from pawn to queen.
THREAT_BY_PAWN = _threats("threat_by_pawn", 0, 50, 50, 60, 50)
THREAT_BY_MINOR = _threats("threat_by_minor", 6, 25, 28, 50, 42)
THREAT_BY_ROOK = _threats("threat_by_rook", 4, 18, 20, 0, 50)
THREAT_BY_KING = _feature("threat_by_king", [(15, 30)])
THREAT_BY_PAWN_PUSH = _feature("threat_by_pawn_push", [(16, 14)])
HANGING_PIECE = _feature("hanging_piece", [(20, 16)])
CONTESTED_SQUARE = _feature("contested_square", [(3, 0)])
SPACE = _feature("space", [(2, 0)])

# By the rank of the nearest pawn, 0 for none: on the king's file, inside it, and outside it.
SHELTER = _feature("shelter", [(n, 0) for n in (-22, 14, 6, -6, -8, -8, -8, -8)] * 3)
STORM = _feature("storm", [(n, 0) for n in (-4, 0, -28, -14, -4, 0, 0, 0)] + [(0, 0)] * 8)
KING_ON_PAWNLESS_WING = _feature("king_on_pawnless_wing", [(-10, -35)])
# The rest come twice: for an attacker without a queen, then with one.
KING_ZONE_ATTACK = _feature("king_zone_attack", [(2, 0)] * 4 + [(5, 0)] * 4)  # knight to queen
SAFE_CHECK = _feature("safe_check", [(12, 4)] * 4 + [(50, 5), (25, 12), (55, 5), (28, 15)])
UNSAFE_CHECK = _feature("unsafe_check", [(2, 0), (7, 0)])
WEAK_KING_SQUARE = _feature("weak_king_square", [(4, 0), (12, 0)])
KING_PRESSURE = _feature(
    "king_pressure", [(n * n * scale, 0) for scale in (0.2, 1.1) for n in range(16)], row=16
)

LONE_KING_FROM_CENTRE = _feature("lone_king_from_centre", [(20, 20)])
LONE_KING_APPROACHED = _feature("lone_king_approached", [(14, 14)])
LONE_KING_NEAR_BISHOPS_CORNER = _feature("lone_king_near_bishops_corner", [(60, 60)])

FEATURE_COUNT = _count()
