"""A server's event loop: uvloop where it is installed, and a mended one on Windows."""

import asyncio
import contextlib
import logging
import socket
import sys
from typing import Any

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0

if sys.platform == "win32":

    def new_event_loop() -> asyncio.AbstractEventLoop:
        loop = asyncio.ProactorEventLoop(_Proactor())
        loop.set_exception_handler(_log_unless_client_gone)
        return loop

    class _Proactor(asyncio.IocpProactor):
        """asyncio closes a listener for good if one accept fails (python/cpython#93821).

        Any client can cause that, by resetting its connection before it is accepted.
        """

        def accept(self, listener: socket.socket) -> asyncio.Future[Any]:
            return asyncio.create_task(self._accept(listener))

        async def _accept(self, listener: socket.socket) -> Any:
            while True:
                try:
                    accepting = super().accept(listener)
                except ConnectionError:
                    pass
                except OSError as error:  # the server's own trouble, such as too many sockets
                    if listener.fileno() == -1:
                        raise
                    log.warning("cannot accept a connection: %s", error)
                    await asyncio.sleep(RETRY_SECONDS)
                else:
                    with contextlib.suppress(OSError):  # that client's, under any of many codes
                        return await accepting
                await asyncio.sleep(0)

    def _log_unless_client_gone(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        """asyncio reports a client's reset as an error of its own, from two places."""
        place = repr(context.get("future") or context.get("handle"))
        known = "accept_coro" in place or "_call_connection_lost" in place
        if not (known and isinstance(context.get("exception"), OSError)):
            loop.default_exception_handler(context)

else:

    def new_event_loop() -> asyncio.AbstractEventLoop:
        try:
            import uvloop
        except ImportError:
            return asyncio.new_event_loop()
        return uvloop.new_event_loop()
