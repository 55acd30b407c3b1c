"""The telnet port's bytes over a WebSocket, for FICS clients that run in a browser."""

import asyncio
from collections.abc import Callable
from typing import Any

from aiohttp import web

from ics.errors import Busy
from ics.runtime.workload import charge_to, never_refuse, pause
from ics.telnet.connection import LONGEST_BACKLOG, Connection
from ics.web.sender import WebSocketSender, new_socket
from ics.web.site import SITE


class WebSocketTransport(asyncio.Transport):
    """What a connection needs of a socket. The sender drops a client that does not read."""

    def __init__(self, request: web.Request, sender: WebSocketSender) -> None:
        peer = request.app[SITE].address_of(request), 0
        super().__init__({"peername": peer, "socket": request.get_extra_info("socket")})
        self._sender, self._closing = sender, False
        self.may_read = asyncio.Event()
        self.may_read.set()

    def write(self, data: Any) -> None:
        self._sender.send(bytes(data))

    def get_write_buffer_size(self) -> int:
        return 0

    def is_closing(self) -> bool:
        return self._closing

    def close(self) -> None:
        self._closing = True
        self.may_read.set()
        self._sender.finish()

    def abort(self) -> None:
        self.close()
        self._sender.cut_off()

    def pause_reading(self) -> None:
        self.may_read.clear()

    def resume_reading(self) -> None:
        self.may_read.set()


def add_fics_route(new_connection: Callable[[], Connection], app: web.Application) -> None:
    async def fics(request: web.Request) -> web.WebSocketResponse:
        """Open to pages of any origin, as the telnet port is to any program: it uses no cookie."""
        hall, socket = request.app[SITE].hall, new_socket(LONGEST_BACKLOG, protocols=["binary"])
        if hall.games.closed:
            raise Busy("The server is shutting down.")
        never_refuse()
        await socket.prepare(request)
        sender, connection = WebSocketSender(request, socket, hall), new_connection()
        charge_to(connection.budget, None)
        connection.connection_made(transport := WebSocketTransport(request, sender))
        try:
            async for data in sender.incoming():
                if data:
                    connection.data_received(data.encode() if isinstance(data, str) else data)
                await transport.may_read.wait()
                await pause()
        finally:
            transport.close()
            connection.connection_lost(None)
            await sender.finished()
        return socket

    app.router.add_get("/fics", fics)
