"""Whose engine plays next, and against whom. There are fewer slots than engines."""

import statistics
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ics.core.pairing import Candidate, distance, may_meet

LEAD = 2  # the games by which a new version, or a fitting opponent, may get ahead of its turn


@dataclass(eq=False)
class Contender:
    name: str
    had: int = 0
    """Its owner's hosted games, with all versions."""
    new: bool = False
    """Whether this version has yet to play."""
    owed: Mapping[str, int] = field(default_factory=dict)
    """The games that it has still to play against each house bot, before the pool."""
    rating: float = 1500
    recent: Sequence[str] = ()
    """Its last opponents in the pool."""
    team: str | None = None

    @property
    def bot(self) -> str | None:
        return next((bot for bot, games in self.owed.items() if games > 0), None)


def in_order(waiting: Collection[Contender], everyone: Collection[Contender]) -> list[Contender]:
    """New versions, unless their owners are well ahead; and then whoever has had least."""
    usual = statistics.median(each.had for each in everyone) if everyone else 0
    return sorted(waiting, key=lambda c: (not (c.new and c.had <= usual + LEAD), c.had, c.name))


def partner(first: Contender, others: Sequence[Contender], *, rematch: bool) -> Contender | None:
    """For a game in the pool: the closest in rating, among those whose turn is near."""
    fit = [c for c in others if not c.bot and (rematch or c.name not in first.recent[:1])]
    fit = [c for c in fit if may_meet(_candidate(first), _candidate(c), house=True)]
    least = min((each.had for each in fit), default=0)
    near = (each for each in fit if each.had <= least + LEAD)
    return min(near, key=lambda other: distance(_candidate(first), _candidate(other)), default=None)


def next_game(
    queue: Sequence[Contender], free: int, *, slots: int, alone: int, rematch: bool
) -> list[Contender]:
    """Who to start now, if anyone. `alone` is how many engines are playing outsiders or bots.

    An odd slot waits for one of those to end, if its game needs a second.
    """
    if not (queue and free > 0):
        return []
    first = queue[0]
    other = None if first.bot or slots < 2 else partner(first, queue[1:], rematch=rematch)
    if other and free >= 2:
        return [first, other]
    return [] if other and alone else [first]


def _candidate(contender: Contender) -> Candidate:
    return Candidate(contender.name, contender.rating, 0, contender.recent, contender.team)
