"""The website behind a proxy, with the nginx settings that docs/operators/network.md gives."""

import asyncio
import re
import socket
import ssl
import subprocess
from pathlib import Path

import aiohttp
import pytest
import trustme

from ics.web.proxies import TrustedProxies
from tests.harness import PASSWORD, PATIENCE
from tests.outside import program

DOCS = Path(__file__).parents[2] / "docs"
AROUND = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    {}
}}
"""


@pytest.mark.parametrize(
    ("peer", "header", "client"),
    [
        ("192.0.2.9", ["198.51.100.1"], "192.0.2.9"),
        ("127.0.0.1", [], "127.0.0.1"),
        ("127.0.0.1", ["198.51.100.1"], "198.51.100.1"),
        ("::ffff:127.0.0.1", ["forged, 203.0.113.7, 198.51.100.1"], "198.51.100.1"),
        ("127.0.0.1", ["203.0.113.7", "198.51.100.1, 10.1.2.3"], "198.51.100.1"),
        ("127.0.0.1", ["198.51.100.1:4711"], "198.51.100.1"),
        ("127.0.0.1", ["[2001:DB8::1]:4711"], "2001:db8::1"),
        ("127.0.0.1", ["198.51.100.1, unknown"], "127.0.0.1"),
        ("127.0.0.1", ["fe80::1%<b>"], "fe80::1"),
    ],
)
def test_only_a_trusted_proxy_is_believed(peer, header, client):
    assert TrustedProxies(["127.0.0.1", "10.0.0.0/8"]).client_of(peer, header) == client


@pytest.fixture
async def browser_at(unstarted, tmp_path):
    """Makes a client at an address of loopback's, which reaches the server through nginx."""
    nginx, authority, sessions = program("nginx"), trustme.CA(), []
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"https://127.0.0.1:{port}"
    server = await unstarted.start(web={"url": url, "trusted_proxies": ["127.0.0.1"]})
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "pem")
    (block,) = (
        b
        for page in DOCS.rglob("*.md")
        for b in re.findall("(?s)```nginx\n(.*?)```", page.read_text())
    )
    block = block.replace("443", f"127.0.0.1:{port}").replace("8000", str(server.running.web_port))
    (tmp_path / "nginx.conf").write_text(AROUND.format(re.sub(r"/etc/[^;]*", "pem", block)))
    context = ssl.create_default_context()
    authority.configure_trust(context)

    def browser_at(address):
        connector = aiohttp.TCPConnector(ssl=context, local_addr=(address, 0))
        jar, headers = (
            aiohttp.CookieJar(unsafe=True),
            {"Origin": url, "X-Forwarded-For": "10.9.9.9"},
        )
        sessions.append(
            aiohttp.ClientSession(url, connector=connector, cookie_jar=jar, headers=headers)
        )
        return sessions[-1]

    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            async with asyncio.timeout(PATIENCE):
                while not (tmp_path / "nginx.pid").exists():
                    assert process.poll() is None
                    await asyncio.sleep(0.01)
            yield browser_at
        finally:
            for session in sessions:
                await session.close()
            process.kill()


async def test_through_nginx_each_browser_has_its_own_address(unstarted, browser_at):
    server, greedy, ann = unstarted, browser_at("127.0.0.2"), browser_at("127.0.0.3")
    await server.register("Ann")
    server.running.website.site.budget_of("address", "127.0.0.2").charge(10**6, 0)
    assert (await greedy.get("/rankings")).status == 429

    response = await ann.post("/login", data={"name": "Ann", "password": PASSWORD})
    assert response.url.path == "/play"
    assert "Secure" in response.history[0].headers["Set-Cookie"]
    async with ann.ws_connect("/live") as page:
        await page.send_json({"do": "arrive"})
        while not (await page.receive_json()).get("present"):
            pass
        assert server.hall.presence.get("Ann").account.address == "127.0.0.3"


async def test_without_the_setting_the_header_is_ignored(server, web):
    await server.register("Ann")
    form, headers = {"name": "Ann", "password": PASSWORD}, {"X-Forwarded-For": "192.0.2.1"}
    await web.request("POST", "/login", data=form, headers=headers | {"Origin": web.url})
    assert (await server.store.accounts.named("Ann")).address == "127.0.0.1"
