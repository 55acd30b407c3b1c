"""One connection to the server: the login, numbered commands, and a watch on its health."""

import asyncio
import errno
import itertools
import os
import re
import ssl
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Self

from ics.errors import UserError
from ics.text.reports import printable

# In seconds. Both together stay well inside the minute for which the server keeps a game.
QUIET_BEFORE_PING = 10
SILENCE_IS_DEATH = 15

TELNET_COMMAND = re.compile(rb"\xff[\xfb-\xfe].", re.DOTALL)
PROMPT = "fics% "
BLOCK_START, BLOCK_SEPARATOR, BLOCK_END = "\x15", "\x16", "\x17"
WELCOME = re.compile(r"Starting FICS session as (\w+)(\S*) \*")
BUSY = re.compile(r"[^\r\n]*\. Try again (?:shortly|in [0-9]+ s)\.")
REFUSALS = re.compile(rf"Multiple exceptions: .*\[(?:Errno {errno.ECONNREFUSED}|WinError 1225)\]")
LONGEST_GREETING = 100_000


class Disconnected(Exception):
    """The connection is lost or could not be made. Another try may fare better."""


class ServerBusy(Disconnected):
    """The server has turned the login away for now."""


@dataclass(frozen=True)
class Credentials:
    host: str
    port: int
    user: str
    password: str = field(repr=False)
    tls: ssl.SSLContext | None = None

    @property
    def address(self) -> str:
        return f"{self.host} port {self.port}"


def describe(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}); see --tls-ca"
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({error.reason}); is this its TLS port?"
    if isinstance(error, TimeoutError):
        return "it does not answer"
    # On Windows the error's number says nothing, and for a name with several addresses it is lost.
    if isinstance(error, ConnectionRefusedError) or REFUSALS.match(str(error)):
        return "connection refused"
    if getattr(error, "winerror", None) and isinstance(error, OSError):
        return str(error.strerror).rstrip(".").lower()
    if isinstance(error, OSError) and error.errno and error.errno > 0:
        return os.strerror(error.errno).lower()
    return str(getattr(error, "strerror", None) or error).lower() or "it closed the connection"


