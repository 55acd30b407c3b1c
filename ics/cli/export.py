"""Write the finished games as PGN, with their clock times, to standard output."""

import argparse
import asyncio
import contextlib
import io
import sys

from ics.cli.options import add_database_arguments, settings_from
from ics.errors import UserError, suggestion
from ics.store.export import to_pgn
from ics.store.store import open_store

PROGRESS_EVERY = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--player", metavar="NAME", help="only the games of this handle or id")
    add_database_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    asyncio.run(_export(args))
    return 0


async def _export(args: argparse.Namespace) -> None:
    settings, written = settings_from(args), 0
    async with open_store(settings, create=False) as store:
        login = await store.accounts.login(args.player) if args.player else None
        if args.player and login is None:
            hint = suggestion(args.player, await store.accounts.handles())
            raise UserError(f"there is no account {args.player!r}.{hint}")
        async with contextlib.aclosing(
            store.archive.finished(login.id if login else None)
        ) as records:
            async for record in records:
                print(await to_pgn(record, settings.server.name), end="\n\n")
                written += 1
                if written % PROGRESS_EVERY == 0:
                    print(f"{written} games...", file=sys.stderr)
    print(f"{written} {'game' if written == 1 else 'games'} written.", file=sys.stderr)
