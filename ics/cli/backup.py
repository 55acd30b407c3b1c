"""Copy the SQLite database to a file, as it stands at one instant. Games go on meanwhile."""

import argparse
import contextlib
import sqlite3
import sys
import tempfile
from pathlib import Path

from ics.cli.options import add_database_arguments, settings_from
from ics.cli.quoting import command_line
from ics.config import data_folder
from ics.errors import UserError
from ics.store.address import name_of
from ics.store.database import DATABASE_FILE, check_exists

LARGE = 100_000_000  # bytes, from which the copy takes long enough to say so


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the copy to make")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")
    add_database_arguments(parser)
    parser.epilog = f"To restore it, put it in an empty data folder as {DATABASE_FILE}."


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    if url := settings.database.url:
        dump = command_line("pg_dump", "--format=custom", f"--file={args.file}", name_of(url))
        raise UserError(f"the database is PostgreSQL, so back it up with: {dump}")
    folder = data_folder(settings)
    source, target = folder / DATABASE_FILE, args.file
    check_exists(folder)
    if target.is_dir():
        raise UserError(f"{target} is a folder; name a file in it")
    if target.resolve().parent == source.resolve().parent and target.name.startswith(source.name):
        raise UserError(f"{target} is too like the name of the database itself; choose another")
    if target.exists() and not args.force:
        raise UserError(f"{target} exists; give --force to replace it")
    if (size := source.stat().st_size) > LARGE:
        print(f"Copying {size // 1_000_000} MB...", file=sys.stderr)
    try:
        games = _copy(source, target)
    except OSError as error:
        raise UserError(f"cannot write {target}: {error.strerror}") from None
    except sqlite3.Error as error:
        raise UserError(f"cannot copy {source} to {target}: {error}") from None
    print(f"{target} holds the database, with {games} {'game' if games == 1 else 'games'}.")
    return 0


def _copy(source: Path, target: Path) -> int:
    """Not through the store, which would migrate: a backup is made before an upgrade."""
    # In a folder of its own until it is whole, with any journal that SQLite leaves beside it.
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f"{target.name}.") as folder:
        draft = Path(folder, target.name)
        draft.touch(mode=0o600)  # it holds password hashes
        with (
            contextlib.closing(sqlite3.connect(source)) as original,
            contextlib.closing(sqlite3.connect(draft)) as copy,
        ):
            original.backup(copy)  # in one step, and so of one state
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, with nothing beside it
            (games,) = copy.execute("SELECT count(*) FROM games").fetchone()
        draft.replace(target)
    return int(games)
