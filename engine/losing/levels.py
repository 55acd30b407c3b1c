"""The twenty levels of losing chess."""

import random
from dataclasses import replace

from engine.levels import Handicap
from engine.request import Request

# The share of moves that are picked at random. Even the shallowest search follows every forced
# line to its end, which is more than a beginner does.
_RANDOM_SHARES = {1: 1.0, 2: 0.65, 3: 0.42, 4: 0.27, 5: 0.16, 6: 0.08, 7: 0.03}
_HANDICAPS = {
    **dict.fromkeys(range(1, 8), Handicap(60, 200, 0.25)),
    8: Handicap(140, 150, 0.18),
    9: Handicap(300, 110, 0.12),
    10: Handicap(500, 85, 0.08),
    11: Handicap(800, 70, 0.05),
    12: Handicap(1300, 50, 0.02),
    13: Handicap(2800, 40),
    14: Handicap(6000, 30),
    15: Handicap(12_000, 20),
    16: Handicap(25_000, 15),
    17: Handicap(50_000, 10),
    18: Handicap(100_000, 10),
    19: Handicap(200_000, 10),
    20: Handicap(),
}
_OPENING_PLIES = 8
_OPENING_NOISE = 15


def handicap(request: Request, ply: int) -> Handicap:
    held = _HANDICAPS[request.level]
    if request.seed is not None and ply < _OPENING_PLIES:
        held = replace(held, noise=max(held.noise, _OPENING_NOISE))
    return held.within(request.nodes)


def random_move(request: Request, choices: list[str]) -> str | None:
    """The move that a weak level plays without thinking, if this is such a time."""
    dice = random.Random(f"{request.seed} {request.fen} {request.moves}")
    return dice.choice(choices) if dice.random() < _RANDOM_SHARES.get(request.level, 0) else None
