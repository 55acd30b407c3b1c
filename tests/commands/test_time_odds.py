import pytest

from tests.harness import last_board
from tests.store.postgres import on_both


def clocks(heard):
    """The reader's minutes and increment, and then what White and Black have left."""
    board = last_board(heard)
    return [int(board[field]) for field in (20, 21, 24, 25)]


@pytest.mark.parametrize(("color", "left"), [("w", [60_000, 600_000]), ("b", [600_000, 60_000])])
async def test_each_is_shown_and_given_their_own_clock_whatever_the_colours(server, color, left):
    ann = await server.login("Ann")
    bob = await server.login("Bob", "iset ms 1", "iset pendinfo 1", "style 12")
    issued = await ann.ask(f"match Bob 1 0 10 5 rated {color}")
    assert "unrated, since it has time odds" in issued and " 1 0.\n" in issued
    heard = await bob.heard()
    assert " 10 5.\n" in heard and "\nTime odds: Ann has 1 0, and Bob has 10 5.\n" in heard
    assert heard.endswith(" 10 5\nfics% ")
    assert clocks(await bob.ask("accept")) == [10, 5, *left]
    assert clocks(await ann.heard()) == [1, 0, *left]


@on_both
async def test_the_odds_outlast_a_takeback_a_restart_and_an_adjournment(server):
    ann, bob = await server.start_game(terms="1 0 10 5", moves="e4")
    await ann.ask("takeback")
    assert clocks(await bob.ask("accept")) == [10, 5, 60_000, 600_000]
    await server.play(ann, bob, "e4 e5 d4")
    await server.restart()
    ann, bob = await server.login("Ann"), await server.login("Bob")
    assert clocks(await bob.ask("d5")) == [10, 5, 60_000, 605_000]
    await ann.ask("adjourn"), await bob.ask("adjourn")
    await server.restart()
    ann, bob = await server.login("Ann"), await server.login("Bob")
    assert "Time odds: Bob has 10 5, and Ann has 1 0." in await bob.ask("resume")
    await ann.ask("match Bob")
    assert clocks(await server.play(ann, bob, "c4 c5")) == [10, 5, 60_000, 610_000]
    await server.advance(61)
    assert "Ann forfeits on time" in await bob.heard()
    pgn = await ann.ask("pgn")
    assert '[WhiteTimeControl "60+0"]\n[BlackTimeControl "600+5"]' in pgn and "[TimeC" not in pgn
    assert clocks(await ann.ask("examine -1"))[2:] == [60_000, 600_000]


async def test_a_rematch_or_a_mirrored_challenge_keeps_each_players_clock(server):
    ann, bob = await server.start_game(terms="1 0 10 5", moves="e4 e5")
    await bob.ask("resign", "rematch")
    assert clocks(await ann.ask("rematch")) == [1, 0, 600_000, 60_000]
    await bob.ask("abort", "match Ann 10 5 1 0")
    assert "Creating" not in await ann.ask("match Bob 10 5 1 0")
    assert clocks(await bob.ask("match Ann 1 0 10 5"))[:2] == [1, 0]


async def test_what_is_not_time_odds(server):
    ann, _ = await server.login("Ann"), await server.login("Bob")
    assert ") rated blitz 5 0." in await ann.ask("match Bob 5 0 5 0")
    for typed in ("seek 5 0 1 0", "match Bob 0 0 5 0", "match Bob 5 0 0 0"):
        assert "Time odds are for a challenge, and give both" in await ann.ask(typed)
    assert "at most 300 minutes" in await ann.ask("match Bob 5 0 301 0")


async def test_the_pages_and_the_api_have_both_clocks(server, web):
    await server.start_game(terms="1 0 10 5")
    shown = await (await web.tab("game=1")).next("game")
    assert shown["caption"] == "1+0 vs. 10+5 · Unrated"
    assert shown["clocks"] == shown["initialClocks"] == {"white": 60_000, "black": 600_000}
    state = (await web.api("/games/1"))["gameState"]
    assert (state["minutes"], state["blackClock"]) == (1, {"minutes": 10, "increment": 5})
