"""The ways in which a game can differ from ordinary chess, a bit each. This imports no Numba."""

SUICIDE, ANTICHESS = 1, 2
LOSING = SUICIDE | ANTICHESS
SUPERQUEEN, NO_EN_PASSANT, QUEEN_ONLY = 4, 8, 16  # the house rules of losing chess
WILD_CASTLING = 32  # a king on the d-file castles too, by two steps either way

# Only the code of `jit.for_variants` knows these.
KING_OF_THE_HILL, THREE_CHECK, ATOMIC, CRAZYHOUSE = 64, 128, 256, 512
CHECKS_TO_WIN = 3
