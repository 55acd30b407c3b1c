"""An instructor's term, in Chromium alone."""

import csv
from datetime import datetime

from playwright.async_api import expect

from tests.course.school import School
from tests.web.browser import on_the_shared_loop

pytestmark = on_the_shared_loop

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Team (101),Current Score
    Points Possible,,,,,10.00,(read only)
"Ames, Ann",51,0091,ann1,CS 211-A,10.00,100
"Búi, Bob",52,0092,bob2,CS 211-A,10.00,100
"Cole, Cyd",53,0093,cyd3,CS 211-B,10.00,100
"Dunn, Dee",54,0094,dee4,CS 211-B,,
"Student, Test",55,,8c1f0e,CS 211-A,,
"""


async def upload(browser, text, preview):
    file = {"name": "canvas.csv", "mimeType": "text/csv", "buffer": text.encode("utf-8-sig")}
    await browser.page.get_by_label("CSV or a workbook").set_input_files(file)
    await browser.press("See what would change")
    await expect(browser.page.locator(".notice")).to_contain_text(preview)
    await browser.press("Confirm")
    await expect(browser.page.locator(".receipt")).to_contain_text("is imported")


async def download(browser, role, name):
    async with browser.page.expect_download() as saving:
        await browser.page.get_by_role(role, name=name, exact=True).click()
    with (await (await saving.value).path()).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


async def edit(browser, handle, fields):
    await browser.open("/grades")
    await browser.page.get_by_role("link", name=handle, exact=True).click()
    for label, value in fields.items():
        await browser.page.get_by_label(label).fill(value)
    await browser.press("Save")
    await expect(browser.page.locator(".receipt")).to_contain_text(f"{handle} is changed")


def an_hour_on(server):
    server.clock.ms += 3_600_000
    moment = datetime.fromtimestamp(server.clock.wall()).astimezone()
    server.clock.ms += 60_000
    return f"{moment:%Y-%m-%dT%H:%M}"


async def test_from_a_class_list_to_a_canvas_file_and_a_second_term(house, browser):
    school, page = School(house), browser.page
    await browser.enter("Prof", "/staff", admin=True)
    await upload(browser, CANVAS, "4 new")
    passwords = {
        row[0]: row[-1] for row in await download(browser, "link", "Download the passwords")
    }

    await school.games("ann", "BachChoy", "--" + "+++++=++-+")
    await school.games("ann", "JackBach", "-=+")
    await school.pool_games("ann", "++-+" * 5)
    await school.games("bob", "BachChoy", "+=")
    await school.pool_games("bob", "+-" * 10)
    await school.games("cyd", "BachChoy", "-++")
    (suspect,) = await school.games("cyd", "JackBach", "+", engine="Stockfish 17")
    deadline = an_hour_on(house)
    await school.games("ann", "JackBach", "+++")
    await school.games("bob", "BachChoy", "+++")
    extension = an_hour_on(house)
    await school.games("bob", "BachChoy", "++")

    await edit(browser, "ann", {"Manual points": "9,5"})
    await edit(browser, "bob", {"Own deadline": extension, "Reason": "flu"})
    await edit(browser, "cyd", {"Manual points": "6", "Points deducted": "5"})
    await browser.open("/staff/fairplay")
    await page.locator("tr", has_text="Stockfish 17").get_by_role("link", name=str(suspect)).click()
    await page.get_by_role("link", name="Void").click()
    await page.get_by_label("Reason").fill("Not their engine")
    await browser.press("Void it")
    await expect(page.locator(".receipt")).to_contain_text("is void")

    await browser.open("/grades")
    await page.get_by_label("As at").fill(deadline)
    await browser.press("Show")
    await page.get_by_role("link", name="Total").click()
    await expect(page.locator("#grades .name")).to_have_text(["ann", "bob", "cyd", "dee"])
    await expect(page.locator("#unstarted p")).to_have_text("Dunn, Dee")
    autumn = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Chess"],
        ["Points Possible", "", "", "", "", "100"],
        ["Ames, Ann", "51", "0091", "ann1", "CS 211-A", "92"],  # 8.5 x 7 + 1.5 x 2 + 9.5 + 20
        ["Búi, Bob", "52", "0092", "bob2", "CS 211-A", "50.5"],  # 4.5 x 7 + 19
        ["Cole, Cyd", "53", "0093", "cyd3", "CS 211-B", "15"],  # 2 x 7 + 6 - 5
        ["Dunn, Dee", "54", "0094", "dee4", "CS 211-B", "0"],
    ]
    assert await download(browser, "button", "Canvas") == autumn

    await browser.open("/staff")
    await page.get_by_label("The new term").fill("Spring")
    await browser.press("Begin it")
    await expect(page.locator(".receipt")).to_contain_text("A new term has begun")
    header, points, _, _, cyd, *_ = CANVAS.splitlines()
    spring = "\n".join([header, points, cyd, '"Eng, Eve",56,0095,eve5,CS 211-A,,'])
    await upload(browser, spring, "1 enrolled again, 1 new")
    retaker = await school.login("cyd3", passwords["cyd3"])
    assert "Grade of cyd: 0 of 100" in await retaker.ask("grade")
    await school.games("cyd", "BachChoy", "+")
    await browser.open("/grades")
    assert [row[-1] for row in await download(browser, "button", "Canvas")] == [
        "Chess",
        "100",
        "7",
        "0",
    ]
    await browser.open(f"/grades?at={deadline}")
    assert await download(browser, "button", "Canvas") == autumn
