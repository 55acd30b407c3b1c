"""The telnet port's bytes at /fics."""

import asyncio

import aiohttp
import pytest

from tests.harness import PASSWORD, Client
from tests.telnet.sealed import Version2
from tests.waiting import until


@pytest.fixture
async def over_websocket(unstarted):
    """Makes a client of the harness whose bytes travel in frames."""

    class Frames:
        def __init__(self, socket):
            self.socket, self.sending = socket, set()

        async def read(self, _=None):
            frame = await self.socket.receive()
            return frame.data if frame.type is aiohttp.WSMsgType.BINARY else b""

        def write(self, data):
            self.sending.add(asyncio.ensure_future(self.socket.send_bytes(data)))

    async def connect(kind=Client, **headers):
        url = f"http://127.0.0.1:{unstarted.running.web_port}/fics"
        frames = Frames(await session.ws_connect(url, origin="https://a.example", headers=headers))
        return kind(frames, frames)

    async with aiohttp.ClientSession() as session:
        yield connect


@pytest.mark.parametrize("kind", [Client, Version2])
async def test_a_game_is_played_through_it_with_or_without_timeseal(server, over_websocket, kind):
    await server.register("Ann")
    ann = await over_websocket(kind)
    await ann.ask("Ann", PASSWORD, "style 12")
    assert bool(server.hall.presence.get("Ann").timeseal) == (kind is Version2)
    ann.name = "Ann"
    _, bob = await server.start_game(ann, "Bob", moves="e4 e5")
    await ann.writer.socket.close()
    await bob.expect("Ann has disconnected")


async def test_text_frames_are_read_and_the_last_words_come_before_the_close(
    server, over_websocket
):
    guest = await over_websocket()
    await guest.writer.socket.send_str("guest\n\nquit\n")
    await guest.expect("Logging you out")
    while await guest.reader.read():
        pass
    assert guest.writer.socket.close_code == aiohttp.WSCloseCode.OK
    await until(lambda: not server.running.listener.connections)


async def test_it_is_held_to_the_telnet_ports_limits(unstarted, over_websocket):
    server = await unstarted.start(
        limits={"connections_per_address": 1}, web={"trusted_proxies": ["127.0.0.1"]}
    )
    proxied = {"X-Forwarded-For": "192.0.2.1"}
    first = await over_websocket(**proxied)
    await first.ask("guest", "")
    assert [player.account.address for player in server.hall.presence] == ["192.0.2.1"]
    await (await over_websocket(**proxied)).expect("Your address has 1 connections")
    first.writer.write(b"a" * 100_000)
    await until(lambda: not len(server.hall.presence))


async def test_a_shutdown_is_announced_on_it(server, over_websocket):
    guest = await over_websocket()
    await guest.ask("guest", "")
    await server.stop()
    await guest.expect("shutting down")
