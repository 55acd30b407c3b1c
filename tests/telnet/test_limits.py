import itertools

import pytest

from ics.app.connections import ConnectionLimiter
from ics.core.account import Account
from ics.errors import UserError
from tests.core.bare import Inbox

REFUSED = "too many commands at once"


async def test_a_flood_is_refused_but_not_a_move_and_the_allowance_comes_back(unstarted):
    server = await unstarted.start(limits={"commands_at_once": 50})
    ann, bob = await server.start_game()
    ann.send(*["say spam"] * 80, "e4")
    heard = await ann.expect("<12>")
    assert 30 < heard.count(REFUSED) < 40
    assert (await bob.expect("<12>")).count("spam") == 80 - heard.count(REFUSED)
    await server.advance(1)
    assert REFUSED not in await ann.ask(*["date"] * 19)


async def test_moves_as_fast_as_they_come_use_up_nothing(unstarted):
    server = await unstarted.start(limits={"commands_at_once": 40})
    ann, bob = await server.login("Ann"), await server.login("Bob")
    for _ in range(15):
        await server.start_game(ann, bob, moves="a3 a6 b3 b6 c3 c6 d3 d6 e3 e6 f3 f6 g3 g6 h3 h6")
        ann.send("resign")
        await ann.expect("resigns")
        await server.advance(0.5)
    assert "Ann has no history" not in await ann.ask("history")


async def test_a_long_reply_counts_as_several_commands(unstarted):
    server = await unstarted.start(limits={"commands_at_once": 40})
    for letters in itertools.product("abcdefghij", repeat=3):  # 1,000 names make about 20 KB
        server.hall.arrivals.arrive(Account("Guest" + "".join(letters)), Inbox())
    ann = await server.login("Ann")
    await server.advance(60)
    ann.send(*["who"] * 21)
    assert (await ann.expect(REFUSED)).count("players displayed") == 20


async def test_whoever_goes_on_flooding_is_disconnected(unstarted):
    server = await unstarted.start(limits={"commands_at_once": 50})
    guest = await server.guest()
    guest.send(*["date"] * 1100)
    assert "You sent too many commands." in await guest.until_closed()
    assert len(server.hall.presence) == 0


async def test_a_full_server_says_so_and_has_room_again_when_someone_leaves(unstarted):
    server = await unstarted.start(limits={"connections": 2, "connections_per_address": 1})
    first, _ = await server.guest(), await server.guest()
    assert "The server is full" in await (await server.connect()).until_closed()
    await server.drop(first)
    assert "Starting FICS session" in (await server.guest()).greeting


@pytest.mark.parametrize(
    ("first", "same", "other"),
    [
        ("192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2"),
        ("2001:db8::1", "2001:db8::2", "2001:db8:1::1"),
    ],
)
def test_one_address_has_only_so_many_connections(first, same, other):
    limiter = ConnectionLimiter(10, most_per_address=1)
    limiter.enter("first", first), limiter.enter("other", other)
    with pytest.raises(UserError, match="Your address has 1 connections already"):
        limiter.enter("same", same)
    limiter.leave("first"), limiter.enter("same", same)
    assert len(limiter) == 2


async def test_one_address_registers_only_so_many_accounts_an_hour(unstarted):
    server = await unstarted.start(limits={"registrations_per_hour": 2})
    register = server.running.services.logins.register
    await register("Ann", "hash", "192.0.2.1"), await register("Bob", "hash", "192.0.2.1")
    with pytest.raises(UserError, match="may register 2 accounts an hour"):
        await register("Cyd", "hash", "192.0.2.1")
    for name in ("Dee", "Eve", "Fay"):
        await register(name, "hash", "127.0.0.1")
    await server.advance(1801)
    assert (await register("Cyd", "hash", "192.0.2.1")).name == "Cyd"


async def test_only_so_many_analyses_wait(unstarted, monkeypatch):
    server = await unstarted.start(limits={"analyses": 1})
    ann, bob = await server.login("Ann", "examine"), await server.login("Bob", "examine")
    answers = []
    monkeypatch.setattr(server.thinker, "start", lambda _, done: answers.append(done))
    ann.send("date", "hint")
    await ann.expect("Server time")
    assert "too many analyses waiting" in await bob.ask("hint")
    answers[0](None)
    await ann.expect("found no move")
    monkeypatch.undo()
    assert "Hint: " in await bob.ask("hint")
