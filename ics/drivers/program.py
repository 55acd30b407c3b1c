"""Turns the way in which a user names an engine into a command that runs it."""

import os
import re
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
LONGEST_LABEL = 60
# These run an engine, so their own name says nothing of it.
LAUNCHER = re.compile(
    r"java|node|dotnet|mono|wine|ruby|perl|lua|(?:ba)?sh|(?:py|pypy|python)[\d.]*"
)
COMPILE_FIRST = "compile it, and give the program; or see chess-ics starter --help"
HOW_TO_RUN = {
    ".py": "use --python if it defines compute_move,"
    " or the command 'python {}' if it speaks UCI or XBoard",
    ".java": "use the command 'java {}'",
    ".class": "use the command 'java' with the name of the class",
    ".jar": "use the command 'java -jar {}'",
    ".js": "use the command 'node {}'",
} | dict.fromkeys((".c", ".cc", ".cpp", ".cxx", ".cs", ".go", ".rs"), COMPILE_FIRST)


@dataclass(frozen=True)
class Program:
    label: str
    command: tuple[str, ...]
    options: Mapping[str, str | None] = field(default_factory=dict)  # None for a button
    speaks_uci: bool = False  # known beforehand, so there is no need to find out
    is_python_file: bool = False
    is_bach: bool = False
    folder: Path | None = None  # with its engine.toml
    directory: Path | None = None  # in which it runs
    name: str = ""  # in place of the one that it gives
    version: str = ""  # to go after its name

    @property
    def is_command(self) -> bool:
        return not (self.is_python_file or self.is_bach or self.folder)

    @property
    def has_launcher(self) -> bool:
        return self.is_command and _is_launcher(self.label.partition(" ")[0])

    async def start(self, echo: Callable[[str], None] | None) -> EngineProcess:
        return await EngineProcess.start(self.command, echo, self.directory, self.label)

    @classmethod
    def from_command(cls, text: str, directory: Path | None = None) -> Self:
        """A UCI or XBoard engine, with any arguments; or an engine's folder.

        The program is looked for first in the `directory` in which it is to run.
        """
        whole = _within(directory, text)
        if os.path.isdir(whole) and (os.path.isfile(Path(text, MANIFEST)) or not _find(text)):  # noqa: PTH112, PTH113
            if directory:
                raise UserError(f"the engine in the folder {text} always runs in that folder")
            return cls.from_folder(EngineFolder(Path(text)))
        words = [text] if os.path.isfile(whole) else split_command(text)  # noqa: PTH113
        if not words:
            raise UserError("the engine's command is empty")
        name, *arguments = words
        _refuse_source(name := _within(directory, name))
        if Path(name).name == "gnuchessx":  # a script that runs it with --xboard
            name = name.removesuffix("x")
        if Path(name).stem == "gnuchess":
            # In its other modes, version 6.2.7 holds its output back or loses some of its input.
            modes = ("--xboard", "-x", "--uci", "-u")
            arguments = ["--uci", *(word for word in arguments if word not in modes)]
        own = directory and shutil.which(name, path=directory)
        if found := own or _find(name) or shutil.which(name, path=os.curdir):
            command = (str(Path(found).absolute()), *arguments)
            return cls(_label(name, arguments), command, directory=directory)
        if not os.path.isfile(name):  # noqa: PTH113 (unlike Path, never raises)
            raise UserError(f"cannot find the engine {name!r}")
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
        path, name = folder.path, manifest.name
        return cls(path.name, command, folder=path, directory=path, name=name, version=version)

    @classmethod
    def from_python_file(cls, text: str, directory: Path | None = None) -> Self:
        """A file that defines `compute_move`."""
        path = Path(_within(directory, text)).absolute()
        if not path.is_file():
            raise UserError(f"there is no file {text}")
        command = (*PYTHON_MODULE, "ics.client", str(path))
        return cls(path.stem, command, speaks_uci=True, is_python_file=True, directory=directory)

    @classmethod
    def from_level(cls, level: int, label: str) -> Self:
        options = {"Skill Level": str(level)}
        return cls(label, (*PYTHON_MODULE, "engine"), options, speaks_uci=True, is_bach=True)

    @classmethod
    def parse(cls, text: str, directory: Path | None = None) -> Self:
        """`level:N`, a Bach's name, a Python file, an engine's folder or a command."""
        word, colon, number = text.partition(":")
        if colon and word.lower() == "level":
            if number not in map(str, LEVELS):
                raise UserError(f"a level is from 1 to {LEVELS[-1]}, not {number!r}")
            return replace(cls.from_level(int(number), f"level:{number}"), directory=directory)
        if bach := find_bach(text):
            return replace(cls.from_level(*bach), directory=directory)
        is_one_word = " " not in text or os.path.isfile(_within(directory, text))  # noqa: PTH113
        if text.lower().endswith(".py") and is_one_word:
            return cls.from_python_file(text, directory)
        try:
            return cls.from_command(text, directory)
        except UserError as error:
            hint = suggestion(text, bachs())
            raise UserError(f"{error}.{hint}" if hint else error) from None

    def with_options(self, settings: list[str]) -> Self:
        """Add options written as NAME=VALUE, or for a button as NAME."""
        options = dict(self.options)
        for setting in settings:
            name, equals, value = setting.partition("=")
            if name.strip().lower() in ("uci_variant", "uci_chess960"):
                raise UserError(f"use --variant, which sets {name.strip()} and the rules with it")
            options[name.strip()] = value.strip() if equals else None
        return replace(self, options=options)


