"""Debian's Firefox, driven through WebDriver BiDi, which it speaks by itself.

Playwright needs a Firefox of its own, and Selenium needs geckodriver, which Debian does not have.
"""

import asyncio
import contextlib
import itertools
import json
import re

import aiohttp
import psutil

from tests.web.browser import PATIENCE_MS, middle_of

PREFERENCES = {
    "network.dns.disabled": True,  # so that it reaches nothing but the test's own server
    "ui.prefersReducedMotion": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
}


@contextlib.asynccontextmanager
async def running_firefox(program, profile):
    profile.mkdir()
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    options = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", str(profile)]
    process = await asyncio.create_subprocess_exec(
        program, *options, stdout=asyncio.subprocess.DEVNULL, stderr=asyncio.subprocess.PIPE
    )
    try:
        async with asyncio.timeout(3 * PATIENCE_MS / 1000):
            await process.stderr.readuntil(b"WebDriver BiDi listening on ")
            address = (await process.stderr.readline()).decode().strip()
        assert re.fullmatch(r"ws://127\.0\.0\.1:\d+", address)
        draining = asyncio.create_task(process.stderr.read())
        async with aiohttp.ClientSession() as web, web.ws_connect(f"{address}/session") as socket:
            yield await Firefox(socket).begin()
        draining.cancel()
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for each in [*(own := psutil.Process(process.pid)).children(recursive=True), own]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()
        await process.wait()


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, itertools.count(1), []

    async def begin(self):
        await self._command("session.new", capabilities={})
        await self._command("session.subscribe", events=["log.entryAdded"])
        self._tab = (await self._command("browsingContext.getTree"))["contexts"][0]["context"]
        return self

    async def _command(self, method, **params):
        await self._socket.send_json({"id": next(self._ids), "method": method, "params": params})
        while "id" not in (message := await self._socket.receive_json()):
            entry = message["params"]
            # It also logs each WebSocket that was open when its page was left.
            if entry["level"] == "error" and "ws://" not in entry["text"]:
                self.errors.append(entry["text"])
        if message["type"] == "error":
            raise RuntimeError(f"{method}: {message['message']}")
        return message["result"]

    async def open(self, url):
        await self._command("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    async def until(self, expression):
        """Its value, once that is true. Meanwhile it may fail, or the page be replaced."""
        script = {"expression": f"JSON.stringify({expression})", "awaitPromise": False}
        last = None
        try:
            async with asyncio.timeout(PATIENCE_MS / 1000):
                while True:
                    with contextlib.suppress(RuntimeError):
                        last = await self._command(
                            "script.evaluate", target={"context": self._tab}, **script
                        )
                        if value := json.loads(last.get("result", {}).get("value", "null")):
                            return value
                    await asyncio.sleep(0.1)
        except TimeoutError:
            raise AssertionError(f"never {expression}, but {last}") from None

    async def box(self, selector, text=""):
        """Of the first such element that shows and is enabled, once it is scrolled into sight."""
        return await self.until(
            f"""[...document.querySelectorAll({json.dumps(selector)})]
            .filter((each) => each.textContent.includes({json.dumps(text)}))
            .filter((each) => each.checkVisibility() && !each.disabled)
            .map((each) => (each.scrollIntoView({{ block: "nearest" }}), each))[0]
            ?.getBoundingClientRect()"""
        )

    async def middle(self, selector, text=""):
        box = await self.box(selector, text)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    async def square(self, name):
        """With White at the bottom."""
        return middle_of(name, await self.box("cg-board"), flipped=False)

    async def _perform(self, kind, *actions):
        source = {"type": kind, "id": kind, "actions": actions}
        await self._command("input.performActions", context=self._tab, actions=[source])

    async def _point(self, place, *then):
        move = {"type": "pointerMove", "x": round(place[0]), "y": round(place[1])}
        await self._perform("pointer", move, *({"type": each, "button": 0} for each in then))

    async def press(self, selector, text=""):
        await self._point(await self.middle(selector, text), "pointerDown", "pointerUp")

    async def click(self, *squares):
        for name in squares:
            await self._point(await self.square(name), "pointerDown", "pointerUp")

    async def drag(self, place, square):
        await self._point(place, "pointerDown")
        await self._point(await self.square(square))
        await self.box("piece.dragging")
        await self._point(await self.square(square), "pointerUp")

    async def type(self, selector, text):
        """A line end in it presses Enter."""
        await self.press(selector)
        keys = text.replace("\n", "\ue007")
        strokes = ({"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp"))
        await self._perform("key", *strokes)
