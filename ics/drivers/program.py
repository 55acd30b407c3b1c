"""Turns the way in which a user names an engine into a command that runs it."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from ics.drivers.folder import MANIFEST, EngineFolder, digest
from ics.drivers.process import EngineProcess
from ics.errors import UserError, suggestion

# -P keeps the current folder off the path, where a user's engine.py or chess.py would hide ours.
PYTHON_MODULE = (sys.executable, "-P", "-m")
DEBIAN_GAMES = "/usr/games"  # often missing from the PATH of root and of services
LEVELS = range(1, 21)


@dataclass(frozen=True)
class Program:
    label: str
    command: tuple[str, ...]
    options: Mapping[str, str] = field(default_factory=dict)
    speaks_uci: bool = False  # known beforehand, so there is no need to find out
    is_python_file: bool = False
    is_bach: bool = False
    folder: Path | None = None  # in which it runs
    name: str = ""  # in place of the one that it gives
    version: str = ""  # to go after its name

    async def start(self, echo: Callable[[str], None] | None) -> EngineProcess:
        return await EngineProcess.start(self.command, echo, self.folder)

    @classmethod
    def from_command(cls, text: str) -> Self:
        """A UCI or XBoard engine, with any arguments; or an engine's folder."""
        if os.path.isdir(text) and (os.path.isfile(Path(text, MANIFEST)) or not _find(text)):  # noqa: PTH112, PTH113
            return cls.from_folder(EngineFolder(Path(text)))
        words = [text] if os.path.isfile(text) else split_command(text)  # noqa: PTH113
        if not words:
            raise UserError("the engine's command is empty")
        name, *arguments = words
        if Path(name).stem == "gnuchess":
            # In its other modes, version 6.2.7 holds its output back or loses some of its input.
            modes = ("--xboard", "-x", "--uci", "-u")
            arguments = ["--uci", *(word for word in arguments if word not in modes)]
        if found := _find(name) or shutil.which(name, path=os.curdir):
            return cls(Path(name).name, (found, *arguments))
        if not os.path.isfile(name):  # noqa: PTH113 (unlike Path, never raises)
            raise UserError(f"cannot find the engine {name!r}")
        if name.endswith(".py"):
            raise UserError(
                f"{name} is not executable: use --python if it defines compute_move,"
                f" or the command 'python {name}' if it speaks UCI or XBoard"
            )
        raise UserError(f"{name} is not executable")

    @classmethod
    def from_folder(cls, folder: EngineFolder) -> Self:
        """Builds it, if it has changed."""
        folder.build()
        manifest, (word, *arguments) = folder.manifest, split_command(folder.manifest.run)
        own = shutil.which(str(folder.path / word))
        found = sys.executable if word in ("python", "python3") else own or _find(word)
        if not found:
            raise UserError(f"{folder.path / MANIFEST}: there is no program {word!r} to run")
        sources = {name: path.read_bytes() for name, path in folder.sources().items()}
        version, command = manifest.version or digest(sources)[:8], (found, *arguments)
        label = folder.path.name
        return cls(label, command, folder=folder.path, name=manifest.name, version=version)

    @classmethod
    def from_python_file(cls, text: str) -> Self:
        """A file that defines `compute_move`."""
        path = Path(text).absolute()
        if not path.is_file():
            raise UserError(f"there is no file {text}")
        command = (*PYTHON_MODULE, "ics.client", str(path))
        return cls(path.stem, command, speaks_uci=True, is_python_file=True)

    @classmethod
    def from_level(cls, level: int, label: str) -> Self:
        options = {"Skill Level": str(level)}
        return cls(label, (*PYTHON_MODULE, "engine"), options, speaks_uci=True, is_bach=True)

    @classmethod
    def parse(cls, text: str) -> Self:
        """`level:N`, a Bach's name, a Python file, an engine's folder or a command."""
        word, colon, number = text.partition(":")
        if colon and word.lower() == "level":
            if number not in map(str, LEVELS):
                raise UserError(f"a level is from 1 to {LEVELS[-1]}, not {number!r}")
            return cls.from_level(int(number), f"level:{number}")
        if bach := find_bach(text):
            return cls.from_level(*bach)
        is_one_word = " " not in text or os.path.isfile(text)  # noqa: PTH113
        if text.lower().endswith(".py") and is_one_word:
            return cls.from_python_file(text)
        try:
            return cls.from_command(text)
        except UserError as error:
            hint = suggestion(text, bachs())
            raise UserError(f"{error}.{hint}" if hint else error) from None

    def with_options(self, settings: list[str]) -> Self:
        """Add options written as NAME=VALUE."""
        options = dict(self.options)
        for setting in settings:
            name, equals, value = setting.partition("=")
            if not equals:
                raise UserError(f"an option is written NAME=VALUE, not {setting!r}")
            if name.strip().lower() in ("uci_variant", "uci_chess960"):
                raise UserError(f"use --variant, which sets {name.strip()} and the rules with it")
            options[name.strip()] = value.strip()
        return replace(self, options=options)


def _find(name: str) -> str | None:
    return shutil.which(name) or shutil.which(name, path=DEBIAN_GAMES)


def bachs() -> Mapping[str, int]:
    from engine.levels import BACHS  # not at the top: `connect` does without our engine

    return BACHS


def find_bach(text: str) -> tuple[int, str] | None:
    if text.lower() == "antibach":
        raise UserError("AntiBach plays on a server; here, use level:N with --variant antichess")
    return next(((n, name) for name, n in bachs().items() if name.lower() == text.lower()), None)


def split_command(text: str) -> list[str]:
    try:
        if sys.platform == "win32":  # where a backslash is part of a path
            return [word.strip('"') for word in shlex.split(text, posix=False)]
        return [os.path.expanduser(word) for word in shlex.split(text)]  # noqa: PTH111
    except ValueError as error:
        raise UserError(f"cannot read the command {text!r}: {str(error).lower()}") from None
