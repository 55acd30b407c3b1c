"""Idle sockets give way, and the limits follow the files that the process may open."""

import asyncio

import pytest

from ics.app import connections
from ics.app.connections import ConnectionLimiter, socket_limits
from ics.errors import Busy
from ics.settings import Settings
from tests.core.bare import BareHall


@pytest.fixture
def few_files(monkeypatch):
    monkeypatch.setattr(connections, "_most_open_files", lambda: 168)


def test_the_limits_fit_the_open_files_with_a_warning(monkeypatch):
    monkeypatch.setattr(connections, "_most_open_files", lambda: 65_536)
    assert socket_limits(Settings()) == (15_000, 4000, "")
    monkeypatch.setattr(connections, "_most_open_files", lambda: 1024)
    telnet, web, warning = socket_limits(Settings())
    assert (telnet, web) == (672, 224) and "is 1024, and the settings need 19128" in warning


@pytest.mark.parametrize("port", ["port", "web_port"])
async def test_idle_sockets_shut_nobody_out(few_files, server, web, caplog, port):
    ann, tab = await server.login("Ann"), await web.arrive()
    idle = [await server.connect(port=getattr(server.running, port)) for _ in range(100)]
    await idle[0].until_closed()
    assert (await web.get("/healthz")).status == 200
    assert "Starting FICS session" in (await server.guest()).greeting
    assert "Server time" in await ann.ask("date")
    await tab.act("seek")
    assert "closing an idle connection" in caplog.text


def test_an_address_at_its_limit_makes_room_among_its_own():
    limiter, closed = ConnectionLimiter(10, most_per_address=2), []
    for name, address in (("other", "192.0.2.2"), ("old", "192.0.2.1"), ("busy", "192.0.2.1")):
        limiter.enter(name, address)
        limiter.mark_idle(name, lambda name=name: closed.append(name))
    limiter.mark_busy("busy")
    limiter.enter("new", "192.0.2.1")
    with pytest.raises(Busy, match="Your address has 2"):
        limiter.enter("newer", "192.0.2.1")
    assert closed == ["old"]


async def test_a_web_port_with_nothing_idle_says_when_to_come_back(unstarted, web):
    server = await unstarted.start(web={"connections": 1})
    for key in range(2):
        server.running.website._limiter.enter(key, "192.0.2.1")
    response = await (await server.connect(port=server.running.web_port)).until_closed()
    assert response.startswith("HTTP/1.1 503") and "Retry-After: 5" in response


def test_no_guest_name_is_offered_twice():
    presence = BareHall().presence
    assert len({presence.guest_name() for _ in range(20_000)}) == 20_000


async def test_guests_who_log_in_together_all_get_in(server):
    guests = await asyncio.gather(*(server.guest() for _ in range(200)))
    assert len({guest.name for guest in guests}) == len(server.hall.presence) == 200


@pytest.mark.parametrize("name", ["a" * 300, "a%00b", "..%2Fapi.py", "css"])
async def test_a_static_file_that_cannot_exist_is_not_found(server, web, name):
    assert (await web.get(f"/static/{name}")).status == 404
