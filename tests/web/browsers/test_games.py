"""Games that are played and watched in Chromium."""

from playwright.async_api import expect

from engine import Answer
from ics.app.actions import Actions
from ics.bots.thinker import ThreadThinker
from ics.settings import EngineSettings
from tests.harness import FOOLS_MATE, last_board
from tests.web.browser import on_the_shared_loop

pytestmark = on_the_shared_loop


async def test_a_guest_mates_the_real_babybach_with_the_mouse(unstarted, browser):
    unstarted.thinker = ThreadThinker(EngineSettings(threads=1, hash_mb=1))
    server, page = await unstarted.start(bots=True), browser.page
    await browser.start("BabyBach", fen="r6k/6pp/8/6N1/2Q5/8/8/6K1 w - - 0 1")  # a mate in four
    await browser.click("g5")
    await expect(page.locator("square.move-dest")).to_have_count(6)
    await browser.click("f7")
    await browser.moves("Nf7+ Kg8")

    await page.reload()
    await browser.status("Your move")
    await browser.drag("f7", "h6")
    await expect(page.locator("#moves button")).to_have_count(4)
    if server.hall.games.live[1].position.diagram.san == "Kf8":
        await browser.drag("c4", "f7")
    else:
        await browser.drag("c4", "g8")
        await browser.shows("black.rook", "g8")
        await browser.click("h6", "f7")
    await browser.status("1\N{EN DASH}0 · BabyBach checkmated")
    assert (await server.store.archive.game(1)).outcome.result == "1-0"

    await page.keyboard.press("Home")
    await page.keyboard.press("ArrowRight")
    await expect(page.locator("#fen")).to_have_value("r6k/5Npp/8/8/2Q5/8/8/6K1 b - - 1 1")
    await expect(page.locator("#near .material")).to_have_text("+5 in material")
    await page.keyboard.press("End")
    await page.keyboard.press("ArrowLeft")
    await expect(page.locator("#verdict")).to_have_text("White wins in 1")
    await browser.press("Rematch")
    await page.wait_for_url("**/games/2")
    await expect(page.locator(".orientation-black")).to_have_count(1)


async def test_a_telnet_game_is_watched_live_and_hostile_text_stays_text(server, browser):
    hostile, page = "<img src=x onerror=alert(1)></li><script>alert(2)</script>", browser.page
    first, *rest = FOOLS_MATE.split()
    await browser.open("/")
    await expect(page.get_by_text("Nobody is playing")).to_be_visible()
    ann, bob = await server.start_game(moves=first)
    await browser.shows("white.pawn", "f3")

    await page.locator(".mini").click()
    await browser.moves("f3")
    await bob.ask(rest[0], f"kibitz {hostile}", f"set 1 {hostile}")
    await browser.shows("black.pawn", "e5")
    await expect(page.locator("#remarks li")).to_have_text([f"Bob {hostile}"])
    await expect(page.locator("#near .clock.running")).to_contain_text("2:")
    await page.get_by_label("Kibitz", exact=True).fill("g4 looks strong")
    await page.keyboard.press("Enter")
    await ann.expect("kibitzes: g4 looks strong")
    await server.play(ann, bob, " ".join(rest[1:]))
    await browser.status("Ann checkmated")
    await expect(page.locator("#far .who")).to_have_text("Bob 1500 +162")

    await page.get_by_role("link", name="Bob").click()
    await expect(page.locator("#notes li")).to_have_text([hostile])
    assert await page.locator("main img, main script").count() == 0

    await server.start_game(ann, bob, moves=FOOLS_MATE)
    await expect(page.locator("#curve .curve")).to_have_count(1)  # without a reload
    await browser.press("Switch between light and dark")
    await page.reload()
    await expect(page.locator("html")).to_have_css("color-scheme", "dark")


