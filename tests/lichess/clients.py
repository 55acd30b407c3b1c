"""A plain client of the lichess API, which shows what a library would hide."""

import asyncio
import json

import aiohttp

from tests.harness import PATIENCE


class Api:
    def __init__(self, server, token, headers):
        self.server, self.token = server, token
        self.session = aiohttp.ClientSession(headers={"Authorization": f"Bearer {token}"} | headers)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server.running.web_port}"

    async def call(self, method, path, **options):
        async with self.session.request(method, f"{self.url}/api{path}", **options) as response:
            return response.status, await response.json()

    async def get(self, path):
        status, answer = await self.call("GET", path)
        assert status == 200, answer
        return answer

    async def post(self, path, **form):
        status, answer = await self.call("POST", path, data=form)
        assert status == 200, answer
        return answer

    async def refusal(self, path, method="POST", **form):
        status, answer = await self.call(method, path, data=form or None)
        return status, answer["error"]

    async def stream(self, path, **form):
        method = "POST" if form else "GET"
        response = await self.session.request(method, f"{self.url}/api{path}", data=form or None)
        assert response.status == 200, await response.text()
        return Lines(response)

    async def events(self):
        return await self.stream("/stream/event")

    async def play(self, opponent, terms="3 2 white"):
        """Accepts a challenge from a telnet client. Returns the game's path and its stream."""
        self.event_stream = events = await self.events()
        await opponent.ask(f"match {(await self.get('/account'))['username']} {terms}")
        game_id = (await events.next("challenge"))["challenge"]["id"]
        await self.post(f"/challenge/{game_id}/accept")
        game = await self.stream(f"/bot/game/stream/{game_id}")
        game.full = json.loads(await game.line())
        return f"/bot/game/{game_id}", game


class Lines:
    def __init__(self, response):
        self.response = response

    async def line(self):
        async with asyncio.timeout(PATIENCE):
            return await self.response.content.readline()

    async def next(self, kind=None):
        """The next object, or the next of that type."""
        while line := await self.line():
            if line.strip() and kind in (None, (message := json.loads(line)).get("type")):
                return message
        raise AssertionError(f"the stream ended with no {kind}")

    async def rest(self):
        """The objects up to a clean end, or None if the stream is cut."""
        try:
            async with asyncio.timeout(PATIENCE):
                text = await self.response.content.read()
        except (aiohttp.ClientPayloadError, aiohttp.ClientConnectionError):
            return None
        return [json.loads(line) for line in text.splitlines() if line]

    def hang_up(self):
        self.response.close()
