"""Every later version must open the databases in samples/, which make.py there describes."""

import re
import shutil
from pathlib import Path

import aiohttp
import pytest

from ics.rules.variants import Category
from ics.store.database import DATABASE_FILE
from ics.store.rows import game_record
from tests.cli.shell import shell
from tests.course.school import School
from tests.harness import PASSWORD, last_board
from tests.store.postgres import on_both

SAMPLES = sorted(Path(__file__).with_name("samples").glob("*.sqlite3"))
MADE_MS = 60_000  # on the harness's clock

pytestmark = on_both


def install(sample, folder):
    folder.mkdir()
    shutil.copy(sample, folder / DATABASE_FILE)


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.stem)
async def club(request, unstarted, capsys):
    """A server on the sample, or on a copy of it in PostgreSQL."""
    install(request.param, unstarted.folder)
    if unstarted.database_url:
        assert (await shell(unstarted, capsys, "copy"))[0] == 0
    unstarted.clock.ms = 2 * MADE_MS
    return await unstarted.start(bots=True)


async def test_its_results_and_ratings_are_whole(club):
    games = [
        (r.white.name, r.black.name, r.terms.category, r.outcome.result, r.replay().plies)
        async for batch in club.store.archive.finished()
        for r in map(game_record, batch)
    ]
    assert games == [
        ("Ann", "Bob", "blitz", "0-1", 4),
        ("Ann", "Bob", "lightning", "1-0", 2),
        ("Ann", "Bob", "suicide", "0-1", 3),
        ("Ann", "Bob", "wild", "1-0", 2),
        ("Ann", "Bob", "standard", "1/2-1/2", 2),
        ("Bob", "Ann", "211", "1-0", 0),
        ("Visitor", "Bob", "blitz", "0-1", 4),
        ("jdoe", "BachChoy", "blitz", "0-1", 0),
        ("BachChoy", "jdoe", "blitz", "0-1", 4),
        ("Cyd", "Ann", "blitz", "0-1", 0),
        ("Ann", "Cyd", "blitz", "1-0", 0),
    ]
    ann = await club.store.accounts.named("Ann")
    assert {name: (r.points, r.wins, r.losses, r.draws) for name, r in ann.ratings.items()} == {
        "211": (1338, 0, 1, 0),
        "lightning": (1662, 1, 0, 0),
        "blitz": (1564, 2, 1, 0),
        "standard": (1500, 0, 0, 1),
        "suicide": (1338, 0, 1, 0),
        "wild": (1662, 1, 0, 0),
    }
    history = await club.store.archive.history(ann)
    assert [(n, game.id) for n, game in history] == list(enumerate([1, 2, 3, 4, 5, 6, 10, 11], 1))
    curve = await club.store.careers.curve(ann, Category.BLITZ)
    assert (len(curve), curve[0][:2], curve[-1][:2]) == (3, (1, 1338), (3, 1564))
    for past in (False, True):
        blitz = await club.store.rankings.standings(Category.BLITZ, club.clock.wall(), past=past)
        assert [s.handle for s in blitz] == ["Bob", "Ann", "Cyd", "jdoe", "BachChoy"]


async def test_its_players_find_all_as_they_left_it(club):
    ann, bob, boss = [await club.login(name) for name in ("Ann", "Bob", "Boss")]
    assert "1 unread message" in bob.greeting
    for client, command, expected in (
        (bob, "messages", r"Read already\..*A rematch on Friday\?"),
        (bob, "finger Ann", "1: Grüße aus Köln"),
        (bob, "finger Cyd", r"Cyd\(C\)"),
        (bob, "news", "Club night is on Friday"),
        (bob, "tournament 1", "won by Ann"),
        (ann, "variables", "time=5"),
        (ann, "alias gg", "say good game"),
        (ann, "=censor", "Troll"),
        (ann, "=noplay", "Boss"),
        (ann, "=notify", "Bob"),
        (ann, "=channel", r"\b7\b"),
        (ann, "smoves Ann %07", "Qh4#"),
        (boss, "audit", "starttournament 1.*ban Troll rudeness.*postnews"),
        (boss, "finger Troll", "banned"),
    ):
        assert re.search(expected, await client.ask(command), re.DOTALL), command

    school = School(club)
    assert (await school.login("jdoe2", PASSWORD)).name == "jdoe"
    (grade,) = (await school.rows("grades")).values()  # and not the student who was dropped
    assert (grade["name"], grade["team"], grade["total"]) == ("Jörg Døe", "Rooks", 14.5)
    assert (grade["BachChoy_games"], grade["BachChoy_no_engine"]) == ([8, 9], [])


