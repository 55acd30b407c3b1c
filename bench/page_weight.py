"""Counts the bytes of a first visit to a busy server's home page, and of a return, in Chromium.

All that the server sends is counted on the wire, with the headers, the WebSocket and what the
service worker stores, until eight boards show and nothing more is being fetched. The return is in
a browser that has been closed and opened again. The games stand still meanwhile.

    python bench/page_weight.py
"""

import asyncio
import contextlib
import json
import shutil
import tempfile
from pathlib import Path

from icsload import HOST
from launch import NO_REVIEWS, PASSWORD, Launched, database, handle, launch, register
from playwright.async_api import async_playwright, expect

from ics.rules.variants import Category

PLAYERS, BOARDS, QUIET_SECONDS = 120, 8, 3.0
LIMITS = {"first": 150_000, "return": 20_000}
SETTINGS = f"{NO_REVIEWS}[play]\nfirst_move_seconds = 600\n"


class Meter:
    """A proxy that counts what comes from the server."""

    def __init__(self, port: int) -> None:
        self._port, self.received, self.requests = port, 0, 0

    async def carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection(HOST, self._port)

        async def copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
            with contextlib.closing(target), contextlib.suppress(ConnectionError):
                while data := await source.read(65536):
                    self.received += len(data) * (source is far_reader)
                    self.requests += data.startswith(b"GET ")
                    target.write(data)

        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))


def rank_everyone(folder: Path) -> None:
    """So that the page has a list for every category."""
    with database(folder) as connection, connection:
        connection.executemany(
            "INSERT INTO ratings (account_id, category, value, rd, volatility, wins, losses, draws,"
            " qualifying) SELECT id, ?, 1000 + abs(random() % 1000), 60, 0.06, 10, 10, 0, 20"
            " FROM accounts",
            [[category.value] for category in Category],
        )


async def fill_the_pool(server: Launched) -> list[asyncio.StreamWriter]:
    writers = []
    for number in range(PLAYERS):
        reader, writer = await asyncio.open_connection(HOST, server.port)
        writer.write(f"{handle(number)}\n{PASSWORD}\nstyle 12\n211 stay\ndate\n".encode())
        await reader.readuntil(b"Server time")
        writers.append(writer)
    await asyncio.sleep(10)  # for the pairing
    return writers


async def measure(server: Launched, profile: Path) -> dict[str, dict[str, int]]:
    players, meter, report = await fill_the_pool(server), Meter(server.web_port), {}
    proxy = await asyncio.start_server(meter.carry, HOST, 0)
    async with proxy, async_playwright() as playwright:
        for visit in LIMITS:
            browser = await playwright.chromium.launch_persistent_context(
                profile, executable_path=shutil.which("chromium")
            )
            page, meter.received, meter.requests = browser.pages[0], 0, 0
            await page.goto(f"http://{HOST}:{proxy.sockets[0].getsockname()[1]}/")
            await expect(page.locator(".mini")).to_have_count(BOARDS, timeout=60_000)
            await page.evaluate("navigator.serviceWorker.ready.then(() => {})")
            before = 0
            while before != meter.requests:
                before = meter.requests
                await asyncio.sleep(QUIET_SECONDS)
            report[visit] = {"bytes": meter.received, "requests": before}
            await browser.close()
    for player in players:
        player.close()
    return report


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        register(folder := Path(name), map(handle, range(PLAYERS)), light=True)
        rank_everyone(folder)
        with launch(folder, SETTINGS) as server:
            report = asyncio.run(measure(server, folder / "profile"))
    print(json.dumps(report))
    return int(any(report[visit]["bytes"] >= limit for visit, limit in LIMITS.items()))


if __name__ == "__main__":
    raise SystemExit(main())
