"""Every module of commands, in the order that help lists them. To import one declares them."""

import importlib

from ics.commands.registry import ALIASES, COMMANDS, Command
from ics.errors import UserError, suggestion

TOPICS = {
    "ics.commands.challenging": "Finding a game",
    "ics.commands.seeking": "Seeks and the pool",
    "ics.commands.playing": "In a game",
    "ics.commands.watching": "Watching",
    "ics.commands.past_games": "Past games",
    "ics.commands.examining": "Examining",
    "ics.commands.people": "Players",
    "ics.commands.rankings": "Rankings",
    "ics.commands.tournaments": "Tournaments",
    "ics.commands.grade": "The course",
    "ics.commands.talking": "Talk",
    "ics.commands.messages": "Messages and news",
    "ics.commands.lists": "Lists",
    "ics.commands.variables": "Settings",
    "ics.commands.account": "Your account",
    "ics.commands.about": "The server",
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


def find(word: str) -> Command:
    """The command with that name or alias, or the only one that it abbreviates."""
    key = word.lower()
    if command := COMMANDS.get(key) or ALIASES.get(key):
        return command
    starting = [command for name, command in COMMANDS.items() if name.startswith(key)]
    shortenable = [command for command in starting if not command.in_full]
    if len(shortenable) == 1:
        return shortenable[0]
    if shortenable:
        names = ", ".join(sorted(command.name for command in starting))
        raise AmbiguousCommand(f'"{word}" could be any of: {names}')
    hint = f' Type "{starting[0].name}" in full.' if starting else suggestion(key, COMMANDS)
    raise UnknownCommand(f"{word[:40]}: Command not found.{hint or ' Try: help'}")
