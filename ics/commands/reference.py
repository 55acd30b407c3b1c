"""Writes the manual's page of commands, from their declarations."""

from ics.commands import catalog
from ics.commands.about import footnote
from ics.commands.guides import HOUSE_RULES, NOTATION, VARIANTS
from ics.commands.variables import variables_help

INTRODUCTION = """\
# Commands

<!-- Made by `python -m ics.commands.reference`. Edit the commands, not this. -->

What can be typed at the `fics%` prompt. `help COMMAND` shows the same text there. Letter case does
not matter, and a command or a player's name may be cut to any start that is unique. Those that
would be costly to hit by accident, such as `resign`, `quit` and the administrators' commands,
must be typed in full."""


def reference() -> str:
    catalog.load()
    parts = [
        INTRODUCTION,
        "## Moves",
        NOTATION,
        "## Variants",
        VARIANTS,
        "## House rules",
        HOUSE_RULES,
    ]
    for title, commands in catalog.by_topic().items():
        parts.append(f"## {title}")
        for command in commands:
            parts += [f"### `{command.usage}`", command.help, footnote(command)]
    parts += ["## Variables", variables_help()]
    return "\n\n".join(filter(None, parts))


if __name__ == "__main__":
    print(reference())
