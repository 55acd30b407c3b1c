"""What the engine makes of past games, and the names of openings."""

import itertools
import textwrap
from collections.abc import Iterator

from ics.commands.caller import Caller
from ics.commands.past_games import GAME, find_game
from ics.commands.registry import Rest, command
from ics.commands.replies import Label, Part, Reply
from ics.errors import UserError
from ics.review.formats import as_lines
from ics.review.report import GUIDE, Report
from ics.review.search import can_review
from ics.review.service import NotOver
from ics.rules.eco import opening_of
from ics.rules.position import GamePosition
from ics.text.typed import counted

WAIT_SECONDS = 20
EXAMPLES = 3


@command(usage=GAME)
async def review(caller: Caller, game: Rest = Rest("")) -> Reply:
    """Show the mistakes of a past game, named as for "smoves", and better moves.

    A move is marked by the winning chances that it gave away: ?! from 5%, ?
    from 10% and ?? from 15%. Scores are in pawns, from White's side, and "Its
    own" is what the player's engine thought. The average loss is in hundredths
    of a pawn.

        review
        review Ann 12
    """
    record = await find_game(caller, game)
    if not can_review(record):
        raise UserError(f"The engine does not play {record.terms.variant.name}.")
    try:  # a player's moves would wait behind this command
        found = await caller.services.reviewer.of(record, WAIT_SECONDS * _may_wait(caller))
    except NotOver:
        raise UserError("That game is not over.") from None
    if found is None:
        return "The review is being made. Ask again shortly."
    heading = f"Review of game #{record.id}, {record.white.name} vs. {record.black.name}:"
    return itertools.chain([heading], as_lines(found))


def _may_wait(caller: Caller) -> bool:
    player = caller.player
    expected = player.games or player.seeks or player.offers or player in caller.hall.pool.entries
    return not expected and caller.services.scheduler is not None


@command()
async def report(caller: Caller, name: str | None = None) -> Reply:
    """Show where a player's points went, by default your own, and what to mend.

    It covers the last 100 games of the engine version that played last. The
    website has the other versions, and the positions as a test suite.
    """
    account = await caller.known(name)
    found = await caller.services.reviewer.report(account)
    site = caller.site_address
    return _report_lines(account.name, found, site, hide_engine=account.muted)


def _report_lines(name: str, found: Report, site: str, *, hide_engine: bool) -> Iterator[Part]:
    yield f"Report on {name}: scored {found.score:g} in {counted(found.games, 'reviewed game')}."
    if found.engine and not hide_engine:
        yield Label("Engine: ", found.engine)
    if found.waiting:
        yield f"Still to be reviewed: {counted(found.waiting, 'game')}. Ask again shortly."
    for item in found.items:
        yield ""
        yield (
            f"{item.cause.title}: {item.points:.1f} points lost, "
            f"{counted(item.times, 'time')} in {counted(len(item.games), 'game')}."
        )
        advice = f'{item.cause.advice} See "{item.cause.section}" in {GUIDE}.'
        yield from textwrap.wrap(advice, 78, initial_indent="  ", subsequent_indent="  ")
        for each in item.examples[:EXAMPLES]:
            good = " or ".join(each.fault.good[:3])
            yield f"    game #{each.game_id}, {each.move} (better: {good})"
    if site:
        yield ""
        yield f"The positions are at {site}/players/{name}/report"


@command(code=35, usage="[NUMBER | NAME]")
def eco(caller: Caller, which: str | None = None) -> Reply:
    """Name the opening of a game in progress, by default the one at your board."""
    table = caller.table(which)
    position = table.position
    opening = opening_of(GamePosition(position.variant, position.fen), position.moves)
    return f"Game {table.number}: {opening or 'the opening has no name.'}"
