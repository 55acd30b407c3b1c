"""An engine's folder: its engine.toml, and building it when its files have changed."""

import contextlib
import hashlib
import json
import subprocess
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path

from ics.drivers.files import list_files
from ics.errors import UserError, suggestion
from ics.text.files import as_text, read_bytes
from ics.text.reports import printable

MANIFEST, STAMP = "engine.toml", ".built"
LONGEST_COMMAND, LONGEST_LABEL = 1000, 30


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


def _state(files: Mapping[str, Path]) -> str:
    stats = {name: path.stat() for name, path in files.items()}
    return digest({name: b"%d %d" % (s.st_size, s.st_mtime_ns) for name, s in stats.items()})
