"""A child process that is spoken to line by line, and that can do its parent no harm."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self, cast

import psutil

from ics.drivers.dialogue import log
from ics.drivers.failures import Crashed
from ics.errors import UserError
from ics.text.reports import printable

STDIN, STDOUT, STDERR = 0, 1, 2
LONGEST_LINE = 16_384
UNREAD_LINES = 10_000  # an engine that chatters out of turn must not fill our memory


def decode(line: bytes) -> str:
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError:
        return line.decode("latin-1")


def describe_exit(status: int | None) -> str:
    if status is not None and status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    if status is not None and status >= 0xC0000000:  # on Windows, an exception's code
        return f"exited with status 0x{status:X}"
    return f"exited with status {status}"


class EngineProcess(asyncio.SubprocessProtocol):
    def __init__(self, echo: Callable[[str], None] | None, label: str) -> None:
        # Taken at the pipes, so that our own delays are not charged to the engine.
        self.sent_at = 0.0
        self.heard_at = 0.0  # of the line last read
        self._echo, self._label = echo, label
        self._descendants: set[psutil.Process] | None = None
        self._unread: deque[tuple[str, float]] = deque(maxlen=UNREAD_LINES)
        self._unfinished = {STDOUT: b"", STDERR: b""}
        self._recent: dict[int, deque[str]] = {STDOUT: deque(maxlen=3), STDERR: deque(maxlen=30)}
        self._news = asyncio.Event()
        self._gone = asyncio.Event()

    @classmethod
    async def start(
        cls,
        command: Sequence[str],
        echo: Callable[[str], None] | None,
        folder: Path | None = None,
        label: str = "engine",
    ) -> Self:
        """Run the command. Each line of its standard error goes to `echo`."""
        loop = asyncio.get_running_loop()
        child = cls(echo, label)
        # In a group of its own, Ctrl-C at the terminal does not reach it, and the game can go on.
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP
            starting = loop.subprocess_exec(
                lambda: child, *command, cwd=folder, creationflags=flags
            )
        else:
            starting = loop.subprocess_exec(
                lambda: child, *command, cwd=folder, start_new_session=True
            )
        try:
            await starting
        except OSError as error:
            raise UserError(f"cannot run {command[0]}: {error.strerror}") from None
        return child

    @property
    def running(self) -> bool:
        return not self._transport.is_closing() and self._transport.get_returncode() is None

    @property
    def fate(self) -> str:
        """Once it has ended: how, in words that go on from "the engine"."""
        return describe_exit(self._transport.get_returncode())

    def send(self, *lines: str) -> None:
        pipe = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(STDIN))
        for line in lines:
            log.debug("%s > %s", self._label, line)
        self.sent_at = time.perf_counter()
        if not pipe.is_closing():  # if it is, the next read tells why
            pipe.write("".join(f"{line}\n" for line in lines).encode(errors="replace"))

    async def read(self) -> str:
        """The next line of standard output. Raises Crashed when there can be no more."""
        while not self._unread:
            if self._gone.is_set():
                raise Crashed(self.fate, self.last_words())
            self._news.clear()
            await self._news.wait()
        line, self.heard_at = self._unread.popleft()
        return line

    def take_output(self) -> list[str]:
        """All that came so far, and so cannot be the answer to what we ask next."""
        unread = [line for line, _ in self._unread]
        self._unread.clear()
        if self.running:
            for lines in self._recent.values():
                lines.clear()
        return unread

    def last_words(self) -> list[str]:
        """The end of its output, unless that has been echoed already."""
        if self._recent[STDERR] and self._echo:
            return []
        return [printable(line[:200]) for line in self._recent[STDERR] or self._recent[STDOUT]]

    async def end(self, patience: float = 0) -> None:
        """Give it so many seconds to leave, then kill it and whatever it started."""
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    await self._gone.wait()
        finally:
            if self._transport.get_returncode() is None:
                self._kill()
        await self._gone.wait()

    def _note_descendants(self) -> set[psutil.Process]:
        """They cannot be found from here once a wrapper script between us has ended."""
        self._descendants = self._descendants or set()
        if self._transport.get_returncode() is None:
            with contextlib.suppress(psutil.Error):
                child = psutil.Process(self._transport.get_pid())
                self._descendants.update(child.children(recursive=True))
        return self._descendants

    def _kill(self) -> None:
        descendants = self._note_descendants()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._transport.kill()
            else:
                os.killpg(self._transport.get_pid(), signal.SIGKILL)
        for process in descendants:  # Windows ends no group, and elsewhere a process may leave it
            with contextlib.suppress(psutil.Error):
                process.kill()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self._label += f"[{self._transport.get_pid()}]"

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        now = time.perf_counter()
        if self._descendants is None:
            self._note_descendants()
        *lines, rest = (self._unfinished[fd] + data.replace(b"\r", b"\n")).split(b"\n")
        self._unfinished[fd] = rest[:LONGEST_LINE]
        for raw in lines:
            if not (line := decode(raw[:LONGEST_LINE]).rstrip()):
                continue
            self._recent[fd].append(line)
            log.debug("%s %s %s", self._label, "<" if fd == STDOUT else "!", line)
            if fd == STDOUT:
                self._unread.append((line.lstrip(), now))
                self._news.set()
            elif self._echo:
                self._echo(line)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if self._unfinished.get(fd):
            self.pipe_data_received(fd, b"\n")

    def process_exited(self) -> None:
        self._kill()  # what a wrapper script started
        # Its last output may still be in the pipes, but a stray process may hold them for ever.
        asyncio.get_running_loop().call_later(1, self._transport.close)

    def connection_lost(self, exc: Exception | None) -> None:
        log.debug("%s %s", self._label, self.fate)
        self._transport.close()
        self._gone.set()
        self._news.set()
