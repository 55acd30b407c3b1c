"""An owner's view of their hosted engine."""

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import BadArguments, Rank, Rest, command, number_from
from ics.commands.replies import Part, Quote, Reply
from ics.errors import UserError
from ics.text.reports import printable

LATEST = 10


@command(rank=Rank.REGISTERED, usage="[pause | resume | use NUMBER | play BOT [GAMES]]")
async def hosted(caller: Caller, words: Rest = Rest("")) -> Reply:
    """Show the engine that you have handed in, or change what it does.

    "use" goes back to an earlier version. "play" asks for rated games against
    a house bot, by default one; against a graded bot they count. To hand an
    engine in, and for its logs, see the website's Engine page.
    """
    hosting, me = caller.services.hosting, caller.account
    match words.lower().split():
        case ["pause" | "resume" as word]:
            await hosting.pause(me, me, paused=word == "pause")
        case ["use", number]:
            await hosting.use(me, me, number_from(number, "NUMBER"))
        case ["play", bot, *games] if len(games) < 2:
            await hosting.ask_for_games(me, me, bot, number_from("".join(games) or "1", "GAMES"))
        case [_, *_]:
            raise BadArguments(f'"{words[:40]}" is not one of the choices.')
    if not (versions := await caller.store.versions.of(me.id or 0)):
        raise UserError('You have handed in no engine. See "chess-ics submit --help".')
    entry = hosting.entries.get(me.name)
    lines: list[Part] = [Quote("Your engine is ", f"{printable(hosting.state_of(me))[:300]}.")]
    if entry and (owed := [f"{n} against {bot}" for bot, n in entry.owed.items() if n]):
        lines.append(f"Before the pool, it has {' and '.join(owed)} to play.")
    for version in versions[-LATEST:]:
        mark = "*" if entry and entry.version.number == version.number else " "
        heading = f"{mark}{version.number:4}  {wording.date(version.submitted_at)}"
        lines.append(Quote(f"{heading}  {version.status:<8}  {version.digest[:8]}  ", version.name))
    return lines
