"""A review and the analysis board, in Chromium."""

import asyncio

from playwright.async_api import expect

from tests.review.conftest import CountingThinker
from tests.review.test_reviews import HUNG_QUEEN
from tests.web.browser import on_the_shared_loop

pytestmark = on_the_shared_loop


async def test_from_a_lost_game_to_its_blunder_a_variation_and_the_report(unstarted, browser):
    unstarted.thinker = CountingThinker()
    server, page = await unstarted.start(), browser.page
    ann, bob = await server.start_game(await server.login("Ann", "style 12", "set engine Toy"))
    for number, move in enumerate(HUNG_QUEEN.split()):
        await (bob.ask(move) if number % 2 else ann.ask("thought +1.00 1 30", move))
    await ann.ask("resign")

    await browser.open("/games/1#4")
    await expect(page.locator("#moves .blunder")).to_have_text("Qxe5+")
    await expect(page.locator("#opening")).to_contain_text("C20")
    await expect(page.locator("#evaluation :is(.mark.blunder, .own.of-white)")).to_have_count(2)
    await browser.press("Next mistake")
    await expect(page.locator("#advice")).to_contain_text("Qxe5+ is a blunder. Better:")
    await expect(page.locator("#advice")).to_contain_text("its engine said +1.00 at depth 1")
    await expect(page.locator(".cg-shapes line")).to_have_count(1)

    await page.get_by_role("link", name="Analyse").click()
    await expect(page.locator("#lines li").first).to_contain_text("Nxe5")
    await page.keyboard.press("ArrowLeft")
    await expect(page.locator("#explorer button")).to_have_text(["Qxe5+"])
    await browser.drag("f1", "c4")
    await page.get_by_label("Type a move").fill("Nf6")
    await page.keyboard.press("Enter")
    await expect(page.locator("#lines li").first).to_have_text("#1 Qxf7#")
    await browser.press("Copy PGN")
    pgn = " ".join((await page.locator("#text").input_value()).split())
    assert "3. Qxe5+ (3. Bc4 Nf6) 3... Nxe5" in pgn
    await browser.press("Make this the main line")
    await browser.press("Copy PGN")
    await browser.press("Load")
    await expect(page.locator("#tree [aria-current]")).to_have_text("3... Nf6")
    await expect(page.locator(".variation button").first).to_have_text("3. Qxe5+")
    await browser.press("Copy the board")
    assert "5 · · · · ♟ · · ♕" in await page.locator("#text").input_value()

    await browser.press("Set up a position")
    await browser.press("Clear")
    for piece, square in ("white king", "g6"), ("black king", "g8"), ("white rook", "a1"):
        await browser.press(piece)
        await browser.click(square)
    await browser.press("Analyse this")
    await expect(page.locator("#lines li").first).to_have_text("#1 Ra8#")

    await browser.open("/players/Ann")
    await page.get_by_role("link", name="Where the points went").click()
    await expect(page.locator(".cause h2").first).to_have_text("Pieces hung")
    await page.locator(".mini").first.click()
    await expect(page.locator("#advice")).to_contain_text("Qxe5+ is a blunder")


async def test_moves_typed_faster_than_the_server_answers_are_played_in_turn(server, browser):
    page, typed = browser.page, asyncio.Event()

    async def hold_back(route):
        await typed.wait()
        await route.continue_()

    await page.route("**/api/position?*", hold_back)
    await browser.open("/analysis")
    await browser.shows("white.pawn", "e2")
    for move in "e4", "e5", "Ke3", "Nf3":
        await browser.type("Type a move", move)
    typed.set()
    await expect(page.locator("#tree [aria-current]")).to_have_text("2. Nf3")
    await expect(page.locator(".variation")).to_have_count(0)
    await browser.sees("body", "That is not a legal move here.")
