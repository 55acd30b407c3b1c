"""One Chromium serves all these tests, so they and their servers share one event loop.

Each test has a profile of its own. An error in the browser's console fails it.
"""

import inspect
import shutil

import pytest_asyncio
from playwright.async_api import async_playwright

from tests import conftest
from tests.cli import conftest as cli
from tests.outside import program
from tests.web.browser import QUIET, Browser
from tests.web.network import Network

shared_loop_fixture = pytest_asyncio.fixture(loop_scope="session")


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def chromium():
    path = shutil.which("chromium-headless-shell") or program("chromium")  # the first is lighter
    async with async_playwright() as playwright:
        yield (process := await playwright.chromium.launch(executable_path=path, args=QUIET))
        await process.close()


@shared_loop_fixture
async def unstarted(tmp_path, caplog):
    async for server in inspect.unwrap(conftest.unstarted)(tmp_path, "", caplog):
        yield server


@shared_loop_fixture
async def server(unstarted):
    return await unstarted.start()


@shared_loop_fixture
async def house(unstarted):
    return await unstarted.start(bots=True)


@shared_loop_fixture
async def connect(unstarted, tmp_path):
    async for start in inspect.unwrap(cli.connect)(unstarted, tmp_path):
        yield start


@shared_loop_fixture
async def network(unstarted):
    async with Network(unstarted) as network:
        yield network


@shared_loop_fixture
async def device(chromium, unstarted):
    """Makes browsers, each with its own cookies. The options are Playwright's, or a `network`."""
    made = []

    async def make(network=None, **options):
        options = {"reduced_motion": "reduce", "service_workers": "block"} | options
        context = await chromium.new_context(**options)
        await context.add_init_script("try { localStorage.sound ??= 'off' } catch {}")
        made.append(Browser(await context.new_page(), unstarted, [], network))
        return made[-1].watched()

    yield make
    errors = [error for browser in made for error in browser.errors]
    for browser in made:
        await browser.page.context.close()
    assert errors == []


@shared_loop_fixture
async def browser(device):
    return await device()
