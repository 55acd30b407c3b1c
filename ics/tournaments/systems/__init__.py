"""The systems by which tournaments are paired and placed. Each is one module."""

from ics.tournaments.systems.arena import Arena
from ics.tournaments.systems.gauntlet import Gauntlet
from ics.tournaments.systems.knockout import Knockout
from ics.tournaments.systems.round_robin import RoundRobin
from ics.tournaments.systems.swiss import Swiss
from ics.tournaments.systems.system import System
from ics.tournaments.tournament import Tournament

SYSTEMS: dict[str, System] = {
    "swiss": Swiss(),
    "arena": Arena(),
    "roundrobin": RoundRobin(),
    "knockout": Knockout(),
    "gauntlet": Gauntlet(),
}


def system_of(tournament: Tournament) -> System:
    return SYSTEMS[tournament.regulations.system]