class ServerConnection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.handle = ""
        self.greeting = ""
        self.is_guest = False
        self.heard_at = 0.0  # when the line last taken arrived
        self._reader, self._writer = reader, writer
        self._numbers = itertools.cycle(range(1, 10_000))
        self._asked: dict[int, asyncio.Future[str | None]] = {}
        self._round_trips: deque[float] = deque(maxlen=20)
        self._lines: deque[tuple[str, float]] = deque()
        self._news = asyncio.Event()
        self._block: list[str] = []
        self._lost = ""
        self._listener: asyncio.Task[None] | None = None

    @classmethod
    async def open(cls, login: Credentials) -> Self:
        """Log in. Raises UserError for a refusal that would only come again, else Disconnected."""
        link = None
        try:
            async with asyncio.timeout(SILENCE_IS_DEATH):
                link = cls(*await asyncio.open_connection(login.host, login.port, ssl=login.tls))
            # A whole class may be waiting for its passwords to be checked after a restart.
            async with asyncio.timeout(4 * SILENCE_IS_DEATH):
                await link._log_in(login)
        except BaseException as error:
            if link:
                link.close()
            if isinstance(error, OSError | UnicodeError):
                raise Disconnected(describe(error)) from None
            raise
        link._write("iset block 1")
        link._listener = asyncio.create_task(link._listen())
        return link

    async def _log_in(self, login: Credentials) -> None:
        async with asyncio.timeout(SILENCE_IS_DEATH):
            await self._read_until("login: $")
        self._write(login.user)
        answer = await self._read_until('password: $|login: $|Press return.*":')
        if answer.endswith("password: "):
            if not login.password:
                raise UserError(f"{login.user} needs a password: set CHESS_ICS_PASSWORD")
            self._write(login.password)
        elif "Press return" in answer:
            if login.password:
                raise UserError(f"there is no account {login.user} at {login.address}")
            self._write("")
        if not answer.endswith("login: "):
            answer = await self._read_until(f"{PROMPT}|login: $")
        if not (welcome := WELCOME.search(answer)):
            if busy := BUSY.search(answer):  # it says "Invalid password" too, for PyChess's sake
                raise ServerBusy(printable(busy[0]))
            if "Invalid password" in answer and " is banned " not in answer:
                raise UserError(f"wrong password for {login.user}")
            words = printable(" ".join(answer.removesuffix("login: ").split()))
            if "already logged in" in words:  # perhaps as our own last connection
                raise Disconnected(words)
            raise UserError(f"the server refused the login: {words}")
        self.handle, self.is_guest, self.greeting = welcome[1], "(U)" in welcome[2], answer

    async def _read_until(self, pattern: str) -> str:
        data, text = b"", ""
        while not re.search(pattern, text):
            more = await self._reader.read(4096)
            if not more and ("Invalid password" in text or BUSY.search(text)):
                break
            if not more or len(data) > LONGEST_GREETING:
                last_line = printable(text.strip().rpartition("\n")[2].strip()[:200])
                raise Disconnected(f"it broke off the login. {last_line}".rstrip(". "))
            data += more
            text = TELNET_COMMAND.sub(b"", data).decode(errors="replace")
        return text

    @property
    def lag(self) -> float:
        """The longest that the server has lately taken to answer a move, in seconds."""
        return max(self._round_trips, default=0)

    def send(self, command: str) -> asyncio.Future[str | None]:
        """Send a command. Its answer is None if the connection is lost first."""
        number, answer = next(self._numbers), asyncio.get_running_loop().create_future()
        if self._lost:
            answer.set_result(None)
        else:
            self._asked[number] = answer
            self._write(f"{number} {printable(command)}")
        return answer

    def send_move(self, move: str) -> asyncio.Future[str | None]:
        answer, sent_at = self.send(move), time.monotonic()
        answer.add_done_callback(lambda _: self._round_trips.append(time.monotonic() - sent_at))
        return answer

    async def ask(self, command: str) -> str:
        if (answer := await self.send(command)) is None:
            raise Disconnected(self._lost)
        return answer

    def take_line(self) -> str | None:
        """The next line that is no answer to a command, if one has come."""
        if self._lines:
            line, self.heard_at = self._lines.popleft()
            return line
        if self._lost:
            raise Disconnected(self._lost)
        return None

    async def wait(self) -> None:
        """Until there may be a line to take."""
        self._news.clear()
        if not (self._lines or self._lost):
            await self._news.wait()

    def wake(self) -> None:
        self._news.set()

    def close(self) -> None:
        self._lost = self._lost or "closed"
        if self._listener:
            self._listener.cancel()
        self._writer.transport.abort()

    def _write(self, line: str) -> None:
        if not self._writer.is_closing():
            self._writer.write(f"{line}\n".encode(errors="replace"))

    async def _listen(self) -> None:
        try:
            while (line := await self._read_line()).endswith(b"\n"):
                self._sort(line.decode(errors="replace").strip("\r\n\a").removeprefix(PROMPT))
        except (OSError, ValueError) as error:
            self._lost = describe(error)
        finally:
            self._lost = self._lost or "it closed the connection"
            for answer in self._asked.values():
                if not answer.done():
                    answer.set_result(None)
            self.wake()

    async def _read_line(self) -> bytes:
        """A connection can die without a word, so a quiet one is made to speak."""
        ping = asyncio.get_running_loop().call_later(QUIET_BEFORE_PING, self.send, "date")
        try:
            async with asyncio.timeout(QUIET_BEFORE_PING + SILENCE_IS_DEATH):
                return await self._reader.readline()
        finally:
            ping.cancel()

    def _sort(self, line: str) -> None:
        if not (self._block or line.startswith(BLOCK_START)):
            if line := line.strip():
                self._lines.append((line, time.monotonic()))
                self.wake()
            return
        self._block.append(line)
        if line.endswith(BLOCK_END):
            number, _, text = "\n".join(self._block)[1:-1].split(BLOCK_SEPARATOR, 2)
            self._block = []
            answer = self._asked.pop(int(number), None)
            if answer and not answer.done():
                answer.set_result(text.removesuffix(PROMPT).strip())
