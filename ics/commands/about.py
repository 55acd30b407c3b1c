"""Help, and facts about the server."""

import textwrap

from ics import __version__
from ics.commands import catalog, wording
from ics.commands.caller import Caller
from ics.commands.guides import GUIDES, VARIANT_PAGES, variant_page
from ics.commands.registry import COMMANDS, Command, Rank, Rest, command
from ics.commands.replies import Reply
from ics.core.challenges import MOST_OFFERS
from ics.core.terms import MOST_INCREMENT, MOST_MINUTES
from ics.errors import UserError, suggestion
from ics.text.typed import LONGEST_LINE, LONGEST_TEXT, counted

RANK_NOTES = {
    Rank.REGISTERED: "For registered players.",
    Rank.ORGANISER: "For administrators, assistants and organisers.",
    Rank.STAFF: "For administrators and assistants.",
    Rank.ADMIN: "For administrators.",
}


@command(code=50, aliases=["h", "?"], usage="[COMMAND | TOPIC]")
def help_(caller: Caller, subject: Rest = Rest("")) -> Reply:
    """List the commands, or explain one."""
    if not subject or subject.lower() in ("commands", "index"):
        return _index(caller)
    key = "intro" if subject.lower().startswith("intro") else subject.lower()  # FICS has many
    if key in GUIDES:
        return GUIDES[key](caller.hall.settings)
    if page := variant_page(key):
        return page
    try:
        return describe(catalog.find({"pool": "211"}.get(key, key), caller.account))
    except catalog.UnknownCommand:
        absent = key in catalog.NOT_OFFERED
        hint = (
            catalog.not_offered(key)
            if absent
            else suggestion(key, [*COMMANDS, *GUIDES, *VARIANT_PAGES])
        )
        raise UserError(f'There is no help on "{subject}".{hint}') from None


def describe(command: Command) -> str:
    return "\n\n".join(filter(None, [f"Usage: {command.usage}", command.help, footnote(command)]))


def footnote(command: Command) -> str:
    notes = [RANK_NOTES.get(command.rank, "")]
    if command.aliases:
        notes.append(f"Also: {' '.join(command.aliases)}")
    return " ".join(notes).strip()


def _index(caller: Caller) -> list[str]:
    lines = [
        'To move, type the move: e4, Nf3, e2e4, O-O. "help COMMAND" explains these:',
        "",
    ]
    for title, commands in catalog.by_topic().items():
        names = [c.name for c in commands if c.rank.is_shown_to(caller.account)]
        lines += textwrap.wrap(
            "  ".join(names), 79, initial_indent=f"{title:<20}", subsequent_indent=" " * 20
        )
    return [
        *lines,
        "",
        f"Also: {', '.join(GUIDES)}.",
        "Most commands, and players' names, can be cut short: fin jack, obs 1.",
    ]


@command(code=79)
def next_(_caller: Caller) -> Reply:
    """Turn the page, on FICS. There is no need: every reply comes whole."""
    return "There is no more."


@command(code=32)
def date(caller: Caller) -> Reply:
    """Show the date and time. All times on the server are in UTC."""
    return f"Server time    - {wording.date(caller.hall.wall())}"


@command(code=140)
def uptime(caller: Caller) -> Reply:
    """Show how long the server has been running, and how busy it is."""
    hall, since = caller.hall, caller.services.started_at
    players = counted(len(hall.presence), "player")
    games = counted(len(hall.games.live), "game")
    return [
        f"chess-ics {__version__} has been up since {wording.date(since)}, "
        f"for {wording.duration(hall.wall() - since)}.",
        f"{players} logged in, {games} in progress.",
    ]


@command(code=63, aliases=["li"])
def limits(caller: Caller) -> Reply:
    """Show the server's limits."""
    limit, play = caller.hall.settings.limits, caller.hall.settings.play
    figures = {
        "Characters in a tell, note or message": LONGEST_TEXT,
        "Games of one house bot": limit.games_per_bot,
        "Open challenges": limit.challenges,
        "Offers waiting for one player": MOST_OFFERS,
        "Seeks": limit.seeks,
        "Games observed at once": limit.observed_games,
        "Adjourned games": limit.stored_games,
        "Messages kept": limit.messages,
        "Entries in a list": limit.list_entries,
        "Aliases": limit.aliases,
        "Minutes on a clock": MOST_MINUTES,
        "Seconds of increment": MOST_INCREMENT,
        "Seconds for a first move": play.first_move_seconds,
        "Seconds to reconnect to a game": play.reconnect_seconds,
        "Lag forgiven with timeseal, ms a move": play.lag_credit_ms,
        "Lag forgiven in any one move, ms": play.lag_reserve_ms,
        "Seconds to log in": limit.login_seconds,
        "Login attempts on one connection": limit.login_attempts,
        "Commands a second": limit.commands_per_second,
        "Commands at once": limit.commands_at_once,
        "Seconds of work in a burst of commands": limit.work_seconds,
        "Connections in all": limit.connections,
        "Connections from one address": limit.connections_per_address,
        "Registrations an hour from one address": limit.registrations_per_hour,
        "Analyses waiting, in all": limit.analyses,
        "Bytes in a line": LONGEST_LINE,
        "Kilobytes of output left unread": limit.unread_output_kb,
    }
    return [f"{label:<40}{figure:>7g}" for label, figure in figures.items()]
