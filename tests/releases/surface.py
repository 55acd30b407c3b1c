"""Lists what a checkout offers to other programs, one thing a line.

In a release's checkout, with its config.toml copied beside the result:

    python -m tests.releases.surface > tests/releases/COMMIT/surface.txt
"""

import argparse
import importlib
import inspect
import pkgutil
import re

from aiohttp import web

import engine
import ics.client
import ics.web
from ics.cli.main import SUBCOMMANDS, build_parser
from ics.commands import catalog, registry


def command_lines(parser, only=None):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, each in action.choices.items():
                if only in (None, name):
                    yield from command_lines(each)
            continue
        for word in action.option_strings or [f"<{action.dest}>"]:
            yield f"{parser.prog} {word}" + " (required)" * action.required
            yield from (f"{parser.prog} {word} {choice}" for choice in action.choices or ())


def routes():
    for found in pkgutil.iter_modules(ics.web.__path__, "ics.web."):
        table = getattr(importlib.import_module(found.name), "routes", ())
        yield from (f"{r.method} {r.path}" for r in table if isinstance(r, web.RouteDef))


def library(name, thing):
    yield name
    if inspect.isclass(thing):
        for member in vars(thing):
            if not member.startswith("_"):
                yield from library(f"{name}.{member}", getattr(thing, member))
    if callable(thing):
        for place, each in enumerate(inspect.signature(thing).parameters.values()):
            where = "keyword" if each.kind is each.KEYWORD_ONLY else place
            default = "(required)" if each.default is each.empty else f"= {each.default!r}"
            yield f"{name}({where}: {each.name}) {re.sub(' at 0x.*', '', default)}"


def surface():
    catalog.load()
    lines = {*routes(), *(f"fics% {word}" for word in (*registry.COMMANDS, *registry.ALIASES))}
    for name in SUBCOMMANDS:
        lines.update(command_lines(build_parser(name), name))
    for module in (engine, engine.levels, ics.client):
        for name in getattr(module, "__all__", ()):
            lines.update(library(f"{module.__name__}.{name}", getattr(module, name)))
    return lines


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
