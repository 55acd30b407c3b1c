"""FIDE's Dutch system, with its tie-breaks."""

import asyncio
import json
import sys
from collections.abc import Mapping, Sequence

from ics.errors import UserError
from ics.runtime.workload import paced
from ics.text.typed import counted
from ics.tournaments import trf
from ics.tournaments.regulations import MOST_ROUNDS, Regulations
from ics.tournaments.systems.system import SONNEBORN_BERGER, Scores, System, TieBreak, match_points
from ics.tournaments.tournament import Seats, Tournament

USUAL_ROUNDS = 5
MOST_GAMES = 40  # for each entrant, since the work of pairing grows with them
PAIRING_SECONDS = 1800
# In a process of its own, since a large round takes seconds.
GACRUX = (sys.executable, "-P", "-m", "ics.tournaments.dutch", "--pairing", "--encoding=utf-8")
GACRUX_COLOR = "--top-color=w"  # which it would otherwise draw by lot
NO_LEGAL_PAIRING = 2  # as its status


class Swiss(System):
    name = "Swiss"
    most_entrants = 1000
    tie_breaks = (TieBreak("BH", "Buchholz"), SONNEBORN_BERGER)
    late_entries = True

    def completed(self, rules: Regulations, entrants: int | None) -> Regulations:
        if rules.duration:
            raise UserError("A Swiss lasts for a number of rounds, and not of minutes.")
        most = entrants - 1 + entrants % 2 if entrants else MOST_ROUNDS
        rounds = rules.rounds or min(USUAL_ROUNDS, most, MOST_GAMES // rules.games)
        if rounds * rules.games > MOST_GAMES:
            raise UserError(f"A Swiss has at most {MOST_GAMES} games for each entrant.")
        if rounds > most:
            raise UserError(
                f"A Swiss of {entrants} has at most {counted(most, 'round')}: nobody meets twice."
            )
        return rules.model_copy(update={"rounds": rounds})

    def round_count(self, tournament: Tournament) -> int:
        return tournament.regulations.rounds or 0

    async def pair(self, tournament: Tournament, ready: Mapping[str, int]) -> Seats:
        """Whoever missed the last round sits out until they are back, and so holds nobody up."""
        cards = await trf.pairing_cards(tournament)
        missed = {name for name, card in cards.items() if card and card[-1].code in "-Z"}
        out = tournament.withdrawn | missed.difference(ready)
        if len(cards.keys() - out) < 2:
            return []
        names = [None, *cards]
        number = len(tournament.rounds) * tournament.regulations.games + 1
        pairs = await dutch_pairs(await trf.report(tournament, cards, sitting_out=out), number)
        return [(names[white], names[black]) for white, black in pairs]

    async def scores(self, tournament: Tournament) -> Scores:
        """The tie-breaks count the complete rounds, and unplayed games as FIDE does from 2026."""
        cards, points = await trf.pairing_cards(tournament), await match_points(tournament)
        for each in tournament.rounds:
            for name in each.byes:
                points[name] += tournament.regulations.games
        adjusted = {name: _as_an_opponent(card) async for name, card in paced(cards.items())}
        scores = {}
        async for name, card in paced(cards.items()):
            own, buchholz, berger = sum([entry.points for entry in card]), 0.0, 0.0
            for entry in card:
                worth = adjusted[entry.opponent] if entry.opponent else len(card) / 2
                worth = worth if entry.played else min(own, worth)
                buchholz, berger = buchholz + worth, berger + worth * entry.points
            scores[name] = points[name], buchholz, berger
        return scores


def _as_an_opponent(card: Sequence[trf.Entry]) -> float:
    """The rounds after a player has left count as draws, so that their opponents lose little."""
    present = len(card)
    while present and card[present - 1].code in "-Z":
        present -= 1
    after = card[present:].count(trf.UNPAIRED)
    return sum([entry.points for entry in card], after / 2)


async def dutch_pairs(report: str, number: int) -> list[tuple[int, int]]:
    """That round, by the numbers of the file, with 0 for the bye. Empty if the rules allow none."""
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        *GACRUX, GACRUX_COLOR, f"--current-round={number}", stdin=pipe, stdout=pipe, stderr=pipe
    )
    try:
        async with asyncio.timeout(PAIRING_SECONDS):
            answer, errors = await child.communicate(report.encode())
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
    told = json.loads(answer or "{}")
    if told.get("status", {}).get("code") not in (0, NO_LEGAL_PAIRING):
        raise RuntimeError(f"gacrux failed: {told.get('status')} {errors[-1000:]!r}")
    return [(white, black) for white, black in told["pairingResult"]["pairs"]]
