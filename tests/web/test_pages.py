"""The pages as the server sends them, the forms, and who may see what."""

import html
import re
import socket

import pytest

from ics.app.passwords import hash_password
from ics.errors import UserError
from ics.web.static_files import STATIC
from tests.course.school import School
from tests.harness import FOOLS_MATE, PASSWORD
from tests.tournaments.playing import PAUSE, play_on, start, wait

HOSTILE = '"><img src=x onerror=alert(1)>'


def words(response):
    """The text of the page's main part."""
    main = response.page.partition("<main")[2].partition("</main>")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", "<" + main)).split())


async def test_every_page_is_served_with_its_policy_and_nothing_from_elsewhere(house, web):
    await house.start_game(moves=FOOLS_MATE)
    await web.log_in("Cyd")
    unseen, seen = {"/", "/register", "/games/1", "/offline"}, set()
    while unseen:
        seen.add(path := unseen.pop())
        response = await web.get(path)
        assert response.status == 200, path
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]
        if response.content_type == "text/html":
            links = map(html.unescape, re.findall(r'(?:href|src)="([^"#?][^"]*)"', response.page))
            # The link to the annotated PGN is hidden until the review is ready.
            unseen |= {link for link in links if not re.search(r"\?next|review\.pgn", link)} - seen
    assert all(path.startswith("/") and not path.startswith("//") for path in seen)
    assert {"/players/Bob", "/rankings/blitz", "/tournaments", f"{STATIC}/css/site.css"} <= seen


async def test_what_is_not_there_gets_a_page_that_says_so(server, web):
    for path in ("/games/5", "/players/Nobody", "/tournaments/1", "/nothing", "/rankings/x"):
        response = await web.get(path)
        assert response.status == 404 and words(response).startswith("Not Found"), path


async def test_text_from_a_request_or_a_player_is_escaped(server, web):
    ann = await server.login("Ann")
    await ann.ask(f"set 1 {HOSTILE}", f"set interface {HOSTILE}")
    for response in (
        await web.get("/players/Ann"),
        await web.request("GET", "/play", params={"opponent": HOSTILE}),
        await web.post_form("/login", name=HOSTILE, password="x"),
    ):
        assert "<img src=x" not in response.page and HOSTILE in html.unescape(response.page)


async def test_the_cookie_is_kept_from_scripts_and_other_sites(unstarted, web):
    server = await unstarted.start(web={"url": "https://chess.example"})
    await server.register("Ann")
    fields = {"name": "ann", "password": PASSWORD}
    response = await web.request(
        "POST", "/login", data=fields, headers={"Origin": "https://chess.example"}
    )
    assert {"HttpOnly", "SameSite=Lax", "Secure"} <= set(response.headers["Set-Cookie"].split("; "))


@pytest.mark.parametrize("headers", [{}, {"Origin": "http://localhost:1"}, {"Origin": ""}])
async def test_a_form_from_another_site_changes_nothing(server, web, headers):
    await web.log_in("Ann")
    fields = {"name": "Bob", "password": PASSWORD, "again": PASSWORD}
    for path in ("/logout", "/login", "/register"):
        assert (await web.request("POST", path, data=fields, headers=headers)).status == 403
    assert "Log out" in (await web.get("/")).page and not await server.store.accounts.login("Bob")


async def test_logging_in_leads_only_to_our_own_pages(server, web):
    await server.register("Ann")
    ours = [
        ("/games/3", "/games/3"),
        ("/grades.csv%3Fformat%3Dcanvas", "/grades.csv?format=canvas"),
    ]
    for asked, given in [
        *ours,
        ("//localhost:1", "/play"),
        ("/%5Cx", "/play"),
        ("/a%3F%0Ab", "/play"),
    ]:
        response = await web.post_form(f"/login?next={asked}", name="Ann", password=PASSWORD)
        assert response.headers["Location"] == given


async def test_the_form_says_why_a_login_fails(house, web):
    await house.register("Ann")
    for name, why in [
        ("Ann", "not the password"),
        ("Zed", "not a registered"),
        ("JSBach", "house bot"),
    ]:
        response = await web.post_form("/login", name=name, password="guess")
        assert response.status == 403 and why in words(response)
    assert not web.session.cookie_jar


