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
    "ics.commands.reviews": "Reviews",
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
    elif re.search("[0-9]", key):
        hint = ' If it was meant as a move, see "help notation".'
    else:
        hint = suggestion(key, names) or " Try: help"
    raise UnknownCommand(f"{word[:40]}: Command not found.{hint}")