async def test_its_games_go_on_and_new_things_get_new_numbers(club):
    for white, black, move, clock in (
        ("Dee", "Eve", "Nf6", 180_000),
        ("Fay", "Gus", "Bb2", 178_000),
    ):
        await club.login(white)
        board = last_board((await club.login(black)).greeting)
        assert (board[17], board[24], board[29]) == (white, str(clock), move)
    ann, cyd = await club.login("Ann"), await club.login("Cyd")
    await ann.ask("resume Cyd")
    assert last_board(await cyd.ask("accept"))[29] == "Nf3"
    await cyd.ask("resign")
    assert " 9: + " in await ann.ask("history")

    async with aiohttp.ClientSession(f"http://127.0.0.1:{club.running.web_port}") as web:
        assert (await (await web.post("/api/games/14/join", json={})).json())["success"]
        assert (await (await web.post("/api/games", json={})).json())["gameID"] == 16
    boss = await club.login("Boss")
    assert await club.register("Newcomer") > 20
    ((made,),) = await club.sql("SELECT count(*) FROM tournaments")
    assert f"Tournament {made + 1}" in await boss.ask("starttournament knockout Ann Cyd")
    await boss.ask("postnews More news.", "message Bob And a third.")
    assert [item.id for item in await club.store.news.latest(9)] == [1, 2]
    assert "And a third." in await (await club.login("Bob")).ask("messages 3")


@pytest.mark.parametrize("club", SAMPLES[1:], indirect=True, ids=lambda sample: sample.stem)
async def test_its_hosted_engines_terms_rulings_and_reviews_are_whole(club):
    versions, cyd = club.store.versions, await club.store.accounts.named("Cyd")
    (version,) = await versions.of(cyd.id)
    assert (await versions.source(version), await versions.built(version)) == (b"source", b"built")
    assert await versions.wishes() == {cyd.id: (True, "BachChoy", 1)}
    assert await versions.game_log(cyd.id, 10) == "Out of memory."
    assert (await club.store.roster.terms())[-1].name == "Spring"
    assert await club.sql("SELECT reason FROM rulings WHERE void") == [("The power failed.",)]
    assert (await club.store.reviews.evaluations(1))[3] == (900, ("d8h4",))


@pytest.mark.parametrize("club", SAMPLES[1:], indirect=True, ids=lambda sample: sample.stem)
async def test_its_tokens_formulas_and_coming_tournaments_are_whole(club):
    (token,) = await club.store.tokens.listing()
    assert (token.label, token.pool) == ("Toy 2", True)
    assert "time < 30" in await (await club.login("Bob")).ask("variables")
    assert (await club.store.accounts.named("Olga")).organiser
    swiss = club.running.services.director.runs[2].tournament
    assert (swiss.title, swiss.regulations.weekly, swiss.entrants) == ("Club night", True, ["Ann"])
    assert swiss.book


@pytest.mark.parametrize("club", SAMPLES[2:], indirect=True, ids=lambda sample: sample.stem)
async def test_its_browsers_are_still_logged_in(club, web):
    cookie = {"Cookie": f"visit{club.running.web_port}=Ann"}
    assert 'href="/players/Ann"' in (await web.request("GET", "/help", headers=cookie)).page
