"""Sign-up, starts, seeding, books and corrections."""

import re

import aiohttp
import chess
import pytest

from ics.core.ratings import Rating
from ics.rules.variants import Category
from ics.text.moments import local_moment
from tests.cli.shell import shell
from tests.harness import PASSWORD, last_board
from tests.lichess.conftest import api  # noqa: F401
from tests.store.postgres import on_both
from tests.tournaments.playing import (
    PAUSE,
    finish,
    live,
    pairs,
    play_on,
    start,
    stored,
    wait,
    winners,
)

WEEK = 7 * 86_400


async def rate(server, name, category, value):
    account = server.hall.presence.get(name).account
    account.ratings[category] = Rating(value, wins=20, played_at=1.0)
    server.hall.ledger.remember(account, "ratings")
    await server.settle()


async def call(web, path, user, body=None, **options):
    auth = aiohttp.encode_basic_auth(user, PASSWORD)
    options |= {"json": body} if body else {}
    response = await web.request(
        "POST", f"/api/tournaments{path}", headers={"Authorization": auth}, **options
    )
    return response.status, await response.json()


@on_both
async def test_entrants_sign_up_are_reminded_and_are_seeded_by_the_rating_they_have(server):
    await start(server, "knockout in 30")
    for name, pool in (("Ann", 1200), ("Bob", 1900), ("Cyd", 1600), ("Dee", 1000)):
        last = await server.login(name, "jointournament 1", "jointournament 1")
        await rate(server, name, Category.POOL, pool)
    await rate(server, "Ann", Category.BLITZ, 2400)
    await last.ask("leavetournament 1")
    assert "Entrants: Ann Bob Cyd\n" in await last.ask("tournament 1")
    await server.restart()
    ann = await server.login("Ann")
    assert "starts in 30 minutes" in ann.greeting
    await wait(server, 30 * 60 + 1)
    heard = await ann.heard()
    assert "starts in 10 minutes" in heard and "starts in 1 minute." in heard
    event = await stored(server)
    assert (event.entrants, event.regulations.seed) == (["Bob", "Cyd", "Ann"], "211")
    assert "takes no more entries" in await (await server.login("Dee")).ask("jointournament 1")


async def test_the_top_of_the_pool_can_be_named_and_seeded_by_another_rating(server):
    for name, pool in (("Ann", 1200), ("Bob", 1900), ("Cyd", 1600)):
        await server.login(name)
        await rate(server, name, Category.POOL, pool)
        await rate(server, name, Category.BLITZ, 3000 - pool)
    boss, *_ = await start(server, "knockout @top2")
    await boss.ask("starttournament knockout seed blitz Bob Cyd")
    assert [(await stored(server, n)).entrants for n in (1, 2)] == [["Bob", "Cyd"], ["Cyd", "Bob"]]


@pytest.mark.parametrize(
    ("limit", "refusal"),
    [
        ("Boss", "is for named entrants"),
        ("computers", "is for computers"),
        ("enrolled", "is for enrolled students"),
        ("1600-2000", "yours counts as 1500"),
    ],
)
async def test_a_limit_keeps_a_player_out_unless_an_organiser_enters_them(server, limit, refusal):
    ann, _ = await server.login("Ann"), await server.register("Bob")
    boss, *_ = await start(server, f"roundrobin in 5 {limit} {'Bob' * (limit == 'Boss')}")
    assert refusal in await ann.ask("jointournament 1")
    assert "Only an administrator" in await ann.ask("jointournament 1 Bob")
    assert "Ann is in" in await boss.ask("jointournament 1 Ann")
    assert "registered" in await (await server.guest()).ask("jointournament 1")


async def test_an_engine_is_no_person_and_whoever_is_taken_out_stays_out(server):
    boss, *_ = await start(server, "arena minutes 5 people")
    engine, ann = await server.login("Bob", "set engine Mine"), await server.login("Ann")
    assert "is for people" in await engine.ask("jointournament 1")
    await ann.ask("jointournament 1")
    await boss.ask("leavetournament 1 Ann")
    assert "closed to you" in await ann.ask("jointournament 1")
    assert "leavetournament 1 Ann" in await boss.ask("audit")


