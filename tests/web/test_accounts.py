"""Logins that are stored, and a player's own messages, settings and lists."""

from ics.store.browser_logins import LOGIN_SECONDS, MOST_FOR_AN_ACCOUNT
from tests.harness import PASSWORD
from tests.store.postgres import on_both
from tests.web.test_pages import words


async def logged_in(server, web):
    """With the cookie under the name that it has for the server's present port."""
    (token,) = {cookie.value for cookie in web.session.cookie_jar}
    cookie = {"Cookie": f"visit{server.running.web_port}={token}"}
    return "Log out" in (await web.request("GET", "/help", headers=cookie)).page


@on_both
async def test_a_login_outlasts_a_restart_unless_it_has_ended(server, stranger):
    kept, left, changed, changer = (stranger() for _ in range(4))
    await kept.log_in("Ann"), await left.log_in("Ann")
    await changed.log_in("Bob"), await changer.log_in("Bob")
    cookies = {cookie.key: cookie.value for cookie in left.session.cookie_jar}
    await left.post_form("/logout")
    left.session.cookie_jar.update_cookies(cookies)
    await changer.post_form("/password", present=PASSWORD, password="another", again="another")
    stored = str(await server.sql("SELECT * FROM browser_logins"))
    assert not any(cookie.value in stored for cookie in kept.session.cookie_jar)

    await server.restart()
    found = [await logged_in(server, each) for each in (kept, left, changed, changer)]
    assert found == [True, False, False, True]
    server.clock.ms += (LOGIN_SECONDS + 1) * 1000
    assert not await logged_in(server, kept)
    await server.restart()
    assert await server.sql("SELECT count(*) FROM browser_logins") == [(0,)]


async def test_an_account_keeps_only_its_latest_logins(server, web):
    await web.log_in("Ann")
    logins = server.store.browser_logins
    (login,) = logins._logins.values()
    for number in range(MOST_FOR_AN_ACCOUNT):
        assert await logged_in(server, web)
        logins.add(str(number), login)
    assert not await logged_in(server, web)
    await logins.close()
    assert await server.sql("SELECT count(*) FROM browser_logins") == [(MOST_FOR_AN_ACCOUNT,)]


async def test_a_login_does_not_wait_for_a_database_that_takes_no_writes(server, web, monkeypatch):
    monkeypatch.setattr("ics.store.browser_logins.WAIT_SECONDS", 0.01)
    await server.register("Ann")
    async with server.store.database.write():
        await web.log_in("Ann")
        assert await logged_in(server, web)
    monkeypatch.setattr("ics.store.browser_logins.WAIT_SECONDS", 30)
    await server.restart()
    assert await logged_in(server, web)


async def test_a_message_is_left_once_and_only_its_owner_deletes_it(server, web, stranger):
    other = stranger()
    await server.register("Bob")
    await web.log_in("Ann", computer=True), await other.log_in("Cyd")
    for _ in range(2):
        await web.post_form("/messages", once="1", to="bob", text="Hello")
    await other.post_form("/messages", delete="1")
    assert await server.sql("SELECT sender, text FROM messages") == [("Ann", "Hello")]
    await web.post_form("/messages", to="Zed", text="Typed with care")
    page = await web.get("/messages")
    assert 'There is no player "Zed"' in words(page) and "Typed with care" in page.page
    assert (await stranger().post_form("/messages", to="Bob", text="Hi")).status == 403


async def test_settings_reach_the_accounts_login_elsewhere_and_name_their_faults(server, web):
    ann, bob = await server.login("Ann"), await server.login("Bob", "+channel 7")
    await web.log_in("Ann")

    async def change(**fields):
        answer = await web.post_form("/settings", back="//localhost:1", **fields)
        return words(await web.get(answer.headers["Location"]))

    await change(do="add", list="channel", entry="7")
    await bob.ask("tell 7 Hello")
    await ann.expect("Hello")
    assert "are saved" in await change(do="preferences", shout="on", formula="time > 4")
    assert "not open to match" in await bob.ask("match Ann")
    for fields, fault in [
        ({"do": "preferences", "open": "on", "formula": "tiem > 4"}, '"time"? Its words are'),
        ({"do": "add", "list": "channel", "entry": "256"}, "The channels are 0 to 255"),
        ({"do": "add", "list": "censor", "entry": "ann"}, "cannot put yourself"),
        ({"do": "add", "list": "__class__", "entry": "Bob"}, "does not say what to do"),
        ({"do": "notes", "notes": "a\n" * 11}, "You can have 10 notes"),
    ]:
        assert fault in await change(**fields)
    await server.restart()
    variables = await (await server.login("Ann")).ask("variables", "=channel")
    assert all(part in variables for part in ("open=0", "time > 4", "1 channels"))
