"""The evaluation's working memory, and the one way in which a feature adds to a score.

A score holds its middlegame and endgame halves in one integer, so one addition serves both.
"""

from typing import Annotated

import numpy as np

from engine.core.features import FEATURE_COUNT
from engine.core.jit import Array, inline
from engine.core.network import EVERY_TERM, MAX_TERMS, Accumulators, Hidden, Network, Terms
from engine.core.variant_features import INPUTS, NEURONS

PAWN_TABLE_BITS = 12
EVERY_PIECE = 6


class PawnEntry:
    """What pawns and kings alone decide."""

    white_pawns: int
    black_pawns: int
    kings: int
    passers: int
    outposts: Annotated[Array[int], np.int64, 2]
    score: int
    hidden: Hidden


class Tally:
    network: Network  # these two come first, so that their rows are aligned
    accumulators: Accumulators
    terms: Terms
    weights: Annotated[Array[int], np.int64, FEATURE_COUNT]
    attacked: Annotated[Array[int], np.int64, (2, 8)]  # by side, and kind or EVERY_PIECE
    attacked_twice: Annotated[Array[int], np.int64, 2]
    king_attackers: Annotated[Array[int], np.int64, 2]
    pawn_table: Annotated[Array[PawnEntry], PawnEntry, 1 << PAWN_TABLE_BITS]

    # The variants' network.
    inputs: Annotated[Array[int], np.int32, (INPUTS, NEURONS)]
    outputs: Annotated[Array[int], np.int32, NEURONS]
    neurons: Annotated[Array[int], np.int32, NEURONS]
    noted: Annotated[Array[int], np.int8, (2, INPUTS)]  # what it is told of each side


def pack(middlegame: int, endgame: int) -> int:
    return middlegame + (endgame << 32)


@inline
def unpack(score: int) -> tuple[int, int]:
    endgame = (score + (1 << 31)) >> 32
    return score - (endgame << 32), endgame


@inline
def term(tally: Tally, side: int, feature: int, count: int) -> int:
    """What it is worth to `side` to have a feature `count` times. It may be listed too."""
    terms = tally.terms
    if terms.wanted:
        last = terms.length & MAX_TERMS - 1
        terms.listed[last] = count << 16 | 2 * feature + side
        terms.length = last + (count != 0)
    return tally.weights[feature] * count


@inline
def placement_term(tally: Tally, side: int, feature: int, count: int) -> int:
    """Like `term`, for the features of material and squares, which the network sees for itself."""
    if tally.terms.wanted == EVERY_TERM:
        return term(tally, side, feature, count)
    return tally.weights[feature] * count
