"""The staff's forms: who may send them, and what a second sending does."""

import html
import re

import aiohttp
import pytest

from ics.web.staff_forms import ACTIONS
from tests.course.school import School
from tests.harness import PASSWORD
from tests.store.postgres import on_both

ADMINS_ONLY = {"link", "term", "postnews", "removenews", "appoint", "dismiss", "addassistant"}
ADMINS_ONLY |= {"ban", "unban", "mute", "unmute", "pausepool", "resumepool"}
FIELDS = dict.fromkeys(("student", "assistant", "player"), "ann") | {"account": "bob"}
FIELDS |= {"id": "new", "game": "1001", "item": "1", "reason": "why", "news": "hi", "term": "B"}


@pytest.fixture
async def school(house):
    school = School(house)
    school.students = await school.enrol("id\nann\nbob")
    return school


async def send(web, do, **fields):
    """What the next page says of it."""
    sent = await web.post_form("/staff", do=do, **fields)
    assert sent.status == 303, sent.page
    page = (await web.get(sent.headers["Location"])).page
    return html.unescape(re.search(r'class="notice[^>]*>\s*<span>(.*?)</span>', page)[1])


async def upload(web, text):
    form = aiohttp.FormData()
    form.add_field("file", text.encode(), filename="class.csv")
    sent = await web.request("POST", "/staff/list", data=form, headers={"Origin": web.url})
    return (await web.get(sent.headers["Location"])).page


def token(page):
    return re.search(r'name="once" value="(\w+)"', page)[1]


async def audited(school):
    await school.server.settle()
    return [(item.author, item.text) for item in await school.server.store.audit.latest(100)]


async def test_nobody_but_the_staff_gets_a_staff_page_or_action(school, stranger):
    visitor, student, prof = stranger(), stranger(), stranger()
    await student.post_form("/login", name="bob", password=school.students["bob"]["password"])
    await prof.log_in("Prof", admin=True)
    before, routes = await audited(school), school.server.running.website.router.routes()
    paths = {r.resource.canonical for r in routes if r.method == "GET"}
    for path in [*(p for p in paths if p.startswith("/staff")), "/grades.csv", "/grades/ann"]:
        assert (await visitor.get(path)).headers["Location"].startswith("/login")
        assert (await student.get(path)).status == 403
    for action in ACTIONS:
        await visitor.post_form("/staff", do=action, **FIELDS)
        assert (await student.post_form("/staff", do=action, **FIELDS)).status == 403
        elsewhere = {"data": FIELDS | {"do": action}, "headers": {"Origin": "http://example.org"}}
        assert (await prof.request("POST", "/staff", **elsewhere)).status == 403
    assert await audited(school) == before


async def test_an_assistant_runs_the_course_and_not_the_server(school, stranger):
    prof, assistant = stranger(), stranger()
    await prof.log_in("Prof", admin=True)
    await assistant.log_in("Tess")
    await school.server.register("Outsider")
    await school.games("ann", "BachChoy", "+")
    assert await send(prof, "appoint", assistant="tess") == "Tess is now an assistant."

    for action in ACTIONS:
        sent = await assistant.post_form("/staff", do=action, **FIELDS)
        assert sent.status == (403 if action in ADMINS_ONLY else 303), action
    for name in ("Prof", "Outsider"):
        assert (await assistant.post_form("/staff", do="reset", account=name)).status == 403
    for path, status in (("/staff/server", 403), ("/staff/audit", 403), ("/staff/fairplay", 200)):
        assert (await assistant.get(path)).status == status
    prompt = await school.server.login("Tess", "style 1")
    assert "Only an administrator" in await prompt.ask("ban ann")
    assert "manual was blank and is 3" in await prompt.ask("setstudent bob manual 3")

    await send(prof, "dismiss", assistant="Tess")
    assert (await assistant.get("/staff")).status == 403
    assert "Only an administrator" in await prompt.ask("setstudent bob manual 9")


