import re

import pytest

from ics.core.ratings import Rating
from ics.rules.variants import Category
from ics.store import rows, tables
from tests.store.postgres import on_both


async def test_who_shows_ratings_states_and_titles(server):
    await server.start_game("Ann", "Bob")
    await server.login("Cyd", "set open 0", admin=True)
    await server.login("Dee", "examine", computer=True)
    foo = await server.guest("Foo")
    server.hall.presence.get("Bob").account.ratings[Category.BLITZ] = Rating(1480)
    assert await foo.ask("who") == (
        "1480^Bob     ----^Ann     ----:Cyd(*)  ----#Dee(C)  ++++ Foo(U)\n\n"
        " 5 players displayed (of 5). (*) indicates system administrator.\nfics% "
    )
    assert "----#Dee(C)\n\n 1 players displayed (of 5)" in await foo.ask("who aR")
    assert '"q" is not a flag.' in await foo.ask("who q")


async def test_finger_shows_ratings_record_and_notes(server):
    ann, bob = await server.start_game()
    await bob.ask("resign")
    await ann.ask("set 1 first", "set 5 second", "set 0 top", "set 2 new first")
    await server.advance(300)
    assert await bob.ask("f an") == (
        "Finger of Ann:\n\nOn for: 5 mins   Idle: 5 mins\n\n"
        "          rating     RD      win    loss    draw   total   best\n"
        "Blitz      1662    290.3       1       0       0       1\n\n"
        "Timeseal 1 : Off\n\n 1: top\n 2: new first\n 3: second\nfics% "
    )
    await ann.ask("set 1")
    await server.restart()
    heard = await (await server.guest()).ask("finger an")
    assert "Last disconnected: Fri Dec 25, 05:15 UTC 2026" in heard
    assert heard.endswith(" 1: new first\n 2: second\nfics% ")


async def test_a_name_is_completed_or_suggested(server):
    for name in ("Alice", "Alicia", "Bob", "Bobby"):
        await server.register(name)
    guest = await server.guest()
    assert "Finger of Bob:\n\nBob has never connected." in await guest.ask("finger BOB")
    assert '"ali" could be any of: Alice, Alicia' in await guest.ask("finger ali")
    assert 'Did you mean "Alice"?' in await guest.ask("finger alcie")
    assert "-- Matches: 2 players --\nAlice   Alicia" in await guest.ask("handles a")
    assert "No registered handle" in await guest.ask("handles %")


async def test_assess_foretells_the_adjustment(server):
    ann, bob = await server.start_game()
    heard = await ann.ask("assess")
    assert re.search(r"Win: +\+162 +\+162\n +Draw: +\+0 +\+0\n +Loss: +-162 +-162\n", heard)
    assert "1500 --> 1338" in await bob.ask("resign")
    assert "(1500, 350.0)" in await ann.ask("assess ann bob /l")


async def rate(server, name, value, rd=60.0, games=20, **flags):
    rating = Rating(value, rd, wins=games, played_at=server.clock.wall())
    row = rows.rating_row(await server.register(name, **flags), Category.POOL, rating)
    async with server.store.database.write() as connection:
        await connection.execute(tables.ratings.insert(), row)


def places(text):
    return re.findall(r"(\d+)\. (\w+) +(\d+)", text)


async def test_an_empty_list_says_why_and_who_is_closest(server):
    guest = await server.guest()
    assert "No rated game has been played" in await guest.ask("best")
    assert "Horde: nobody has the 20 rated games to be listed. None" in await guest.ask(
        "best horde"
    )
    await rate(server, "Ann", 1900, games=3)
    await rate(server, "Bob", 1400, games=19)
    lists = await guest.ask("best")
    assert "Closest: Bob (19), Ann (3)." in lists and "Blitz" not in lists
    assert "211: Bob has played 19 of the 20" in await guest.ask("rank bob")


async def test_ties_go_to_the_lower_rd_and_then_the_handle(server):
    await rate(server, "Zed", 1600.2, rd=50)
    await rate(server, "bob", 1600.4, rd=70, computer=True)
    await rate(server, "Cyd", 1599.8, rd=70)
    await rate(server, "Top", 1700)
    await rate(server, "New", 2400, games=19)
    guest = await server.guest()
    assert [name for _, name, _ in places(await guest.ask("best"))] == ["Top", "Zed", "bob", "Cyd"]
    assert [name for _, name, _ in places(await guest.ask("hbest 211"))] == ["Top", "Zed", "Cyd"]
    assert places(await guest.ask("cbest")) == [("1", "bob", "1600")]
    assert '"blits" is not a category.' in await guest.ask("best blits")


