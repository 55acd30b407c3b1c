import re

from ics.core.ratings import Rating
from ics.rules.variants import Category
from tests.harness import boards, last_board


async def test_games_lists_each_game_and_can_be_narrowed(server):
    ann, _ = await server.start_game(terms="2 12", moves="e4 d5 exd5")
    await server.start_game("Cyd", await server.guest("Foo"), "1 0")
    dee = await server.login("Dee", "examine")
    assert await dee.ask("games") == (
        "  1 ---- Ann         ---- Bob        [ br  2  12]   2:12 -  2:00 (39-38) B:  2\n"
        "  2 ---- Cyd         ++++ Foo        [ lu  1   0]   1:00 -  1:00 (39-39) W:  1\n"
        "  3 (Exam.    0 Dee            0 Dee       ) [ uu  0   0] W:  1\n"
        "\n  3 games displayed.\nfics% "
    )
    for which in ("2", "fo", "/lu"):
        heard = await ann.ask(f"game {which}")
        assert "Cyd" in heard and "1 games displayed." in heard


async def test_observe_by_itself_turns_observing_off(server):
    ann, bob = await server.start_game()
    cyd = await server.login("Cyd")
    heard = await cyd.ask("obs bob")
    assert heard.startswith(
        "You are now observing game 1.\nGame 1: Ann (----) Bob (----) rated blitz 3 2\n\n<12> "
    )
    await ann.ask("e4")
    assert last_board(await cyd.heard())[19] == "0"
    assert "already observing" in await cyd.ask("observe 1")
    assert "Observing 1 [Ann vs. Bob]: Cyd (1 user)" in await ann.ask("allob 1")
    assert "Removing game 1 from observation list." in await cyd.ask("observe")
    await bob.ask("e5")
    assert await cyd.heard() == ""
    assert "No one is observing game 1." in await ann.ask("allobservers 1")


async def test_what_cannot_be_observed(server):
    ann, _ = await server.start_game()
    await server.login("Cyd")
    assert "There is no such game." in await ann.ask("observe 7")
    assert "Cyd is not playing a game." in await ann.ask("observe cyd")
    assert "your own" in await ann.ask("observe 1")


async def test_follow_goes_from_game_to_game_and_by_itself_stops(server):
    ann, bob = await server.start_game()
    cyd = await server.login("Cyd")
    assert "You are now observing game 1." in await cyd.ask("follow ann")
    await ann.ask("resign")
    await server.start_game(bob, ann)
    assert "Game 1: Bob (1662) Ann (1338) rated blitz 3 2" in await cyd.heard()
    assert "You will not follow any player's games." in await cyd.ask("follow")
    await ann.ask("resign")
    await server.start_game(ann, bob)
    assert "now observing" not in await cyd.heard()


async def test_the_primary_game_is_the_one_that_commands_mean(server):
    await server.start_game("Ann", "Bob", moves="e4")
    await server.start_game("Cyd", "Dee", moves="d4")
    eve = await server.login("Eve", "style 12", "observe 1", "observe 2")
    assert "Movelist for game 1:" in await eve.ask("moves")
    assert "Your primary game is game 2." in await eve.ask("primary dee")
    assert "1.  d4      (0:00)\n      {Still in progress} *" in await eve.ask("moves")
    await eve.ask("unobserve 2")
    assert last_board(await eve.ask("refresh"))[16:20:3] == ["1", "0"]
    assert last_board(await eve.ask("refresh 2"))[16:20:3] == ["2", "-3"]


async def test_starting_a_game_ends_observing_unless_told_not_to(server):
    ann, _ = await server.start_game()
    cyd = await server.login("Cyd", "style 12", "observe 1")
    dee = await server.login("Dee", "style 12", "observe 1", "set unobserve 3")
    await server.start_game(cyd, dee)
    await ann.ask("e4")
    assert (len(boards(await cyd.heard())), len(boards(await dee.heard()))) == (0, 1)


async def test_flip_turns_the_board_round(server):
    ann, bob = await server.start_game()
    assert [last_board(await player.ask("flip"))[30] for player in (ann, bob)] == ["1", "0"]


async def test_a_star_observes_the_highest_rated_game(server):
    ann, bob = await server.start_game(terms="1 0")
    await ann.ask("resign")
    await server.start_game("Cyd", "Dee"), await server.start_game(ann, bob, "1 0")
    eve = await server.login("Eve")
    assert "now observing game 2." in await eve.ask("o *")
    assert "There is no such game" in await eve.ask("o /l")
    assert "now observing game 1." in await eve.ask("o /b")


async def test_following_the_strongest_goes_on_to_the_next_best_of_that_type(server):
    watcher = await server.guest()
    assert "following strongest players' games" in await watcher.ask("follow /b")
    await server.start_game("Gus", "Hal", "20 0")
    assert "observing" not in await watcher.heard()
    ann, _ = await server.start_game("Ann", "Bob")
    assert "You are now observing game 2." in await watcher.heard()
    await server.start_game("Cyd", "Dee")
    eve = await server.login("Eve")
    server.hall.presence.get("Eve").account.ratings[Category.BLITZ] = Rating(2000)
    await server.start_game(eve, "Fay")
    assert "observing" not in await watcher.heard()
    await ann.ask("abort")
    assert re.findall(r"now observing game (\d)", await watcher.heard()) == ["4"]
    assert "You will not follow" in await watcher.ask("unfollow Eve")
    await eve.ask("abort")
    assert "now observing" not in await watcher.heard()
    assert "now observing game 1" in await watcher.ask("follow /sz")
    assert "No game of that type" in await watcher.ask("follow /B")


async def test_ginfo_and_long_moves(server):
    ann, _ = await server.start_game(moves="e4 e5 Nf3 Nc6 Bc4 Nf6 O-O")
    await server.advance(5)
    assert await (await server.guest()).ask("ginfo ann") == (
        "Game 1: Game information.\n\n  Ann (----) Bob (----) rated blitz 3 2\n"
        "  Started Fri Dec 25, 05:10 UTC 2026. Its id is 1.\n"
        "  White has 3:06, and Black 2:59. The clock is running.\n"
        "  7 half moves made, and Black is to move.\n  0 half moves towards the 100 that draw.\n"
        "  0 observers.\nfics% "
    )
    listed = re.findall(r"(\S+) +\(0:", await ann.ask("moves l"))
    assert listed == ["e2e4", "e7e5", "g1f3", "b8c6", "f1c4", "g8f6", "o-o"]
