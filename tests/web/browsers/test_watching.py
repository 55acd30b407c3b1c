"""The pages that show live things follow them to their end."""

from playwright.async_api import expect

from tests.harness import FOOLS_MATE
from tests.web.browser import on_the_shared_loop

pytestmark = on_the_shared_loop


async def test_a_game_that_ends_shows_its_result_and_the_lists_follow(server, browser):
    _, bob = await server.start_game(moves="f3 e5 g4")
    _, dee = await server.start_game("Cyd", "Dee", moves="e4 e5")
    await browser.open("/games")
    home = await browser.another_tab("/")
    for tab in (browser, home):
        await expect(tab.page.locator(".mini")).to_have_count(2)
    await dee.ask("resign")
    await server.advance(1)
    await bob.ask("Qh4")
    for tab in (browser, home):
        results = ["0\N{EN DASH}1", "1\N{EN DASH}0"]
        await expect(tab.page.locator(".mini .outcome")).to_have_text(results)
    await expect(browser.page.locator("#finished li")).to_contain_text(["Ann", "Cyd"])
    await home.sees("#tops", "Blitz")
    await server.advance(11)
    await expect(home.page.locator(".mini")).to_have_count(0)


async def test_tv_shows_the_best_game_and_a_player_is_followed(server, browser):
    page = browser.page
    await page.clock.install(time=0)
    await browser.open("/tv")
    await expect(page.get_by_text("Nobody is playing")).to_be_visible()
    await page.evaluate("window.sameDocument = true")  # or a full screen would end
    await server.start_game("Cyd", "Dee", moves="d4")
    await browser.moves("d4")
    ann, bob = await server.start_game(moves=FOOLS_MATE)
    await server.start_game(ann, bob, moves="c4 c5")  # who now have ratings
    await browser.moves("c4 c5")
    await page.clock.pause_at(3600)  # so that the result stays for as long as the test needs
    await ann.ask("resign")
    await browser.status("Ann resigns")
    await page.clock.fast_forward(5000)
    await page.clock.resume()
    await browser.moves("d4")
    assert await page.evaluate("sameDocument")

    await browser.open("/players/Bob")
    await browser.follow("Follow")
    await expect(page.get_by_text("Bob is not playing")).to_be_visible()
    await server.start_game(ann, bob, moves="g3")
    await browser.moves("g3")
    await browser.sees("#near .who", "Bob")
