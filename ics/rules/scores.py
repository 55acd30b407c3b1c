"""An engine's score: centipawns, or MATE less the moves to a forced win, negative for a loss."""

import re

MATE = 100_000
FORCED = MATE - 1000  # a score beyond this is a forced result
SCORE = re.compile(r"([-+]?)(?:M([0-9]{1,3})|([0-9]{1,3}(?:\.[0-9]{1,2})?))", re.IGNORECASE)


def mate_score(moves: int) -> int:
    return (MATE if moves > 0 else -MATE) - moves


def mate_in(score: int) -> int | None:
    """Negative for the side that loses."""
    if abs(score) <= FORCED:
        return None
    return max(1, abs(MATE - abs(score))) * (1 if score > 0 else -1)


def describe_score(score: int) -> str:
    """Pawns, as in +0.35, or moves to mate, as in -M4."""
    if mate := mate_in(score):
        return f"{'+' if mate > 0 else '-'}M{min(abs(mate), 999)}"
    return f"{score / 100:+.2f}"


def read_score(text: str) -> int | None:
    """The reverse of `describe_score`."""
    if not (found := SCORE.fullmatch(text)):
        return None
    size = MATE - int(found[2]) if found[2] else min(round(float(found[3]) * 100), FORCED)
    return -size if found[1] == "-" else size
