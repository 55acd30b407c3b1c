"""Dropped connections, adjournments and server stops."""

import shutil

from tests.harness import TestServer, boards, last_board

CONTINUING = "{Game 1 (Ann vs. Bob) Continuing rated blitz match.}\n\n<12> "


async def test_a_player_who_reconnects_gets_the_board_back_ten_seconds_poorer(server):
    ann, bob = await server.start_game(moves="e4 e5")
    await server.drop(bob)
    assert "Bob has disconnected, and has 60 seconds to come back." in await ann.ask("Nf3")
    await server.advance(10)
    bob = await server.login("Bob")
    assert CONTINUING in bob.greeting
    (board,) = boards(bob.greeting)
    assert (board[19], board[25], board[29]) == ("1", "170000", "Nf3")
    await server.advance(100)
    assert last_board(await bob.ask("Nc6"))[29] == "Nc6"


async def test_a_client_that_never_asks_for_style_12_gets_its_game_after_two_seconds(server):
    ann, bob = await server.start_game(moves="e4 e5")
    await server.drop(bob)
    bob = await server.login("Bob", "date")
    await ann.ask("Nf3")
    await server.advance(1.9)
    assert await bob.heard() == ""
    await server.advance(0.1)
    assert "Continuing rated blitz match." in await bob.heard()


async def test_staying_away_for_a_minute_loses(server):
    ann, bob = await server.start_game(moves="e4 e5 Nf3")
    await bob.ask("Nc6")
    bob.send("quit")
    assert "You have 60 seconds to come back.\nLogging you out.\n" in await bob.until_closed()
    await server.advance(59.9)
    assert "{Game" not in await ann.heard()
    await server.advance(0.1)
    assert "Bob forfeits by disconnection} 1-0\nBlitz rating adjustment" in await ann.heard()
    bob = await server.login("Bob")
    assert "Continuing" not in bob.greeting and " 1338 " in await bob.ask("finger")


async def test_a_flag_falls_while_its_owner_is_away(server):
    ann, bob = await server.start_game(terms="0 1", moves="e4 e5 Nf3")
    await server.drop(bob)
    await server.advance(10)
    assert "Bob forfeits on time} 1-0" in await ann.heard()
    await server.advance(60)
    assert await ann.heard() == ""


async def test_a_guest_gets_no_grace(server):
    ann, guest = await server.start_game("Ann", await server.guest("Foo"), moves="e4 e5")
    await server.drop(guest)
    assert "Foo forfeits by disconnection} 1-0" in await ann.heard()


async def test_leaving_before_both_have_moved_aborts(server):
    ann, bob = await server.start_game(terms="0 0", moves="e4")
    await server.drop(bob)
    await server.advance(60)
    assert "Bob lost connection and too few moves; game aborted} *" in await ann.heard()


async def test_a_second_login_takes_over_the_game(server):
    ann, old = await server.start_game(moves="e4")
    new = await server.login("Bob")
    assert "**** Bob has arrived - you can't both be logged in. ****" in await old.until_closed()
    assert CONTINUING in new.greeting
    await new.ask("e5")
    await server.advance(100)
    assert "{Game" not in await ann.heard()


async def test_a_server_stop_costs_no_time_and_the_game_resumes_by_itself(server):
    ann, bob = await server.start_game(moves="e4 e5")
    await server.advance(5)
    await ann.ask("Nf3")
    await server.advance(40)
    await server.restart()
    assert "Game adjourned by server shutdown} *" in await bob.until_closed()

    ann = await server.login("Ann")
    assert "You have 1 stored game." in ann.greeting and "Creating" not in ann.greeting
    await server.advance(500)
    bob = await server.login("Bob")
    for heard in (bob.greeting, await ann.heard()):
        assert CONTINUING in heard
        assert last_board(heard)[24:26] == ["177000", "180000"]
    assert "Bob resigns} 1-0" in await bob.ask("Nc6", "resign")
    assert "2.  Nf3     (0:05.000)      Nc6" in await bob.ask("smoves -1")


