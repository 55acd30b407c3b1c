"""A tournament in Chromium, from its making to its podium."""

from playwright.async_api import expect

from tests.cli.conftest import connect  # noqa: F401
from tests.drivers import engines
from tests.tournaments.playing import PAUSE, finish, live, start, stored, wait
from tests.waiting import until


async def test_a_swiss_of_a_browser_a_prompt_an_engine_and_two_bachs(
    house,
    browser,
    connect,  # noqa: F811
    tmp_path,
):
    server, page = house, browser.page
    await server.register("Olga", organiser=True)
    await page.clock.set_system_time(server.clock.wall())
    await browser.log_in("Olga")
    await page.get_by_role("link", name="Tournaments").click()
    await page.get_by_role("link", name="New tournament").click()
    await page.get_by_label("Name", exact=True).fill("Club <b>night</b>")
    await page.get_by_label("Rounds").fill("2")
    await page.get_by_label("Start the games from the built-in").check()
    await page.get_by_label("Entrants whom you name").fill("BabyBach, Nobody")
    await browser.press("Make the tournament")
    await expect(page.get_by_role("alert")).to_contain_text('no registered player "Nobody"')
    await until(lambda: browser.errors)
    assert "status of 400" in browser.errors.pop()  # Chromium logs the refusal
    await page.get_by_label("Entrants whom you name").fill("BabyBach, BachChoy")
    await browser.press("Make the tournament")
    await expect(page.get_by_role("heading", name="Club <b>night</b>")).to_be_visible()

    await browser.press("Join")
    ann = await server.login("Ann", "style 12", "jointournament 1")
    first = engines.python_file(tmp_path, "return min(board.legal_moves, key=str)")
    bot = await connect("--tournament", "1", "--python", first)
    await bot.expect("Bot is in tournament 1")
    await expect(page.locator(".entrants li")).to_have_count(5)
    await until(lambda: server.hall.presence.get("Olga"))

    await server.advance((await stored(server)).started_at - server.clock.wall() + 1)
    for number in (1, 2):
        await wait(server, PAUSE)
        playing = {player.name for game in live(server) for player in game.players.values()}
        assert len(playing) == 4 or (await stored(server)).results
        for name in playing & {"Ann", "Olga"}:
            if name == "Ann":
                await ann.ask("resign")
            elif server.hall.presence.get("Olga").games:
                await page.wait_for_url("**/games/*")
                await browser.press("Resign")
                await browser.press("Really?")
                senders = server.hall.presence.get("Olga").receiver.senders
                earlier = set(senders)
                await page.get_by_role("link", name="Back to the tournament").click()
                # Or the next round, in time moved by hand, would find her between two pages.
                await until(lambda now=senders, earlier=earlier: set(now) - earlier)
        await until(lambda: not live(server))
        assert len((await stored(server)).rounds) >= number
    await wait(server)
    await expect(page.locator(".podium li").first).to_be_visible()
    await expect(page.locator("#standings tbody tr")).to_have_count(5)
    event = await stored(server)
    assert (event.stage, event.forfeits, len(event.results)) == ("finished", {}, 4)


async def test_a_watcher_sees_who_is_awaited_the_boards_and_the_bracket_fill(server, browser):
    page = browser.page
    _, ann, *_ = await start(server, "knockout games 1", ["Ann", "Bob", "Cyd"], absent=["Dee"])
    await browser.open("/tournaments/1")
    await expect(page.locator("#awaited li")).to_contain_text("Dee is not here")
    await expect(page.locator("#awaited .clock")).to_contain_text("4:5")
    await server.login("Dee")
    await wait(server, PAUSE)
    await expect(page.locator("#awaited li")).to_have_count(0)
    await expect(page.locator(".mini")).to_have_count(2)
    await ann.ask("e4")
    await browser.shows("white.pawn", "e4")
    await ann.ask("resign")
    await expect(page.locator(".bracket ol:last-child .name")).to_have_text(["Dee"])
    await finish(server, min)
    await expect(page.locator(".bracket ol:last-child .name")).to_have_text(["Dee", "Cyd"])
    await wait(server, PAUSE)
    await finish(server, min)
    await expect(page.locator(".podium .place-1 .name")).to_have_text("Dee")
    await expect(page.locator(".mini")).to_have_count(0)
