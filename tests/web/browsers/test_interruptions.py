"""Games that stop and go on, and connections that fail."""

import re

from playwright.async_api import expect

from tests.tournaments.playing import PAUSE, wait
from tests.waiting import until
from tests.web.browser import on_the_shared_loop

pytestmark = on_the_shared_loop


async def test_every_page_follows_an_adjournment_and_a_restart(server, device, network):
    browser, watcher, bob = await device(network), await device(network), await server.login("Bob")
    await browser.enter("Ann", "/players")
    await browser.play(bob)
    await watcher.open("/games/1")
    await browser.click("e2", "e4")
    await bob.expect("e2-e4")
    await bob.ask("e5", "adjourn")
    await browser.sees("#requests", "Bob proposes to adjourn")
    await browser.press("Accept")
    await watcher.status("adjourned")
    await browser.press("Resume")
    await bob.expect("Challenge: Ann")
    await bob.ask("accept")
    await watcher.status("Ann to move")

    await (await server.login("Boss", admin=True)).ask("shutdown 600")
    await browser.sees("#banners", "The server shuts down in 9:")
    await server.stop()
    await browser.sees("#banners", "Reconnecting")
    await server.start()
    await until(lambda: server.hall.presence.get("Ann"))  # with nobody at the browser
    await watcher.status("It goes on when both players are back")
    await server.login("Bob")
    await browser.status("Your move")
    await browser.click("g1", "f3")
    await watcher.moves("e4 e5 Nf3")


async def test_an_entrant_is_back_after_a_restart_and_sees_the_wait(server, device, network):
    browser, boss = await device(network), await server.login("Boss", admin=True)
    await server.register("Bob")
    await browser.enter("Ann", "/help")
    await boss.ask("starttournament knockout games 1 in 5 Ann Bob")
    await browser.sees("#banners", re.compile("Tournament 1 starts in [45]:"))
    await server.restart()
    await until(lambda: server.hall.presence.get("Ann"))
    await wait(server, 301)
    await browser.sees("#banners", "you play Bob, who is awaited, and forfeits in 4:")
    await server.login("Bob")
    await wait(server, PAUSE)
    await browser.page.wait_for_url("**/games/1")


async def test_no_next_game_is_promised_after_the_last_round(server, browser):
    boss = await server.login("Boss", admin=True)
    await server.login("Bob")
    await server.login("Cyd")
    await browser.enter("Ann", "/help")
    await boss.ask("starttournament swiss games 1 rounds 1 Ann Bob Boss Cyd")
    await browser.sees("#banners", "you play Boss")
    await wait(server, PAUSE)
    await browser.page.wait_for_url("**/games/*")
    await boss.ask("resign")
    await browser.sees("#actions", "Back to the tournament")
    assert await browser.page.locator("#banners").inner_text() == ""


async def test_the_opponent_drops_and_is_back(server, browser):
    bob = await server.login("Bob")
    await browser.enter("Ann", "/help")
    await browser.play(bob)
    await server.drop(bob)
    await browser.sees("#far .wait", "Disconnected 0:")
    await server.login("Bob")
    await expect(browser.page.locator("#remarks li")).to_have_text(["Bob is back."])
    await expect(browser.page.locator("#far .wait")).to_be_hidden()


async def test_a_silent_network_is_noticed_in_seconds_and_loses_no_move(server, device, network):
    browser, bob = await device(network), await server.login("Bob")
    await browser.page.clock.install()
    await browser.enter("Ann", "/help")
    await browser.play(bob)
    await browser.sees("#near .wait", "First move")
    network.go_silent()
    await browser.click("e2", "e4")
    await browser.page.clock.run_for(9000)
    assert "Reconnecting" in await browser.page.locator("#banners").inner_text()
    assert server.hall.games.live[1].record.plies == []
    network.come_back()
    await browser.moves("e4")
    await expect(browser.page.locator("#banners")).to_be_empty()


async def test_ones_own_game_moves_to_a_second_device(server, browser, device):
    phone, bob = await device(), await server.login("Bob")
    await browser.enter("Ann", "/help")
    await browser.play(bob)
    await phone.enter("Ann", "/")
    await phone.follow("Open it")
    await phone.press("Play here")
    await phone.status("Your move")
    await phone.click("d2", "d4")
    await browser.moves("d4")
    await expect(browser.page.get_by_role("button", name="Play here")).to_be_visible()