async def test_a_crash_leaves_what_a_clean_stop_would(server, tmp_path):
    await server.start_game(moves="e4 e5 Nf3")
    await server.start_game("Cyd", await server.guest(), moves="d4 d5")
    await server.settle()
    shutil.copytree(server.folder, tmp_path / "crashed")

    after = await TestServer(tmp_path / "crashed").start()
    try:
        cyd, _, bob = [await after.login(name) for name in ("Cyd", "Ann", "Bob")]
        assert CONTINUING in bob.greeting and last_board(bob.greeting)[29] == "Nf3"
        assert "Cyd has no adjourned games." in await cyd.ask("stored")
        assert (await after.store.archive.game(2)).outcome.ending == "shutdown_abort"
    finally:
        await after.close()


async def test_interrupted_games_resume_oldest_first_and_ahead_of_the_pool(server):
    await server.start_game("Ann", "Bob", moves="e4 e5")
    await server.restart()
    await server.start_game("Ann", "Cyd", moves="d4 d5")
    await server.restart()
    bob, cyd, dee = [await server.login(name) for name in ("Bob", "Cyd", "Dee")]
    await dee.ask("211")
    ann = await server.login("Ann", "211 stay", "style 12")
    assert "(Ann vs. Bob) Continuing" in ann.greeting
    await bob.ask("resign")
    assert "(Ann vs. Cyd) Continuing" in await ann.heard()
    await cyd.ask("resign")
    await server.advance(3)
    assert "Creating rated blitz match" in await dee.heard()


async def test_an_adjourned_game_waits_for_resume(server):
    ann, bob = await server.start_game(moves="e4 e5")
    await server.advance(7)
    await ann.ask("adjourn")
    assert "Game adjourned by mutual agreement} *" in await bob.ask("adjourn")
    await server.restart()
    ann, bob = await server.login("Ann"), await server.login("Bob")
    await server.advance(10)
    assert await ann.ask("stored") == (
        "Stored games for Ann:\n"
        "    C Opponent       On Type          Str  M    ECO Date\n"
        " 1: W Bob            Y [ br  3   2] 39-39 W2   C20 Fri Dec 25, 05:10 UTC 2026\nfics% "
    )
    assert "{Game adjourned by mutual agreement} *" in await ann.ask("smoves Ann Bob")
    await ann.ask("resume")
    assert "rated blitz 3 2 (adjourned)." in await bob.heard()
    heard = await bob.ask("match Ann")
    assert CONTINUING in heard and last_board(heard)[24:26] == ["173000", "180000"]
    assert "Ann has no adjourned games." in await ann.ask("stored")


async def test_a_stored_game_can_be_resigned_while_the_opponent_is_away(server):
    ann, bob = await server.start_game(moves="e4 e5")
    await ann.ask("adjourn"), await bob.ask("accept")
    await server.drop(bob)
    assert "You have resigned the game." in await ann.ask("resign bob")
    await server.restart()
    bob = await server.login("Bob")
    assert " 1: + 1500 B 1500 Ann" in await bob.ask("history")
    assert " 1662 " in await bob.ask("finger")


async def test_a_challenge_to_resume_lapses_if_the_game_has_been_decided(server):
    ann, bob = await server.start_game(moves="e4 e5")
    await ann.ask("adjourn"), await bob.ask("accept")
    await ann.ask("resume", "resign Bob")
    heard = await bob.ask("accept")
    assert "That game is no longer stored" in heard and "Continuing" not in heard


async def test_a_game_with_a_guest_cannot_be_adjourned(server):
    ann, _ = await server.start_game("Ann", await server.guest(), moves="e4 e5")
    assert "A game with a guest cannot be adjourned." in await ann.ask("adjourn")


async def test_the_board_comes_again_when_milliseconds_are_asked_for_after_it(server):
    ann, _ = await server.start_game(moves="e4 e5")
    await server.drop(ann)
    ann = await server.login("Ann", "set style 12", "set interface FCC", "iset ms 1", "iset ms 1")
    assert [board[28] for board in boards(ann.greeting)] == ["(0:00)", "(0:00.000)"]
    assert last_board(ann.greeting)[19] == "1"
