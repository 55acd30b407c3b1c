"""Confines a program with bubblewrap, and holds it to its limits.

The kernel enforces what it can: the namespaces, one core, and hard limits at twice the stated
ones. The stated ones are watched from outside, so that the owner learns which was passed.
"""

import asyncio
import contextlib
import errno
import itertools
import json
import os
import shutil
import socket
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import chess

import engine
import ics
from ics.drivers.process import EngineProcess
from ics.drivers.program import Program
from ics.errors import UserError

MB = 2**20
MOST_THREADS, MOST_FILES, MOST_OUTPUT_MB = 64, 10_000, 20
WATCH_SECONDS = 0.1
NOBODY = 65534
FILES, BUILT, FOLDER = "/files.tar.gz", "/built.tar.gz", "/tmp/engine"
# A way onto other cores; memory that no process is seen to hold; and what no engine needs.
FORBIDDEN_CALLS = (
    *("sched_setaffinity", "memfd_create", "shmget", "msgget", "semget", "io_uring_setup"),
    *("add_key", "keyctl", "bpf", "perf_event_open", "userfaultfd", "ptrace"),
)
# Other engines, which a submission could pass off as itself, and other programs' settings.
HIDDEN = ("/usr/games", "/usr/local/games", "/usr/share/games", "/usr/local/etc")
FOR_PYTHON_ENGINES = ("__init__.py", "errors.py", "client", "drivers", "rules")


@dataclass(frozen=True)
class Quota:
    memory_mb: int
    disk_mb: int


class Sandbox:
    """Each process that it starts has a fresh copy of the `files`, and sees nothing of the last."""

    def __init__(self, scratch: Path, core: int, quota: Quota) -> None:
        self.scratch, self.core, self.quota = scratch, core, quota

    def program(self, label: str, words: Sequence[str], *, builds: bool = False) -> "Confined":
        """If it `builds`, it may write BUILT."""
        scratch, quota = self.scratch, self.quota
        as_nobody = ("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups")
        java = f"-XX:MaxRAM={quota.memory_mb}m -XX:MaxRAMPercentage=60 -XX:-UsePerfData"
        environment = {
            "PATH": "/opt/bin:/usr/local/bin:/usr/bin:/bin:.",
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "PYTHONPATH": "/opt/lib",
            "JAVA_TOOL_OPTIONS": java,
        }
        command = (
            *("sh", "-c", 'exec "$@" 3<"$0/filter" 4>"$0/info"', str(scratch)),
            *("taskset", "--cpu-list", str(self.core)),
            *(as_nobody if os.getuid() == 0 else ()),  # no limit on processes holds root
            *("bwrap", "--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent"),
            *("--new-session", "--seccomp", "3", "--info-fd", "4", "--hostname", "engine"),
            *("--uid", str(NOBODY), "--gid", str(NOBODY), "--clearenv"),
            *(word for setting in environment.items() for word in ("--setenv", *setting)),
            *_system_mounts(),
            *(
                "--ro-bind",
                str(scratch / "lib"),
                "/opt/lib",
                "--ro-bind",
                f"{scratch}{FILES}",
                FILES,
            ),
            *(("--bind", f"{scratch}{BUILT}", BUILT) if builds else ()),
            *("--size", str(2 * quota.disk_mb * MB), "--tmpfs", "/tmp", "--dir", FOLDER),
            *("--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev", "--remount-ro", "/"),
            *("--chdir", FOLDER, "prlimit", "--core=0", "--nofile=256"),
            *(f"--nproc={2 * MOST_THREADS}", f"--data={2 * quota.memory_mb * MB + 256 * MB}"),
            *(f"--fsize={2 * quota.disk_mb * MB}", "--"),
            *("sh", "-c", f'tar -xzf {FILES} && exec "$@"', "sh", *words),
        )
        return Confined(label, command, name=label, sandbox=self)

    def excess(self) -> str | None:
        """The limit that the running program has passed, if any."""
        try:
            init = json.loads((self.scratch / "info").read_text())["child-pid"]
            root = Path(f"/proc/{init}/root")
            (root / FILES[1:]).stat()  # until it is there, this is still the host's root
            disk, processes = os.statvfs(root / "tmp"), list((root / "proc").glob("[0-9]*/stat"))
        except (OSError, ValueError):  # it is starting, or has ended
            return None
        threads = pages = 0
        for process in processes:
            with contextlib.suppress(OSError, IndexError):
                fields = process.read_bytes().rpartition(b")")[2].split()
                threads, pages = threads + int(fields[17]), pages + int(fields[21])
        if threads > MOST_THREADS:
            return f"{MOST_THREADS} processes and threads"
        if pages * os.sysconf("SC_PAGE_SIZE") > self.quota.memory_mb * MB:
            return f"{self.quota.memory_mb} MB of memory"
        if (disk.f_blocks - disk.f_bfree) * disk.f_frsize > self.quota.disk_mb * MB:
            return f"{self.quota.disk_mb} MB of disk"
        return f"{MOST_FILES} files" if disk.f_files - disk.f_ffree > MOST_FILES else None


