import asyncio
import socket
import ssl

import pytest
import trustme

from ics.errors import UserError
from ics.telnet.decoder import Decoder
from ics.text.typed import LONGEST_LINE
from tests.harness import PASSWORD, PATIENCE


async def test_an_empty_line_gets_a_prompt(server):
    assert await (await server.guest()).ask("", "  ") == "fics% fics% "


async def test_an_overlong_line_is_refused_before_it_ends(server):
    ann = await server.login("Ann")
    ann.writer.write(b"shout " + b"x" * LONGEST_LINE)
    await ann.expect(f"That line was over {LONGEST_LINE} bytes, and was not run.\n\rfics% ")
    assert await ann.ask("x" * 1_000_000) == ""


async def test_an_overlong_name_is_refused(server):
    client = await server.connect()
    heard = await client.ask("x" * 10_000, "guest", "")
    assert f"A line can be {LONGEST_LINE} bytes long.\nlogin: " in heard
    assert "Starting FICS session" in heard


async def test_a_flood_all_runs_in_order_and_does_not_hold_others_up(server):
    ann, bob = await server.login("Ann"), await server.login("Bob")
    ann.send(*(f"tell Bob {number}" for number in range(2000)))
    heard = await bob.expect("tells you: 0\n")
    bob.send("date")
    heard += await bob.expect("tells you: 1999\n")
    assert "Server time" in heard
    told = [line.split()[-1] for line in heard.splitlines() if "tells you" in line]
    assert told == list(map(str, range(2000)))


async def test_a_packet_of_many_lines_is_not_decoded_in_one_turn(server, monkeypatch):
    ann, sizes, feed = await server.login("Ann"), [], Decoder.feed
    monkeypatch.setattr(Decoder, "feed", lambda self, d: sizes.append(len(d)) or feed(self, d))
    ann.send(*[""] * 20_000, "date")
    await ann.expect("Server time")
    assert sum(sizes) > 20_000
    assert max(sizes) <= 1024


async def test_a_client_that_does_not_read_is_dropped_and_nobody_else(unstarted):
    server = await unstarted.start(limits={"unread_output_kb": 64})
    ann, deaf = await server.login("Ann"), await server.login("Deaf")
    deaf.writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    deaf.writer.transport.pause_reading()
    async with asyncio.timeout(PATIENCE):
        while server.hall.presence.get("Deaf"):
            await ann.ask(*["tell Deaf " + "x" * 400] * 200)
    assert "Server time" in await ann.ask("date")


async def test_a_stopping_server_says_so(server):
    ann, stranger = await server.login("Ann"), await server.connect()
    await stranger.expect("login: ")
    await server.stop()
    for client in ann, stranger:
        assert (await client.until_closed()).endswith("shutting down. ****\nLogging you out.\n")


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.fixture
def tls(authority, tmp_path):
    issued, files = authority.issue_cert("127.0.0.1"), (tmp_path / "cert.pem", tmp_path / "key.pem")
    issued.cert_chain_pems[0].write_to_path(files[0])
    issued.private_key_pem.write_to_path(files[1])
    return {"port": 0, "certificate": files[0], "key": files[1]}


async def test_the_tls_port_serves_the_same_hall(unstarted, authority, tls):
    server, context = await unstarted.start(tls=tls), ssl.create_default_context()
    authority.configure_trust(context)
    await server.register("Ann")
    bob = await server.login("Bob")

    mistaken = await server.connect(port=server.running.tls_port)
    mistaken.send("Ann", PASSWORD)
    assert "login" not in await mistaken.until_closed()

    ann = await server.connect(port=server.running.tls_port, ssl=context)
    assert "Starting FICS session as Ann" in await ann.ask("Ann", PASSWORD, "tell Bob psst")
    assert "Ann tells you: psst" in await bob.heard()
    ann.send("quit")
    assert await ann.until_closed() == "Logging you out.\n"


async def test_a_tls_client_that_vanishes_is_logged_out(unstarted, authority, tls):
    server, context = await unstarted.start(tls=tls), ssl.create_default_context()
    authority.configure_trust(context)
    foo = await server.connect(port=server.running.tls_port, ssl=context)
    await foo.ask("Foo", "")
    foo.name = "Foo"
    await server.drop(foo)
    assert (len(server.hall.presence), len(server.running.listener.limiter)) == (0, 0)


async def test_without_a_certificate_there_is_no_tls_port(server):
    assert server.running.tls_port is None


async def test_a_bad_key_is_one_clear_line(unstarted, authority, tls):
    authority.private_key_pem.write_to_path(tls["key"])
    with pytest.raises(UserError, match="must be matching PEM files"):
        await unstarted.start(tls=tls)
    tls["key"].unlink()
    with pytest.raises(UserError, match=r"there is no file .*key\.pem"):
        await unstarted.start(tls=tls)