@pytest.mark.parametrize("end", ["logout", "password", "ban"])
async def test_a_cookie_stops_working(server, web, stranger, end):
    await web.log_in("Ann")
    copy = stranger()
    copy.session.cookie_jar.update_cookies({c.key: c.value for c in web.session.cookie_jar})
    assert "Log out" in (await copy.get("/")).page
    if end == "logout":
        await web.post_form("/logout")
    elif end == "password":
        await server.store.accounts.update(1, password_hash=await hash_password("another"))
    else:
        await (await server.login("Boss", admin=True)).ask("ban Ann")
    assert "Log out" not in (await copy.get("/")).page


async def test_an_account_made_in_a_browser_works_on_telnet(server, web):
    async def register(name, again=PASSWORD):
        return await web.post_form("/register", name=name, password=PASSWORD, again=again)

    await server.guest("Gus")
    assert "differ" in words(await register("Ann", "other"))
    assert "3 to 17 letters, A to Z" in words(await register("A1"))
    assert "A guest is using the name Gus" in words(await register("gus"))
    assert (await register("Ann")).status == 303
    assert "already registered" in words(await register("ANN"))
    assert (await server.login("Ann")).name == "Ann"

    await server.restart(server={"registration": False})
    assert (await register("Bob")).status == 403


async def test_rankings_keep_those_short_of_games_apart(house, web):
    school = School(house)
    await house.register("Ann"), await house.register("Bob")
    await school.games("Ann", "BachChoy", "+" * 12 + "=" * 3 + "-" * 5, pool=True)
    await school.games("Bob", "JSBach", "+", pool=True)
    ranked, _, short = words(await web.get("/rankings")).partition("Still short of 20 games")
    assert (
        re.search(r"\d Ann \d+ ±\d+ 20 12 3 5", ranked) and "Bob" in short and "Bob" not in ranked
    )

    page = await web.get("/players/Ann")
    assert "BachChoy 12 3 5" in words(page) and "JSBach 0 0 0" in words(page)
    points = (await house.store.accounts.named("Ann")).ratings["211"].points
    assert re.search(rf"data-curve='\[\[1, .*\[20, {points}, \d+\]\]'", page.page)


async def test_a_grade_is_shown_only_to_its_student_and_to_administrators(house, stranger):
    school = School(house)
    await school.enrol("id,name\njdoe,<b>Jane</b>\nrroe2,Richard\n")
    for course_id in ("jdoe", "rroe2"):
        login = await house.store.accounts.login(course_id)
        await house.store.accounts.update(login.id, password_hash=await hash_password(PASSWORD))
    await school.games("jdoe", "BachChoy", "++=")
    jane, richard, outsider, boss, nobody = (stranger() for _ in range(5))
    await jane.log_in("jdoe"), await richard.log_in("rroe2")
    await outsider.log_in("Ann"), await boss.log_in("Boss", admin=True)

    assert "17.5 of 100" in words(await jane.get("/grades"))
    assert "17.5 of 100" in words(await boss.get("/grades/jdoe"))
    everyone = await boss.get("/grades")
    assert "<b>Jane</b>" in words(everyone) and "Richard" in words(everyone)
    first, second = [(await boss.get(f"/grades?limit=1&page={n}")).page for n in (1, 2)]
    assert "Jane" in first and "?limit=1&amp;page=2" in first
    assert "Jane" not in second and "/grades/" in second
    assert "Jane" not in (await richard.get("/grades")).page
    for visitor, status in [(richard, 403), (outsider, 403), (nobody, 303)]:
        assert (await visitor.get("/grades/jdoe")).status == status
    assert (await outsider.get("/grades")).status == 404
    assert (await nobody.get("/players/rroe2")).status == 404
    assert 'href="/grades"' in (await jane.get("/")).page
    assert 'href="/grades"' not in (await outsider.get("/")).page


@pytest.mark.parametrize("system", ["roundrobin", "knockout"])
async def test_a_tournament_shows_its_games(server, web, system):
    *_, bob = await start(server, system, ["Ann", "Bob"])
    for game_id in (1, 2):
        await wait(server, PAUSE)
        assert (
            f'href="/games/{game_id}"><span class="dot">' in (await web.get("/tournaments/1")).page
        )
        await bob.ask("resign")
        await wait(server)
    text = words(await web.get("/tournaments/1"))
    assert "Won by Ann" in text and re.search(r"Ann (wins )?1 1 2 Bob 0 0 0", text)
    assert "Won by Ann" in words(await web.get("/tournaments"))


