import pytest
from playwright.async_api import async_playwright

from tests.outside import program
from tests.web.browser import PATIENCE_MS, QUIET, Browser


def is_fault(line):
    """Chromium also logs the status of a page that refuses a form."""
    refused_form = "status of 400" in line.text and "/api/" not in line.location["url"]
    return line.type == "error" and not refused_form


@pytest.fixture
async def browser(unstarted):
    chromium, errors = program("chromium"), []
    async with async_playwright() as playwright:
        process = await playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = await process.new_page(reduced_motion="reduce")
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda line: is_fault(line) and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("dialog", lambda d: d.accept() if d.type == "confirm" else errors.append(d.message))
        yield Browser(page, unstarted)
        await process.close()
    assert errors == []
