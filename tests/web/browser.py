"""What a test does with a page in Chromium."""

import asyncio

import chess
from playwright.async_api import expect

from tests.harness import PASSWORD

PATIENCE_MS = 60_000
QUIET = ["--disable-gpu", "--disable-quic"]  # Playwright turns background networking off itself
expect.set_options(timeout=PATIENCE_MS)


class Browser:
    def __init__(self, page, server, errors):
        self.page, self.server, self.errors = page, server, errors

    async def open(self, path):
        await self.page.goto(f"http://127.0.0.1:{self.server.running.web_port}{path}")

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
        await expect(self.page.locator("#status")).to_contain_text(text)

    async def moves(self, sans):
        await expect(self.page.locator("#moves button")).to_have_text(sans.split())

    async def middle(self, name):
        box, square = (
            await self.page.locator("cg-board:visible").bounding_box(),
            chess.parse_square(name),
        )
        file, row = chess.square_file(square), 7 - chess.square_rank(square)
        if await self.page.locator(".orientation-black").count():
            file, row = 7 - file, 7 - row
        size = box["width"] / 8
        return box["x"] + (file + 0.5) * size, box["y"] + (row + 0.5) * size

    async def click(self, *squares):
        for square in squares:
            await self.page.mouse.click(*await self.middle(square))

    async def drag(self, source, target):
        await self.page.mouse.move(*await self.middle(source))
        await self.page.mouse.down()
        await self.page.mouse.move(*await self.middle(target), steps=3)
        await expect(self.page.locator("piece.dragging")).to_have_count(1)
        await self.page.mouse.up()

    async def shows(self, piece, square):
        """Waits until, say, a "white.pawn" stands there."""
        pieces = self.page.locator(f"cg-board piece.{piece}")
        async with asyncio.timeout(PATIENCE_MS / 1000):
            while square not in await pieces.evaluate_all("all => all.map(each => each.cgKey)"):
                await asyncio.sleep(0.02)
