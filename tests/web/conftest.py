import pytest
from playwright.async_api import async_playwright

from tests.outside import program
from tests.web.browser import PATIENCE_MS, QUIET, Browser


@pytest.fixture
async def browser(unstarted):
    chromium, errors = program("chromium"), []
    async with async_playwright() as playwright:
        process = await playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = await process.new_page(reduced_motion="reduce")
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("dialog", lambda d: d.accept() if d.type == "confirm" else errors.append(d.message))
        yield Browser(page, unstarted, errors)
        await process.close()
    assert errors == []
