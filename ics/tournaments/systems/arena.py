"""For a set time, whoever is free plays someone near them in the standings."""

from collections.abc import Mapping

from ics.errors import UserError
from ics.runtime.workload import paced
from ics.tournaments.regulations import Regulations
from ics.tournaments.systems.system import Scores, System, TieBreak
from ics.tournaments.tournament import Seats, Tournament

USUAL_MINUTES = 45
NEIGHBOURS = 4  # on each side in the standings, among whom an opponent is sought
EARLIER_GAME = 3  # counts as so many places apart
REMATCH_MS = 30_000  # after which two who have just met may meet again


class Arena(System):
    name = "arena"
    most_entrants = 1000
    tie_breaks = (TieBreak("Games", "Games played, the fewer the better"),)
    late_entries = continuous = True

    def completed(self, rules: Regulations, entrants: int | None) -> Regulations:
        if rules.rounds:
            raise UserError("An arena lasts for a number of minutes, and not of rounds.")
        return rules.model_copy(update={"duration": rules.duration or USUAL_MINUTES})

    def round_count(self, tournament: Tournament) -> int:
        return 0

    async def pair(self, tournament: Tournament, ready: Mapping[str, int]) -> Seats:
        """Whoever has waited longest chooses first, so that nobody is always the odd one out."""
        tally, results = tournament.tally, tournament.results
        alone = len(tournament.entrants) - len(tournament.withdrawn | tournament.paused) <= 2
        free = [name for name in tournament.entrants if name in ready]
        free.sort(key=tally.points.__getitem__, reverse=True)
        unpaired, seats = set(free), []
        async for name in paced(sorted(free, key=ready.__getitem__, reverse=True)):
            if name not in unpaired:
                continue
            at, costs = free.index(name), {}
            for place in range(max(0, at - NEIGHBOURS), min(len(free), at + NEIGHBOURS + 1)):
                other = free[place]
                again = other == tally.last_opponent.get(name) or name == tally.last_opponent.get(
                    other
                )
                patient = not alone and min(ready[name], ready[other]) < REMATCH_MS
                if other != name and not (again and patient):
                    met = len(results.get(frozenset((name, other)), ()))
                    costs[other] = again, abs(place - at) + EARLIER_GAME * met
            if costs:
                opponent = min(costs, key=costs.__getitem__)
                for each in (name, opponent):
                    free.remove(each)
                    unpaired.remove(each)
                seats.append(_with_colors(tournament, name, opponent))
        return seats

    async def scores(self, tournament: Tournament) -> Scores:
        tally = tournament.tally
        return {name: (tally.points[name] / 2, tally.games[name]) for name in tournament.entrants}

    def merit(self, scores: tuple[float, ...]) -> tuple[float, ...]:
        points, games = scores
        return points, -games if points else 0


def _with_colors(tournament: Tournament, one: str, other: str) -> tuple[str, str]:
    """Every second meeting turns the one before round, so that a book's openings are fair."""
    met, tally = tournament.results.get(frozenset((one, other)), []), tournament.tally
    if len(met) % 2:
        return met[-1].black, met[-1].white
    white, black = sorted((one, other), key=lambda n: 2 * tally.whites[n] - tally.games[n])
    return white, black
