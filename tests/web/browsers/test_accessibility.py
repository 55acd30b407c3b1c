"""axe-core finds no serious fault on any page, light or dark; and none is wider than a phone."""

from pathlib import Path

from playwright.async_api import expect

from ics.web.rendering import templates
from tests.outside import missing
from tests.web.browser import on_the_shared_loop
from tests.web.club import PAGES, PUBLIC_PAGES, fill_the_club

pytestmark = on_the_shared_loop

AXE = Path(__file__).parents[3] / "node_modules" / "axe-core" / "axe.min.js"
AUDIT = """async ([theme, rules]) => {
    document.documentElement.dataset.theme = theme;
    const options = { ...rules, resultTypes: ["violations"], preload: false };
    const { violations } = await axe.run(options);
    const serious = violations.filter(({ impact }) => /serious|critical/.test(impact));
    return serious.map(({ id, nodes }) => `${theme} ${id} ${nodes[0].html}`);
}"""
# The second audit has only the rules that depend on the colours or the width.
ON_A_DARK_PHONE = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
ON_A_DARK_PHONE += ["button-name", "label-content-name-mismatch"]
FITS = """async () => {
    // A board takes a frame or two to follow the window.
    for (let frame = 0; frame < 20; frame++) {
        if (document.documentElement.scrollWidth <= innerWidth) return true;
        await new Promise(requestAnimationFrame);
    }
}"""
# What a page gets from its socket, without which it would be audited half empty.
FILLED = {
    "/": ".mini",
    "/games": ".mini",
    "/games/1": "#accuracy td",
    "/tv": "piece",
    "/play": "#seeks button",
    "/players": "#present .button",
    "/chat": "#present a",
    "/analysis": "#lines button",
    "/tournaments/1": ".mini",
}


async def test_every_page(house, browser):
    if not AXE.exists():
        missing("axe-core is not installed; npm ci installs it")
    page, faults, seen = browser.page, [], set()
    bob, _ = await fill_the_club(house)

    async def audit():
        await page.evaluate(AXE.read_text())
        found = await page.evaluate(AUDIT, ["light", {}])
        await page.set_viewport_size({"width": 360, "height": 550})
        found += [] if await page.evaluate(FITS) else ["too wide for a phone"]
        found += await page.evaluate(AUDIT, ["dark", {"runOnly": ON_A_DARK_PHONE}])
        faults.extend(f"{page.url}: {fault}" for fault in found)
        await page.set_viewport_size({"width": 1280, "height": 720})
        seen.update((await page.locator("body").get_attribute("class") or "").split())

    for path in PUBLIC_PAGES:
        await browser.open(path)
        await audit()
    await browser.enter("Prof", PAGES[0])
    for path in PAGES:
        await browser.open(path)
        await expect(page.locator(FILLED.get(path, "main")).first).to_be_visible()
        await audit()
    await browser.was_refused(404)

    await browser.open("/staff")
    file = {"name": "class.csv", "mimeType": "text/csv", "buffer": b"id,name\ngus3,Gus Gray\n"}
    await page.get_by_label("CSV or a workbook").set_input_files(file)
    await browser.press("See what would change")
    await browser.sees(".receipt", "1 new")
    await audit()
    await browser.play(bob, name="Prof")
    await bob.ask("draw", "kibitz Good luck")
    await browser.sees("#remarks", "Good luck")
    await audit()

    assert not faults, "\n".join(faults)
    sources = {
        name: templates.loader.get_source(templates, name)[0] for name in templates.list_templates()
    }
    pages = {f"page-{Path(name).stem}" for name, text in sources.items() if "{% extends" in text}
    assert pages - seen == {"page-staff"}  # which is only the frame of others