async def test_an_organiser_runs_their_own_tournaments_only(server, capsys):
    await start(server, "arena minutes 5")
    await server.register("Olga")
    await shell(server, capsys, "user", "set", "Olga", "--organiser")
    olga = await server.login("Olga")
    assert "Tournament 2: arena" in await olga.ask("starttournament arena minutes 5")
    assert "or its organiser" in await olga.ask("canceltournament 1")
    assert "Only the staff" in await olga.ask("starttournament knockout @class")
    assert "Tournament 2 is cancelled" in await olga.ask("canceltournament 2", "date")


async def test_a_weekly_tournament_announces_the_next_even_if_nobody_came(house):
    boss, *_ = await start(house, 'swiss rounds 3 in 1 weekly open "Friday" BachChoy')
    first = (await stored(house)).started_at
    await wait(house, 61)
    assert "cancelled, for want of entrants" in await boss.heard()
    await house.restart()
    sequel = await stored(house, 2)
    assert (sequel.title, sequel.stage, sequel.entrants) == ("Friday", "scheduled", ["BachChoy"])
    assert sequel.started_at == pytest.approx(first + WEEK, abs=1)
    await (await house.login("Boss")).ask("canceltournament 2")
    assert await stored(house, 3) is None


async def test_each_opening_of_a_book_is_played_with_both_colours(server):
    _, ann, _ = await start(server, "roundrobin games 4 book", ["Ann", "Bob"])
    await wait(server, PAUSE)
    assert last_board(await ann.heard())[1:9] != chess.STARTING_BOARD_FEN.replace(
        "8", "-" * 8
    ).split("/")
    await play_on(server)
    games = await server.sql("SELECT fen, white_name, rated FROM games ORDER BY id")
    (one, *_), _, (two, *_), _ = games
    assert one != two
    assert games == [(one, "Ann", 1), (one, "Bob", 1), (two, "Ann", 1), (two, "Bob", 1)]


async def test_the_pool_can_play_from_a_book(unstarted, tmp_path):
    (book := tmp_path / "book.pgn").write_text("1. e4 e5 *\n\n1. d4 d5 *\n\n1. c4 c5 *\n")
    server = await unstarted.start(pool={"book_file": book})
    await server.login("Ann", "211 stay"), await server.login("Bob", "211 stay")
    for _ in range(6):
        await wait(server, 3)
        await finish(server)
    games = await server.sql("SELECT fen, white_name FROM games ORDER BY id")
    assert len(games) == 6 and all(" w KQkq - 0 2" in fen for fen, _ in games)
    for (fen, white), (again, next_white) in zip(games[::2], games[1::2], strict=True):
        assert fen == again and white != next_white


async def test_a_tournament_is_made_given_a_book_and_joined_through_the_api(server, web, api):  # noqa: F811
    await server.register("Olga", organiser=True), await server.register("Ann")
    body = {"system": "swiss", "rounds": 1, "games": 1, "startsAt": "2026-12-25T05:12Z"}
    assert (await call(web, "", "Ann", body))[0] == 403
    assert (await web.refusal("/tournaments", body))[0] == 401
    assert 'Did you mean "rounds"' in (await call(web, "", "Olga", body | {"round": 1}))[1]["error"]
    _, made = await call(web, "", "Olga", body)
    assert (
        made["tournament"].items() >= {"id": 1, "status": "scheduled", "takesEntries": True}.items()
    )
    epd = b"4k3/8/8/8/8/8/4P3/4K3 w - -\n"
    assert (await call(web, "/1/book", "Ann", data=epd))[0] == 403
    _, refused = await call(web, "/1/book?file=my.epd", "Olga", data=epd * 500 + b"nonsense")
    assert refused["error"].startswith("my.epd, line 501")
    assert "a book of 1." in (await call(web, "/1/book", "Olga", data=epd))[1]["message"]

    bot = await api()
    events = await bot.events()
    await bot.post("/tournaments/1/join")
    assert (await bot.refusal("/tournaments/1/cancel"))[0] == 401
    assert (await call(web, "/1/join", "Ann"))[0] == 200
    await server.login("Ann")
    await wait(server, 121 + PAUSE)
    game = (await events.next("gameStart"))["game"]
    assert (game["variant"]["key"], game["fen"]) == ("fromPosition", f"{epd.decode().strip()} 0 1")
    assert [each["state"] for each in (await web.api("/tournaments"))["tournaments"]] == [
        "round 1 of 1"
    ]


