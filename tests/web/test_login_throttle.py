"""One throttle stands behind the form and the telnet prompt."""

import asyncio
import contextlib

import pytest

from ics.app import logins
from ics.app.logins import FREE_FAILURES, PAUSE_MS, SHORTEST_PAUSE_MS
from ics.client.connection import Credentials, ServerBusy, ServerConnection
from tests.harness import PASSWORD, PATIENCE


@pytest.fixture(autouse=True)
def checked(monkeypatch):
    """The passwords that have been looked at. No hash is computed, so that nothing else waits."""

    async def matches(password, hashed):
        seen.append(password)
        return password == PASSWORD

    seen = []
    monkeypatch.setattr(logins, "password_matches", matches)
    return seen


async def attempt(server, password, name="Ann", address="127.0.0.1"):
    login = await server.store.accounts.login(name)
    try:
        return (await server.running.services.logins.check(login, password, address)).name
    except logins.UserError as refusal:
        return str(refusal)


async def until_queued(server, count):
    attempts = server.running.services.logins._attempts
    async with asyncio.timeout(PATIENCE):
        while sum(each.queued for each in attempts.values()) < count:
            await asyncio.sleep(0)


async def test_failures_in_a_browser_slow_telnet_down_but_lock_nobody_out(server, web, checked):
    await server.register("Ann"), await server.register("Bob")
    for _ in range(FREE_FAILURES):
        assert (await web.post_form("/login", name="ann", password="guess")).status == 403
    assert await attempt(server, PASSWORD, "Bob") == "Bob"  # a classmate at the same address
    assert await attempt(server, PASSWORD, address="10.0.0.2") == "Ann"

    telnet = asyncio.create_task(server.login("Ann"))
    await until_queued(server, 1)
    await server.advance((PAUSE_MS - 1) / 1000)
    assert len(checked) == FREE_FAILURES + 2
    await server.advance(0.001)
    assert (await telnet).name == "Ann"


async def test_guesses_made_all_at_once_are_checked_a_pause_apart(server, checked):
    await server.register("Ann")
    login, throttle = await server.store.accounts.login("Ann"), server.running.services.logins
    addresses = (f"2001:db8::{number:x}" for number in range(100))  # one host's
    guesses = [asyncio.create_task(throttle.check(login, "guess", each)) for each in addresses]
    await until_queued(server, 100 - FREE_FAILURES)
    assert len(checked) == FREE_FAILURES
    for pauses in range(1, 20):
        await pass_time(server, PAUSE_MS if pauses == 1 else SHORTEST_PAUSE_MS)
        assert len(checked) == FREE_FAILURES + pauses
    for guess in guesses:
        guess.cancel()
    await asyncio.gather(*guesses, return_exceptions=True)


async def pass_time(server, ms):
    await server.advance(ms / 1000)
    await server.store.accounts.login("Ann")  # time for the woken to run


@pytest.mark.parametrize(("retrying", "seconds"), [(True, 5), (False, 20)])
async def test_the_owner_gets_in_while_25_keep_guessing_from_her_address(server, retrying, seconds):
    await server.register("Ann")
    login, throttle = await server.store.accounts.login("Ann"), server.running.services.logins

    async def keep_guessing():
        while True:
            with contextlib.suppress(logins.WrongPassword):
                await throttle.check(login, "guess", "127.0.0.1", retrying=retrying)

    guessers = [asyncio.create_task(keep_guessing()) for _ in range(25)]
    await until_queued(server, 25)
    owner = asyncio.create_task(server.login("Ann"))
    await until_queued(server, 26)
    for _ in range(10 * seconds):
        await pass_time(server, 100)
    assert (await asyncio.wait_for(owner, PATIENCE)).name == "Ann"
    for guesser in guessers:
        guesser.cancel()
    await asyncio.wait(guessers)


async def test_guessers_who_have_hung_up_hold_nobody_up(server, checked):
    await server.register("Ann")
    for _ in range(FREE_FAILURES):
        await attempt(server, "guess")
    for _ in range(5):
        guesser = await server.connect()
        guesser.send("Ann", "guess")
        await guesser.expect("password: ")
        guesser.writer.close()
    owner = asyncio.create_task(server.login("Ann"))
    await until_queued(server, 1)
    while PASSWORD not in checked:
        await pass_time(server, 100)
    await owner
    assert checked.count("guess") <= FREE_FAILURES + 1


async def test_a_full_queue_is_told_apart_from_a_wrong_password(server, monkeypatch):
    await server.register("Ann")
    monkeypatch.setattr(logins, "LONGEST_QUEUE", 0)
    with pytest.raises(ServerBusy, match="Too many logins"):
        await ServerConnection.open(Credentials("127.0.0.1", server.port, "Ann", PASSWORD))


async def test_failures_are_forgiven_and_their_memory_is_bounded(server, monkeypatch):
    await server.register("Ann")
    for _ in range(2):
        for _ in range(FREE_FAILURES):
            assert "not the password" in await asyncio.wait_for(attempt(server, "x"), PATIENCE)
        await server.advance(16 * 60)
    monkeypatch.setattr(logins, "MOST_REMEMBERED", 5)
    for number in range(20):
        await attempt(server, "x", address=f"10.0.0.{number}")
    assert len(server.running.services.logins._attempts) == 5
