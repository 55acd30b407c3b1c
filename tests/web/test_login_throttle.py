"""One throttle stands behind the form and the telnet prompt."""

import asyncio

import pytest

from ics import logins
from ics.logins import FREE_FAILURES, LONGEST_QUEUE, PAUSE_MS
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


async def test_guesses_made_all_at_once_are_no_quicker(server, checked):
    await server.register("Ann")
    login, throttle = await server.store.accounts.login("Ann"), server.running.services.logins
    addresses = (f"2001:db8::{number:x}" for number in range(100))  # one host's
    guesses = [asyncio.create_task(throttle.check(login, "guess", each)) for each in addresses]
    await until_queued(server, LONGEST_QUEUE)
    assert len(checked) == FREE_FAILURES
    for pauses in range(1, LONGEST_QUEUE + 1):
        await server.advance(PAUSE_MS / 1000)
        await server.store.accounts.login("Ann")  # time for the woken to run
        assert len(checked) == FREE_FAILURES + pauses
    answers = await asyncio.gather(*guesses, return_exceptions=True)
    assert sum("Too many" in str(answer) for answer in answers) == 100 - len(checked)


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
