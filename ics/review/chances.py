"""Winning chances, from 0 to 1, and what a move that gives some away is called."""

import math
from collections.abc import Sequence
from statistics import fmean

from ics.rules.scores import FORCED

INACCURACY, MISTAKE, BLUNDER = 0.05, 0.10, 0.15
JUDGEMENTS = {"blunder": BLUNDER, "mistake": MISTAKE, "inaccuracy": INACCURACY}
# Chosen on seed 1 of bench/review_quality.py, so that Bach's scores mean what Stockfish's do.
CENTIPAWNS, EXPONENT = 180, 0.85
HALVING_LOSS, LEAST_ACCURACY = 0.16, 5


def chances(score: int) -> float:
    if abs(score) > FORCED:
        return float(score > 0)
    lead = math.copysign(abs(score / CENTIPAWNS) ** EXPONENT, score)
    return 1 / (1 + math.exp(-lead))


def judgement(loss: float) -> str | None:
    return next((name for name, least in JUDGEMENTS.items() if loss >= least), None)


def accuracy(losses: Sequence[float]) -> float | None:
    """Up to 100. The harmonic mean keeps a blunder from vanishing among many easy moves."""
    each = [max(LEAST_ACCURACY, 100 * 0.5 ** (loss / HALVING_LOSS)) for loss in losses]
    return round((fmean(each) + 1 / fmean([1 / value for value in each])) / 2, 1) if each else None
