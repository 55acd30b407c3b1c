"""A plain HTTP client with a cookie jar, and the WebSocket that one of its pages would open."""

import asyncio

import aiohttp

from tests.harness import PASSWORD, PATIENCE


class Web:
    def __init__(self, server):
        self.server = server
        self.session = aiohttp.ClientSession(
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            connector=aiohttp.TCPConnector(force_close=True),
        )

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server.running.web_port}"

    async def request(self, method, path, **options):
        """The response, whose text is its `page`."""
        response = await self.session.request(
            method, self.url + path, allow_redirects=False, **options
        )
        response.page = await response.text(errors="replace")
        return response

    async def get(self, path):
        return await self.request("GET", path)

    async def api(self, path, body=None):
        """The answer to a GET, or with a body to a POST, which must succeed."""
        status, answer = await self._api(path, body)
        assert (status, answer.pop("success")) == (200, True), answer
        return answer

    async def refusal(self, path, body=None):
        status, answer = await self._api(path, body)
        assert answer.keys() == {"success", "error"} and answer["success"] is False, answer
        return status, answer["error"]

    async def _api(self, path, body):
        options = {"data" if isinstance(body, bytes) else "json": body}
        response = await self.request("GET" if body is None else "POST", f"/api{path}", **options)
        return response.status, await response.json()

    async def post_form(self, path, **fields):
        return await self.request("POST", path, data=fields, headers={"Origin": self.url})

    async def log_in(self, name, **flags):
        if not await self.server.store.accounts.login(name):
            await self.server.register(name, **flags)
        assert (await self.post_form("/login", name=name, password=PASSWORD)).status == 303

    async def tab(self, query=""):
        return Tab(await self.session.ws_connect(f"{self.url}/live?{query}", origin=self.url))

    async def arrive(self):
        """Opens the Play page and enters the hall. The tab's `name` is the player's."""
        await self.get("/play")
        tab = await self.tab("lobby=play")
        await tab.do("arrive")
        tab.name = (await tab.next("me", present=True))["name"]
        return tab


class Tab:
    def __init__(self, socket):
        self.socket, self.unread = socket, []

    async def do(self, action, text="", **fields):
        await self.socket.send_json({"do": action, "text": text, **fields})

    async def next(self, kind, **fields):
        """The first message of that type with those fields, whenever it comes or came."""
        wanted = {"type": kind, **fields}.items()
        try:
            async with asyncio.timeout(PATIENCE):
                while not (found := [m for m in self.unread if wanted <= m.items()]):
                    self.unread.append(await self.socket.receive_json())
        except TimeoutError:
            raise AssertionError(f"no {wanted} in {self.unread}") from None
        self.unread.remove(found[0])
        return found[0]

    async def refused(self, action, text="", **fields):
        await self.do(action, text, **fields)
        return (await self.next("refusal"))["text"]

    async def act(self, action, text="", **fields):
        """Sends a message that must be accepted, and returns once it has run."""
        await self.do(action, text, **fields)
        assert (await self.refused("zz")).startswith("do should be")

    async def close(self):
        await self.socket.close()
