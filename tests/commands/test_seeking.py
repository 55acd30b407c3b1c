import re

from ics.core.ratings import Rating
from ics.rules.variants import Category
from ics.settings import BACHS


async def test_a_seek_is_advertised_listed_and_taken(server):
    ann, bob = await server.login("Ann"), await server.login("Bob")
    assert "Your seek has been posted with index 1." in await ann.ask("seek 2 12 w")
    assert 'Ann (----) seeking 2 12 rated blitz [white] ("play 1" to respond)' in await bob.heard()
    assert await bob.ask("sough") == (
        "  1 ---- Ann                 2  12 rated   blitz      [white]     0-9999 \n"
        "1 ads displayed.\nfics% "
    )
    assert "Creating: Ann (----) Bob (----) rated blitz 2 12" in await bob.ask("play 1")
    assert "0 ads displayed." in await bob.ask("sought all")


async def test_equal_seeks_meet_unless_both_want_the_same_colour(server):
    ann, bob = await server.login("Ann"), await server.login("Bob")
    await ann.ask("seek 5 0 b")
    assert "Creating" not in await bob.ask("seek 5 0 b", "seek 5 1")
    assert "Creating: Bob (----) Ann (----)" in await bob.ask("seek 5 0")
    assert list(server.hall.seeks) == []


async def test_a_seek_is_only_for_those_who_may_take_it(server):
    ann, bob, guest = await server.login("Ann"), await server.login("Bob"), await server.guest()
    await ann.ask("seek 1600-2000", "seek 1 0")
    assert "seeking 3 2" not in await bob.heard()
    assert "for ratings 1600-2000, and yours counts as 1500." in await bob.ask("play 1")
    assert "which a guest cannot play" in await guest.ask("play 2")
    assert "0 ads displayed." in await guest.ask("sought")
    await ann.ask("+noplay Bob")
    assert "You are on Ann's noplay list." in await bob.ask("play 2")


async def test_a_manual_seek_is_answered_with_a_challenge(server):
    ann, bob = await server.login("Ann"), await server.login("Bob")
    await ann.ask("set open 0", "seek 5 0 w m")
    assert "Issuing: Bob (----) [black] Ann (----) rated blitz 5 0." in await bob.ask("play ann")
    assert "Creating: Ann" in await ann.ask("accept")


async def test_seeks_are_limited_and_can_be_removed(server):
    ann = await server.login("Ann")
    assert "You can only have 3 active seeks." in await ann.ask(*(f"seek {n}" for n in range(1, 5)))
    assert "2 ads displayed." in await ann.ask("unseek 2", "sought")
    assert "Your seeks have been removed." in await ann.ask("unseek")
    assert "That seek is not available." in await ann.ask("play 1")


async def test_house_seeks_stay_up_and_serve_guests_unrated(house):
    for name in ("Foo", "Bar"):
        guest = await house.guest(name)
        number = re.search(r"(\d+) +\d+ BachChoy\(C\) +3 +2 rated", await guest.ask("sought"))[1]
        assert "Creating unrated blitz match." in await guest.ask(f"play {number}")


async def test_a_seek_waits_for_a_person_and_getgame_prefers_one(house):
    ann, bob, cyd = [await house.login(name) for name in ("Ann", "Bob", "Cyd")]
    assert "Creating" not in await ann.ask("seek 3 2")
    assert "Ann (----)" in re.search("Creating: .*", await bob.ask("getgame"))[0]
    closest = min(BACHS.items(), key=lambda bot: abs(bot[1].rating - 1500))[0]
    assert closest in re.search("Creating: .* blitz 3 2", await cyd.ask("getgame"))[0]


async def pool_game(server, *, enter="211"):
    ann, bob = await server.login("Ann"), await server.login("Bob")
    await ann.ask(enter), await bob.ask(enter)
    await server.advance(10)
    ann_is_white = "Creating: Ann" in await ann.heard()
    await bob.heard()
    return (ann, bob) if ann_is_white else (bob, ann)


async def test_the_pool_is_for_registered_players(server):
    assert "The pool is for registered players." in await (await server.guest()).ask("211")


async def test_two_entrants_are_paired_within_ten_seconds_however_unequal(house):
    ann, bob = await house.login("Ann"), await house.login("Bob")
    house.hall.presence.get("Ann").account.ratings[Category.POOL] = Rating(2900)
    await ann.ask("211"), await bob.ask("211")
    assert "2 players waiting.\nAnn  Bob" in await bob.ask("211 who")
    await house.advance(10)
    assert re.search(r"\((Ann vs. Bob|Bob vs. Ann)\) Creating rated blitz", await ann.heard())


async def test_a_game_takes_one_out_of_the_pool(server):
    white, _ = await pool_game(server)
    await white.ask("resign")
    await server.advance(60)
    assert "You are not in the 211 pool." in await white.ask("211 leave")


async def test_those_who_stay_meet_again_with_the_other_colours(house):
    white, black = await pool_game(house, enter="211 stay")
    await white.ask("resign")
    await house.advance(10)
    assert f"Creating: {black.name} (1662) {white.name} (1338)" in await white.heard()
    await white.ask("211 leave", "resign")
    await house.advance(600)
    assert "Creating" not in await white.heard()


async def test_a_pool_game_has_no_free_abort_and_a_no_show_loses_and_leaves(server):
    white, black = await pool_game(server, enter="211 stay")
    assert "Abort request sent." in await white.ask("abort")
    await server.advance(30)
    heard = await white.heard()
    assert f"{white.name} forfeits on time}} 0-1" in heard and "1500 --> 1338" in heard
    assert "you have left the 211 pool" in heard
    assert f"1 player waiting.\n{black.name}" in await black.ask("211 who")


async def test_leaving_a_pool_game_before_it_begins_loses(unstarted):
    server = await unstarted.start(play={"first_move_seconds": 300})
    white, black = await pool_game(server)
    await server.drop(black)
    await server.advance(60)
    assert f"{black.name} forfeits by disconnection}} 1-0" in await white.heard()


async def test_a_lone_entrant_gets_the_nearest_house_bot_after_a_short_wait(house):
    ann = await house.login("Ann")
    near_jack = house.settings.bots["JackBach"].rating + 20
    house.hall.presence.get("Ann").account.ratings[Category.POOL] = Rating(near_jack)
    await ann.ask("211")
    await house.advance(14)
    assert await ann.heard() == ""
    await house.advance(4)
    assert re.search("Creating: .*JackBach.* rated blitz 3 2", await ann.heard())


async def test_a_place_in_the_pool_lasts_as_long_as_the_game_waits(server):
    white, black = await pool_game(server, enter="211 stay")
    await server.play(white, black, "e4 e5")
    await server.drop(white), await server.drop(black)
    await server.advance(30)
    white = await server.login(white.name)
    await server.advance(30)
    assert f"1 player waiting.\n{white.name}" in await white.ask("211 who")
    assert len(server.hall.pool.entries) == 1
