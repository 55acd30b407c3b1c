"""Make, list and revoke the tokens of the lichess API. It works while the server runs."""

import argparse
import asyncio
import sys
from datetime import UTC, datetime

from ics.app.staff import Staff
from ics.cli.options import add_database_arguments, settings_from
from ics.errors import UserError
from ics.store.store import open_store
from ics.text.reports import add_format_argument, write_rows
from ics.text.typed import whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_database_arguments(parser)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    add = actions.add_parser("add", help="make a token, and print it this once")
    listing = actions.add_parser("list", help="list the tokens, without their secrets")
    revoke = actions.add_parser("revoke", help="end a token, and the streams that it has open")
    for action, do in ((add, _add), (listing, _list), (revoke, _revoke)):
        add_database_arguments(action, nested=True)
        action.set_defaults(action=do)
    add.add_argument("name", metavar="NAME", help="the account's handle")
    add.add_argument(
        "--pool", action="store_true", help="be in the 211 pool while its event stream is open"
    )
    add.add_argument(
        "--label", default="", metavar="TEXT", help="a bot's games show it as the engine's name"
    )
    listing.add_argument("name", metavar="NAME", nargs="?", help="only this account's")
    add_format_argument(listing)
    revoke.add_argument("which", metavar="WHICH", help="its number in the list, or the token")


def run(args: argparse.Namespace) -> int:
    async def act() -> None:
        async with open_store(settings, create=False) as store:
            await args.action(Staff(store, settings), args)

    settings = settings_from(args)
    asyncio.run(act())
    return 0


async def _add(staff: Staff, args: argparse.Namespace) -> None:
    login = await staff.account_named(args.name)
    print(await staff.add_token(login, args.label, pool=args.pool))
    if sys.stdout.isatty():
        print(f"Whoever has it can play as {login.handle}. It is not shown again.", file=sys.stderr)


async def _list(staff: Staff, args: argparse.Namespace) -> None:
    owner = (await staff.account_named(args.name)).id if args.name else None
    rows = [
        {
            "number": token.id,
            "handle": token.handle,
            "label": token.label,
            "pool": token.pool,
            "created": datetime.fromtimestamp(int(token.created_at), UTC),
        }
        for token in await staff.store.tokens.listing(owner)
    ]
    write_rows(rows, ["number", "handle", "label", "pool", "created"], args.format)


async def _revoke(staff: Staff, args: argparse.Namespace) -> None:
    tokens, number = staff.store.tokens, whole_number(args.which)
    listed = (token for token in await tokens.listing() if token.id == number)
    token = next(listed, None) or await tokens.find(args.which.strip())
    if token is None:  # what was typed is not repeated, since it may be a secret
        raise UserError('there is no such token; "chess-ics token list" gives their numbers')
    await staff.revoke_token(token)
    print(f"Token {token.id} of {token.handle} is revoked.")
