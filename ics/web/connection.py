"""Stands between each socket of the web port and aiohttp, to hold it to the limits."""

import asyncio
import contextlib
import json
from collections.abc import Callable, Iterator
from typing import cast

from aiohttp import web

from ics.app.connections import ConnectionLimiter
from ics.errors import Busy


class WebConnection(asyncio.Protocol):
    """It counts as idle, and may be closed to make room, unless a request is being answered."""

    def __init__(self, limiter: ConnectionLimiter, http: Callable[[], asyncio.Protocol]) -> None:
        self._limiter, self._make_http = limiter, http
        self._http = asyncio.Protocol()  # which ignores all, until the connection is let in
        self.on_loss: Callable[[], None] | None = None
        """For a reply that stays open: aiohttp tells its handler only at the next write."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        try:
            self._limiter.enter(self, (transport.get_extra_info("peername") or ["?"])[0])
        except Busy as refusal:
            self._transport.write(_service_unavailable(refusal))
            transport.close()
            return
        self._limiter.mark_idle(self, self._transport.abort)
        self._http = self._make_http()
        self._http.connection_made(transport)

    @contextlib.contextmanager
    def answering(self) -> Iterator[None]:
        self._limiter.mark_busy(self)
        try:
            yield
        finally:
            self._limiter.mark_idle(self, self._transport.abort)

    def connection_lost(self, exc: Exception | None) -> None:
        self._limiter.leave(self)
        self._http.connection_lost(exc)
        if self.on_loss:
            self.on_loss()

    def data_received(self, data: bytes) -> None:
        self._http.data_received(data)

    def eof_received(self) -> bool | None:
        return self._http.eof_received()

    def pause_writing(self) -> None:
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._http.resume_writing()


def connection_of(request: web.Request) -> WebConnection | None:
    """None once the client has gone."""
    connection = request.transport.get_protocol() if request.transport else None
    return connection if isinstance(connection, WebConnection) else None


def _service_unavailable(refusal: Busy) -> bytes:
    body = json.dumps({"success": False, "error": str(refusal)})
    return (
        f"HTTP/1.1 503 Service Unavailable\r\nRetry-After: {refusal.retry_after}\r\n"
        f"Connection: close\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
    ).encode()