def read_directory(text: str) -> Path:
    """The folder in which an engine is to run."""
    path = Path(os.path.expanduser(text)).absolute()  # noqa: PTH111 (unlike Path, never raises)
    if not (text and os.path.isdir(path)):  # noqa: PTH112
        raise UserError(f"there is no folder {text!r} for the engine to run in")
    return path


def _within(directory: Path | None, name: str) -> str:
    there = str(Path(directory or "", name))
    return there if directory and os.path.isfile(there) else name  # noqa: PTH113


def _refuse_source(path: str) -> None:
    """Its mode is no guide: on Windows, and on Windows's disks, every file is executable."""
    if (how := HOW_TO_RUN.get(Path(path).suffix.lower())) and os.path.isfile(path):  # noqa: PTH113
        if sys.platform != "win32" and os.access(path, os.R_OK | os.X_OK):
            with Path(path).open("rb") as file:
                if file.read(2) == b"#!":
                    return
        quoted = f'"{path}"' if " " in path else path
        raise UserError(f"{path} is not executable: {how.format(quoted)}")


def _is_launcher(program: str) -> bool:
    return bool(LAUNCHER.fullmatch(program.lower().removesuffix(".exe")))


def _label(name: str, arguments: list[str]) -> str:
    program = Path(name).name
    if not _is_launcher(program):
        return program
    return " ".join([program, *(Path(word).name or word for word in arguments)])[:LONGEST_LABEL]


def _find(name: str) -> str | None:
    return shutil.which(name) or shutil.which(name, path=DEBIAN_GAMES)


def bachs() -> Mapping[str, int]:
    from engine.levels import BACHS  # not at the top: `connect` does without our engine

    return BACHS


def find_bach(text: str) -> tuple[int, str] | None:
    if text.lower() == "antibach":
        raise UserError("AntiBach plays on a server; here, use level:N with --variant antichess")
    return next(((n, name) for name, n in bachs().items() if name.lower() == text.lower()), None)


def split_command(text: str, windows: bool = sys.platform == "win32") -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if windows:  # where a backslash or an apostrophe is part of a path
        lexer.escape, lexer.quotes = "", '"'
    try:
        return [word if windows else os.path.expanduser(word) for word in lexer]  # noqa: PTH111
    except ValueError as error:
        raise UserError(f"cannot read the command {text!r}: {str(error).lower()}") from None
