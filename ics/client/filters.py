"""Whose challenges `connect` accepts, and on what terms."""

from dataclasses import dataclass

from ics.client.wire import OfferLine, TimeControl
from ics.rules.variants import CHESS, Variant

UNRATED_PLAYER = 1500  # as the server counts one for a seek


def describe_range(numbers: range) -> str:
    return f"{numbers[0]}-{numbers[-1]}"


@dataclass(frozen=True)
class ChallengeFilter:
    """What is empty or None rules nothing out."""

    variant: Variant = CHESS
    rated: bool | None = None
    clocks: tuple[TimeControl, ...] = ()
    minutes: range | None = None
    increment: range | None = None
    allowed: frozenset[str] = frozenset()  # in lower case
    blocked: frozenset[str] = frozenset()
    ratings: range | None = None
    computers: bool | None = None  # only those, or none of them

    @property
    def picks_players(self) -> bool:
        """In a way that a seek cannot say."""
        return bool(self.allowed or self.blocked) or self.computers is not None

    def admits(self, name: str) -> bool:
        return name.lower() not in self.blocked and (
            not self.allowed or name.lower() in self.allowed
        )

    def takes(self, clock: TimeControl) -> bool:
        """One of the clocks that are listed, or else one within the ranges."""
        if clock in self.clocks:
            return True
        if not (self.minutes or self.increment):
            return not self.clocks
        ranges = self.minutes, self.increment
        return all(n in allowed for n, allowed in zip(clock, ranges, strict=True) if allowed)

    def objection(self, challenge: OfferLine, from_computer: bool) -> str | None:
        """What we play only, if the challenge is for something else."""
        if challenge.variant is not self.variant:
            return self.variant.name
        if self.rated not in (None, challenge.rated):
            return "rated games" if self.rated else "unrated games"
        if not (challenge.clock and self.takes(challenge.clock)):
            return self._describe_clocks()
        if self.ratings and (challenge.rating or UNRATED_PLAYER) not in self.ratings:
            return f"players rated {describe_range(self.ratings)}"
        if self.computers not in (None, from_computer):
            return "computers" if self.computers else "humans"
        return None

    def _describe_clocks(self) -> str:
        ranges = {"minutes": self.minutes, "seconds of increment": self.increment}
        within = " and ".join(f"{describe_range(r)} {unit}" for unit, r in ranges.items() if r)
        listed = [f"{minutes} {increment}" for minutes, increment in self.clocks]
        return "with a clock of " + ", or ".join(filter(None, [*listed, within]))
