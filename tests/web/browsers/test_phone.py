"""The site as an app on a phone."""

from playwright.async_api import expect

from tests.web.browser import on_the_shared_loop

pytestmark = on_the_shared_loop

SCREENS = ((360, 550), (375, 553), (390, 720), (844, 390), (640, 360), (550, 360), (768, 1024))
WAKE_LOCK = """
window.awake = 0;
navigator.wakeLock.request = async () => (awake++, { release: () => awake-- });
"""


async def all_in_sight(page):
    first = page.viewport_size
    for width, height in SCREENS:
        await page.set_viewport_size({"width": width, "height": height})
        for part in await page.locator("#board, .clock, .pocket, #requests .notice").all():
            await expect(part).to_be_in_viewport(ratio=0.99)
        assert (await page.locator("#board").bounding_box())["width"] >= 275, (width, height)
        assert await page.evaluate("scrollY") == 0
    await page.set_viewport_size(first)
    # A tap may follow, so the page must have been laid out and painted at this size.
    await page.wait_for_function("(width) => innerWidth === width", arg=first["width"])
    await page.evaluate("new Promise((r) => requestAnimationFrame(() => requestAnimationFrame(r)))")


async def test_the_board_both_clocks_and_any_offer_are_in_sight_and_stay_lit(server, device):
    phone = await device(viewport={"width": 390, "height": 720}, has_touch=True, is_mobile=True)
    page, opponent = phone.page, await server.login("Maximilianusrexes")
    await page.add_init_script(WAKE_LOCK)
    await phone.enter("Ann", "/play")
    await phone.press("Post a seek")
    await expect(page.get_by_text("You are seeking a game: 10+0")).to_be_in_viewport(ratio=1)

    pockets = "4k3/4p3/8/8/8/8/4P3/4K3[PNBRQpnbrq] w - - 0 1"
    await opponent.ask(f"match Ann crazyhouse black fen {pockets}")
    await phone.press("Accept")
    await phone.sees("#near .wait", "First move")  # with which a seat is at its fullest
    await all_in_sight(page)
    for square in ("e2", "e4"):
        await page.touchscreen.tap(*await phone.middle(square))
    await opponent.expect("e2-e4")
    await opponent.ask("e5", "draw", "takeback 2")
    await expect(page.locator("#requests .notice")).to_have_count(2)
    await all_in_sight(page)

    assert await page.evaluate("awake") == 1
    await opponent.ask("resign")
    await phone.status("resigns")
    assert await page.evaluate("awake") == 0


async def test_it_can_be_installed_and_never_shows_a_stale_game(server, device, network):
    phone = await device(network, service_workers="allow")
    page, (ann, _) = phone.page, await server.start_game(moves="e4 e5")
    await phone.open("/games/1")
    await phone.moves("e4 e5")
    devtools = await page.context.new_cdp_session(page)
    manifest = await devtools.send("Page.getAppManifest")
    assert manifest["errors"] == [] and manifest["manifest"]["display"] == "kStandalone"
    for icon in manifest["manifest"]["icons"]:
        size = await page.evaluate(
            """async (src) => {
                const image = Object.assign(new Image(), { src });
                return image.decode().then(() => `${image.width}x${image.height}`);
            }""",
            icon["url"],
        )
        assert size == icon["sizes"]

    await page.evaluate("navigator.serviceWorker.ready.then(() => {})")
    await devtools.send("Network.clearBrowserCache")
    await ann.ask("Nf3")
    await server.stop()
    await page.reload()
    await expect(page.get_by_role("heading")).to_have_text("The server cannot be reached")
    await expect(page.locator("main")).to_have_css("text-align", "center")
    await server.start()
    await phone.moves("e4 e5 Nf3")
