"""One client's socket: lines in, in order, and bytes out, within bounds."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import socket
import time
from collections import deque
from collections.abc import Coroutine
from typing import Any, cast

from ics.commands.caller import Services
from ics.commands.text import LONGEST_LINE
from ics.errors import UserError
from ics.telnet.decoder import HIDE_TYPING, SHOW_TYPING, Acknowledgement, Decoder, Line
from ics.telnet.dialect import Dialect
from ics.telnet.door import Door
from ics.telnet.login import log_in
from ics.telnet.outbox import Outbox
from ics.telnet.render import NEWLINE, encode
from ics.telnet.session import Session

log = logging.getLogger(__name__)

TURN_SECONDS = 0.001  # then other connections get the event loop
DECODED_AT_ONCE = 1024  # bytes; one read can bring 250,000 lines, which is work for many turns
LONGEST_BACKLOG = 16 * 1024  # bytes; then the socket is not read until they have run
LINGER_SECONDS = 5.0  # for a client to read our last words
# A peer that has vanished is given up on after two minutes, whether or not we are writing to it.
KEEPALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPINTVL": 15, "TCP_KEEPCNT": 4, "TCP_USER_TIMEOUT": 120_000}


class Connection(asyncio.Protocol):
    def __init__(
        self, services: Services, door: Door, outbox: Outbox, everyone: set[Connection]
    ) -> None:
        self.services, self._door, self._outbox, self._everyone = services, door, outbox, everyone
        self.decoder = Decoder()
        self.session: Session | None = None
        self.address = "?"
        self.ivars: set[str] = set()
        self.task: asyncio.Task[None] | None = None
        """The login, or a command that waits. No line runs until it is done."""
        self._undecoded = b""
        self._input: deque[Line | Acknowledgement] = deque()
        self._asking: asyncio.Future[str] | None = None
        self._linger: asyncio.TimerHandle | None = None
        self.unsent: list[bytes] = []
        self._most_unread = services.hall.settings.limits.unread_output_kb * 1024
        self._ended = self._paused = self._awaiting_turn = self.closed = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.address = (transport.get_extra_info("peername") or ["?"])[0]
        try:
            self._door.enter(self.address)
        except UserError as refusal:
            self.say(f"\n{refusal}\n")
            self._flush()
            self.closed = True
            transport.close()
            return
        self._everyone.add(self)
        _notice_a_dead_peer(transport.get_extra_info("socket"))
        self.wait_for(self._log_in())

    def data_received(self, data: bytes) -> None:
        if self.closed:
            return
        self._undecoded += data
        if len(self._undecoded) > LONGEST_BACKLOG and not self._paused:
            self._paused = True
            self._transport.pause_reading()
        self.pump()

    def eof_received(self) -> bool:
        """What was sent before the end still runs, as a script piped into `nc` expects."""
        self._ended = True
        self.pump()
        return self._transport.can_write_eof()

    def connection_lost(self, exc: Exception | None) -> None:
        self.close()
        if self._linger:
            self._linger.cancel()
        if self.task is None:
            self._everyone.discard(self)

    def close(self) -> None:
        if self.closed:
            return
        self._flush()
        self.closed = True
        self._door.leave(self.address)
        if not self._transport.is_closing():
            self._transport.close()
            self._linger = asyncio.get_running_loop().call_later(
                LINGER_SECONDS, self._transport.abort
            )
        if self._asking:
            self._asking.cancel()
        if self.session:
            self.services.hall.run(self.session.leave)

    def write(self, data: bytes) -> None:
        if not self.unsent:
            self._outbox.collect(self._flush)
        self.unsent.append(data)

    def _flush(self) -> None:
        unsent, self.unsent, transport = self.unsent, [], self._transport
        if unsent and not transport.is_closing():
            transport.write(b"".join(unsent))
            if transport.get_write_buffer_size() > self._most_unread:
                log.warning("dropping a client at %s that is not reading", self.address)
                transport.abort()

    def say(self, text: str) -> None:
        self.write(encode(text, Dialect()))

    async def ask(self, prompt: str) -> str:
        self.say(prompt)
        self._asking = asyncio.get_running_loop().create_future()
        if self.closed:
            self._asking.cancel()
        try:
            self.pump()
            return await self._asking
        finally:
            self._asking = None

    async def ask_secret(self, prompt: str) -> str:
        self.write(prompt.encode() + HIDE_TYPING)
        secret = await self.ask("")
        self.write(SHOW_TYPING + NEWLINE)
        return secret

    def wait_for(self, work: Coroutine[Any, Any, None]) -> None:
        self.task = asyncio.create_task(work)
        self.task.add_done_callback(self._done_waiting)

    def _done_waiting(self, task: asyncio.Task[None]) -> None:
        self.task = None
        if not task.cancelled() and (error := task.exception()):
            log.error("the connection from %s failed", self.address, exc_info=error)
            self.say("\nThe server could not do that. It has been logged.\n")
            self.close()
        if self.closed:
            self._everyone.discard(self)
        self.pump()

    def pump(self) -> None:
        """Runs the lines that are waiting, as far as they can run now."""
        if self._awaiting_turn:
            return
        turn_ends = time.perf_counter() + TURN_SECONDS
        while (self._input or self._undecoded) and not self.closed:
            if not self._input:
                self._decode_more()
            if self._input and not self._run_next():
                return
            if (self._input or self._undecoded) and time.perf_counter() > turn_ends:
                self._awaiting_turn = True
                asyncio.get_running_loop().call_soon(self._take_turn)
                return
        if self.closed:
            return
        if self._ended and (self.task is None or (self._asking and not self._asking.done())):
            self.close()
        elif self._paused:
            self._paused = False
            self._transport.resume_reading()

    def _take_turn(self) -> None:
        self._awaiting_turn = False
        self.pump()

    def _decode_more(self) -> None:
        data, self._undecoded = self._undecoded[:DECODED_AT_ONCE], self._undecoded[DECODED_AT_ONCE:]
        self._input.extend(self.decoder.feed(data))
        if answers := self.decoder.telnet.answers:
            self.decoder.telnet.answers = b""
            self.write(answers)

    def _run_next(self) -> bool:
        item, session = self._input[0], self.session
        if isinstance(item, Acknowledgement):
            if session:
                session.stopwatch.acknowledged(item.stamp)
        elif self._asking and not self._asking.done():
            if item.too_long:
                self.say(f"\nA line can be {LONGEST_LINE} bytes long.\n")
            self._asking.set_result(item.text)
        elif self.task or session is None or session.must_wait():
            return False
        else:
            session.run(item)
        self._input.popleft()
        return True

    async def _log_in(self) -> None:
        hall = self.services.hall
        timer = hall.call_later(round(hall.settings.limits.login_seconds * 1000), self._too_slow)
        try:
            account = await log_in(self, self.services)
            if account:
                await Session.begin(self, account)
            else:
                self.close()
        finally:
            timer.cancel()

    def _too_slow(self) -> None:
        self.say("\n**** You took too long to log in. ****\n")
        self.close()


def _notice_a_dead_peer(peer: socket.socket) -> None:
    with contextlib.suppress(OSError):  # it may be gone already, and systems differ
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in KEEPALIVE.items():
            if hasattr(socket, name):
                peer.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
