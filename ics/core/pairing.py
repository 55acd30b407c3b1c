"""One wave of the pool: who plays whom now, and who waits for a better opponent."""

from collections.abc import Sequence
from dataclasses import dataclass

# Each of the last few opponents counts as this many rating points further away, latest first.
RECENT_OPPONENT_PENALTIES = (600, 300, 150, 75)
FIRST_TOLERANCE = 50
TOLERANCE_PER_SECOND = 8
# Waiting pays only if others will soon finish their games, so patience grows with their number.
PATIENCE_PER_PLAYING_ENTRANT = 1.0
MOST_PATIENCE = 60.0


@dataclass(frozen=True, slots=True)
class Candidate:
    name: str
    rating: float
    waited: float
    """Seconds."""
    recent: Sequence[str] = ()
    """The last opponents in the pool, latest first."""
    team: str | None = None
    """As an account has it."""


def distance(one: Candidate, other: Candidate) -> float:
    """How poor a pairing is, in rating points."""
    penalties = (
        penalty
        for a, b in ((one, other), (other, one))
        for name, penalty in zip(a.recent, RECENT_OPPONENT_PENALTIES, strict=False)
        if name == b.name
    )
    return abs(one.rating - other.rating) + max(penalties, default=0)


def repeats(one: Candidate, other: Candidate) -> int:
    """For how many of the two the other was their last opponent. Two is a rematch."""
    return (other.name in one.recent[:1]) + (one.name in other.recent[:1])


def may_meet(one: Candidate, other: Candidate, *, house: bool) -> bool:
    """Teammates never do. Two students need other opponents too, if the `house` has any."""
    if one.team is None or other.team is None:
        return True
    met_twice = all(list(a.recent[:2]) == [b.name] * 2 for a, b in ((one, other), (other, one)))
    return not ((one.team and one.team == other.team) or (house and met_twice))


def pair(
    waiting: Sequence[Candidate], playing: int, rematch_seconds: float, *, house: bool = False
) -> list[tuple[Candidate, Candidate]]:
    """Lets each entrant, longest wait first, take the closest opponent who is good enough by now.

    `playing` is how many entrants are in pool games, and so likely to be back. With nobody to
    wait for, anyone is good enough.
    """
    patience = min(MOST_PATIENCE, playing * PATIENCE_PER_PLAYING_ENTRANT)
    unpaired = sorted(waiting, key=lambda candidate: -candidate.waited)
    pairs: list[tuple[Candidate, Candidate]] = []
    while len(unpaired) > 1:
        first = unpaired.pop(0)
        if not (fit := [other for other in unpaired if may_meet(first, other, house=house)]):
            continue
        best = min(fit, key=lambda other: (repeats(first, other), distance(first, other)))
        if repeats(first, best) == 2:
            good_enough = first.waited >= rematch_seconds or not (playing or pairs)
        else:
            tolerance = FIRST_TOLERANCE + TOLERANCE_PER_SECOND * first.waited
            good_enough = first.waited >= patience or distance(first, best) <= tolerance
        if good_enough:
            unpaired.remove(best)
            pairs.append((first, best))
    return pairs
