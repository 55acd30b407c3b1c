import asyncio
import io
import os
import subprocess
import sys
import zipfile

import pytest

from ics.drivers.starters import kit_files
from ics.hosting.archive import to_zip
from tests.harness import PASSWORD
from tests.outside import missing, program
from tests.waiting import until

QUICK_POOL = {"wave_seconds": 0.2, "house_opponent_seconds": 1}


@pytest.fixture(scope="session")
def confinement():
    if sys.platform != "linux":
        pytest.skip("confinement needs Linux")
    trial = [program("bwrap"), "--unshare-all", "--ro-bind", "/", "/", "true"]
    if (done := subprocess.run(trial, capture_output=True, text=True)).returncode:
        missing(f"bubblewrap is not allowed here: {done.stderr}")


def python_engine(body="pass", top=""):
    """It plays its first legal move, after running `body`."""
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    head = f"import os, sys, time\n{top}\ndef compute_move(board, my_time, their_time):\n"
    return f"{head}{lines}    return min(board.legal_moves, key=str)\n".encode()


def zipped_kit(language):
    return to_zip({f"my engine/{name}": text for name, text in kit_files(language).items()})


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


class Host:
    """A server that hosts, in real time, since its engines are real processes."""

    def __init__(self, server):
        self.server = server

    async def start(self, course=None, slots=2, **settings):
        self.server.clock = None
        await self.server.start(
            bots=True,
            hosting={"enabled": True, "slots": slots},
            course={"bots": {"BachChoy": 7}, "last_games": 1} | (course or {}),
            **{"pool": QUICK_POOL} | settings,
        )
        return self

    @property
    def hosting(self):
        return self.server.running.services.hosting

    async def account(self, name, **flags):
        if not await self.server.store.accounts.login(name):
            await self.server.register(name, **flags)
        return await self.server.store.accounts.named(name)

    async def hand_in(self, name, data, filename="mine.py"):
        """Returns the version, once it has been built."""
        account = await self.account(name)
        version = await self.hosting.hand_in(account, filename, data)
        await self.hosting.wait_for_build(version, 120)
        return await self.hosting.version(account, version.number)

    async def submit(self, name, path, password=PASSWORD):
        """The exit status and the output of `chess-ics submit`."""
        url = f"http://127.0.0.1:{self.server.running.web_port}"
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "ics", "submit", str(path), "--url", url, "--user", name),
            env=os.environ | {"CHESS_ICS_PASSWORD": password},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        output, _ = await process.communicate()
        return process.returncode, output.decode()

    async def games(self, name, count):
        """Its finished games, oldest first, once there are so many and their logs are stored."""
        key = (await self.account(name)).id
        await until(lambda: (entry := self.hosting.entries.get(name)) and entry.had >= count)
        return [each.record for each in await self.server.store.versions.games(key, 0, 999)][::-1]

    async def in_a_game(self, name, plies=2):
        def game():
            player = self.server.hall.presence.get(name)
            return player and player.game and player.game.position.plies >= plies and player.game

        return await until(game)


@pytest.fixture
def host(unstarted, confinement):
    return Host(unstarted)