async def test_a_tournament_that_never_began_has_no_standings(server, web):
    boss, *_ = await start(server, "roundrobin in 90", ["Ann", "Bob"])
    await boss.ask("canceltournament 1")
    text = words(await web.get("/tournaments/1"))
    assert "Cancelled" in text and "Entrants" in text and "Points" not in text


@pytest.mark.parametrize(
    ("request_bytes", "status"),
    [
        (b"help\r\n\r\n", b"400"),
        (b"GET / HTTP/1.1\r\nHost: a:b\xff\r\nCookie: =;\xff\r\n\r\n", b"200"),
        (b"GET /players/%ff%00%ed%a0%80 HTTP/1.1\r\nHost: a\r\n\r\n", b"404"),
        (b"GET /games?page=999999999&limit=200 HTTP/1.1\r\nHost: a\r\n\r\n", b"200"),
        (b"GET /live HTTP/1.1\r\nHost: a\r\nOrigin: http://a\r\n\r\n", b"400"),
        (b"GET /static/%2e%2e/guard.py HTTP/1.1\r\nHost: a\r\n\r\n", b"40"),
        (b"POST /api/games HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{", b"408"),
    ],
    ids=range(7),
)
async def test_a_malformed_request_is_answered_and_logs_no_error(unstarted, request_bytes, status):
    server = await unstarted.start(limits={"login_seconds": 1 if status == b"408" else 120})
    client = await server.connect(port=server.running.web_port)
    client.writer.write(request_bytes)
    assert (await client.expect_bytes(rb"\r\n")).split()[1].startswith(status)


async def test_a_busy_web_port_is_one_clear_line(unstarted):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(UserError, match=f"port {port}: another program .* with --web-port$"):
            await unstarted.start(web={"port": port})


async def test_the_web_can_be_turned_off(unstarted):
    server = await unstarted.start(web={"enabled": False})
    assert server.running.web_port is None and (await server.guest()).name


async def test_a_bot_has_a_record_only_against_bots_that_it_can_meet(house, web):
    page = (await web.get("/players/AntiBach")).page
    assert "/players/BestChess" in page and "/players/JSBach" not in page


async def test_static_files_are_kept_for_good_only_under_their_own_version(server, web):
    own = await web.get(f"{STATIC}/js/site.js")
    assert "immutable" in own.headers["Cache-Control"] and own.headers["Content-Encoding"] == "gzip"
    for path in ("/static/js/site.js", "/static/v0/js/site.js"):
        other = await web.request("GET", path, headers={"Accept-Encoding": "gzip;q=0"})
        assert (other.page, other.headers["Cache-Control"]) == (own.page, "no-cache")
        assert "Content-Encoding" not in other.headers
    again = await web.request("GET", path, headers={"If-None-Match": other.headers["ETag"]})
    assert again.status == 304


async def test_a_tournaments_pgn_is_whole_or_by_round_and_bounded(server, web, monkeypatch):
    await start(server, "roundrobin games 1", ["Ann", "Bob", "Cyd"])
    await play_on(server, min)
    path = "/tournaments/1/pgn"
    assert re.findall(r'Round "(.)"', (await web.get(f"/api{path}")).page) == ["1", "2", "3"]
    monkeypatch.setattr("ics.web.tournament_api.MOST_GAMES_IN_A_FILE", 2)
    assert "that is 3 games" in (await web.refusal(path))[1]
    assert re.findall(r'Round "(.)"', (await web.get(f"/api{path}?round=2")).page) == ["2"]
    assert await web.refusal(f"{path}?round=4") == (404, "there is no such round")


async def test_search_finds_games_by_id_and_by_their_players(server, web):
    await server.start_game(moves=FOOLS_MATE)
    await server.start_game("Cyd", "Dee")
    for asked, found in [
        ("%231", "Ann checkmated"),
        ("2", "Being played"),
        ("bob vs. ann", "Ann checkmated"),
        ("dee cyd", "Being played"),
        ("Ann Cyd", "Nothing matches"),
        ("%25", "Nothing matches"),
    ]:
        assert found in words(await web.get(f"/search?q={asked}")), asked
