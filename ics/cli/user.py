"""Add and list accounts, and set their passwords and flags. It works while the server runs."""

import argparse
import asyncio
import getpass
import sys
from datetime import UTC, datetime

from ics.app.passwords import check_password
from ics.app.staff import Staff
from ics.cli.options import add_database_arguments, settings_from
from ics.errors import UserError
from ics.store.store import open_store
from ics.text.handles import check_handle
from ics.text.reports import add_format_argument, write_rows

FLAGS = ("admin", "computer", "house", "banned", "muted")
ROLES = {
    "admin": "an administrator",
    "assistant": "a teaching assistant, who can run the course but not the server",
    "organiser": "someone who can make tournaments, and run their own",
    "computer": "played by an engine",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_database_arguments(parser)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    add = actions.add_parser("add", help="make an account")
    password = actions.add_parser("password", help="give an account a new password")
    change = actions.add_parser("set", help="change an account's flags, from its next login")
    listing = actions.add_parser("list", help="list the accounts")
    for action, do in ((add, _add), (password, _password), (change, _set), (listing, _list)):
        add_database_arguments(action, nested=True)
        action.set_defaults(action=do)
    for action in (add, password, change):
        action.add_argument("name", metavar="NAME", help="the handle: 3 to 17 letters")
    for action in (add, password):
        action.add_argument(
            "--password-stdin",
            action="store_true",
            help="read the password from standard input, and do not ask for it",
        )
    for role, meaning in ROLES.items():
        add.add_argument(f"--{role}", action="store_true", help=meaning)
        change.add_argument(f"--{role}", action=argparse.BooleanOptionalAction, help=meaning)
    add_format_argument(listing)


def run(args: argparse.Namespace) -> int:
    async def act() -> None:
        async with open_store(settings, create=args.action is _add) as store:
            await args.action(Staff(store, settings), args)

    settings = settings_from(args)
    if args.action is _add:
        check_handle(args.name)
    # Not asyncio.run, which would hold Ctrl-C back while the password is being asked for.
    loop = asyncio.new_event_loop()
    try:
        loop.run_until_complete(act())
    finally:
        loop.close()
    return 0


async def _add(staff: Staff, args: argparse.Namespace) -> None:
    await staff.store.accounts.check_available(args.name)
    roles = {role: getattr(args, role) for role in ROLES}
    await staff.add_account(args.name, _read_password(args), **roles)
    print(f"{args.name} is registered, in {staff.store.database.place}.")


async def _password(staff: Staff, args: argparse.Namespace) -> None:
    login = await staff.account_named(args.name)
    await staff.reset_password(login, _read_password(args))
    print(f"{login.handle} has a new password.")


async def _set(staff: Staff, args: argparse.Namespace) -> None:
    login = await staff.account_named(args.name)
    roles = {role: on for role in ROLES if (on := getattr(args, role)) is not None}
    if not roles:
        raise UserError("give a flag, such as --admin or --no-computer")
    await staff.set_flags(login, **roles)
    print(f"{login.handle} is changed, from their next login.")


async def _list(staff: Staff, args: argparse.Namespace) -> None:
    def moment(when: float | None) -> datetime | None:
        return None if when is None else datetime.fromtimestamp(int(when), UTC)

    rows = [
        {**row, "created": moment(row["created_at"]), "last_seen": moment(row["last_seen"])}
        for row in await staff.store.accounts.listing()
    ]
    write_rows(
        rows, ["handle", *FLAGS, "created", "last_seen", "assistant", "organiser"], args.format
    )


def _read_password(args: argparse.Namespace) -> str:
    if args.password_stdin:
        return sys.stdin.buffer.readline(1024).decode("utf-8-sig", "replace").rstrip("\r\n")
    if not sys.stdin.isatty():
        raise UserError("there is no terminal to ask for the password on; use --password-stdin")
    try:
        password = getpass.getpass(f"Password for {args.name}: ")
        check_password(password)
        if getpass.getpass("Repeat it: ") != password:
            raise UserError("the two passwords differ, so nothing has changed")
    except EOFError:
        raise UserError("no password was given") from None
    return password