async def test_a_player_logs_in_and_plays_a_telnet_player(server, browser):
    page, bob = browser.page, await server.login("Bob")
    await browser.enter("Ann", "/rankings")
    await bob.ask("match Ann 5 0 black fen 4k3/1P6/8/8/8/8/6P1/4K2R w K - 0 1")
    await browser.press("Accept")
    await browser.status("Your move")

    await browser.drag("b7", "b8")
    await browser.press("knight")
    await browser.moves("b8=N")
    await browser.click("e1", "h1")  # a premove, to castle
    await expect(page.locator("square.current-premove")).to_have_count(2)
    await bob.ask("Ke7")
    await browser.moves("b8=N Ke7 O-O")
    await browser.press("Take back")
    await bob.expect("take back 1")
    await bob.ask("accept")
    await browser.shows("white.rook", "h1")

    for typed in ("Rh9", "Rh7"):
        await page.get_by_label("Type a move").fill(typed)
        await page.keyboard.press("Enter")
    await expect(page.get_by_text('"Rh9" is not a move.')).to_be_visible()
    await browser.moves("b8=N Ke7 Rh7+")
    await expect(page.locator("#last-move")).to_have_text("White: rook h7, check")
    await expect(page.get_by_role("img", name="White: king e1, rook h7, knight b8")).to_be_visible()
    for source, target, shape in (("e4", "e4", "circle"), ("h7", "e7", "line")):
        await page.mouse.move(*await browser.middle(source))
        await page.mouse.down(button="right")
        await page.mouse.move(*await browser.middle(target))
        await expect(page.locator(f".cg-shapes > g {shape}")).to_have_count(1)
        await page.mouse.up(button="right")
    assert last_board(await bob.ask("draw"))[29] == "Rh7+"
    await browser.press("Decline")
    await bob.expect("declines the draw")

    await browser.press("Flip")
    await expect(page.locator(".orientation-black")).to_have_count(1)
    await expect(page.locator(".cg-shapes > g :is(line, circle)")).to_have_count(2)
    await browser.press("Blindfold")
    await expect(page.locator("cg-board piece:visible")).to_have_count(0)
    await browser.press("Resign")
    await browser.press("Really?")
    await bob.expect("Ann resigns")

    await page.get_by_role("link", name="New game").click()
    await bob.ask("seek 5 0 suicide black")
    await browser.press("Accept")
    await browser.status("Your move")
    await browser.press("Abort")
    await bob.expect("aborted")
    await bob.ask("match Ann suicide black fen 8/1P6/8/3p4/4P3/8/7p/8 w - - 0 1")
    await browser.press("Accept")
    await page.wait_for_url("**/games/3")
    await browser.status("Your move: you must capture")
    await expect(page.locator("square.captor:visible")).to_have_count(1)
    await browser.click("e4", "d5")
    await browser.moves("exd5")
    await bob.ask("h1=R")
    await expect(page.locator("#status")).to_have_text("Your move")
    await expect(page.locator("square.captor:visible")).to_have_count(0)
    await expect(page.locator(".material")).to_have_text(["1 piece left", "2 pieces left"])
    await browser.click("b7", "b8")
    await browser.press("king")
    await browser.moves("exd5 h1=R b8=K")


async def test_every_way_to_find_a_game(house, browser):
    page, bob, elsewhere = browser.page, await house.login("Bob"), await house.login("Ann")
    await browser.log_in("Ann")
    await browser.press("Play here")
    await elsewhere.until_closed()

    for bot, words in (("BestChess", "tries to prove"), ("AntiBach", "plays losing chess")):
        await page.get_by_label(bot).check()
        await expect(page.locator("[data-about]:visible")).to_contain_text(words)

    await page.get_by_label("Anyone").check()
    await browser.press("Post a seek")
    await bob.expect("Ann .* seeking 10 0 rated")
    await browser.press("Cancel")
    await browser.press("Enter the pool")
    await browser.press("Leave")
    await page.get_by_label("A player").check()
    await page.get_by_label("Name").fill("Zed")
    await browser.press("Challenge")
    await expect(page.get_by_role("alert")).to_contain_text('No player named "Zed"')
    await page.get_by_label("Name").fill("bob")
    await browser.press("Challenge")
    await bob.expect("Challenge: Ann")
    await bob.ask("decline")
    await expect(page.get_by_text("Bob declines your challenge.")).to_be_visible()
    assert not (house.hall.pool.entries or house.hall.presence.get("Ann").seeks)

    answers = iter(["b1g1", "e8d8"])
    house.thinker.answer = lambda request: Answer(next(answers), 0, None, 1, 1, (), 0.0)
    await browser.start("ReBach", variant="chess960", fen="4k3/8/8/8/8/8/8/1K4R1 w G - 0 1")
    await browser.press("Hint")
    await expect(page.get_by_text("Hint: O-O")).to_be_visible()
    await browser.click("b1", "g1")
    await browser.moves("O-O Kd8")
    await browser.shows("white.rook", "f1")


async def test_a_position_of_the_analysis_board_is_played_on_against_a_bot(house, browser):
    await browser.open("/analysis?fen=4k3/4p3/8/8/8/8/8/R3K3 b - - 0 1")
    await browser.page.get_by_role("link", name="Play on against a bot").click()
    await browser.press("Play BachChoy")
    await browser.status("Your move")
    await browser.click("e7", "e5")
    await expect(browser.page.locator("#moves button").first).to_have_text("e5")


async def test_one_tap_gives_a_newcomer_a_game_and_the_next_follows_its_result(house, browser):
    await browser.open("/")
    for bot in ("BachChoy", "BabyBach"):
        await browser.follow("Play now")
        await browser.sees("#far .who", bot)
        await browser.sees(".about", "10+5 · Unrated")
        (game,) = house.hall.games.live.values()
        guest = next(player for player in game.players.values() if not player.house)
        Actions(house.running.services, guest).resign()
        await browser.status("resigns")
        await browser.follow("chess-ics")
