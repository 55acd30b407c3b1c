"""A conversation with `chess-ics-engine`."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import chess.engine

COMMAND = [sys.executable, "-m", "engine"]
ROOT = Path(__file__).resolve().parents[2]


class OnceStarted(chess.engine.XBoardProtocol):
    """python-chess allows two seconds for the features, and Python may need more just to start."""

    async def initialize(self):
        self.started = asyncio.Event()
        self.send_line("xboard")
        self.send_line("ping 0")
        await self.started.wait()
        await super().initialize()

    def line_received(self, line):
        if line == "pong 0":
            self.started.set()
        super().line_received(line)


def popen_xboard(command, **options):
    return chess.engine.SimpleEngine.popen(OnceStarted, command, **options)


class Talk:
    def __init__(self, command=COMMAND, **environment):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen(command, cwd=ROOT, env=os.environ | environment, **pipes)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            self.process.kill()
        _, errors = self.process.communicate(b"quit\n")
        assert failure or (self.process.returncode, errors) == (0, b"")

    def send(self, *lines):
        self.process.stdin.write("".join(f"{line}\n" for line in lines).encode("latin-1"))
        self.process.stdin.flush()

    def until(self, start):
        """The lines up to and including the first that starts so."""
        lines = []
        while not lines or not lines[-1].startswith(start):
            line = self.process.stdout.readline()
            assert line, f"the engine ended after {lines}"
            lines.append(line.decode().rstrip())
        return lines

    def ask(self, *lines, until):
        self.send(*lines)
        return self.until(until)
