"""Write a starter engine: a board, a timer and one file in which to write your search."""

import argparse
from pathlib import Path

from ics.drivers.starters import KITS, kit_files
from ics.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("language", choices=KITS, help="java needs a JDK (17 or later), cpp g++")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where to write it")


def run(args: argparse.Namespace) -> int:
    folder, files = args.folder, kit_files(args.language)
    try:
        if taken := sorted(name for name in files if (folder / name).exists()):
            raise UserError(f"{folder} already has {taken[0]}; name a new folder")
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise UserError(f"cannot write in {folder}: {cause}") from None
    print(f"Edit {folder / KITS[args.language]}, and try it with: chess-ics play {folder}")
    return 0