@on_both
async def test_an_action_is_audited_alike_from_the_site_the_prompt_and_the_shell(school, web):
    await web.log_in("Prof", admin=True)
    prompt = await school.server.login("Prof")
    one, two, three = await school.games("ann", "BachChoy", "+++")
    await send(web, "void", game=one, reason="late")
    await prompt.ask(f"void #{two} late")
    await school.run("void", str(three), "--reason", "late")
    await send(web, "change", student="ann", manual="1")
    await prompt.ask("setstudent ann manual 2")
    await school.enrol("id,manual\nann,3")
    await school.rows("roster", "passwords", "bob")
    assert (await audited(school))[-7:] == [
        ("Prof", f"void game {one} late"),
        ("Prof", f"void game {two} late"),
        ("(shell)", f"void game {three} late"),
        ("Prof", "roster ann (ann) changed: manual was blank and is 1"),
        ("Prof", "roster ann (ann) changed: manual was 1 and is 2"),
        ("(shell)", "roster ann (ann) changed: manual was 2 and is 3"),
        ("(shell)", "passwords for 1 student: bob"),
    ]
    assert "passwords for 1 student" in (await web.get("/staff/audit")).page


async def test_a_form_sent_twice_acts_once(school, web):
    await web.log_in("Prof", admin=True)
    said = [await send(web, "reset", account="ann", once="a") for _ in range(2)]
    assert said[0] == said[1] and await school.login("ann", said[0].split()[-1])
    assert await send(web, "reset", account="ann", once="b") != said[0]

    once = token(await upload(web, "id\ncyd"))
    for _ in range(2):
        assert await send(web, "import", once=once) == "class.csv is imported: 1 new."
    password = (await web.get("/staff/passwords.csv")).page.strip().split(",")[-1]
    assert await school.login("cyd", password)


async def test_what_is_confirmed_is_what_was_shown(school, web):
    await web.log_in("Prof", admin=True)
    assert "line 3: manual points are a number" in await upload(web, "id,manual\nann,1\nbob,x")
    page = await upload(web, "id,name\ncyd,<script>Cyd</script>")
    assert "&lt;script&gt;Cyd" in page and "cyd" not in await school.rows("roster", "list")
    await school.server.register("Cyd")
    assert "imported" not in await send(web, "import", once=token(page))
    assert "cyd" not in await school.rows("roster", "list")


async def test_an_edit_keeps_what_a_colleague_changed_meanwhile(school, web):
    await web.log_in("Prof", admin=True)
    await school.enrol("id,team\nann,Rooks")
    await send(web, "change", student="ann", team="", old_team="", manual="7,5", old_manual="")
    row = (await school.rows("roster", "list"))["ann"]
    assert (row["team"], row["manual"]) == ("Rooks", 7.5)


async def test_the_server_is_moderated_from_the_site(school, web):
    server, cyd = school.server, await school.server.login("Cyd")
    await web.log_in("Prof", admin=True)
    await send(web, "postnews", news="Due on Friday.")
    assert "Due on Friday." in await cyd.heard()
    await send(web, "pausepool")
    assert server.hall.pool.paused
    await send(web, "mute", player="Cyd")
    assert "muted" in await cyd.ask("shout hello")
    await send(web, "ban", player="Cyd", reason="rude")
    assert "banned" in await cyd.until_closed()
    assert "Unban" in (await web.get("/staff/server")).page


async def test_anyone_changes_their_own_password(unstarted, stranger):
    server = await unstarted.start(server={"contact": "prof@example.edu"})
    here, elsewhere, new = stranger(), stranger(), {"password": "better", "again": "better"}
    assert "prof@example.edu" in (await here.get("/login")).page
    await here.log_in("Ann"), await elsewhere.log_in("Ann")
    assert 'role="alert"' in (await here.post_form("/password", present="wrong", **new)).page
    assert (await here.post_form("/password", present=PASSWORD, **new)).status == 303
    assert [(await each.get("/password")).status for each in (here, elsewhere)] == [200, 303]
    assert await School(server).login("Ann", "better")


async def test_an_assistant_gets_an_account_without_the_shell(school, stranger):
    prof, assistant = stranger(), stranger()
    await prof.log_in("Prof", admin=True)
    password = (await send(prof, "addassistant", assistant="Tess")).split()[-1]
    assert (await assistant.post_form("/login", name="Tess", password=password)).status == 303
    assert (await assistant.get("/staff/fairplay")).status == 200
    assert "3 to 17" in await send(prof, "addassistant", assistant="T")


async def test_a_deadline_that_has_passed_and_a_link_to_the_staff_are_pointed_out(school, web):
    await web.log_in("Prof", admin=True)
    for day, warned in (("1999-01-15", True), ("2099-01-15", False)):
        await send(web, "change", student="ann", deadline=day)
        assert ("That deadline has passed" in (await web.get("/staff?done")).page) == warned
    await send(web, "link", student="bob", account="Prof")
    assert "left out of gradebook files" in (await web.get("/staff?done")).page
