"""What is done beside a sandbox, here or on a cluster's worker: a self-test, a build, a game."""

import asyncio
import io
import os
import shlex
import socket
import tarfile
import tempfile
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import chess

from ics.client.connection import Credentials, Disconnected, ServerConnection
from ics.client.engine_check import check_engine, positions
from ics.client.filters import ChallengeFilter
from ics.client.matchmaking import Seated
from ics.client.reconnecting import ReconnectingClient
from ics.client.scorebook import Scorebook
from ics.drivers.driver import Driver
from ics.drivers.failures import EngineFailure
from ics.drivers.folder import MANIFEST, read_manifest
from ics.drivers.protocol import Limits, Reply
from ics.errors import UserError, WorkLost
from ics.hosting.archive import unzip
from ics.hosting.sandbox import BUILT, Quota, Sandbox, sandbox_of
from ics.rules.variants import CHESS, Variant
from ics.text.reports import printable

BUILD_MEMORY_MB, LARGEST_BUILT_MB = 1024, 20
LOG_BYTES, LONGEST_LINE = 16_000, 400
PING_SECONDS = 0.5
ALLOWED_COMMANDS = ("kibitz", "whisper", "say", "draw")


class EngineLog:
    """The start and the end of what was written: a compiler's first error, a crash's last words."""

    def __init__(self) -> None:
        self._head: list[str] = []
        self._tail: deque[str] = deque()
        self._head_size = self._tail_size = self._dropped = 0

    def add(self, text: str) -> None:
        for line in text.split("\n"):
            if line.startswith("Picked up JAVA_TOOL_OPTIONS"):  # which we set
                continue
            line = printable(line[:LONGEST_LINE].expandtabs(4))
            if self._head_size < LOG_BYTES // 4:
                self._head.append(line)
                self._head_size += len(line) + 1
                continue
            self._tail.append(line)
            self._tail_size += len(line) + 1
            while self._head_size + self._tail_size > LOG_BYTES:
                self._tail_size -= len(self._tail.popleft()) + 1
                self._dropped += 1

    def __str__(self) -> str:
        gap = [f"[{self._dropped} lines are left out]"] * bool(self._dropped)
        return "\n".join([*self._head, *gap, *self._tail])


async def check_confinement(data_folder: Path) -> None:
    """Raises UserError, with the cause, unless every guard holds."""
    probe = {"probe.py": Path(__file__).with_name("probe.py").read_bytes()}
    said: list[str] = []
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        tempfile.NamedTemporaryFile() as canary,
        sandbox_of(_to_tar(probe), Quota(memory_mb=64, disk_mb=1)) as sandbox,
    ):
        port, secret = str(listener.getsockname()[1]), data_folder / "server.log"
        words = ["python", "probe.py", port, canary.name, str(secret)]
        process = await sandbox.program("probe", words).start(said.append)
        try:
            await process.status()
        finally:
            await process.end()
    if said != ["tried all"] or not process.passed:
        causes = [line for line in said if line != "tried all"] or [f"its test {process.fate}"]
        raise UserError(f"the confinement does not work: {'; '.join(causes[-3:])}")


class Build(NamedTuple):
    built: bytes | None
    """None if it failed, or did not pass the check."""
    log: str


async def build(source: bytes, quota: Quota, seconds: float, variant: Variant = CHESS) -> Build:
    files, log = unzip(source), EngineLog()
    manifest, built = read_manifest(MANIFEST, files[MANIFEST]), _to_tar(files)
    try:
        if manifest.build:
            log.add(f"$ {manifest.build}")
            roomy = replace(quota, memory_mb=max(quota.memory_mb, BUILD_MEMORY_MB))
            with sandbox_of(built, roomy) as sandbox:
                built = await _run_the_build(sandbox, manifest.build, seconds, log)
        log.add(f"$ {manifest.run}")
        with sandbox_of(built, quota) as sandbox:
            async with _driver(sandbox, "the engine", manifest.run, log) as driver:
                warning = await check_engine(driver, variant)
    except UserError as error:
        log.add(f"Failed: {error}")
        return Build(None, str(log))
    log.add(f"It passed {len(positions(variant))} test positions. {warning or ''}".strip())
    return Build(built, str(log))


async def _run_the_build(sandbox: Sandbox, command: str, seconds: float, log: EngineLog) -> bytes:
    words = ["sh", "-c", f'sh -c "$0" </dev/null >&2 && tar -czf {BUILT} .', command]
    process = await sandbox.program("the build", words, builds=True).start(log.add)
    asyncio.get_running_loop().call_later(seconds, process.end_for, f"{seconds:g} seconds")
    try:
        if await process.status():
            raise UserError(f"the build {process.fate}")
    finally:
        await process.end()
    built = Path(f"{sandbox.scratch}{BUILT}")
    if built.stat().st_size > LARGEST_BUILT_MB * 10**6:
        raise UserError(f"what the build left is over {LARGEST_BUILT_MB} MB, even compressed")
    built.chmod(0o600)  # the build may have changed it
    return built.read_bytes()


@dataclass(frozen=True)
class GameJob:
    login: Credentials
    label: str
    run: str
    built: bytes
    quota: Quota
    variant: Variant = CHESS
    """The course's, for which the engine is made ready."""


class GameReport(NamedTuple):
    failures: int
    log: str


async def play(job: GameJob) -> GameReport:
    """Starts the engine, logs in as `connect` does, and plays what it is given until dismissed."""
    log, failures = EngineLog(), 0

    def say(text: str) -> None:
        nonlocal failures
        if text.startswith(("The engine", "Out of time", "Resigned")):
            failures += text.startswith("The engine")
            log.add(text)

    with sandbox_of(job.built, job.quota) as sandbox:
        async with _driver(sandbox, job.label, job.run, log) as driver:
            try:
                await driver.new_game(job.variant)
            except EngineFailure as failure:
                say(failure.explain("The engine"))
                return GameReport(failures, str(log))
            try:
                link = await ServerConnection.open(job.login)
            except (Disconnected, UserError) as error:
                raise WorkLost(f"cannot log in at {job.login.address}: {error}") from None
            scorebook = Scorebook(Path(os.devnull), say)
            seated = Seated(say, ChallengeFilter(job.variant))
            client = ReconnectingClient(job.login, driver, seated, scorebook, None, say)
            pinging = asyncio.create_task(_show_life(link))
            try:
                await client.play_until_dismissed(link)
            finally:
                pinging.cancel()
    return GameReport(failures, str(log))


async def _show_life(link: ServerConnection) -> None:
    """By this the server tells an engine that is slow from a machine that has hung."""
    while True:
        await link.send("date")
        await asyncio.sleep(PING_SECONDS)


class HostedDriver(Driver):
    """Its engine may talk and offer a draw, and do nothing else with the account."""

    async def think(self, board: chess.Board, limits: Limits, patience: float | None) -> Reply:
        reply = await super().think(board, limits, patience)
        reply.commands = [c for c in reply.commands if c.partition(" ")[0] in ALLOWED_COMMANDS]
        return reply


def _driver(sandbox: Sandbox, label: str, run: str, log: EngineLog) -> Driver:
    return HostedDriver(sandbox.program(label, _words_of(run)), log.add)


def _words_of(run: str) -> Sequence[str]:
    try:
        return shlex.split(run)
    except ValueError as error:
        raise UserError(f"cannot read the command: {str(error).lower()}") from None


def _to_tar(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755  # a zip from Windows has no modes
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()
