"""An engine's folder: its engine.toml, its files, and building it when they have changed."""

import contextlib
import hashlib
import json
import os
import subprocess
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path

from ics.errors import UserError, suggestion
from ics.text.files import as_text, read_bytes
from ics.text.reports import printable

MANIFEST, STAMP = "engine.toml", ".built"
LONGEST_COMMAND, LONGEST_LABEL, MOST_FILES = 1000, 30, 2000
CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "venv", "node_modules"}


@dataclass(frozen=True)
class Manifest:
    run: str
    build: str = ""
    name: str = ""
    version: str = ""


def read_manifest(where: str, raw: bytes) -> Manifest:
    if len(raw) > 20 * LONGEST_COMMAND:
        raise UserError(f"{where} is over {20 * LONGEST_COMMAND} bytes")
    try:
        table = tomllib.loads(as_text(where, raw), parse_float=str)  # version = 1.10 is not 1.1
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{where} is not valid TOML: {error}") from None
    if type(table.get("version")) is int:
        table["version"] = str(table["version"])
    keys = [field.name for field in fields(Manifest)]
    for key, value in table.items():
        if key not in keys:
            hint = suggestion(key, keys) or f" There are {', '.join(keys)}."
            raise UserError(f"{where}: there is no key {key[:40]!r}.{hint}")
        longest = LONGEST_COMMAND if key in ("run", "build") else LONGEST_LABEL
        if not isinstance(value, str) or len(value) > longest or "\0" in value:
            raise UserError(f"{where}: {key} is text in quotes, of up to {longest} characters")
    if not table.get("run", "").strip():
        raise UserError(f'{where} needs a command to run, such as run = "./engine"')
    labels = {key: printable(table.get(key, "")).strip() for key in ("name", "version")}
    return Manifest(**table | labels)


def is_clutter(name: str) -> bool:
    """A file or folder that tools and systems leave about, and that is no part of an engine."""
    return name.startswith(".") or name.lower() in CLUTTER


def digest(files: Mapping[str, bytes]) -> str:
    """The same for the same names and contents, however they were packed."""
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return hashlib.sha256(json.dumps(hashes, sort_keys=True).encode()).hexdigest()


class EngineFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        if not (self.path / MANIFEST).is_file():
            raise UserError(f"{path} has no {MANIFEST}; see chess-ics starter --help")
        self.manifest = read_manifest(str(path / MANIFEST), read_bytes(path / MANIFEST, 1))

    def sources(self) -> dict[str, Path]:
        """Without what its builds have made."""
        made = self._last_build()[1]
        return {name: path for name, path in list_files(self.path).items() if name not in made}

    def build(self) -> None:
        """Unless nothing has changed since the last time. What it prints goes to standard error."""
        before, (state, made) = list_files(self.path), self._last_build()
        if not self.manifest.build or state == _state(before):
            return
        print(f"Building {self.path.name}: {self.manifest.build}", file=sys.stderr, flush=True)
        built = subprocess.run(
            self.manifest.build,
            shell=True,
            cwd=self.path,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        print(built.stdout, end="", file=sys.stderr)
        after = list_files(self.path)
        stamp = "" if built.returncode else _state(after), sorted({*made, *after.keys() - before})
        with contextlib.suppress(OSError):  # then it is only built again
            (self.path / STAMP).write_text(json.dumps(stamp))
        if built.returncode:
            raise UserError(f"the build of {self.path.name} failed, with status {built.returncode}")

    def _last_build(self) -> tuple[str, set[str]]:
        try:
            state, made = json.loads((self.path / STAMP).read_text())
            return state, set(made)
        except (OSError, ValueError, TypeError):
            return "", set()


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


def _state(files: Mapping[str, Path]) -> str:
    stats = {name: path.stat() for name, path in files.items()}
    return digest({name: b"%d %d" % (s.st_size, s.st_mtime_ns) for name, s in stats.items()})
