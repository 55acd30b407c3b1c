"""Games in progress, and watching them."""

from operator import attrgetter

import chess

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import command
from ics.commands.replies import MoveListing, Reply
from ics.core.game import Game
from ics.core.tables import Table
from ics.errors import UserError
from ics.runtime.workload import paced
from ics.text.typed import counted, whole_number

WHICH = "[NUMBER | NAME]"


@command(code=43, aliases=["g"], usage="[NUMBER | NAME | /TYPES]")
async def games(caller: Caller, which: str = "") -> Reply:
    """List the games in progress.

    TYPES are letters: l lightning, b blitz, s standard, u untimed, S losing
    chess, z crazyhouse, x atomic, L losers, w any other variant. A row shows the
    type, r or u for rated or unrated, the clock, the time left, the material, and
    whose move it is.
    """
    tables = list(caller.hall.tables)
    if which.startswith("/"):
        tables = list(await _of_types(caller, which[1:]))
    elif (number := whole_number(which)) is not None:
        tables = [table for table in tables if table.number == number]
    elif which:
        start = which.lower()
        tables = [
            table
            async for table in paced(tables)
            if any(side.name.lower().startswith(start) for side in table.record.sides.values())
        ]
    rows = [_row(table) async for table in paced(tables)]
    # "games" even for one, or PyChess waits for the end of the list for ever.
    return [*rows, "", f"  {len(rows)} games displayed."]


def _row(table: Table) -> str:
    view, record = table.view(), table.record
    turn = f"{'W' if view.diagram.turn else 'B'}: {view.diagram.move_number:2}"
    box = wording.type_box(view.terms)
    if not isinstance(table, Game):
        white, black = record.white.points or 0, record.black.points or 0
        players = f"{white:4} {view.white:<11} {black:4} {view.black:<10}"
        return f"{view.number:3} (Exam. {players}) {box} {turn}"
    white_side, black_side = (
        f"{wording.side_rating(side):>4} {side.name}" for side in (record.white, record.black)
    )
    clocks = f"{wording.clock(view.white_ms):>6} - {wording.clock(view.black_ms):>5}"
    material = "({:2}-{:2})".format(*view.diagram.material)
    return f"{view.number:3} {white_side:<16} {black_side:<15} {box} {clocks} {material} {turn}"


@command(code=80, aliases=["o"], usage="[NUMBER | NAME | * | /TYPES]")
async def observe(caller: Caller, which: str | None = None) -> Reply:
    """Watch a game. By itself, "observe" stops watching.

    * picks the highest-rated game, and /TYPES the highest of those types, as
    in "games".
    """
    if which is None:
        return unobserve(caller)
    me = caller.player
    if which[0] not in "*/":
        return caller.hall.observers.start(me, caller.table(which))
    games, live = await _of_types(caller, which[1:]), caller.hall.games.live
    excluded = {*me.games, *me.observing}
    choices = [game for game in games if game not in excluded and game.record.id in live]
    if not choices or me.receiver is None:
        raise UserError("There is no such game to observe.")
    return caller.hall.observers.start(me, max(choices, key=attrgetter("strength")))


async def _of_types(caller: Caller, letters: str) -> list[Game]:
    games, wanted = [t for t in caller.hall.tables if isinstance(t, Game)], set(letters)
    if not wanted:
        return games
    return [g async for g in paced(games) if g.terms.type_letter in wanted]


@command(code=138, usage=WHICH)
def unobserve(caller: Caller, which: str | None = None) -> Reply:
    """Stop watching a game, or all games."""
    tables = list(caller.player.observing) if which is None else [_observed(caller, which)]
    if not tables:
        return 'You are not observing any games. "games" lists them; "observe NUMBER" watches one.'
    return [caller.hall.observers.stop(caller.player, table) for table in tables]


