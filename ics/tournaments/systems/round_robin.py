"""All play all."""

from collections.abc import Mapping

from ics.runtime.workload import paced
from ics.tournaments.systems.system import SONNEBORN_BERGER, Scores, System, match_points
from ics.tournaments.tournament import Seats, Tournament


class RoundRobin(System):
    name = "round robin"
    most_entrants = 64  # a crosstable must fit a line
    tie_breaks, crosstable = (SONNEBORN_BERGER,), True

    def round_count(self, tournament: Tournament) -> int:
        size = len(tournament.entrants)
        return size - 1 + size % 2

    async def pair(self, tournament: Tournament, ready: Mapping[str, int]) -> Seats:
        """One entrant keeps a seat, and the others move round by one each time."""
        entrants, played = tournament.entrants, len(tournament.rounds)
        single, empty = tournament.regulations.games == 1, [None] * (len(entrants) % 2)
        # With single games the bye keeps its seat, so that it takes no colour from anyone.
        first = [*empty, *entrants] if single else [*entrants, *empty]
        turned = len(first) - played
        circle = [first[0], *first[turned:], *first[1:turned]]
        seats = [(circle[i], circle[~i]) for i in range(len(circle) // 2)]
        if not single:
            return seats
        # With single games, each must change colour on moving to the next board.
        return [(b, a) if (i or played) % 2 else (a, b) for i, (a, b) in enumerate(seats)]

    async def scores(self, tournament: Tournament) -> Scores:
        points = await match_points(tournament)
        berger = dict.fromkeys(points, 0.0)
        async for match in paced(list(tournament.matches.values())):
            for name in match.players:
                berger[name] += match.score(name) * points[match.opponent_of(name)]
        return {name: (points[name], berger[name]) for name in points}
