"""The twenty levels, and the Bachs who play at seven of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType

__all__ = ["BACHS"]

FULL_STRENGTH = 20

BACHS: Mapping[str, int] = MappingProxyType(
    {
        "JSBach": 20,
        "StrongBach": 17,
        "JackBach": 12,
        "PDQBach": 9,
        "ReBach": 7,
        "BachChoy": 4,
        "BabyBach": 1,
    }
)
"""The level of each house bot, strongest first."""


@dataclass(frozen=True)
class Handicap:
    nodes: int | None = None
    noise: int = 0  # the most by which it misjudges a position, in centipawns
    blindness: float = 0  # the share of moves that it overlooks when it looks ahead


_HANDICAPS = {
    1: Handicap(60, 400, 0.60),
    2: Handicap(90, 330, 0.50),
    3: Handicap(130, 270, 0.40),
    4: Handicap(200, 220, 0.32),
    5: Handicap(260, 190, 0.26),
    6: Handicap(340, 170, 0.21),
    7: Handicap(450, 150, 0.17),
    8: Handicap(600, 130, 0.13),
    9: Handicap(800, 110, 0.10),
    10: Handicap(1000, 100, 0.08),
    11: Handicap(1300, 90, 0.06),
    12: Handicap(1700, 80, 0.05),
    13: Handicap(2500, 60, 0.03),
    14: Handicap(4000, 45, 0.02),
    15: Handicap(7000, 30, 0.01),
    16: Handicap(12_000, 20),
    17: Handicap(20_000, 10),
    18: Handicap(50_000),
    19: Handicap(120_000),
    20: Handicap(),
}
_OPENING_PLIES = 12
_OPENING_NOISE = 25
_FINISHING = Handicap(8000)


def handicap(level: int, *, opening: bool, finishing: bool) -> Handicap:
    """How a level plays a move.

    In a varied `opening` every level misjudges a little. When it is `finishing` off a beaten
    opponent none does, since nobody enjoys being chased around the board to no end.
    """
    if level not in _HANDICAPS:
        raise ValueError(f"the level must be from 1 to {FULL_STRENGTH}, not {level!r}")
    usual = _HANDICAPS[level]
    if finishing and usual.nodes:
        return Handicap(max(usual.nodes, _FINISHING.nodes or 0))
    return replace(usual, noise=max(usual.noise, _OPENING_NOISE)) if opening else usual
