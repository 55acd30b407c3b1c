"""Print what the staff have done, on the website, at the prompt and in the shell."""

import argparse
import asyncio

from ics.cli.options import add_database_arguments, settings_from
from ics.store.messages import Item
from ics.store.store import open_store
from ics.text.moments import local_moment
from ics.text.reports import add_format_argument, write_rows

ALL = 10**9


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_format_argument(parser)
    add_database_arguments(parser)


def run(args: argparse.Namespace) -> int:
    async def read() -> list[Item]:
        async with open_store(settings_from(args), create=False) as store:
            return await store.audit.latest(ALL)

    items = asyncio.run(read())
    rows = [{"time": local_moment(i.when), "by": i.author, "action": i.text} for i in items]
    write_rows(rows, ("time", "by", "action"), args.format)
    return 0
