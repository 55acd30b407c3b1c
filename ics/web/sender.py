"""One WebSocket, which is written to without waiting, and watched for signs of life."""

import asyncio
import contextlib
import json
import logging
from collections import deque
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from aiohttp import WSMsgType, web

from ics.core.events import Event
from ics.core.hall import Hall
from ics.web.views import Json

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 15  # between pings; a page that has not answered the last is cut off


def encode(message: Json) -> str:
    return json.dumps(message, separators=(",", ":"))


def new_socket(longest: int, protocols: Sequence[str] = ()) -> web.WebSocketResponse:
    # Compression would be done afresh for each viewer, and the sender does the pinging.
    return web.WebSocketResponse(
        autoping=False, max_msg_size=longest, compress=False, timeout=1.0, protocols=protocols
    )


@dataclass(slots=True, eq=False)
class PageMessage(Event):
    """A message for many pages, which the hall hands out a few hundred at a time."""

    text: str


class WebSocketSender:
    """Sending never waits. A browser that falls too far behind is cut off, and reconnects."""

    def __init__(self, request: web.Request, socket: web.WebSocketResponse, hall: Hall) -> None:
        self._events, most = hall.events, hall.settings.limits.unread_output_kb * 1024
        self._transport, self._socket, self._most_unread = request.transport, socket, most
        self._queue: deque[str | bytes] = deque()
        self._unread = 0
        self._waiting = asyncio.Event()
        self._heard_from, self._ping_is_due, self._finishing = True, False, False
        self._heartbeat = asyncio.get_running_loop().call_later(HEARTBEAT_SECONDS, self._beat)
        self._task: asyncio.Task[None] | None = asyncio.create_task(self._drain())

    async def incoming(self) -> AsyncIterator[str | bytes | None]:
        """What each frame holds, or None for a ping or the like."""
        async for frame in self._socket:
            self._heard_from = True
            if frame.type is WSMsgType.PING:
                await self._socket.pong(frame.data)
            yield frame.data if frame.type in (WSMsgType.TEXT, WSMsgType.BINARY) else None
        if error := self._socket.exception():  # its traceback holds the socket, in a cycle
            error.__traceback__ = error.__context__ = None

    def send(self, text: str | bytes) -> None:
        self._events.catch_up(self)
        self._enqueue(text)

    def receive(self, event: Event) -> None:
        if isinstance(event, PageMessage):
            self._enqueue(event.text)

    def _enqueue(self, text: str | bytes) -> None:
        if self._task is None or self._task.done():
            return
        self._queue.append(text)
        self._unread += len(text)
        self._waiting.set()
        if self._unread > self._most_unread:
            log.warning("dropping a browser that is not reading")
            self.cut_off()

    def _beat(self) -> None:
        """aiohttp's own heartbeat leaves each socket in a reference cycle."""
        if not self._heard_from:
            self.cut_off()
            return
        self._heard_from, self._ping_is_due = False, True
        self._waiting.set()
        self._heartbeat = asyncio.get_running_loop().call_later(HEARTBEAT_SECONDS, self._beat)

    def stop(self) -> None:
        self._heartbeat.cancel()
        if self._task:
            self._task.cancel()
        self._task = None
        self._queue.clear()

    def cut_off(self) -> None:
        self.stop()
        if self._transport:
            self._transport.abort()

    def finish(self) -> None:
        """Closes the socket once what is queued has been sent."""
        self._finishing = True
        self._waiting.set()

    async def finished(self) -> None:
        if self._task:
            await asyncio.wait([self._task])
        self.stop()

    async def hang_up(self) -> None:
        await self._socket.close()

    async def _drain(self) -> None:
        with contextlib.suppress(ConnectionError):
            while await self._waiting.wait():
                self._waiting.clear()
                if self._ping_is_due:
                    self._ping_is_due = False
                    await self._socket.ping()
                while self._queue:
                    text = self._queue.popleft()
                    if isinstance(text, str):
                        await self._socket.send_str(text)
                    else:
                        await self._socket.send_bytes(text)
                    self._unread -= len(text)
                if self._finishing:
                    await self._socket.close()
                    return
