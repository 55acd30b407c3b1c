"""Runs real chess clients, each test's in a home folder and on a display of their own.

A program's standard input and output come back as a harness `Client`, so a test types at
XBoard's console, or at PyChess, as it would at a socket.
"""

import asyncio
import contextlib
import os
import shlex
import signal
import sys
from pathlib import Path

from tests.clients.parrot import VARIANTS
from tests.harness import PASSWORD, Client
from tests.outside import missing, program
from tests.waiting import until

HERE = Path(__file__).parent
DEBIAN_PYTHON = Path("/usr/bin/python3")
PYCHESS = Path("/usr/lib/python3/dist-packages/pychess")
TIMESEAL = Path("/usr/share/games/eboard/timeseal.Linux")


def installed(path):
    runs = sys.platform == "linux" and path.exists()  # Wine sees Debian's files too
    return str(path) if runs else missing(f"{path} is not installed")


class Desktop:
    def __init__(self, home):
        home.mkdir()
        self.home = home
        self._environment = {"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"}
        self._processes = []

    async def spawn(self, *command, **streams):
        process = await asyncio.create_subprocess_exec(
            *command, cwd=self.home, env=self._environment, start_new_session=True, **streams
        )
        self._processes.append(process)
        return process

    async def launch(self, *command):
        pipe = asyncio.subprocess.PIPE
        process = await self.spawn(
            *command, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.STDOUT
        )
        return Client(process.stdout, process.stdin)

    async def close(self):
        for process in reversed(self._processes):
            ending = asyncio.create_task(process.communicate())
            # XBoard tidies up inside its signal handler, and now and then deadlocks there.
            for stop in (signal.SIGTERM, signal.SIGKILL):
                if not ending.done():
                    with contextlib.suppress(ProcessLookupError):
                        os.killpg(process.pid, stop)  # with its engine and its helper
                    await asyncio.wait([ending], timeout=5)
            await ending

    async def _open_display(self):
        if "DISPLAY" not in self._environment:
            screen = ("-screen", "0", "800x800x24", "-nolisten", "tcp")
            xvfb = await self.launch(program("Xvfb"), "-displayfd", "1", *screen)
            self._environment["DISPLAY"] = ":" + (await xvfb.expect(r"(?m)^\d+\n")).split()[-1]

    async def xboard(self, server, name, *options, logon=(), timeseal=False):
        """XBoard's console, once it has logged in and set itself up."""
        xboard = program("xboard")
        helper = ("-icshelper", installed(TIMESEAL)) if timeseal else ()
        await self._open_display()
        await _have_account(server, name)
        (self.home / "logon.txt").write_text("\n".join([name, PASSWORD, *logon, ""]))
        console = await self.launch(
            *(xboard, "-ics", "-icshost", "127.0.0.1", "-icsport", str(server.port), *helper),
            *("-icslogon", "logon.txt", "-saveGameFile", "games.pgn", "-autoSaveGames", "true"),
            *("-xanimate", "-xexit", "-xpopup", "-soundProgram", "", "-xcolorize"),
            *("-saveSettingsOnExit", "false", "-debug", "-nameOfDebugFile", "xboard.log"),
            *options,
        )
        await console.expect("width is accepted")
        console.name = name
        return console

    async def zippy(self, server, name, moves, *options, **keywords):
        """XBoard with an engine that plays its side of `moves` in every game."""
        engine = shlex.join([sys.executable, str(HERE / "parrot.py"), *moves.split()])
        variants = ("-zippyVariants", VARIANTS)
        return await self.xboard(
            server, name, "-zp", "-fcp", engine, "-xponder", *variants, *options, **keywords
        )

    async def saved_game(self):
        """The first game that XBoard has finished, as it understood it."""
        path = self.home / "games.pgn"
        await until(lambda: path.exists() and "}" in path.read_text().rpartition("]\n")[2])
        return " ".join(path.read_text().split())

    def sent_by_xboard(self):
        log = (self.home / "xboard.log").read_text(errors="replace")
        return [line for line in log.splitlines() if line.startswith(">ICS: ")]

    async def scid(self, server, name):
        """Scid, as it begins to log in. Its console takes Tcl."""
        scid, interpreter = program("scid"), program("tkscid")
        await self._open_display()
        await _have_account(server, name)
        script = str(HERE / "scid_console.tcl")
        return await self.launch(interpreter, script, scid, str(server.port), name, PASSWORD)

    async def pychess(self, server, name, *options):
        """PyChess's connection, once it has logged in. `pychess_console` lists what it prints."""
        installed(PYCHESS)
        password = "" if name == "guest" else PASSWORD
        if password:
            await _have_account(server, name)
        script = str(HERE / "pychess_console.py")
        console = await self.launch(
            installed(DEBIAN_PYTHON), "-I", script, str(server.port), name, password, *options
        )
        console.greeting = await console.expect(r"ready \w+\n")
        console.name = console.greeting.split()[-1]
        return console


async def _have_account(server, name):
    if not await server.store.accounts.login(name):
        await server.register(name)


async def play_against_a_program(client, moves, *, white):
    """Plays one side of `moves` from a socket, and checks that a program plays the other."""
    for ply, move in enumerate(moves.split()):
        if (ply % 2 == 0) == white:
            client.send(move)
        board = await client.expect(r"<12> [^\n]*\) (?!none)\S+ \d \d \d\n")
        assert board.split()[-4] == move
