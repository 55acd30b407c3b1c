"""Which files in a folder belong to an engine.

A hosted Python engine's process imports this, and has only the standard library and python-chess.
"""

import os
from pathlib import Path

from ics.errors import UserError

MOST_FILES = 2000
CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "venv", "node_modules"}


def is_clutter(name: str) -> bool:
    """A file or folder that tools and systems leave about, and that is no part of an engine."""
    return name.startswith(".") or name.lower() in CLUTTER


def list_files(folder: Path) -> dict[str, Path]:
    """By their names within it. Games that `connect` or `arena` saved there are left out."""
    files: dict[str, Path] = {}
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_clutter(name)]
        paths = (Path(place, name) for name in names if not is_clutter(name))
        for path in (each for each in paths if each.is_file()):
            if not (path.suffix == ".pgn" and path.parent == folder):
                files[path.relative_to(folder).as_posix()] = path
        if len(files) > MOST_FILES:
            raise UserError(f"{folder} has over {MOST_FILES} files; is it the engine's folder?")
    return files
