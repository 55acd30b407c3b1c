"""What every system of pairing has to say."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ics.errors import UserError
from ics.runtime.workload import paced
from ics.tournaments.regulations import Regulations
from ics.tournaments.tournament import Placing, Seats, Stage, Tournament

MOST_NAMED = 18  # of joint winners, which keeps the line short enough for XBoard


class TieBreak(NamedTuple):
    heading: str
    name: str


SONNEBORN_BERGER = TieBreak("SB", "Sonneborn-Berger")
Scores = Mapping[str, tuple[float, ...]]
"""For each entrant, the points and then the tie-breaks."""


class System(ABC):
    name: str
    most_entrants: int
    tie_breaks: Sequence[TieBreak] = ()
    late_entries = False
    continuous = False
    """Whether it has no rounds, and pairs whoever is free."""
    fixed_first_seed = knockout = crosstable = False

    def completed(self, rules: Regulations, entrants: int | None) -> Regulations:
        """With its defaults, or refused. The number of entrants is None if they sign up."""
        if rules.rounds or rules.duration:
            raise UserError("Only a Swiss is given its rounds, and only an arena its minutes.")
        return rules

    @abstractmethod
    def round_count(self, tournament: Tournament) -> int: ...

    @abstractmethod
    async def pair(self, tournament: Tournament, ready: Mapping[str, int]) -> Seats:
        """The next round, or nothing if there can be none.

        `ready` has the milliseconds for which each has waited, of those who could play now.
        """

    @abstractmethod
    async def scores(self, tournament: Tournament) -> Scores: ...

    def merit(self, scores: tuple[float, ...]) -> tuple[float, ...]:
        """What places go by."""
        return scores

    def winners(self, tournament: Tournament, places: Sequence[Placing]) -> list[str]:
        """Nobody wins without a point from a match."""
        scored = {name for name, halves in tournament.tally.points.items() if halves}
        scored.update(*(pair - absent for pair, absent in tournament.forfeits.items()))
        return [each.handle for each in places if each.rank == 1 and each.handle in scored]

    def verdict(self, tournament: Tournament, places: Sequence[Placing]) -> str:
        winners = self.winners(tournament, places)
        named = ", ".join(winners) if len(winners) <= MOST_NAMED else f"{len(winners)} players"
        return f"won by {named or 'nobody'}"

    async def standings(self, tournament: Tournament) -> list[Placing]:
        async with tournament.ranking:
            if tournament.standings[0] != (version := tournament.version):
                tournament.standings = version, _placed(await self.scores(tournament), self.merit)
        return tournament.standings[1]

    async def state(self, tournament: Tournament) -> str:
        """Such as "round 2 of 5", "won by Ann" or "cancelled"."""
        if tournament.stage is Stage.FINISHED:
            return self.verdict(tournament, await self.standings(tournament))
        if tournament.stage is not Stage.RUNNING or self.continuous:
            return tournament.stage.value
        return f"round {len(tournament.rounds) or 1} of {self.round_count(tournament)}"


async def match_points(tournament: Tournament) -> dict[str, float]:
    """With forfeits, and without byes."""
    points = {name: tournament.tally.points[name] / 2 for name in tournament.entrants}
    async for pair in paced(list(tournament.forfeits)):
        match = tournament.matches[pair]
        for name in pair - match.absent:
            points[name] += max(0, match.length - len(match.results))
    return points


def _placed(
    scores: Scores, merit: Callable[[tuple[float, ...]], tuple[float, ...]]
) -> list[Placing]:
    merits = {name: merit(figures) for name, figures in scores.items()}
    places: list[Placing] = []
    for rank, name in enumerate(sorted(merits, key=merits.__getitem__, reverse=True), 1):
        if places and merits[places[-1].handle] == merits[name]:
            rank = places[-1].rank
        places.append(Placing(rank, name, scores[name][0], scores[name][1:]))
    return places
