"""Finds the subcommand and runs it.

A subcommand is a module here with `add_arguments(parser)` and `run(args) -> int`. Only the one
that was asked for is imported, so that `connect` does not pay for SQLAlchemy or Numba.
"""

import argparse
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from ics import __version__
from ics.errors import UserError

SUBCOMMANDS = {
    "serve": "run the server",
    "config": "print the default settings",
    "user": "add and list accounts, and set passwords",
    "token": "make, list and revoke tokens for the lichess API",
    "rankings": "print the ranking lists",
    "starter": "write a starter engine in Python, Java or C++",
    "submit": "hand in your engine, for a server to play",
    "connect": "play on a server with your own engine",
    "play": "play a game in the terminal, with no server",
    "arena": "play engines against each other and rate them",
    "review": "mark the mistakes in the games of a PGN file",
    "suite": "score an engine on a file of test positions",
    "solve": "prove a position won, drawn or lost",
    "roster": "import a class list",
    "grades": "print the grades of the class",
    "fairplay": "list the students' games that deserve a look",
    "void": "take a game out of grades and ratings",
    "term": "begin a new term of the course",
    "audit": "print what the staff have done",
    "submissions": "save every hosted engine's code, now or as at a deadline",
    "api": "play through a server's JSON API",
    "backup": "copy the database, even while the server runs",
    "copy": "copy the SQLite database into an empty PostgreSQL one",
    "export": "write stored games as PGN",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def build_parser(chosen: str | None) -> Parser:
    parser = Parser(prog="chess-ics", description="An Internet chess server, and its tools.")
    parser.add_argument("--version", action="version", version=f"chess-ics {__version__}")
    subparsers = parser.add_subparsers(title="subcommands", metavar="SUBCOMMAND", required=True)
    for name, summary in SUBCOMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary)
        if name == chosen:
            module = importlib.import_module(f"ics.cli.{name}")
            subparser.description = module.__doc__
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(10_000)  # imports and moves make many objects that last, and few cycles
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the console
    args = build_parser(words[0]).parse_args(words)
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except UserError as error:
        print(f"chess-ics: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # piped into `head`; keep Python from complaining as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
