"""Handing in, and who may see and do what."""

from datetime import UTC, datetime

import aiohttp
import pytest

from tests.course.school import School
from tests.harness import PASSWORD
from tests.hosting.conftest import python_engine, unzipped

SECRET = python_engine(top="print('<b>secret</b>')")


async def upload(web, content, filename="mine.py"):
    form = aiohttp.FormData()
    form.add_field("file", content, filename=filename)
    return await web.request("POST", "/engine", data=form, headers={"Origin": web.url})


async def download(web, path):
    return unzipped(await (await web.session.get(web.url + path)).read())


async def test_only_the_owner_the_team_and_the_staff_see_an_engine(host, stranger):
    await host.start({"staff": ["Tia"]})
    host.server.hall.pool.paused = True
    browsers = {name: stranger() for name in ("Ann", "Bob", "Cyd", "Tia", "Out")}
    for name, browser in browsers.items():
        await browser.log_in(name)
    await School(host.server).enrol("id,team\nAnn,Rooks\nBob,rooks\nCyd,", "--adopt")
    version = await host.hand_in("Ann", SECRET)
    (game,) = await host.games("Ann", 1)
    await host.hand_in("Ann", SECRET + b"# later")

    paths = ["", "/versions/1/log", "/versions/1/code", f"/games/{game.id}"]
    for name, browser in browsers.items():
        statuses = {
            (await browser.session.get(f"{browser.url}/engines/Ann{p}")).status for p in paths
        }
        assert statuses == ({200} if name in ("Ann", "Bob", "Tia") else {403}), name
        changed = await browser.post_form("/engines/Ann", paused="1")
        assert changed.status == (303 if name in ("Ann", "Tia") else 403), name
        for path in ("/engines", "/engines.zip"):
            status = (await browser.session.get(browser.url + path)).status
            assert status == (200 if name == "Tia" else 403), name
    nobody = stranger()
    for path in [*(f"/engines/Ann{p}" for p in paths), "/engines", "/engines.zip"]:
        assert (await nobody.session.get(nobody.url + path)).url.path == "/login"
    assert (await nobody.post_form("/engines/Ann", paused="1")).status == 403
    assert 'href="/engines/Ann"' in (await browsers["Bob"].get("/engine")).page
    assert 'href="/engines/Ann"' not in (await browsers["Cyd"].get("/engine")).page
    assert "its class and staff" in (await upload(browsers["Out"], SECRET)).page
    assert (await download(browsers["Bob"], "/engines/Ann/versions/1/code"))["mine.py"] == SECRET

    then = datetime.fromtimestamp(version.submitted_at + 0.001, UTC).strftime("%FT%T.%fZ")
    collected = await download(browsers["Tia"], f"/engines.zip?at={then}")
    assert collected["Ann/mine.py"] == SECRET and version.digest.encode() in collected["index.csv"]
    assert (await download(browsers["Tia"], "/engines.zip"))["Ann/mine.py"].endswith(b"later")


async def test_a_bad_upload_is_refused_with_its_cause_and_a_log_stays_text(host, web):
    await host.start()
    assert (await upload(web, SECRET)).status == 403
    await web.log_in("Ann")
    assert "is not a zip" in (await upload(web, b"x", "mine.rar")).page
    assert "over 10 MB" in (await upload(web, bytes(10_001_000), "mine.zip")).page
    assert "over 10 MB" in (await upload(web, bytes(10_100_000), "mine.zip")).page
    assert (await upload(web, SECRET + b"1 / 0")).status == 303
    account = await host.account("Ann")
    await host.hosting.wait_for_build(await host.hosting.version(account, 1), 60)
    page = (await web.get("/engine")).page
    assert "&lt;b&gt;secret" in page and "Version 1 was not accepted" in page


async def test_a_hand_in_gets_through_when_pages_are_refused_and_old_files_are_named(host, web):
    await host.start(limits={"work_seconds": 2})
    await web.log_in("Ann")
    await host.hand_in("Ann", SECRET)
    host.server.running.website.site.budget_of("player", "Ann").charge(999, host.server.hall.now())
    assert (await web.get("/engine")).status == 429
    assert (await web.get("/static/css/site.css")).status == 200
    assert (await upload(web, SECRET)).headers["Location"] == "/engine?same=1"
    assert (await upload(web, SECRET + b"# new")).headers["Location"] == "/engine"


async def test_games_can_be_asked_for_where_the_rubric_names_no_bot(host, web):
    await host.start({"bots": {}})
    await web.log_in("Ann")
    await host.hand_in("Ann", SECRET)
    assert "Ask for games" in (await web.get("/engine")).page


async def test_submit_exits_0_only_if_the_engine_was_accepted(host, tmp_path):
    await host.start()
    await host.account("Ann")
    (mine := tmp_path / "mine.py").write_bytes(python_engine())
    assert await host.submit("Ann", mine, "wrong") == (
        1,
        "chess-ics: That is not the password of Ann.\n",
    )
    status, output = await host.submit("Ann", mine)
    assert status == 0 and "It passed 6 test positions" in output and "Version 1 is" in output
    mine.write_bytes(python_engine("return 'e2e5'"))
    status, output = await host.submit("Ann", mine)
    assert status == 1 and "played e2e5, which is not a legal move" in output
    assert "version 2 was not accepted. Version 1 is" in output


@pytest.mark.parametrize("language", ["python", "java", "cpp"])
async def test_a_server_that_hosts_nothing_still_offers_the_kits(language, server, web):
    assert f"/starters/{language}.zip" in (await web.get("/engine")).page
    assert f"starter-{language}/engine.toml" in await download(web, f"/starters/{language}.zip")
    await server.register("Ann")
    login = {"Authorization": aiohttp.encode_basic_auth("Ann", PASSWORD)}
    response = await web.request("POST", "/api/submissions?file=a.py", data=SECRET, headers=login)
    assert response.status == 403 and "hosts no engines" in response.page
