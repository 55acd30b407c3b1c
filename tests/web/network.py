"""What lies between a browser and the server: it keeps its port through a restart, and can fail."""

import asyncio
import contextlib

from ics.runtime.tasks import TaskSet


class Network:
    def __init__(self, server):
        self._server, self._tasks = server, TaskSet()
        self._lost, self._open = set(), set()
        self._silent = False

    async def __aenter__(self):
        self._listener = await asyncio.start_server(
            lambda *ends: self._tasks.start(self._carry(*ends)), "127.0.0.1", 0
        )
        self.port = self._listener.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._listener.close()
        await self._tasks.cancel()

    def go_silent(self):
        """The connections that are open carry nothing more, ever, and neither end is told."""
        self._silent, self._lost = True, set(self._open)

    def come_back(self):
        self._silent = False

    async def _carry(self, reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            if self._silent or self._server.hall.games.closed:  # its port may be another's by now
                return
            port = self._server.running.web_port
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
            self._open.add(writer)
            with contextlib.closing(far_writer):
                await asyncio.gather(
                    self._copy(reader, far_writer, writer), self._copy(far_reader, writer, writer)
                )

    async def _copy(self, source, target, connection):
        with contextlib.suppress(OSError):
            while data := await source.read(65536):
                if connection not in self._lost:
                    target.write(data)
        if connection not in self._lost:
            target.close()