@dataclass(frozen=True, kw_only=True)
class Confined(Program):
    sandbox: Sandbox

    async def start(self, echo: Callable[[str], None] | None) -> "ConfinedProcess":
        process = await ConfinedProcess.start(self.command, echo)
        process.watch(self.sandbox)
        return process


class ConfinedProcess(EngineProcess):
    passed: str | None = None
    _written = 0

    @property
    def fate(self) -> str:
        return f"was ended for passing its limit of {self.passed}" if self.passed else super().fate

    async def status(self) -> int | None:
        """Waits for its end."""
        await self._gone.wait()
        return self._transport.get_returncode()

    def watch(self, sandbox: Sandbox) -> None:
        if self.running:
            if excess := sandbox.excess():
                self.end_for(excess)
            asyncio.get_running_loop().call_later(WATCH_SECONDS, self.watch, sandbox)

    def end_for(self, limit: str) -> None:
        self.passed = self.passed or limit
        self._kill()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._written += len(data) + 20 * data.count(b"\n")  # a line costs more than its bytes
        if self._written > MOST_OUTPUT_MB * MB:
            self.end_for(f"{MOST_OUTPUT_MB} MB of output")
        else:
            super().pipe_data_received(fd, data)


@contextlib.contextmanager
def sandbox_of(files: bytes, quota: Quota) -> Iterator[Sandbox]:
    """`files` is a compressed tar, which is opened only inside."""
    if sys.platform != "linux":
        raise UserError("confinement needs Linux")
    if not shutil.which("bwrap"):
        raise UserError("bubblewrap is not installed")
    with _a_core() as (core, lock), _scratch_folder(lock) as name:
        scratch = Path(name)
        _write_filter(scratch / "filter")
        Path(f"{scratch}{FILES}").write_bytes(files)
        Path(f"{scratch}{BUILT}").touch()
        # Copies, since the sandbox's user may not be let into the server's own folders.
        ours = Path(ics.__file__).parent
        shutil.copytree(Path(chess.__file__).parent, scratch / "lib/chess")
        (scratch / "lib/ics").mkdir()
        for part in FOR_PYTHON_ENGINES:
            copy = shutil.copytree if (ours / part).is_dir() else shutil.copy2
            copy(ours / part, scratch / "lib/ics" / part)
        if os.getuid() == 0:
            for path in (scratch, *scratch.rglob("*")):
                os.chown(path, NOBODY, NOBODY)
        yield Sandbox(scratch, core, quota)


def _scratch_folder(lock: str) -> "tempfile.TemporaryDirectory[str]":
    parent = "/tmp" if os.getuid() == 0 else tempfile.gettempdir()  # root's own may be private
    for left in Path(parent).glob(f"{lock}-*"):  # by an earlier holder of the lock, that was killed
        shutil.rmtree(left, ignore_errors=True)
    return tempfile.TemporaryDirectory(prefix=f"{lock}-", dir=parent)


@contextlib.contextmanager
def _a_core() -> Iterator[tuple[int, str]]:
    """The one with the fewest sandboxes of any process, and the name of the lock that says so."""
    cores = sorted(os.sched_getaffinity(0), reverse=True)  # the first is left longest to the server
    with socket.socket(socket.AF_UNIX) as lock:  # its name is free again when its process ends
        for sharing, core in ((n, core) for n in itertools.count() for core in cores):
            try:
                lock.bind("\0" + (name := f"chess-ics-core-{core}-{sharing}"))
                break
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
        yield core, name


def _write_filter(path: Path) -> None:
    try:
        import pyseccomp
    except RuntimeError:
        raise UserError("libseccomp is not installed") from None
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for call in FORBIDDEN_CALLS:
        rules.add_rule(pyseccomp.ERRNO(errno.EPERM), call)
    with path.open("wb") as file:
        rules.export_bpf(file)


def _system_mounts() -> Iterator[str]:
    """The system's programs and a Python, read-only."""
    etc = [Path("/etc/alternatives"), Path("/etc/ld.so.cache"), *Path("/etc").glob("java*")]
    shown = [Path(name) for name in ("/usr", "/bin", "/lib", "/lib64")] + etc
    hidden = [*map(Path, HIDDEN), Path(engine.__file__).parent]
    home, version = Path(sys.base_prefix).resolve(), f"python3.{sys.version_info.minor}"
    python = home / "bin" / version
    if os.getuid() == 0 and not all(p.stat().st_mode & stat.S_IXOTH for p in python.parents):
        python = Path("/usr/bin/python3")  # ours lies where the sandbox's user cannot go
    elif not home.is_relative_to("/usr"):
        shown.append(home)
        hidden = [*hidden[:-1], home / "lib" / version / "site-packages"]
    for path in shown:
        yield from ("--ro-bind-try", str(path), str(path))
    for path in hidden:
        if path.is_dir() and any(map(path.is_relative_to, shown)):
            yield from ("--tmpfs", str(path), "--remount-ro", str(path))
    for name in ("python", "python3"):
        yield from ("--symlink", str(python), f"/opt/bin/{name}")
