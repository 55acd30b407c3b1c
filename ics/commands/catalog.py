"""Every module of commands, in the order that help lists them. To import one declares them."""

import importlib
import re

from ics.commands.registry import ALIASES, COMMANDS, Command
from ics.core.account import Account
from ics.errors import UserError, suggestion

TOPICS = {
    "ics.commands.challenging": "Finding a game",
    "ics.commands.seeking": "Seeks and the pool",
    "ics.commands.playing": "In a game",
    "ics.commands.watching": "Watching",
    "ics.commands.past_games": "Past games",
    "ics.commands.examining": "Examining",
    "ics.commands.board_setup": "Setting up a board",
    "ics.commands.reviews": "Reviews",
    "ics.commands.who": "Who is here",
    "ics.commands.people": "Players",
    "ics.commands.rankings": "Rankings",
    "ics.commands.tournaments": "Tournaments",
    "ics.commands.grade": "The course",
    "ics.commands.hosted": "Hosted engines",
    "ics.commands.talking": "Talk",
    "ics.commands.messages": "Messages and news",
    "ics.commands.lists": "Lists",
    "ics.commands.variables": "Settings",
    "ics.commands.account": "Your account",
    "ics.commands.about": "The server",
    "ics.commands.staff": "Course staff",
    "ics.commands.admin": "Administrators",
}
# FICS's commands that are not here, under the one that comes nearest to each.
NOT_OFFERED = {
    absent: nearest
    for nearest, names in {
        "match": "partner simmatch simopen boards",
        "games": "simgames",
        "observe": "pobserve simobserve goboard simnext simprev simpass",
        "follow": "pfollow",
        "abort": "simabort simallabort",
        "adjourn": "simadjourn simalladjourn",
        "tell": "ptell qtell xptell",
        "shout": "sshout tshout",
        "message": "fmessage",
        "messages": "mailmess",
        "pgn": "mailmoves mailoldmoves mailstored",
        "examine": "sposition smposition copygame",
        "stored": "oldstored",
        "who": "bugwho",
        "logons": "llogons",
        "finger": "statistics convert_bcf convert_elo convert_uscf",
        "hbest": "hrank",
        "cbest": "crank",
        "addlist": "gnotify idlenotify notify censor noplay",
        "sublist": "unnotify uncensor",
        "set": "bell open",
        "tournaments": "mamer",
        "uptime": "ustat servers",
        "help": "info index mailhelp mailsource",
    }.items()
    for absent in names.split()
}


class UnknownCommand(UserError):
    pass


class AmbiguousCommand(UserError):
    pass


def load() -> None:
    for module in TOPICS:
        importlib.import_module(module)


def by_topic() -> dict[str, list[Command]]:
    return {
        title: [command for command in COMMANDS.values() if command.topic == module]
        for module, title in TOPICS.items()
    }


def find(word: str, account: Account) -> Command:
    """The command with that name or alias, or the only one that it abbreviates."""
    key = word.lower()
    if command := COMMANDS.get(key) or ALIASES.get(key):
        return command
    names = [name for name, each in COMMANDS.items() if each.rank.is_shown_to(account)]
    starting = sorted(name for name in names if name.startswith(key))
    if len(starting) > 1:
        raise AmbiguousCommand(f'"{word}" could be any of: {", ".join(starting)}')
    if starting and not COMMANDS[starting[0]].in_full:
        return COMMANDS[starting[0]]
    if starting:
        hint = f' Type "{starting[0]}" in full.'
    elif key in NOT_OFFERED:
        hint = not_offered(key)
    elif re.search("[0-9]", key):
        hint = ' If it was meant as a move, see "help notation".'
    else:
        hint = suggestion(key, names) or " Try: help"
    raise UnknownCommand(f"{word[:40]}: Command not found.{hint}")


def not_offered(name: str) -> str:
    """A sentence to append to an error, with its leading space."""
    return f' FICS has "{name}", but this server does not. The nearest is "{NOT_OFFERED[name]}".'
