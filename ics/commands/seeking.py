"""Games with whoever is willing: seeks, and the 211 pool."""

import heapq

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.proposal import read_proposal
from ics.commands.registry import BadArguments, Rest, command
from ics.commands.replies import Reply
from ics.core.events import SeekPosted, SeeksRemoved
from ics.core.offer import Seek
from ics.core.seeks import appeals, suits
from ics.core.terms import POOL_TERMS
from ics.errors import UserError
from ics.runtime.workload import paced
from ics.text.typed import counted, whole_number


@command(name="211", usage="[stay | leave | who]")
async def pool(caller: Caller, choice: str = "") -> Reply:
    """Enter the pool, which pairs you for a rated game, usually of chess at 3 2.

    Pairs are made every few seconds, among close ratings; if you are alone, you
    get a house bot. A game takes you out of the pool, unless you entered with
    "211 stay". "211 leave" leaves it, and "211 who" shows who is in it. Pool
    games have a rating of their own, cannot be aborted at will, and are lost
    by not making a first move. The pool is for registered players.
    """
    pool, player, choice = caller.hall.pool, caller.player, choice.lower()
    if choice == "leave":
        left = caller.leave_pool()
        return "You have left the 211 pool." if left else "You are not in the 211 pool."
    if choice == "who":
        waiting = sorted([each.name async for each in paced(list(pool.entries)) if each.free])
        return [
            f"The 211 pool has {counted(len(pool.live), 'game')} in progress, "
            f"and {counted(len(waiting), 'player')} waiting.",
            *wording.columns(waiting),
        ]
    if choice not in ("", "stay"):
        raise BadArguments(f'"{choice}" is not one of the choices.')
    caller.enter_pool(stay=choice == "stay")
    games = "game after game" if choice else "one game"
    lines = [f'You are in the 211 pool, for {games}. "211 leave" leaves it.']
    if (terms := pool.terms) != POOL_TERMS:
        lines.append(f"The pool plays {terms.variant.name} {terms.minutes} {terms.increment}.")
    if player.games:
        lines.append("You will be paired when your present game is over.")
    if pool.paused:
        lines.append("An administrator has paused the pool. You will be paired when it resumes.")
    return lines


@command(
    code=155,
    usage="[MINUTES [INCREMENT]] [rated|unrated] [white|black] [VARIANT] [manual] [f] [LOW-HIGH]",
)
def seek(caller: Caller, terms: Rest = Rest("")) -> Reply:
    """Advertise for a game, which anyone may take with "play".

    LOW-HIGH limits the opponent's rating; a player without one counts as 1500.
    With "manual", an answer reaches you as a challenge, which you may decline.
    With "f", only those who fit your "formula" can take it.
    If another person is seeking the same game, it starts at once.

        seek 5 0 rated 1200-1800
    """
    new, caveat = caller.seek(read_proposal(terms, seeking=True))
    if new is None:
        return "Another player was seeking the same game."
    posted = f"Your seek has been posted with index {new.number}."
    return [SeekPosted(new, own=True), posted, *([caveat] if caveat else [])]


@command(code=156)
def unseek(caller: Caller, number: int | None = None) -> Reply:
    """Remove one of your seeks, or all of them."""
    mine = caller.unseek(number)
    which = "seeks have" if number is None else f"seek {number} has"
    return [SeeksRemoved([seek.number for seek in mine]), f"Your {which} been removed."]


@command(code=157, usage="[all]")
async def sought(caller: Caller, everything: str = "") -> Reply:
    """List your seeks and those that you could take; with "all", every one.

    Without "all", it also leaves out those that do not fit your "formula".
    """
    if everything.lower() not in ("", "all"):
        raise BadArguments(f'"{everything}" is not "all".')
    me = caller.player
    rows = [
        f"{seek.number:3} {wording.seek_rating(seek):>4} {seek.seeker.account.titled_name:<17} "
        f"{seek.terms.minutes:3} {seek.terms.increment:3} {wording.rated(seek.terms):<7} "
        f"{seek.terms.wire_name:<10} {wording.color_box(seek.color):<7} "
        f"{seek.lowest:5}-{seek.highest:<4} {'m' * seek.manual}{'f' * seek.formula}"
        async for seek in paced(list(caller.hall.seeks))
        if me.can_follow(seek.terms)
        if everything or seek.seeker is me or not me.free or appeals(seek, me)
    ]
    return [*rows, f"{len(rows)} ads displayed."]


@command(code=158, usage="NUMBER | NAME")
def play(caller: Caller, which: str) -> None:
    """Take a seek, by its number in "sought" or by its player.

    A guest who takes a house bot's rated seek gets an unrated game.
    """
    if (number := whole_number(which)) is None:
        seeker = caller.online(which)
        if not seeker.seeks:
            raise UserError(f"{seeker.name} is not seeking a game.")
        number = next((s for s in seeker.seeks if suits(s, caller.player)), seeker.seeks[0]).number
    caller.take_seek(number)


@command(code=164)
async def getgame(caller: Caller) -> None:
    """Start a game of ordinary chess now, with the seeker closest to your rating.

    A person is preferred to a house bot.
    """

    def distance(seek: Seek) -> tuple[bool, bool, float]:
        own, theirs = (p.account.rating(seek.terms.category) for p in (me, seek.seeker))
        other_clock = (seek.terms.minutes, seek.terms.increment) != (usual.time, usual.inc)
        return seek.seeker.house, other_clock, abs(own.value - theirs.value)

    me, usual = caller.player, caller.account.preferences
    if me.games:
        raise UserError("You are playing a game.")
    takeable = [
        (distance(seek), seek.number, seek)
        async for seek in paced(list(caller.hall.seeks))
        if seek.terms.variant.usual and not seek.manual and appeals(seek, me)
    ]
    heapq.heapify(takeable)
    while takeable:
        seek = heapq.heappop(takeable)[-1]
        if seek in seek.seeker.seeks:  # unless it was taken while the others were compared
            caller.take_seek(seek.number)
            return
    raise UserError('Nobody is seeking a game that you could take. "seek" posts your own.')
