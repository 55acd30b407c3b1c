"""The twenty levels, and the Bachs who play at nine of them."""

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
        "CPEBach": 19,
        "JCBach": 18,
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
    contempt: int = 0  # what it would give to avoid a draw, in centipawns

    def within(self, nodes: int | None) -> "Handicap":
        """The same, with no more than a request's nodes."""
        limits = [limit for limit in (self.nodes, nodes) if limit is not None]
        return replace(self, nodes=min(limits, default=None))


_HANDICAPS = {
    1: Handicap(40, 600, 0.75),
    2: Handicap(55, 430, 0.60),
    3: Handicap(75, 320, 0.46),
    4: Handicap(100, 240, 0.35),
    5: Handicap(130, 225, 0.28),
    6: Handicap(170, 215, 0.22),
    7: Handicap(230, 205, 0.16),
    8: Handicap(320, 195, 0.11),
    9: Handicap(450, 190, 0.06),
    10: Handicap(650, 185, 0.04),
    11: Handicap(950, 180, 0.02),
    # Sound in short tactics and poor in judgement, so that it is depth of search that beats it.
    12: Handicap(1400, 175),
    13: Handicap(1500, 90),
    14: Handicap(1700),
    15: Handicap(2700),
    16: Handicap(4500),
    17: Handicap(8000),
    18: Handicap(25_000),
    19: Handicap(80_000),
    20: Handicap(),
}
_OPENING_PLIES = 12
_OPENING_MATERIAL = 60  # a set-up ending may say that it is move 1
_OPENING_NOISE = 25
_FINISHING_NODES = 50_000
_CONTEMPT = 150


def handicap(request: Request, ply: int, material: tuple[int, int]) -> Handicap:
    """What holds the engine back on a move. `material` is its own and the opponent's, in pawns."""
    held = _HANDICAPS[request.level]
    if held.noise:  # it cannot tell a small disadvantage from none, so it plays on
        held = replace(held, contempt=_CONTEMPT)
    ours, theirs = material
    if held.nodes and (theirs == 0 or theirs <= min(3, ours - 4)):
        # Nobody enjoys being chased around the board by an opponent that cannot finish.
        held = Handicap(max(held.nodes, _FINISHING_NODES))
    if request.seed is not None and ply < _OPENING_PLIES and ours + theirs >= _OPENING_MATERIAL:
        held = replace(held, noise=max(held.noise, _OPENING_NOISE))
    return held.within(request.nodes)