async def test_rank_shows_the_places_around_a_player(server):
    for n in range(26):
        await rate(server, f"Player{chr(65 + n)}", 2000 - n)
    guest = await server.guest()
    assert len(places(await guest.ask("best"))) == 20
    around = places(await guest.ask("rank playerx"))
    assert (around[0], around[-1]) == (("19", "PlayerS", "1982"), ("26", "PlayerZ", "1975"))
    assert places(await guest.ask("rank 2 211"))[-1][0] == "7"


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("", "Dee Bob Ann Cyd Abe"),
        ("A", "Abe Ann Bob Cyd Dee"),
        ("s", "Cyd Ann Bob Dee Abe"),
        ("r", "Dee Ann Cyd"),
        ("RA t", "Ann Bob Cyd Dee"),
        ("1", "Dee Bob"),
        ("23", "Ann Cyd"),
        ("3", "Abe"),
        ("A 12", "Abe Ann Bob"),
        ("vR", "Dee Bob Ann Cyd"),
        ("nU", "Abe"),
    ],
)
async def test_who_picks_and_orders_by_its_flags(server, flags, names):
    for name, category, value in [
        ("Ann", Category.BLITZ, 1400),
        ("Bob", Category.BLITZ, 1600),
        ("Cyd", Category.STANDARD, 1200),
        ("Dee", Category.BLITZ, 1800),
    ]:
        await server.login(name, f"set rated {name != 'Bob'}")
        server.hall.presence.get(name).account.ratings[category] = Rating(value)
    heard = await (await server.guest("Abe")).ask(f"who {flags}")
    assert re.findall(r"\b(?:Abe|Ann|Bob|Cyd|Dee)\b", heard) == names.split()


async def test_who_has_a_table_and_a_list_of_records(server):
    ann, bob = await server.start_game()
    await bob.ask("resign", "set open 0", "set rated 0")
    await server.start_game(ann, await server.guest("Foo"), "0 0")
    await server.advance(3720)
    assert (await bob.ask("who v")).splitlines()[1:8] == [
        " |       User                     Standard  Blitz  Lightning  On for  Idle  |",
        " +--------------------------------------------------------------------------+",
        " |  1    Ann                          ----   1662       ----    1:02  1:02  |",
        " |    Xu Bob                          ----   1338       ----    1:02        |",
        " |  1  U Foo(U)                       ++++   ++++       ++++    1:02  1:02  |",
        " |                                                                          |",
        " |    3 Players Displayed                                                   |",
    ]
    assert re.search(r"Blitz +win +loss +draw\nAnn +1662 +1 +0 +0\n", await bob.ask("who n"))
    assert "There is no bughouse rating here." in await bob.ask("who B")


async def test_rank_takes_a_range_of_places(server):
    for value, name in enumerate(("Ann", "Bob", "Cyd", "Dee"), 1500):
        await rate(server, name, value)
    guest = await server.guest()
    assert places(await guest.ask("rank 2-3")) == [("2", "Cyd", "1502"), ("3", "Bob", "1501")]
    assert len(places(await guest.ask("rank 1-10 211"))) == 4
    assert "Blitz: the list has no place 1.\nStandard:" in await guest.ask("rank 1-10 sb")
    for span in ("3-2", "0-5", "1-101"):
        assert "for up to 100 places" in await guest.ask(f"rank {span}")


async def test_a_program_gets_top_lists_in_columns_of_25(server):
    await rate(server, "Ann", 1900)
    await rate(server, "Abcdefghijklmnopq", 1800)
    guest = await server.guest()
    heading, blank, *rows, _ = (await guest.ask("hbest lbsxBzLSw2")).split("\n")
    assert heading.split() == [
        *("Blitz", "Standard", "Lightning", "Wild", "Suicide"),
        *("Crazyhouse", "Atomic", "Losers", "211"),
    ]
    assert [blank, *(row[200:] for row in rows)] == [
        "",
        " 1. Ann             1900",
        "Abcdefghijklmnopq   1800",
    ]
    assert "Blitz: nobody has" in await guest.ask("style 1", "hbest bs")


@on_both
async def test_logons_keeps_the_last_ten_across_a_restart(server):
    for _ in range(6):
        await server.drop(await server.login("Ann"))
        await server.advance(60)
    await server.restart()
    await server.register("Bob")
    guest = await server.guest()
    rows = re.findall(r"05:(\d\d) UTC 2026: Ann +(\w+)\n", await guest.ask("logons ann"))
    assert rows == [(str(n), what) for n in range(11, 16) for what in ("login", "logout")]
    assert "No login of Bob is on record." in await guest.ask("logons bob")


async def test_znotify_and_the_computer_list_show_who_is_here(server):
    await server.register("Away", computer=True)
    ann = await server.login("Ann", "+notify Away")
    assert (await ann.ask("znotify")).count("No one") == 2
    await server.login("Bob", computer=True), await server.login("Cyd", "+notify Ann")
    await ann.ask("+notify Bob")
    assert await ann.ask("znotl") == (
        "Present company on your notify list:\n   Bob(C)\n"
        "The following players have you on their notify list:\n   Cyd\nfics% "
    )
    assert await ann.ask("=computer") == "-- computer list: 1 names --\nBob\nfics% "
    assert "Record for Ann vs. Bob:" in await ann.ask("oldpstat Bob")
