import re

import pytest

from tests.harness import PASSWORD


async def at_the_login_prompt(server):
    client = await server.connect()
    client.banner = await client.expect("login: ")
    return client


async def answer(client, line, until):
    client.send(line)
    return await client.expect(until)


async def test_the_banner_has_nothing_that_xboard_would_act_on(server):
    banner = (await at_the_login_prompt(server)).banner.removesuffix("login: ")
    assert '"guest"' in banner
    assert not re.search(r"ics%|chessclub\.com|chess\.net|--> |: ", banner)


@pytest.mark.parametrize("typed", ["guest", "g", "GUEST"])
async def test_a_guest_is_given_a_name(server, typed):
    client = await at_the_login_prompt(server)
    text = await answer(client, typed, r'":\n\r')
    name = re.search("Guest[A-Z]{4}", text)[0]
    assert text == (
        f'\nLogging you in as "{name}"; you may use this name to play unrated games.\n'
        f'\nPress return to enter the server as "{name}":\n'
    )
    greeting = await answer(client, "this is ignored", "fics% ")
    assert f"\n**** Starting FICS session as {name}(U) ****\n" in greeting


async def test_a_guest_may_bring_a_name(server):
    client = await at_the_login_prompt(server)
    assert await answer(client, "Foo", r'":\n\r') == (
        '\n"Foo" is not a registered name.  You may use this name to play unrated games.\n'
        '\nPress return to enter the server as "Foo":\n'
    )
    assert "**** Starting FICS session as Foo(U) ****" in await answer(client, "", "fics% ")


async def test_a_password_is_asked_for_with_the_echo_off(server):
    await server.register("McAnn")
    client = await at_the_login_prompt(server)
    client.send("mcann")
    assert await client.expect_bytes(b"password: ") == (
        b'\n\r"McAnn" is a registered name.  If it is yours, type the password.\n\r'
        b"If not, just hit return to try another name.\n\r\xff\xfb\x01\n\rpassword: "
    )
    client.writer.write(b"\xff\xfd\x01" + PASSWORD.encode() + b"\r\n\xff\xfe\x01")
    greeting = await client.expect_bytes(b"fics% ")
    assert greeting.startswith(b"\xff\xfc\x01\n\r\n\r**** Starting FICS session as McAnn ****\n\r")
    assert "Server time" in await client.ask("date")


@pytest.mark.parametrize(
    ("password", "reply"),
    [("", "\nlogin: "), ("wrong", "\n\n**** Invalid password! ****\n\nlogin: ")],
)
async def test_a_failed_password_leads_back_to_the_name(server, caplog, password, reply):
    await server.register("Ann")
    client = await at_the_login_prompt(server)
    await answer(client, "Ann", "password: ")
    assert await answer(client, password, "login: ") == reply
    assert "Starting FICS session as Ann" in await client.ask("Ann", PASSWORD)
    assert PASSWORD not in caplog.text


@pytest.mark.parametrize(
    "name", ["Al", "A" * 18, "R2D2", "two words", "Åsa", "GuestABCD", "JSBach"]
)
async def test_a_name_that_cannot_be_used(house, name):
    client = await at_the_login_prompt(house)
    assert (await answer(client, name, "login: ")).endswith("Try again.\n\nlogin: ")


async def test_a_guest_name_in_use_is_refused_only_after_the_return(server):
    await server.guest("Foo")
    client = await at_the_login_prompt(server)
    assert "already" not in await answer(client, "foo", r'":\n\r')
    assert await answer(client, "", "login: ") == "\nSorry, foo is already logged in.\n\nlogin: "


async def test_a_second_login_takes_the_place_of_the_first(server):
    first, second = await server.login("Ann"), await server.login("Ann")
    assert await first.until_closed() == (
        "\n**** Ann has arrived - you can't both be logged in. ****\n"
    )
    assert "already logged in" not in second.greeting


@pytest.mark.parametrize("name", ["guest", "Foo"])
async def test_guests_can_be_barred(unstarted, name):
    server = await unstarted.start(server={"guests": False})
    client = await at_the_login_prompt(server)
    assert "guest" not in client.banner
    assert "guest connections have been prevented" in await answer(client, name, "login: ")


async def test_a_ban_is_revealed_only_to_one_who_knows_the_password(server):
    await server.register("Ann")
    await (await server.login("Boss", admin=True)).ask("ban Ann")
    await server.settle()
    client = await at_the_login_prompt(server)
    assert "banned" not in await answer(client, "Ann\nwrong", "login: ")
    refusal = await answer(client, f"Ann\n{PASSWORD}", "login: ")
    assert "Ann is banned from this server. **** Invalid password! ****" in refusal


async def test_type_ahead_runs_in_order_even_after_the_client_stops_sending(server):
    await server.register("Ann")
    client = await server.connect()
    client.writer.write(f"Ann\r\n{PASSWORD}\nhistory\r\ndate\n".encode())
    client.writer.write_eof()
    heard = await client.until_closed()
    assert re.search(r"fics% Ann has no history games\.\nfics% Server time.*\nfics% $", heard)


async def test_too_many_failures_close_the_connection(unstarted):
    server = await unstarted.start(limits={"login_attempts": 2})
    client = await server.connect()
    client.send("1", "2", "guest", "")
    heard = await client.until_closed()
    assert heard.count("Try again.") == 2
    assert heard.endswith("Too many failed attempts. Goodbye.\n")


async def test_a_login_has_a_time_limit_and_a_session_has_none(server):
    slow, ann = await at_the_login_prompt(server), await server.login("Ann")
    await server.advance(server.settings.limits.login_seconds - 1)
    await answer(slow, "guest", "Press return")
    await server.advance(1)
    assert (await slow.until_closed()).endswith("**** You took too long to log in. ****\n")
    assert "Server time" in await ann.ask("date")


async def test_switches_may_come_before_the_name(server):
    client = await server.connect()
    switches = "%b" + "".join("1" if place in (5, 17) else "0" for place in range(35))
    heard = await client.ask(switches, "guest", "", "variables")
    assert heard.count("login: ") == 1
    assert "Interface variables that are on: ms startpos\n" in heard


async def test_quit_says_goodbye_without_a_prompt(server):
    ann = await server.login("Ann")
    ann.send("quit", "date")
    assert await ann.until_closed() == "Logging you out.\n"


async def test_telnet_options_are_refused_and_the_login_goes_on(server):
    client = await at_the_login_prompt(server)
    client.writer.write(b"\xff\xfd\x03\xff\xfb\x1f")
    assert await client.expect_bytes(b"\x1f") == b"\xff\xfc\x03\xff\xfe\x1f"
    assert "Starting FICS session" in await client.ask("guest", "")
