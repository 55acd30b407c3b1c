"""Copy the data folder's SQLite database into the empty PostgreSQL database of the settings.

Stop the server first. All is copied or nothing, and the SQLite database is kept.
"""

import argparse
import asyncio
import sys
from pathlib import Path

from ics.cli.options import add_database_arguments, settings_from
from ics.config import data_folder
from ics.errors import UserError
from ics.store.address import check_driver, name_of
from ics.store.database import DATABASE_FILE, open_database
from ics.store.transfer import transfer

PROGRESS_EVERY = 50_000  # rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_database_arguments(parser)
    parser.epilog = "The target is url under [database], so that no password is on a command line."


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    url, folder = settings.database.url, data_folder(settings)
    if not url:
        raise UserError("set url under [database] to the PostgreSQL database to copy into")
    check_driver()
    counts = asyncio.run(_copy(folder, url))
    print(
        f"Copied to {name_of(url)}: accounts {counts['accounts']:,}, games {counts['games']:,}, "
        f"rows in all {sum(counts.values()):,}.\n"
        f"With these settings, {folder / DATABASE_FILE} is no longer used."
    )
    return 0


async def _copy(folder: Path, url: str) -> dict[str, int]:
    from ics.store.postgres import connect

    told = 0

    def progress(done: int, total: int) -> None:
        nonlocal told
        if done >= told + PROGRESS_EVERY:
            told = done
            print(f"{done:,} of {total:,} rows...", file=sys.stderr)

    # With the server's lock: what a server stored after the copy began would be left behind.
    async with open_database(folder, serving=True, create=False) as source, connect(url) as target:
        return await transfer(source, target, progress)
