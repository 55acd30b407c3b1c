"""The twenty levels, and the Bachs who play at seven of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType

from engine.request import Request

__all__ = ["BACHS"]

FULL_STRENGTH = 20
LEVELS = range(1, FULL_STRENGTH + 1)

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
_FINISHING_NODES = 50_000


def handicap(request: Request, ply: int, material: tuple[int, int]) -> Handicap:
    """What holds the engine back on a move. `material` is its own and the opponent's, in pawns."""
    held = _HANDICAPS[request.level]
    ours, theirs = material
    if held.nodes and (theirs == 0 or theirs <= min(3, ours - 4)):
        # Nobody enjoys being chased around the board by an opponent that cannot finish.
        held = Handicap(max(held.nodes, _FINISHING_NODES))
    elif request.seed is not None and ply < _OPENING_PLIES:
        held = replace(held, noise=max(held.noise, _OPENING_NOISE))
    limits = [nodes for nodes in (held.nodes, request.nodes) if nodes is not None]
    return replace(held, nodes=min(limits, default=None))
