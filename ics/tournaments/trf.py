"""A Swiss as FIDE's tournament report file (TRF). Each game of a match is a round there."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from ics.runtime.workload import paced
from ics.tournaments.match import Match
from ics.tournaments.tournament import Round, Tournament

POINTS = {"1": 1.0, "=": 0.5, "0": 0.0, "+": 1.0, "-": 0.0, "U": 1.0, "Z": 0.0}


class Entry(NamedTuple):
    """What a player did in one round of the file."""

    opponent: str | None
    color: str
    code: str

    @property
    def points(self) -> float:
        return POINTS[self.code]

    @property
    def played(self) -> bool:
        return self.code in "1=0"


BYE, UNPAIRED = Entry(None, "-", "U"), Entry(None, "-", "Z")
Cards = Mapping[str, Sequence[Entry]]


async def pairing_cards(tournament: Tournament) -> Cards:
    """Each entrant's entries, over the rounds that are complete."""
    cards: dict[str, list[Entry]] = {name: [] for name in tournament.entrants}
    games = tournament.regulations.games
    for each in _complete(tournament.rounds):
        async for match in paced(each.matches):
            for name in match.players:
                cards[name] += [_entry(match, name, game) for game in range(games)]
        for name, card in cards.items():
            if len(card) < each.number * games:
                card += [BYE if name in each.byes else UNPAIRED] * games
    return cards


async def report(
    tournament: Tournament,
    cards: Cards,
    ranks: Mapping[str, int] | None = None,
    sitting_out: Collection[str] = (),
) -> str:
    """Those `sitting_out` are marked as absent from the round that is to be paired."""
    rules, numbers = tournament.regulations, {name: n for n, name in enumerate(cards, 1)}
    lines = [
        f"012 {tournament.title}",
        f"042 {datetime.fromtimestamp(tournament.started_at, UTC):%Y/%m/%d}",
        f"062 {len(cards)}",
        "092 Individual: Swiss-System",
        f"122 {tournament.terms.initial_ms // 1000}+{rules.increment}",
        f"XXR {(rules.rounds or 0) * rules.games}",
        "XXC white1",
    ]
    async for name, card in paced(cards.items()):
        rating, number = tournament.ratings.get(name, 0), numbers[name]
        points, rank = sum([entry.points for entry in card], 0.0), (ranks or numbers)[name]
        entries = "".join(
            f"  {numbers[opponent] if opponent else '0000':>4} {color} {code}"
            for opponent, color, code in [*card, *[UNPAIRED] * (name in sitting_out)]
        )
        lines.append(
            f"001 {number:4}{'':6}{name:33} {rating:4}{'':28}{points:4.1f} {rank:4}{entries}"
        )
    return "\r\n".join([*lines, ""])


def _complete(rounds: Sequence[Round]) -> Sequence[Round]:
    return rounds[:] if not rounds or rounds[-1].over else rounds[:-1]


def _entry(match: Match, name: str, game: int) -> Entry:
    color, opponent = "wb"[name != match.players[game % 2]], match.opponent_of(name)
    if game < len(match.results):
        return Entry(opponent, color, "0=1"[int(2 * match.results[game].score(name))])
    return Entry(opponent, color, "-" if name in match.absent else "+")
