import asyncio
import os
import signal

import pytest

from tests.harness import PASSWORD, Client
from tests.outside import program
from tests.waiting import until

termios = pytest.importorskip("termios")


class Terminal(Client):
    """The screen and keyboard of a pseudo-terminal."""

    def __init__(self, reader, keyboard):
        super().__init__(reader, None)
        self._keyboard = keyboard

    def send(self, *lines):
        os.write(self._keyboard, b"".join(map(self.encode, lines)))

    def echoes(self):
        return bool(termios.tcgetattr(self._keyboard)[3] & termios.ECHO)


@pytest.fixture
async def telnet(server, desktop):
    path, (ours, theirs), screen = program("telnet"), os.openpty(), asyncio.StreamReader()
    with os.fdopen(ours, "rb", buffering=0) as pipe:
        transport, _ = await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(screen), pipe
        )
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        terminal = Terminal(screen, ours)
        terminal.process = await desktop.spawn(path, "127.0.0.1", str(server.port), **streams)
        await terminal.expect("login: ")
        yield terminal
        transport.close()
    os.close(theirs)


async def test_telnet_hides_the_password_and_nothing_else(server, telnet):
    await server.register("Ann")
    telnet.send("Ann")
    screen = await telnet.expect("password: ")
    await until(lambda: not telnet.echoes())
    telnet.send(PASSWORD)
    screen += await telnet.expect("fics% ")
    await until(telnet.echoes)
    telnet.send("tell Ann schön ♞")
    screen += await telnet.expect("Ann tells you: schön ♞")
    assert "Starting FICS session as Ann" in screen
    assert "tell Ann schön ♞" in screen
    assert PASSWORD not in screen


async def test_telnet_goes_on_after_control_c(telnet):
    telnet.send("guest", "")
    await telnet.expect("fics% ")
    telnet.process.send_signal(signal.SIGINT)
    telnet.send("date")
    await telnet.expect("Server time")
