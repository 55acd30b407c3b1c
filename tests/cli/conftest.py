import asyncio
import contextlib
import os
import re
import subprocess
import sys

import pytest

from tests.drivers import engines
from tests.harness import PASSWORD, PATIENCE

# Answers f3 and g4 with mate. The test positions all start with e4, so `vice` spares them.
MATER = """
moves = " ".join(move.uci() for move in board.move_stack)
if moves == "f2f3 e7e5 g2g4":
    {vice}
    return "Qh4"
return "e5" if moves == "f2f3" else min(board.legal_moves, key=str)
"""


class Connect:
    """The running command."""

    def __init__(self, process):
        self.process, self.output, self._seen = process, "", 0

    async def expect(self, pattern):
        """Wait for the pattern, after the last one that was expected."""
        found = None
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                while not (found := re.compile(pattern).search(self.output, self._seen)):
                    if not (line := await self.process.stdout.readline()):
                        break
                    self.output += line.decode()
        assert found, f"no {pattern!r} in:\n{self.output}"
        self._seen = found.end()

    async def status(self):
        async with asyncio.timeout(PATIENCE):
            self.output += (await self.process.stdout.read()).decode()
            return await self.process.wait()


@pytest.fixture
async def connect(unstarted, tmp_path):
    running = []

    async def connect(*arguments, user="Bot", vice="pass", password=PASSWORD):
        if user[0].isupper() and not await unstarted.store.accounts.login(user):
            await unstarted.register(user, computer=True)
        if not {"--engine", "--python"}.intersection(arguments):
            top = "from ics.client import *\nVERSION = 7"
            arguments += (
                "--python",
                engines.python_file(tmp_path, MATER.format(vice=vice), top=top),
            )
        command = ["-m", "ics", "connect", "--host", "127.0.0.1", "--port", str(unstarted.port)]
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, *command, "--user", user, *arguments),
            cwd=tmp_path,
            env=os.environ | {"CHESS_ICS_PASSWORD": password, "HOME": str(tmp_path)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        running.append(process)
        return Connect(process)

    yield connect
    for process in running:
        if process.returncode is None:
            process.terminate()
        await process.communicate()
