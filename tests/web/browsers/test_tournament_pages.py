"""A tournament in Chromium, from its making to its podium."""

from playwright.async_api import expect

from tests.drivers import engines
from tests.tournaments.playing import PAUSE, finish, live, start, stored, wait
from tests.waiting import until
from tests.web.browser import on_the_shared_loop

pytestmark = on_the_shared_loop


async def test_a_swiss_of_a_browser_a_prompt_an_engine_and_two_bachs(
    house,
    browser,
    connect,
    tmp_path,
):
    server, page = house, browser.page
    await page.clock.set_system_time(server.clock.wall())
    await browser.enter("Olga", "/tournaments", organiser=True)
    await page.get_by_role("link", name="New tournament").click()
    await page.get_by_label("Name", exact=True).fill("Club <b>night</b>")
    await page.get_by_label("Rounds").fill("2")
    await page.get_by_label("Start the games from the built-in").check()
    await page.get_by_label("Entrants whom you name").fill("BabyBach, Nobody")
    await browser.press("Make the tournament")
    await expect(page.get_by_role("alert")).to_contain_text('no registered player "Nobody"')
    await browser.was_refused(400)
    await page.get_by_label("Entrants whom you name").fill("BabyBach, BachChoy")
    await browser.press("Make the tournament")
    await expect(page.get_by_role("heading", name="Club <b>night</b>")).to_be_visible()

    await browser.press("Join")
    ann = await server.login("Ann", "style 12", "jointournament 1")
    first = engines.python_file(tmp_path, "return min(board.legal_moves, key=str)")
    bot = await connect("--tournament", "1", "--python", first)
    await bot.expect("Bot is in tournament 1")
    await expect(page.locator(".entrants li")).to_have_count(5)
    await browser.follow("Rankings")  # any page will do
    await browser.sees("#banners", "Club <b>night</b> starts in 1")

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
    await browser.open("/tournaments/1")
    await expect(page.locator(".podium li").first).to_be_visible()
    await expect(page.locator("#standings tbody tr")).to_have_count(5)
    event = await stored(server)
    assert (event.stage, event.forfeits, len(event.results)) == ("finished", {}, 4)
    pgn = await page.get_by_role("link", name="PGN", exact=True).get_attribute("href")
    text = await (await page.request.get(browser.url + pgn)).text()
    assert text.count('[Event "Club <b>night</b>"]') == 4


async def test_a_watcher_sees_who_is_awaited_the_boards_and_the_bracket_fill(server, browser):
    page = browser.page
    _, ann, *_ = await start(server, "knockout games 1", ["Ann", "Bob", "Cyd"], absent=["Dee"])
    await browser.open("/tournaments/1")
    await expect(page.locator("#awaited li")).to_contain_text("Dee is not here")
    await expect(page.locator("#awaited .clock")).to_contain_text("4:")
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
    while not any(match.went_to_a_decider for match in (await stored(server)).rounds[-1].matches):
        await finish(server)
        await wait(server, PAUSE)
    winner = (await stored(server)).rounds[-1].matches[0].winner
    await browser.sees(".bracket ol:last-child .through", f"{winner} wins the decider")
    await expect(page.locator(".podium .place-1 .name")).to_have_text(winner)
    await expect(page.locator("#standings td.rank")).to_have_text(["1", "2", "3", "3"])
    await expect(page.locator(".mini")).to_have_count(0)


async def test_standings_are_readable_and_64_places_or_a_bracket_fit_a_projector(server, browser):
    page, names = browser.page, [f"Student{a}{b}" for a in "abcdefgh" for b in "abcdefgh"]
    boss, *_ = await start(server, "roundrobin games 1", absent=names[:4])
    await browser.open("/tournaments/1")
    await expect(page.locator("th .upright")).to_have_text(names[:4])
    for name in names[4:]:
        await server.register(name)
    await boss.ask("canceltournament 1", f"starttournament arena minutes 30 {' '.join(names)}")
    await browser.open("/tournaments/2")
    await browser.follow("For a projector")
    await expect(page.locator(".projector tbody tr")).to_have_count(64)
    for table in await page.locator("#standings table").all():
        await expect(table).to_be_in_viewport(ratio=0.99)

    await boss.ask("canceltournament 2", f"starttournament knockout games 1 {' '.join(names[:17])}")
    for name in names[:17]:
        await server.login(name)
    await wait(server, PAUSE)
    await browser.open("/tournaments/3?projector")
    await expect(page.locator(".projector tbody tr")).to_have_count(17)
    await expect(page.locator(".bracket")).to_have_count(0)
    await finish(server, min)
    await wait(server, PAUSE)
    await expect(page.locator(".bracket .match")).to_have_count(8 + 4 + 2 + 1)
    await expect(page.locator(".bracket")).to_be_in_viewport(ratio=0.99)
