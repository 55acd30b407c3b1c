"""Whoever loses a match is out."""

from collections.abc import Mapping, Sequence

from ics.runtime.workload import paced
from ics.tournaments.systems.system import Scores, System, TieBreak, match_points
from ics.tournaments.tournament import Placing, Seats, Tournament


class Knockout(System):
    name = "knockout"
    most_entrants, knockout = 512, True
    tie_breaks = (TieBreak("Rounds", "Rounds survived"),)

    def round_count(self, tournament: Tournament) -> int:
        return (len(tournament.entrants) - 1).bit_length()

    async def pair(self, tournament: Tournament, ready: Mapping[str, int]) -> Seats:
        """The top seeds get the byes, and meet each other as late as can be."""
        if tournament.rounds:
            return next_seats(tournament)
        entrants, seeds = tournament.entrants, [0]
        while len(seeds) < len(entrants):
            seeds = [seed for top in seeds for seed in (top, 2 * len(seeds) - 1 - top)]
        return _in_pairs([entrants[seed] if seed < len(entrants) else None for seed in seeds])

    async def scores(self, tournament: Tournament) -> Scores:
        points = await match_points(tournament)
        survived = dict.fromkeys(points, 0.0)
        async for each in paced(tournament.rounds.copy()):
            for name in filter(None, (*each.byes, *(match.winner for match in each.matches))):
                survived[name] += 1
        return {name: (points[name], survived[name]) for name in points}

    def merit(self, scores: tuple[float, ...]) -> tuple[float, ...]:
        return scores[1:]

    def winners(self, tournament: Tournament, places: Sequence[Placing]) -> list[str]:
        survived_all = (self.round_count(tournament),)
        return super().winners(tournament, [p for p in places if p.tie_breaks == survived_all])


def next_seats(tournament: Tournament) -> Seats:
    """As far as the latest round is decided. Empty after the final."""
    return _in_pairs(
        [
            tournament.matches[frozenset((a, b))].winner if a and b else a or b
            for a, b in tournament.rounds[-1].seats
        ]
    )


def _in_pairs(bracket: Sequence[str | None]) -> Seats:
    return list(zip(bracket[::2], bracket[1::2], strict=False))
