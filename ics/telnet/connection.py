"""One client's socket: lines in, in order, and bytes out, within bounds.

A move is played as soon as it is read. Anything else runs in a task that takes its turn with other
clients' requests, and lasts for as long as there is input.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
import socket
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, cast

from ics.app.connections import ConnectionLimiter
from ics.app.services import Services
from ics.core.account import Account
from ics.errors import Busy, UserError
from ics.runtime.workload import Budget, pause
from ics.telnet.decoder import SHOW_TYPING, Acknowledgement, Decoder, InputLine
from ics.telnet.dialect import Dialect
from ics.telnet.login import greeting, log_in
from ics.telnet.outbox import Outbox
from ics.telnet.render import NEWLINE, encode
from ics.telnet.session import Session
from ics.text.typed import LONGEST_LINE

log = logging.getLogger(__name__)

LONGEST_MOVE = 128  # bytes, with timeseal's framing and its answer to a ping
DECODED_AT_ONCE = 1024  # bytes; one read can bring 250,000 lines, which is work for many turns
LONGEST_BACKLOG = 16 * 1024  # bytes; then the socket is not read until they have run
LINGER_SECONDS = 5.0  # for a client to read our last words
# A peer that has vanished is given up on after two minutes, whether or not we are writing to it.
KEEPALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPINTVL": 15, "TCP_KEEPCNT": 4, "TCP_USER_TIMEOUT": 120_000}


class Connection(asyncio.Protocol):
    def __init__(
        self,
        services: Services,
        limiter: ConnectionLimiter,
        outbox: Outbox,
        everyone: set[Connection],
    ) -> None:
        self.services, self._limiter = services, limiter
        self._outbox, self._everyone = outbox, everyone
        limits = services.hall.settings.limits
        self.budget = Budget(limits.work_seconds)
        self.decoder = Decoder()
        self.session: Session | None = None
        self.address = "?"
        self.ivars: set[str] = set()
        self.hosted: int | None = None
        self.tasks: list[asyncio.Task[None]] = []
        """That which runs the login or the lines, and that which closes a lost connection."""
        self._undecoded = b""
        self._input: deque[InputLine | Acknowledgement] = deque()
        self._more_input: asyncio.Event | None = None
        self._linger: asyncio.TimerHandle | None = None
        self.unsent: list[bytes] = []
        self._most_unread = limits.unread_output_kb * 1024
        self.ended = self.closed = self.hanging_up = self._paused = self._greeted = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.address = (transport.get_extra_info("peername") or ["?"])[0]
        try:
            self._limiter.enter(self, self.address)
        except Busy as refusal:
            self._close_with(str(refusal))
            return
        self._everyone.add(self)
        self._outbox.stagger(self._greet)

    def data_received(self, data: bytes) -> None:
        if self.closed:
            return
        if self.session and not self.tasks and len(data) <= LONGEST_MOVE:
            self._decode(data)
            while self._input and self.session and self.session.take_at_once(self._input[0]):
                self._input.popleft()
            if not self._input:
                return
        else:
            self._undecoded += data
        if len(self._undecoded) > LONGEST_BACKLOG and not self._paused:
            self._paused = True
            self._transport.pause_reading()
        self._wake()

    def eof_received(self) -> bool:
        """What was sent before the end still runs, as a script piped into `nc` expects."""
        self.ended = True
        self._outbox.stagger(self._wake)
        return self._transport.can_write_eof()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._linger:
            self._linger.cancel()
        if not self.closed:
            self.ended, self._undecoded = True, b""
            self._input.clear()
            self._outbox.stagger(self._bid_farewell)

    def close(self) -> None:
        if self.closed:
            return
        self._flush()
        self.closed = True
        self._limiter.leave(self)
        if not self._transport.is_closing():
            self._transport.close()
            self._linger = asyncio.get_running_loop().call_later(
                LINGER_SECONDS, self._transport.abort
            )
        if self._more_input:
            self._more_input.set()
        if not self.tasks:
            self._everyone.discard(self)
        session, self.session = self.session, None
        if session:
            session.leave()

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
        """Raises CancelledError if the client goes without answering."""
        self.say(prompt)
        if self.session is None:
            self._limiter.mark_idle(self, self._make_room)
        while (line := await self._next_line()) is None:
            if self.ended or self.closed:
                raise asyncio.CancelledError
            self._more_input = asyncio.Event()
            await self._more_input.wait()
            self._more_input = None
        self._limiter.mark_busy(self)
        if line.too_long:
            self.say(f"\nA line can be {LONGEST_LINE} bytes long.\n")
        return line.text

    async def ask_secret(self, prompt: str) -> str:
        if self.session and "block" in self.ivars:
            raise UserError("Your client cannot be asked for a password. Give it in the command.")
        self.write(self.decoder.telnet.hide_typing())
        secret = await self.ask(prompt)
        self.write(SHOW_TYPING + NEWLINE)
        return secret

    async def become(self, account: Account) -> None:
        hall = self.services.hall
        lines = await greeting(self.services, account, timeseal=bool(self.decoder.timeseal))
        holder = hall.presence.seated(account.name)
        if holder and (account.guest or (self.hosted and (holder.games or holder.hosted))):
            self._close_with(f"Sorry, {account.name} is already logged in.")
        if hall.games.closed:
            self.close()
        if not self.closed:
            self.session = Session(self, account, lines)

    def hang_up_after_reply(self) -> None:
        self.hanging_up = True

    def _greet(self) -> None:
        self._greeted = True
        if not self.closed:
            self._start(self._log_in)

    def _bid_farewell(self) -> None:
        if not self.closed:
            self._start(self._close_in_turn)

    def _wake(self) -> None:
        if self._more_input:
            self._more_input.set()
        elif self._greeted and not (self.tasks or self.closed):
            self._start(self._run_lines)

    def _start(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        player = self.session.player if self.session else None
        running = self.services.workload.run(self.budget, work, player, login=work == self._log_in)
        task = asyncio.create_task(running)
        task.add_done_callback(self._finished)
        self.tasks.append(task)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self.tasks.remove(task)
        if task.cancelled():
            self.close()
        elif error := task.exception():
            log.error("the connection from %s failed", self.address, exc_info=error)
            self._close_with("The server could not do that. It has been logged.")
        if self.closed and not self.tasks:
            self._everyone.discard(self)
        elif self._input or self._undecoded or self.ended:
            self._wake()

    async def _run_lines(self) -> None:
        while (line := await self._next_line()) and self.session:
            await self.session.run(line)
        if self.ended:
            self.close()

    async def _next_line(self) -> InputLine | None:
        """The next that has arrived, if any has."""
        while self._input or self._undecoded:
            await pause()
            if self.closed:
                return None
            if not self._input:
                data = self._undecoded
                self._undecoded = data[DECODED_AT_ONCE:]
                self._decode(data[:DECODED_AT_ONCE])
            elif isinstance(item := self._input.popleft(), InputLine):
                return item
            elif self.session:
                self.session.take_at_once(item)
        if self._paused and not self._transport.is_closing():
            self._paused = False
            self._transport.resume_reading()
        return None

    def _decode(self, data: bytes) -> None:
        self._input.extend(self.decoder.feed(data))
        if answers := self.decoder.telnet.answers:
            self.write(bytes(answers))
            answers.clear()

    async def _log_in(self) -> None:
        if self._transport.is_closing():
            return
        _notice_a_dead_peer(self._transport.get_extra_info("socket"))
        hall = self.services.hall
        timer = hall.call_later(round(hall.settings.limits.login_seconds * 1000), self._too_slow)
        try:
            if account := await log_in(self, self.services):
                await self.become(account)
            else:
                self.close()
        except Busy as refusal:
            self._close_with(str(refusal))
        finally:
            timer.cancel()

    def _too_slow(self) -> None:
        self._close_with("**** You took too long to log in. ****")

    def _make_room(self) -> None:
        self._close_with("**** The server is full, and you had not logged in. ****")

    def _close_with(self, last_words: str) -> None:
        self.say(f"\n{last_words}\n")
        self.close()

    async def _close_in_turn(self) -> None:
        self.close()


def _notice_a_dead_peer(peer: socket.socket) -> None:
    with contextlib.suppress(OSError):  # it may be gone already, and systems differ
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in KEEPALIVE.items():
            if hasattr(socket, name):
                peer.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
