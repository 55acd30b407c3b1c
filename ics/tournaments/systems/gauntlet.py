"""The first entrant plays each of the others, from the lowest seed up."""

from collections.abc import Mapping, Sequence

from ics.tournaments.systems.system import Scores, System, match_points
from ics.tournaments.tournament import Placing, Seats, Tournament


class Gauntlet(System):
    name = "gauntlet"
    most_entrants = 256
    fixed_first_seed = True

    def round_count(self, tournament: Tournament) -> int:
        return len(tournament.entrants) - 1

    async def pair(self, tournament: Tournament, ready: Mapping[str, int]) -> Seats:
        played = len(tournament.rounds)
        runner, opponent = tournament.entrants[0], tournament.entrants[~played]
        swapped = played * tournament.regulations.games % 2
        return [(opponent, runner) if swapped else (runner, opponent)]

    async def scores(self, tournament: Tournament) -> Scores:
        return {name: (points,) for name, points in (await match_points(tournament)).items()}

    def winners(self, tournament: Tournament, places: Sequence[Placing]) -> list[str]:
        return []

    def verdict(self, tournament: Tournament, places: Sequence[Placing]) -> str:
        runner = next(each for each in places if each.handle == tournament.entrants[0])
        possible = len(tournament.rounds) * tournament.regulations.games
        return f"{runner.handle} scored {runner.points:g} of {possible}"
