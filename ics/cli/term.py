"""List the course's terms, or begin a new one. It works while the server runs."""

import argparse
import asyncio

from ics.app.staff import Staff
from ics.cli.options import add_database_arguments, settings_from
from ics.cli.quoting import command_line
from ics.store.store import open_store
from ics.text.moments import local_moment
from ics.text.reports import add_format_argument, write_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_database_arguments(parser)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    new = actions.add_parser("new", help="put the roster and the rubric away, and start afresh")
    new.add_argument("name", metavar="NAME", help='such as "Spring 2027"')
    listing = actions.add_parser("list", help="list the terms")
    add_format_argument(listing)
    for action, do in ((new, _new), (listing, _list)):
        add_database_arguments(action, nested=True)
        action.set_defaults(action=do)


def run(args: argparse.Namespace) -> int:
    async def act() -> None:
        async with open_store(settings, create=False) as store:
            await args.action(Staff(store, settings), args)

    settings = settings_from(args)
    asyncio.run(act())
    return 0


async def _new(staff: Staff, args: argparse.Namespace) -> None:
    ended = await staff.begin_term(args.name)
    print("The new term has begun, and nobody is enrolled in it yet.")
    print("For the grades of the last:", command_line("chess-ics", "grades", "--term", ended.name))


async def _list(staff: Staff, args: argparse.Namespace) -> None:
    rows = [
        {"name": term.name} | {title: local_moment(when) for title, when in times.items() if when}
        for term in await staff.store.roster.terms()
        for times in [{"began": term.started_at, "ended": term.ended_at}]
    ]
    write_rows(rows, ("name", "began", "ended"), args.format)
