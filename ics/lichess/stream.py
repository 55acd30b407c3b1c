"""A reply that stays open, and carries one JSON object a line."""

import asyncio
import contextlib
import logging

from aiohttp import web

from ics.store.tokens import Token
from ics.web.connection import connection_of
from ics.web.sender import encode
from ics.web.site import SITE
from ics.web.views import Json

log = logging.getLogger(__name__)

HEARTBEAT_MS = 5000  # BotLi gives up after 9 s of silence, and lichess-bot runs its timers on it
# Without the second, nginx would hold the lines back.
HEADERS = {"Content-Type": "application/x-ndjson", "X-Accel-Buffering": "no"}


class Stream:
    """Sending never waits. A client that falls too far behind is cut off."""

    def __init__(self, request: web.Request, token: Token) -> None:
        self.token, self._request, self._hall = token, request, request.app[SITE].hall
        self.client = request.headers.get("User-Agent", "")
        self.closed = False
        self._most_unread = self._hall.settings.limits.unread_output_kb * 1024
        self._unsent = bytearray()
        self._begun = False
        self._due = asyncio.Event()

    def send(self, message: Json | None = None) -> None:
        """None is an empty line. Nothing goes out before the first call, not even the headers."""
        if self.token.revoked:
            self.cut_off()
        if self.closed:
            return
        self._unsent += b"\n" if message is None else f"{encode(message)}\n".encode()
        self._begun = True
        self._due.set()
        if len(self._unsent) > self._most_unread:
            log.warning("dropping a stream of %s, which is not being read", self.token.handle)
            self.cut_off()

    def end(self) -> None:
        """After what has been sent. Clients take it to mean that there is no more to come."""
        self.closed = True
        self._due.set()

    def cut_off(self) -> None:
        """Without the last chunk, which makes clients ask again."""
        self.end()
        self._unsent.clear()
        if transport := self._request.transport:
            transport.abort()

    async def serve(self) -> web.StreamResponse:
        """Returns once it has ended, or the client has gone."""
        response, connection = web.StreamResponse(headers=HEADERS), connection_of(self._request)
        if connection is None:
            return response
        connection.on_loss = self.end
        self._heartbeat = self._hall.call_later(HEARTBEAT_MS, self._beat)
        try:
            with contextlib.suppress(ConnectionError):
                while self._unsent or not self.closed:
                    await self._due.wait()
                    self._due.clear()
                    if not response.prepared:
                        await response.prepare(self._request)
                    if lines := bytes(self._unsent):
                        self._unsent.clear()
                        await response.write(lines)
        finally:
            self.closed, connection.on_loss = True, None
            self._heartbeat.cancel()
        return response

    def _beat(self) -> None:
        self._heartbeat = self._hall.call_later(HEARTBEAT_MS, self._beat)
        if self._begun or self.token.revoked:
            self.send()
