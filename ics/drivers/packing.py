"""Takes an engine that was named on one machine, and finds it again on another."""

import contextlib
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import filelock
import platformdirs

from ics.drivers.folder import EngineFolder, digest
from ics.drivers.program import DEBIAN_GAMES, PYTHON_MODULE, Program
from ics.errors import UserError


@dataclass(frozen=True)
class PackedProgram:
    program: Program
    where: str = ""
    """A full path, or a name to look for on the PATH."""
    source: bytes = b""
    """A Python file's, which travels with it."""
    files: dict[str, bytes] | None = None
    """Those of an engine's folder, which is built where it arrives."""

    @classmethod
    def pack(cls, program: Program) -> Self:
        if program.is_bach:
            return cls(program)
        if program.is_python_file:
            path = program.command[-1]
            try:
                return cls(program, path, Path(path).read_bytes())
            except OSError as error:
                raise UserError(f"cannot read {path}: {error.strerror}") from None
        if program.folder:
            sources = EngineFolder(program.folder).sources()
            return cls(program, files={name: path.read_bytes() for name, path in sources.items()})
        path = program.command[0]
        name = Path(path).name.removesuffix(".EXE")  # as `which` adds on Windows
        # Only what the PATH gave may be looked for by name: new/engine is not old/engine.
        by_name = path == (shutil.which(name) or shutil.which(name, path=DEBIAN_GAMES))
        return cls(program, name if by_name else path)

    def unpack(self, scratch: Path) -> Program:
        """Raises UserError if it is not on this machine."""
        if (directory := self.program.directory) and not (self.files or directory.is_dir()):
            raise UserError(f"it does not have the folder {directory}")
        if self.program.is_bach:
            command: tuple[str, ...] = (*PYTHON_MODULE, "engine")
        elif self.program.is_python_file:
            command = Program.from_python_file(str(self._python_file(scratch))).command
        elif self.files:
            built = Program.from_folder(self._folder(self.files))
            return replace(built, label=self.program.label, options=self.program.options)
        elif found := shutil.which(self.where) or shutil.which(self.where, path=DEBIAN_GAMES):
            command = (found, *self.program.command[1:])
        else:
            raise UserError(f"it does not have the engine {self.where}")
        return replace(self.program, command=command)

    def _folder(self, files: dict[str, bytes]) -> EngineFolder:
        """Kept in the cache, so that it is built once and not for each game."""
        path = platformdirs.user_cache_path("chess-ics") / "engines" / digest(files)
        with filelock.FileLock(path.with_suffix(".lock")):
            for name, content in files.items():
                if not (path / name).exists():
                    (path / name).parent.mkdir(parents=True, exist_ok=True)
                    (path / name).write_bytes(content)
                    (path / name).chmod(0o755)
            (folder := EngineFolder(path)).build()
        return folder

    def _python_file(self, scratch: Path) -> Path:
        """The original if it is here too, since it may need the files beside it; else a copy."""
        with contextlib.suppress(OSError):
            if Path(self.where).read_bytes() == self.source:
                return Path(self.where)
        copy = Path(tempfile.mkdtemp(dir=scratch), f"{self.program.label}.py")
        copy.write_bytes(self.source)
        return copy
