"""Forms, buttons and keys do what one would expect."""

from playwright.async_api import expect

from tests.harness import FOOLS_MATE, PASSWORD
from tests.web.browser import on_the_shared_loop

pytestmark = on_the_shared_loop


async def test_rated_stays_off_and_refusals_name_what_the_page_has(server, browser):
    page = browser.page
    await server.register("Bob")
    await browser.enter("Ann", "/play?opponent=Bob")
    await page.get_by_label("Rated").uncheck()
    await page.get_by_label("Untimed").check()
    await page.get_by_label("5+3").check()
    await expect(page.get_by_label("Rated")).to_be_enabled()
    await expect(page.get_by_label("Rated")).not_to_be_checked()

    for name, text in (
        ("Ann", "You can't match yourself. The analysis board lets you move both sides."),
        ("bob ", "Bob is not logged in. Leave a message."),
    ):
        await page.get_by_label("Name").fill(name)
        await browser.press("Challenge")
        await expect(page.get_by_role("alert")).to_have_text(text)
    await browser.follow("Leave a message.")
    await expect(page.get_by_label("To", exact=True)).to_have_value("Bob")


async def test_a_double_click_counts_once_and_logging_out_of_a_game_asks(server, browser):
    page, bob, posts = browser.page, await server.login("Bob"), []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    await browser.open("/register?next=/play")
    await page.get_by_label("Handle").fill("Ann")
    for box in await page.locator("[type=password]").all():
        await box.fill(PASSWORD)
    # From inside the page, since Playwright would wait for the first click's navigation.
    await page.get_by_role("button", name="Register").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 30) }"
    )
    await browser.sees("#identity", "You are Ann")
    assert len(posts) == 1

    await page.get_by_role("button", name="Post a seek").dblclick()
    await browser.press("Post a seek")
    await browser.press("Enter the pool")
    await browser.press("Leave")  # by which time the server has had them all
    assert len(server.hall.presence.get("Ann").seeks) == 1

    await browser.play(bob)
    await browser.click("e2", "e4")
    await bob.expect("e2-e4")
    await bob.ask("e5")
    await page.get_by_role("button", name="Resign").dblclick()
    await expect(page.get_by_role("button", name="Really?")).to_be_enabled()
    browser.agrees = False
    await browser.press("Log out")
    assert "rated game goes on without you" in browser.questions.pop()
    await browser.click("g1", "f3")
    await browser.moves("e4 e5 Nf3")
    await expect(page.get_by_role("button", name="Resign")).to_be_visible()


async def test_keys_work_a_link_outlasts_the_login_and_nothing_is_offered_in_vain(
    unstarted, browser
):
    server, page = await unstarted.start(server={"registration": False}), browser.page
    _, bob = await server.start_game(moves=FOOLS_MATE)
    await browser.open("/games/1")
    await page.get_by_label("FEN").click()
    await browser.click("d4")
    await page.keyboard.press("ArrowLeft")
    await expect(page.locator("#moves [aria-current]")).to_have_text("g4")
    await page.keyboard.press("Shift+F")
    await expect(page.locator(".orientation-black")).to_have_count(1)

    await browser.open("/register")
    await browser.sees("main", "accounts are made by its administrators")
    await expect(page.locator("main input")).to_have_count(0)

    await bob.ask("seek 5 0 rated")
    await browser.open("/play?opponent=Bob")
    await expect(page.locator("#seeks :is(.button, button)")).to_have_text(["Log in"])
    await page.get_by_role("banner").get_by_role("link", name="Log in").click()
    await server.register("Cyd")
    await page.get_by_label("Handle").fill("Cyd")
    await browser.type("Password", "mistyped")
    await browser.was_refused(403)
    await browser.sees("[role=alert]", "not the password")
    await page.wait_for_load_state()
    await browser.type("Password", PASSWORD)
    await expect(page.get_by_label("Name")).to_have_value("Bob")
    await expect(page.locator("#seeks :is(.button, button)")).to_have_text(["Accept"])
    await page.go_back()  # to the form, and not to the browser's warning of a second POST
    await browser.sees("h1", "Log in")