async def test_a_client_that_cannot_follow_the_variant_counts_as_absent(server, api):  # noqa: F811
    events = await (await api()).events()
    await start(server, "knockout suicide Bot", ["Ann"])
    assert await winners(await play_on(server)) == ["Ann"]
    assert not events.response.closed and await server.sql("SELECT count(*) FROM games") == [(0,)]


@on_both
async def test_a_correction_changes_the_standings_and_not_the_game(server):
    boss, ann, _ = await start(server, "roundrobin games 1", ["Ann", "Bob"])
    await play_on(server, max)
    assert "won by Ann" in await boss.ask("tournaments")
    assert "Only an administrator" in await ann.ask("correctresult #1 0-1 because")
    assert "gives 1-0, 0-1 or draw" in await boss.ask("correctresult #1 2-0 because")
    assert "named by its id" in await boss.ask("correctresult 1 0-1 that of the table")
    answer = await boss.ask("correctresult #1 0-1 Ann had help")
    assert "Ann vs. Bob (#1) now counts as 0-1, and not 1-0." in answer
    assert "won by Bob" in await boss.ask("tournaments")
    assert "correctresult 1 0-1: Ann had help" in await boss.ask("audit")
    assert await winners(await stored(server)) == ["Bob"]
    assert (await server.store.archive.game(1)).outcome.result == "1-0"


async def test_a_knockouts_result_is_corrected_only_within_its_round(server):
    boss, ann, *_ = await start(server, "knockout games 1", ["Ann", "Bob", "Cyd", "Dee"])
    await wait(server, PAUSE)
    await ann.ask("resign")
    await wait(server)
    await boss.ask("correctresult #1 draw a slip")
    await wait(server, PAUSE)
    assert pairs(server) == ["Bob-Cyd", "Dee-Ann"]
    while len((await stored(server)).rounds) == 1:
        await finish(server, max)
        await wait(server, PAUSE)
    assert [game.terms.round for game in live(server)] == [2]
    assert "would change who went on" in await boss.ask("correctresult #2 0-1 again")
    assert await winners(await play_on(server, max)) == ["Ann"]
    final = (await stored(server)).rounds[-1].matches[0].results[0]
    assert f"#{final.game_id}" in await boss.ask("tournament 1")
    assert "would change" in await boss.ask(f"correctresult #{final.game_id} draw no winner")
    await boss.ask(f"correctresult #{final.game_id} {'0-1' if final.white_score else '1-0'} help")
    assert await winners(await stored(server)) == ["Bob"]


async def test_the_shortest_announcements_take_defaults_and_are_listed_by_their_start(server, web):
    boss, ann = await server.login("Boss", admin=True), await server.login("Ann")
    start = local_moment(server.clock.wall() + 3 * 86_400)
    await boss.ask(f"starttournament swiss 5+1 at {start:%Y-%m-%d %H:%M}")
    await boss.ask("starttournament arena in 30", "starttournament swiss Ann Boss")
    listed = [(await web.api(f"/tournaments/{n}"))["tournament"] for n in (1, 2, 3)]
    assert [(t["rounds"], t["duration"]) for t in listed] == [(5, None), (None, 45), (1, None)]
    assert (listed[0]["minutes"], listed[0]["increment"]) == (5, 1)
    assert [t["id"] for t in (await web.api("/tournaments"))["tournaments"]] == [3, 2, 1]
    assert re.findall(r'href="/tournaments/(\d)"', (await web.get("/")).page) == ["3", "2"]

    await ann.ask("jointournament 2")
    await web.post_form("/login", name="Ann", password=PASSWORD)
    assert (await (await web.tab()).next("me"))["tournament"] is None  # she is here by telnet
    ann.send("quit")
    await ann.until_closed()
    await (tab := await web.tab()).do("arrive")
    assert (await tab.next("me", present=True))["tournament"]["id"] == 3
