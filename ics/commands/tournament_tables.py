"""A tournament's standings and pairings, as text."""

from ics.commands import wording
from ics.core.hall import Hall
from ics.runtime.workload import paced
from ics.text.moments import spell_moment
from ics.tournaments.director import Summary
from ics.tournaments.match import Match
from ics.tournaments.systems import system_of
from ics.tournaments.tournament import Round, Stage, Tournament

MOST_PLACES = MOST_BOARDS = 64  # beside the reader's own


def title(summary: Summary) -> str:
    field, state = f"{summary.system} of {summary.size}", summary.state
    if summary.stage is Stage.SCHEDULED:
        state = f"starts {spell_moment(summary.started_at)}"
    entry = f' "jointournament {summary.id}" enters it.' * summary.open
    return f"Tournament {summary.id}: {field}, {wording.kind(summary.terms)}; {state}.{entry}"


async def table(tournament: Tournament, reader: str) -> list[str]:
    """For a round robin, the crosstable."""
    system = system_of(tournament)
    places = await system.standings(tournament)
    opponents = [each.handle for each in places] if system.crosstable else []
    widest = max(map(len, (*tournament.entrants, "Player")))

    def cell(name: str, opponent: str) -> str:
        match = tournament.match_between(name, opponent)
        if match is None or not (match.results or match.absent):
            return "x" if name == opponent else "."
        return f"{match.score(name):g}{'f' if match.absent else ''}"

    def line(number: object, rank: object, name: str, figures: list[str], cells: list[str]) -> str:
        columns = [f"{figure:>7}" for figure in figures] + [f"{text:>5}" for text in cells]
        return f"{number:>3} {rank:>5}  {name:<{widest}}{''.join(columns)}"

    headings = ["Points", *(each.heading for each in system.tie_breaks)]
    lines = [line("No.", "Place", "Player", headings, [str(n + 1) for n in range(len(opponents))])]
    async for number, place in paced(enumerate(places, 1)):
        if number <= MOST_PLACES or place.handle == reader:
            figures = [f"{figure:g}" for figure in (place.points, *place.tie_breaks)]
            cells = [cell(place.handle, other) for other in opponents]
            lines.append(line(number, place.rank, place.handle, figures, cells))
    notes = [f"{each.heading}: {each.name}." for each in system.tie_breaks]
    notes += ["f: with a forfeit."] * system.crosstable
    notes += [f"The website has all {len(places)}."] * (len(places) > MOST_PLACES)
    return lines + [" ".join(notes)] * bool(notes)


async def pairings(hall: Hall, tournament: Tournament, shown: Round, reader: str) -> list[str]:
    lines = [f"Round {shown.number}:"]
    async for board, match in paced(enumerate(shown.matches)):
        if board < MOST_BOARDS or match.knockout or reader in match.pair:
            lines.append(match_line(hall, match, ended=bool(tournament.ended_at)))
    return lines + [f"  {name:>17} has a bye" for name in shown.byes]


def match_line(hall: Hall, match: Match, *, ended: bool = False) -> str:
    score = "-".join(f"{match.score(name):g}" for name in match.players)
    state = _outcome(match) if match.over or ended else _progress(hall, match)
    words = filter(None, (state, *(f"#{result.game_id}" for result in match.results)))
    return f"  {match.first:>17} {score:^9} {match.second:<17} {' '.join(words)}".rstrip()


def _outcome(match: Match) -> str:
    if match.absent:
        return f"forfeited by {' and '.join(sorted(match.absent))}"
    if match.went_to_a_decider:
        return f"{match.winner} wins the decider"
    return "after a tie-break" if len(match.results) > match.length else ""


def _progress(hall: Hall, match: Match) -> str:
    presence = hall.presence
    first = presence.seated(match.first)
    for game in first.games if first else ():
        if game.terms.tournament and game.record.opponent_of(match.first).name == match.second:
            return f"playing game {game.number}"
    awaited = [n for n in match.players if not ((player := presence.get(n)) and player.free)]
    return f"waiting for {' and '.join(awaited)}" if awaited else "about to play"
