"""Finding other players, talking to them, and one's own account."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.course.school import School
from tests.harness import PASSWORD
from tests.waiting import until
from tests.web.browser import on_the_shared_loop

pytestmark = on_the_shared_loop


async def test_find_a_player_see_their_rank_say_good_game_and_change_a_password(server, browser):
    page, bob = browser.page, await server.login("Bob")
    await School(server).pool_games("Bob", "+-" * 10)
    await browser.enter("Ann", "/players")
    await browser.follow("Challenge Bob")
    await browser.press("Challenge")
    await bob.expect("Challenge: Ann")
    await bob.ask("accept", "say Have fun", "resign")
    await browser.status("Bob resigns")
    await browser.type("Kibitz", "Good game")
    await bob.expect("Ann.* says: Good game")
    await server.advance(1)
    await bob.ask("say Thanks")
    await page.reload()
    talk = ["Bob says Have fun", "Ann Good game", "Bob says Thanks"]
    await expect(page.locator("#remarks li")).to_have_text(talk)

    await browser.follow("Search")
    await browser.type("Search for a player or a game", "b")
    await browser.follow("Bob")
    await browser.sees(".ratings", "20 games, rank 1")
    await browser.follow("Against you")
    await expect(page.locator(".game-list li")).to_contain_text(["Bob resigns"])

    await browser.follow("Settings")
    await page.get_by_label("Brown").check()
    await browser.type("A handle for Friends", "bob")
    await browser.sees("#notify .rows", "Bob")
    await expect(page.locator("html")).to_have_attribute("data-board", "brown")
    await page.get_by_label("Up to 10 lines").fill("I play the London.\nSorry.")
    await browser.press("Save the notes")
    await browser.sees(".flash", "Your notes are saved")
    assert "1: I play the London.\n 2: Sorry." in await bob.ask("finger Ann")
    await browser.follow("Change password")
    await page.get_by_label("Present password").fill(PASSWORD)
    await page.get_by_label("New password").fill("another")
    await browser.type("The new one again", "another")
    await browser.sees("main", "Your password is changed")


async def test_tells_shouts_channels_messages_and_censoring(server, browser):
    page, bob = browser.page, await server.login("Bob", "+channel 7")
    log = page.locator("#log li")
    await browser.enter("Ann", "/news")
    await bob.ask("shout Anyone for blitz?", "tell Ann <b>Hello</b>", "message Ann See you Friday")
    await expect(page.locator("[data-count=tells], [data-count=messages]")).to_have_text(["1", "1"])
    await browser.open("/chat#Bob")
    await expect(log).to_have_text(["Bob <b>Hello</b>"])
    await browser.type("Say", "Hello yourself")
    await bob.expect("Ann tells you: Hello yourself")
    await browser.follow("Everyone")
    await browser.type("Say", "Me!")
    await bob.expect("Ann shouts: Me!")
    await expect(log).to_have_text(["Bob Anyone for blitz?", "Ann Me!"])

    await browser.type("A channel\N{RIGHT SINGLE QUOTATION MARK}s number", "7")
    await browser.sees("#room", "Channel 7")
    await bob.ask("tell 7 Quiet here")
    await expect(log).to_have_text(["Bob Quiet here"])
    await browser.type("Say", "Very")
    await bob.expect(r"Ann\(7\): Very")
    await page.locator("#rooms").get_by_role("link", name="Bob").click()
    await expect(log).to_have_text(["Bob <b>Hello</b>", "Ann Hello yourself"])
    await browser.press("Censor")
    await browser.sees(".flash", "Bob is on your censor list")
    await expect(log).to_have_text(["Ann Me!"])
    assert "Ann is censoring you" in await bob.ask("tell Ann Why?")
    server.hall.presence.get("Bob").account.admin = True
    await bob.ask("tell Ann Behave")
    await page.locator("#rooms").get_by_role("link", name="Bob").click()
    await page.reload()
    await expect(log).to_have_text(["Ann Hello yourself", "Bob Behave"])
    await browser.press("Stop censoring")
    await browser.sees(".flash", "Bob is off your censor list")
    await browser.sees("#identity", "You are Ann")
    await browser.open("/chat#Nobody")
    await browser.sees("#room", "Nobody")
    await browser.type("Say", "A long thought")
    await browser.sees("#toasts", "No player")
    await expect(page.get_by_label("Say")).to_have_value("A long thought")

    await page.get_by_role("link", name="Messages").click()
    await browser.sees("#messages", "See you Friday")
    await browser.follow("Reply")
    await browser.type("Message", "Not likely")
    await browser.sees(".flash", "left for Bob")
    assert "Not likely" in await bob.ask("messages")
    await browser.press("Delete")
    await browser.sees("main", "You have no messages")
    await bob.ask("message Ann Saturday, then")
    await browser.sees("#messages", "Saturday, then")


async def test_a_message_is_listed_whether_it_comes_before_the_page_connects_or_after(
    server, browser
):
    bob = await server.login("Bob")
    await browser.enter("Ann", "/news")

    async def leave_one_first(route):
        await bob.ask("message Ann Early")
        await route.continue_()

    await browser.page.route("**/pages/messages.js", leave_one_first)
    await browser.open("/messages")
    await browser.sees("#messages", "Early")
    await bob.ask("message Ann Late")
    await browser.sees("#messages", "Late")
    await expect(browser.page.locator("[data-count=messages]")).to_have_text("")


@pytest.mark.parametrize("first_page", ["/news", "/messages"], ids=["present", "arriving"])
async def test_a_message_is_listed_that_comes_while_the_unread_are_counted(
    server, browser, monkeypatch, first_page
):
    bob, store = await server.login("Bob"), server.store.messages
    unread, loaded = store.unread, []

    async def leave_one_after(account):
        found = await unread(account)
        if loaded:
            loaded.clear()
            await bob.ask("message Ann Meanwhile")
        return found

    async def note(route):
        loaded.append(True)
        await route.continue_()

    monkeypatch.setattr(store, "unread", leave_one_after)
    await browser.page.route("**/pages/messages.js", note)
    await browser.enter("Ann", first_page)
    if first_page != "/messages":
        await browser.open("/messages")
    await browser.sees("#messages", "Meanwhile")


async def test_a_slow_list_of_messages_does_not_replace_a_later_one(server, browser):
    page, bob = browser.page, await server.login("Bob")
    await browser.enter("Ann", "/messages")
    delivered = asyncio.Event()

    async def leave_another(route):
        response = await route.fetch()
        await bob.ask("message Ann Second", "tell Ann Done")
        await browser.sees("[data-count=tells]", "1")
        # This takes as long as a second refresh would, if the page had begun one.
        await page.evaluate("fetch('/messages?to=').then((answer) => answer.text())")
        await route.fulfill(response=response)
        delivered.set()

    await page.route("**/messages?part=", leave_another, times=1)
    await bob.ask("message Ann First")
    await until(delivered.is_set)
    await page.evaluate("fetch('/healthz')")
    await expect(page.locator("#messages [dir=auto]")).to_have_text(["Second", "First"])
