"""Whatever the server counts down, or waits for, reaches the player."""

import re

from playwright.async_api import expect

from tests.waiting import until
from tests.web.browser import on_the_shared_loop

pytestmark = on_the_shared_loop

# Playwright's pages are always in sight, and its Chromium has no speaker and no desktop.
OUT_OF_SIGHT = """
Object.defineProperty(document, "hidden", { get: () => Boolean(localStorage.hidden) });
Object.defineProperty(Notification, "permission", { value: "granted" });
ServiceWorkerRegistration.prototype.showNotification = (text) => notified(text);
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) {
  sounded(this.frequency.value);
  start.call(this, when);
};
localStorage.sound = "on";
"""
START_HERTZ, NOTICE_HERTZ, MOVE_HERTZ, LOW_TIME_HERTZ = 659, 1047, 190, 1175


async def paired(server, browser, game_id):
    await until(lambda: len(server.hall.pool.entries) == 2)
    await server.advance(3)
    await browser.page.wait_for_url(f"**/games/{game_id}")
    await browser.status(re.compile("Your move|to move"))


async def test_a_first_move_is_counted_down_and_a_pool_player_can_go_on(server, browser):
    page, bob = browser.page, await server.login("Bob", "211 stay")
    ann = await browser.enter("Ann", "/play")
    await browser.press("Enter the pool")
    await paired(server, browser, 1)
    white = "#near" if server.hall.games.live[1].record.white.name == "Ann" else "#far"
    await browser.sees(f"{white} .wait", re.compile(r"First move in 0:[0-2]"))
    await expect(page.locator(".wait:visible")).to_have_count(1)
    await bob.ask("resign")

    await browser.press("Next pool game")
    await paired(server, browser, 2)
    await page.get_by_label("Stay in the pool").check()
    await until(lambda: ann in server.hall.pool.entries)
    await bob.ask("resign")
    await browser.sees("#banners", "You stay in the 211 pool")
    await expect(page.locator("#near .clock")).to_be_in_viewport(ratio=0.99)
    await paired(server, browser, 3)
    await page.get_by_label("Stay in the pool").uncheck()
    await until(lambda: ann not in server.hall.pool.entries)


async def test_a_hidden_tab_gets_a_title_a_sound_a_notification_and_the_game(server, device):
    browser, sounds, notes = await device(service_workers="allow"), [], []
    page, bob = browser.page, await server.login("Bob")
    await page.expose_function("sounded", lambda hertz: sounds.append(hertz))
    await page.expose_function("notified", lambda text: notes.append(text))
    await page.add_init_script(OUT_OF_SIGHT)

    async def alerts(title, hertz, note):
        await expect(page).to_have_title(re.compile(title))
        await until(lambda: hertz in sounds and note in notes)
        sounds.clear(), notes.clear()

    await browser.enter("Ann", "/play")
    await browser.press("Enter the pool")
    await browser.follow("Rankings")
    await browser.sees("#banners", "You are in the 211 pool")
    await page.evaluate("navigator.serviceWorker.ready.then(() => (localStorage.hidden = 1))")
    await bob.ask("match Ann")
    await alerts("^Bob challenges you", NOTICE_HERTZ, "Bob challenges you")
    await bob.ask("withdraw", "211")
    await paired(server, browser, 1)
    await alerts("^(Your move|Playing) · ", START_HERTZ, "Your game has begun")

    await bob.ask("resign")
    await browser.status("Bob resigns")
    await bob.ask("match Ann 1 0 white")
    await browser.press("Accept")
    await page.wait_for_url("**/games/2")
    await browser.status("Bob to move")
    await browser.follow("Rankings")
    await browser.sees("#banners", "Your game is going on")
    sounds.clear()
    await bob.ask("e4")
    await alerts("^Your move · Rankings", NOTICE_HERTZ, "Your move against Bob")
    await browser.sees("#banners", re.compile(r"Your move against Bob\. 0:[0-2]"))

    await browser.follow("Back to it")
    await browser.status("Your move")
    await browser.type("Type a move", "e5")
    await browser.moves("e4 e5")
    await bob.ask("Nf3")
    await alerts("^Your move", MOVE_HERTZ, "Your move: Nf3 was played")
    await server.advance(45)
    await bob.ask("moretime 1")  # which shows the clocks afresh
    await alerts("^Your move", LOW_TIME_HERTZ, "Your time is low")
