"""What the variants' network is told of one side: mostly how its attack on the king stands.

A name here is the index of the feature's first row in the network. Each is a small count.
"""

from engine.core.jit import i64

NEURONS = 16
UNIT = 4096  # a weight of one
ODDS_SCALE = 130  # the score at which a win is e times as likely as a loss

_sizes: list[int] = []


def _feature(size: int = 1) -> int:
    _sizes.append(size)
    return i64(sum(_sizes) - size)


BIAS = _feature()
TO_MOVE = _feature()
MATERIAL = _feature(5)  # whatever comes in fives is by piece, from pawn to queen
ENEMY_MATERIAL = _feature(5)
CONTROL = _feature(2)  # the squares attacked in its own half, and in the enemy's
LOOSE_PIECES = _feature()  # of the enemy: attacked by a pawn, or attacked and not guarded

# From here on, the king is the enemy's. Its ring is one step from it, and its outer ring two.
# A square is guarded if one of the king's other pieces attacks it, and weak if attacked and not so.
KING_RANK = _feature(2)  # whether it has left its first rank, and by how many more
KING_FILE = _feature()  # from the edge
CASTLING_RIGHTS = _feature()
FLIGHTS = _feature()
RING_PAWNS = _feature()
RING_OFFICERS = _feature()
RING_HOLES = _feature()  # vacant and not guarded
RING_ATTACKED = _feature(3)  # at all, twice, and by a pawn
RING_WEAK = _feature()
KING_ATTACKERS = _feature()
OUTER_RING_ATTACKED = _feature()
OUTER_RING_WEAK = _feature()
OUTER_RING_DEFENDERS = _feature()
INVADERS = _feature(2)  # pawns and officers within the outer ring
QUEEN_NEARNESS = _feature()
EXPOSURE = _feature(3)  # the unguarded squares from which a knight, bishop or rook could check
SAFE_FORCING_MOVES = _feature(5)
UNSAFE_FORCING_MOVES = _feature(5)
MATING_MOVES = _feature()  # whether a safe check seems to leave no way out
PINS = _feature()
DISCOVERIES = _feature()
COMMON = i64(sum(_sizes))

# King of the hill, of the side's own king.
HILL_DISTANCE = _feature(3)  # whether it is within one, two and three steps
HILL_PATH = _feature(4)  # the same up to four, by squares that are free and safe
HILL_OPEN = _feature()  # the hill's squares that no pawn blocks or guards

# Three-check.
CHECKS_GIVEN = _feature(2)  # whether one or more, and whether two
CHECKS_TAKEN = _feature(2)

# Atomic.
BLASTS = _feature(2)  # the gains of the two best captures, in half pawns
EVEN_BLASTS = _feature()  # the captures that lose nothing
CROWDED = _feature(2)  # the enemy's pieces beside its rooks, and beside its queens
KINGS_TOUCH = _feature()
KINGS_APART = _feature()
BLOCKED_PAWNS = _feature()

# Crazyhouse.
POCKET = _feature(5)
POCKET_HAS = _feature(5)
ENEMY_POCKET = _feature(2)  # pawns and officers
SAFE_DROP_CHECKS = _feature(5)
CONTACT_DROP_CHECKS = _feature()
PROMOTED = _feature()
CAMP_HOLES = _feature()  # weak, vacant squares on the enemy's second and third ranks

INPUTS = sum(_sizes)
