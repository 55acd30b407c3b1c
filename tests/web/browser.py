"""What a test does with a page in Chromium."""

import asyncio
import re

import chess
import pytest
from playwright.async_api import expect

from tests.harness import PASSWORD
from tests.waiting import until

PATIENCE_MS = 60_000
QUIET = ["--disable-gpu", "--disable-quic"]  # Playwright turns background networking off itself
OUTAGE = re.compile(r"net::ERR_|WebSocket connection to|status of 503")
expect.set_options(timeout=PATIENCE_MS)

on_the_shared_loop = pytest.mark.asyncio(loop_scope="session")


def middle_of(name, box, *, flipped):
    """Of a square, on a board with that bounding box."""
    square, size = chess.parse_square(name), box["width"] / 8
    file, row = chess.square_file(square), 7 - chess.square_rank(square)
    if flipped:
        file, row = 7 - file, 7 - row
    return box["x"] + (file + 0.5) * size, box["y"] + (row + 0.5) * size


class Browser:
    def __init__(self, page, server, errors, network=None):
        self.page, self.server, self.errors, self.network = page, server, errors, network

    def watched(self):
        """With a `network`, which is there to fail, a failure to connect is no error."""

        def note(line):
            if line.type == "error" and not (self.network and OUTAGE.search(line.text)):
                self.errors.append(line.text)

        async def answer(dialog):
            self.questions.append(dialog.message)
            if dialog.type != "confirm":
                self.errors.append(dialog.message)
            await (dialog.accept() if self.agrees else dialog.dismiss())

        self.questions, self.agrees = [], True
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("console", note)
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("dialog", answer)
        return self

    async def another_tab(self, path):
        page = await self.page.context.new_page()
        tab = Browser(page, self.server, self.errors, self.network).watched()
        await tab.open(path)
        return tab

    @property
    def url(self):
        port = self.network.port if self.network else self.server.running.web_port
        return f"http://127.0.0.1:{port}"

    async def open(self, path):
        await self.page.goto(self.url + path)

    async def enter(self, name, path, **flags):
        """Logs in without the form, and returns once that page has put the player in the hall."""
        if not await self.server.store.accounts.login(name):
            await self.server.register(name, **flags)
        fields, headers = {"name": name, "password": PASSWORD}, {"Origin": self.url}
        await self.page.request.post(
            f"{self.url}/login", form=fields, headers=headers, max_redirects=0
        )
        await self.open(path)
        return await until(lambda: self.server.hall.presence.get(name))

    async def was_refused(self, status):
        """Chromium logs a page that comes with such a status."""
        await until(lambda: self.errors)
        assert f"status of {status}" in self.errors.pop()

    async def sees(self, selector, text):
        await expect(self.page.locator(selector)).to_contain_text(text)

    async def follow(self, name):
        await self.page.get_by_role("link", name=name, exact=True).click()

    async def type(self, label, text):
        await (box := self.page.get_by_label(label, exact=True)).fill(text)
        await box.press("Enter")

    async def play(self, opponent, terms="", color="white", name="Ann"):
        """Takes a challenge from a telnet player, and returns at the board."""
        await opponent.ask(f"match {name} {terms} {'black' if color == 'white' else 'white'}")
        await self.press("Accept")
        await self.status("Your move" if color == "white" else "to move")

    async def press(self, name):
        await self.page.get_by_role("button", name=name, exact=True).click()

    async def log_in(self, name):
        await self.open("/login")
        await self.page.get_by_label("Handle").fill(name)
        await self.page.get_by_label("Password").fill(PASSWORD)
        await self.page.keyboard.press("Enter")

    async def start(self, bot, *, variant="chess", fen=""):
        """An untimed game as White."""
        await self.open(f"/play?opponent={bot}")
        await self.page.get_by_label("Untimed").check()
        await self.page.get_by_label("White").check()
        await self.page.get_by_label("Variant").select_option(variant)
        await self.page.get_by_label("Start position").fill(fen)
        await self.press(f"Play {bot}")
        await self.status("Your move")

    async def status(self, text):
        await self.sees("#status", text)

    async def moves(self, sans):
        await expect(self.page.locator("#moves button")).to_have_text(sans.split())

    async def middle(self, name):
        box = await self.page.locator("cg-board:visible").bounding_box()
        return middle_of(name, box, flipped=await self.page.locator(".orientation-black").count())

    async def click(self, *squares):
        for square in squares:
            await self.page.mouse.click(*await self.middle(square))
        await self._let_the_board_report()

    async def drag(self, source, target):
        await self.page.mouse.move(*await self.middle(source))
        await self.page.mouse.down()
        await self.page.mouse.move(*await self.middle(target), steps=3)
        await expect(self.page.locator("piece.dragging")).to_have_count(1)
        await self.page.mouse.up()
        await self._let_the_board_report()

    async def _let_the_board_report(self):
        """Chessground reports a move on a timer of 1 ms, and a test's next key could come first."""
        await self.page.evaluate("new Promise((resolve) => setTimeout(resolve, 1))")

    async def shows(self, piece, square):
        """Waits until, say, a "white.pawn" stands there."""
        pieces = self.page.locator(f"cg-board piece.{piece}")
        async with asyncio.timeout(PATIENCE_MS / 1000):
            while square not in await pieces.evaluate_all("all => all.map(each => each.cgKey)"):
                await asyncio.sleep(0.02)
