"""The options that say which term, section and stretch of time a report covers."""

import argparse

from ics.cli.moments import add_at_argument, moment
from ics.course.grades import Scope


def add_scope_arguments(parser: argparse.ArgumentParser) -> None:
    add_at_argument(parser)
    about = "count only the games that ended after then; a date alone means the start of that day"
    parser.add_argument("--since", type=_start, metavar="TIME", help=about)
    parser.add_argument(
        "--term", metavar="NAME", help="an earlier term, with its roster and rubric"
    )
    parser.add_argument("--section", metavar="NAME", help="only the students of this section")


def scope_from(args: argparse.Namespace) -> Scope:
    return Scope(args.at, args.since, args.term, args.section)


def _start(text: str) -> float:
    return moment(text, start_of_day=True)