@command(code=41, usage="[NAME | * | /TYPES]")
def follow(caller: Caller, which: str | None = None) -> Reply:
    """Watch every game that a player plays. By itself, "follow" stops following.

    * watches the highest-rated game, and the highest again when that ends.
    /TYPES does so among those types, as in "games".
    """
    observers, me = caller.hall.observers, caller.player
    if which is None:
        return unfollow(caller)
    if which[0] in "*/":
        observers.follow_strongest(me, which[1:])
        return "You will now be following strongest players' games."
    if (followed := caller.online(which)) is me:
        raise UserError("You cannot follow yourself.")
    observers.follow(me, followed.name)
    if followed.games:
        observers.bring([me], followed.games[-1])
    return f"You will now be following {followed.name}'s games."


@command(usage="[NAME]")
def unfollow(caller: Caller, _name: str | None = None) -> Reply:
    """Stop following. You go on watching the present game."""
    caller.hall.observers.follow(caller.player, None)
    return "You will not follow any player's games."


@command(code=46, usage=WHICH)
def ginfo(caller: Caller, which: str | None = None) -> Reply:
    """Show the terms and the state of a game, by default the one at your board."""
    table = caller.table(which)
    view, record = table.view(), table.record
    terms, turn = record.terms, chess.COLOR_NAMES[view.diagram.turn].capitalize()
    lines = [wording.pairing(record), *wording.odds_of(record), *wording.rules(terms)]
    if isinstance(table, Game):
        kind = f"A {terms.origin} game, started" if terms.binding else "Started"
        lines.append(f"{kind} {wording.date(record.started_at)}. Its id is {record.id}.")
    else:
        lines.append(f"Examined by {wording.some_of(table.examiners)}.")
    if terms.fen:
        lines.append(f"From the position {terms.fen}")
    if terms.timed:
        white, black = wording.clock(view.white_ms), wording.clock(view.black_ms)
        running = "running" if view.ticking else "stopped"
        lines.append(f"White has {white}, and Black {black}. The clock is {running}.")
    lines += [
        f"{counted(table.position.plies, 'half move')} made, and {turn} is to move.",
        f"{counted(view.diagram.quiet_plies, 'half move')} towards the 100 that draw.",
        f"{counted(len(table.observers), 'observer')}.",
    ]
    return [f"Game {table.number}: Game information.", "", *(f"  {line}" for line in lines)]


@command(code=91, usage=WHICH)
def primary(caller: Caller, which: str | None = None) -> Reply:
    """Choose which observed game "kibitz", "moves" and "refresh" mean."""
    observing = caller.player.observing
    if which is not None:
        table = _observed(caller, which)
        observing.sort(key=lambda other: other is not table)
    if not observing:
        raise UserError("You are not observing any games.")
    return f"Your primary game is game {observing[0].number}."


@command(code=14, usage=WHICH)
async def allobservers(caller: Caller, which: str | None = None) -> Reply:
    """List who is watching a game, or every game."""
    if which is not None:
        return _observers(caller.table(which))
    watched = [_observers(table) async for table in paced(caller.hall.tables) if table.observers]
    return watched or "No one is observing a game."


def _observers(table: Table) -> str:
    if not table.observers:
        return f"No one is observing game {table.number}."
    players = f"{table.record.white.name} vs. {table.record.black.name}"
    shown, total = wording.some_of(table.observers), counted(len(table.observers), "user")
    return f"Observing {table.number} [{players}]: {shown} ({total})"


@command(code=77, usage="[NUMBER | NAME | l]")
def moves(caller: Caller, which: str | None = None) -> Reply:
    """List the moves of a game in progress. See also "help notation".

    "moves l" lists your own game's in the long form, e2e4.
    """
    long = which == "l"
    table = caller.table(None if long else which)
    return MoveListing(table.record, table.number, long)


def _observed(caller: Caller, which: str) -> Table:
    for table in caller.player.observing:  # a house bot is at many tables
        if which.lower() in (side.name.lower() for side in table.record.sides.values()):
            return table
    table = caller.table(which)
    if table not in caller.player.observing:
        raise UserError(f"You are not observing game {table.number}.")
    return table
