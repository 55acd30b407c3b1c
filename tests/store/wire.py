"""The network between a server and its PostgreSQL, with the faults that a network has."""

import asyncio
import contextlib
from urllib.parse import urlsplit


class Wire:
    def __init__(self, url):
        self._far = urlsplit(url)
        self._links, self._tasks = [], set()
        self.up = True
        """Whether a new connection gets through."""
        self.lose_the_answer_after = None
        """Once these bytes have passed, the next COMMIT arrives, and its answer does not."""
        self.answers_lost = 0

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._carry, "127.0.0.1", 0)
        port = self._listener.sockets[0].getsockname()[1]
        self.url = self._far.geturl().replace(f":{self._far.port}/", f":{port}/")
        return self

    async def __aexit__(self, *_):
        self._listener.close()
        self.cut()
        await asyncio.gather(*self._tasks)

    def cut(self):
        """Both ends see their connections close, and no new one gets through."""
        self.up = False
        for link in self._links:
            link.close()

    def go_silent(self):
        """Nothing more passes on the present connections, and neither end is told."""
        for link in self._links:
            link.silent = True

    async def _carry(self, near_reader, near):
        if not self.up:
            near.close()
            return
        self._tasks.add(asyncio.current_task())
        far_reader, far = await asyncio.open_connection(self._far.hostname, self._far.port)
        self._links.append(link := Link(near, far))
        if not self.up:
            link.close()
        await asyncio.gather(self._ask(link, near_reader), self._answer(link, far_reader))

    async def _ask(self, link, reader):
        async for data in link.passing(reader):
            if self.lose_the_answer_after and self.lose_the_answer_after in data:
                self.lose_the_answer_after, link.doomed = None, True
            link.far.write(data)

    async def _answer(self, link, reader):
        async for data in link.passing(reader):
            if link.doomed and b"COMMIT" in data:
                self.answers_lost += 1
                link.close()
            else:
                link.near.write(data)


class Link:
    def __init__(self, near, far):
        self.near, self.far = near, far
        self.silent = self.doomed = False

    async def passing(self, reader):
        with contextlib.suppress(ConnectionError):
            while data := await reader.read(65536):
                if not self.silent:
                    yield data
        if not self.silent:
            self.close()

    def close(self):
        self.near.transport.abort()
        self.far.transport.abort()
