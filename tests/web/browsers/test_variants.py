"""The variants in Chromium."""

from playwright.async_api import expect

from tests.web.browser import on_the_shared_loop

pytestmark = on_the_shared_loop


async def test_crazyhouse_has_pockets_to_drag_and_click_from(house, browser):
    page, house.thinker.script = browser.page, ["Kd8", "Kc8", "B@d8"]
    await browser.start("BachChoy", variant="crazyhouse", fen="4k3/8/8/8/8/8/8/4K3[NPPb] w - - 0 7")
    await expect(page.get_by_label("black bishop in hand: 1")).to_be_disabled()
    await page.get_by_label("white pawn in hand: 2").click()
    await expect(page.locator("square.move-dest:visible")).to_have_count(48)
    await browser.click("a4")
    await browser.moves("P@a4 Kd8")
    await page.get_by_label("white knight in hand: 1").hover()
    await page.mouse.down()
    await page.mouse.move(*await browser.middle("f3"), steps=3)
    await expect(page.locator("piece.dragging")).to_have_count(1)
    await page.mouse.up()
    await browser.moves("P@a4 Kd8 N@f3 Kc8")
    await page.get_by_label("Type a move").fill("@h2")
    await page.keyboard.press("Enter")
    await browser.shows("black.bishop", "d8")
    await expect(page.locator(".pocket button")).to_have_count(0)
    await page.locator("#first").click()
    await expect(page.locator(".pocket button")).to_have_count(3)

    await browser.press("Resign")
    await browser.open("/analysis?variant=threecheck&fen=4k3/8/8/8/8/8/8/R3K3 w - - 2%2B3 0 9")
    await page.get_by_label("Type a move").fill("Ra8")
    await expect(page.locator("#checks")).to_contain_text("White: 1 of 3")
    await page.keyboard.press("Enter")
    await expect(page.locator("#checks")).to_have_text(
        "White: 2 of 3 checks · Black: 0 of 3 checks"
    )
    await expect(page.locator("#tree")).to_have_text("9. Ra8+")


async def test_house_rules_are_chosen_and_the_board_is_disguised(house, browser):
    page = browser.page
    await browser.open("/play?opponent=AntiBach")
    await page.get_by_label("A queen also moves as a knight").check()
    await page.get_by_label("Scrambled").select_option("scrambled 1")
    await page.get_by_label("White", exact=True).check()
    await browser.press("Play AntiBach")
    await browser.status("Your move")
    assert house.hall.games.live[1].terms.variant.name == "suicide superqueen scrambled 1"

    async def pictures(selector):
        script = "all => all.map(each => getComputedStyle(each).backgroundImage)"
        return set(await page.locator(selector).evaluate_all(script))

    await browser.shows("black.pawn", "a7")
    white, black = await pictures("piece.white.pawn"), await pictures("piece.black.pawn")
    for shade, expected in ("black", black), ("white", white), ("", white | black):
        await page.get_by_label("colours").select_option(shade)
        await browser.press("Flip")  # which makes the pieces afresh
        assert await pictures("cg-board piece.pawn") == expected
    await page.evaluate("let n = 0; Math.random = () => (n++ % 2) * 0.9; null")
    await page.get_by_label("colours").select_option("random")
    assert await pictures("piece.white.pawn") == white | black
    squares = await pictures("cg-board")
    await browser.press("Swap squares")
    assert await pictures("cg-board") != squares
