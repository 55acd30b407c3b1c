"""What the engine knows of each variant that it plays."""

from typing import NamedTuple


class Rules(NamedTuple):
    code: int
    """By which the compiled code knows them."""
    losing: bool
    """Whether the aim is to lose every piece, which takes a search of its own."""
    moves_ahead: int
    """How many more moves a clock should last for. Losing chess is short, and much is forced."""

    @property
    def orthodox(self) -> bool:
        """Whether opening books and tablebases hold."""
        return self.code == 0


VARIANTS = {
    "chess": Rules(0, losing=False, moves_ahead=24),
    "suicide": Rules(1, losing=True, moves_ahead=12),
    "antichess": Rules(2, losing=True, moves_ahead=12),
}


def rules_of(variant: str) -> Rules:
    if variant not in VARIANTS:
        raise ValueError(f"the variant must be one of {', '.join(VARIANTS)}, not {variant!r}")
    return VARIANTS[variant]
