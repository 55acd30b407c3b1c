"""Take a game out of grades and ratings, or put it back. It works while the server runs."""

import argparse
import asyncio

from ics.app.staff import Staff, said_of
from ics.cli.options import add_database_arguments, settings_from
from ics.errors import UserError
from ics.store.store import open_store
from ics.text.typed import whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the game's id, as in grades and on the website")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why; needed to void a game")
    parser.add_argument("--undo", action="store_true", help="let the game count again")
    add_database_arguments(parser)


def run(args: argparse.Namespace) -> int:
    async def rule(game_id: int) -> None:
        async with open_store(settings, create=False) as store:
            staff = Staff(store, settings)
            print(said_of(await staff.rule(game_id, args.reason, void=not args.undo)))

    settings, game_id = settings_from(args), whole_number(args.id.strip("#*"))
    if game_id is None:
        raise UserError(f"a game's id is a whole number, not {args.id[:40]!r}")
    asyncio.run(rule(game_id))
    return 0
