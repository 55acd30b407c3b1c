"""Save the code of every hosted engine in one zip. It works while the server runs."""

import argparse
import asyncio
from pathlib import Path

from ics.cli.moments import moment
from ics.cli.options import add_database_arguments, settings_from
from ics.errors import UserError
from ics.hosting.collection import write_collection
from ics.store.store import open_store
from ics.text.typed import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the zip to make")
    about = "the versions that stood then (default: each student's deadline, or now)"
    parser.add_argument("--at", type=moment, metavar="TIME", help=about)
    add_database_arguments(parser)


def run(args: argparse.Namespace) -> int:
    async def save() -> int:
        async with open_store(settings, create=False) as store:
            with args.file.open("xb") as file:
                return await write_collection(store, settings.course, args.at, file)

    settings = settings_from(args)
    try:
        print(f"{args.file} holds {counted(asyncio.run(save()), 'engine')}.")
    except OSError as error:
        raise UserError(f"cannot write {args.file}: {error.strerror}") from None
    return 0
