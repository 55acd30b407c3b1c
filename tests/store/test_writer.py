import asyncio
import contextlib
import re

import aiohttp
import chess
import pytest

from ics.core.ratings import RATING_PERIOD
from ics.rules.outcome import Ending, Outcome
from ics.rules.variants import Category
from ics.store import writer
from ics.store.database import RESERVED
from tests.store.postgres import on_both
from tests.waiting import until

pytestmark = on_both


async def test_a_game_is_stored_with_its_moves_times_ending_ratings_and_engines(server):
    ann = await server.login("Ann", "set engine Toy 1.0", "style 12")
    ann, bob = await server.start_game(ann, "Bob", moves="f3 e5")
    await server.advance(1.5)
    await ann.ask("g4")
    await server.advance(0.25)
    await bob.ask("Qh4#")
    await server.restart()
    record = await server.store.archive.game(1)
    assert [(ply.move.uci(), ply.spent, ply.clock) for ply in record.plies] == [
        ("f2f3", 0, 180_000),
        ("e7e5", 0, 180_000),
        ("g2g4", 1500, 180_500),
        ("d8h4", 250, 181_750),
    ]
    assert record.outcome == Outcome(Ending.CHECKMATE, chess.WHITE)
    assert (record.white.rating, record.white.rating_after) == (
        1500,
        pytest.approx(1337.7, abs=0.1),
    )
    assert (record.white.engine, record.black.engine) == ("Toy 1.0", None)
    assert record.terms.colors_picked and record.ended_at - record.started_at == 1.75
    await server.start_game()
    assert list(server.hall.games.live) == [2]


async def jam(server, table, when, sqlite, postgres):
    """Makes inserts into a table fail, in each database's words. Returns the remedy."""
    server.errors_expected = True
    trigger = f"CREATE TRIGGER jam BEFORE INSERT ON {table} FOR EACH ROW WHEN ({when})"
    if not server.database_url:
        await server.sql(f"{trigger} BEGIN {sqlite}; END")
        return lambda: server.sql("DROP TRIGGER jam")
    body = f"$$ BEGIN RAISE {postgres}; END $$"
    await server.sql(f"CREATE FUNCTION jam() RETURNS trigger LANGUAGE plpgsql AS {body}")
    await server.sql(f"{trigger} EXECUTE FUNCTION jam()")
    return lambda: server.sql("DROP FUNCTION jam CASCADE")


@pytest.fixture
async def full_disk(server, monkeypatch):
    """Makes the rating writes fail as they do when a database cannot go on."""
    monkeypatch.setattr(writer, "RETRY_SECONDS", 0.01)
    return await jam(server, "ratings", "true", "DELETE FROM gone", "disk_full")


async def test_a_result_waits_whole_for_the_database_while_other_games_go_on(server, full_disk):
    ann, bob = await server.start_game(moves="e4 e5")
    cyd, dee = await server.start_game("Cyd", "Dee")
    eve, _ = await server.login("Eve"), await server.login("Fay")
    ann.send("resign")
    await cyd.expect("The server cannot write to its database")
    assert "No rated game can start" in await eve.ask("match Fay")
    assert "Issuing" in await eve.ask("match Fay unrated")
    assert "<12>" in await server.play(cyd, dee, "d4 d5")
    assert await server.sql("SELECT count(*) FROM history") == [(0,)]
    assert await server.sql("SELECT count(*) FROM games WHERE status != 'live'") == [(0,)]
    assert not server.hall.presence.get("Bob").free

    await full_disk()
    assert "1500 --> 1662" in await bob.expect("adjustment.*\n")
    assert re.search(r"works again.*Issuing: .* rated", await eve.ask("match Fay"), re.DOTALL)
    assert await server.sql("SELECT wins, losses FROM ratings ORDER BY wins") == [
        (0, 1),
        (1, 0),
    ]


REFUSAL = "SELECT RAISE(ABORT, 'no')", "check_violation"


async def test_a_result_that_is_refused_is_an_outage_and_is_shown_nowhere(house, monkeypatch):
    monkeypatch.setattr(writer, "RETRY_SECONDS", 0.01)
    boss, ann, bob = await house.login("Boss", admin=True), *await house.start_game("Ann", "Bob")
    cyd, _ = await house.start_game("Cyd", "Dee")
    await house.settle()
    remedy = await jam(house, "history", "new.game_id = 1", *REFUSAL)
    ann.send("resign")
    assert "cannot write to its database" in await boss.expect("The cause: IntegrityError")
    cyd.send("resign")
    await cyd.expect("1500 --> 1338")
    assert await house.sql("SELECT DISTINCT game_id FROM history") == [(2,)]

    shown = await boss.ask("finger Bob", "who", "history Bob", "oldmoves Bob", "moves Bob")
    async with aiohttp.ClientSession(f"http://127.0.0.1:{house.running.web_port}") as web:
        assert (await web.get("/healthz")).status == 503
        listed = await (await web.get("/api/games")).json()
        player = await (await web.get("/api/players/Bob")).json()
    assert not re.search(r"1662 +Bob|Blitz +1662|White resigns|History for Bob", shown)
    assert (listed["games"][0]["result"], player["player"]["ratings"]) == ("*", {})
    assert "cannot write" in (await house.login("Chief", admin=True)).greeting

    await remedy()
    assert "cannot write" in await bob.expect("Ann resigns.*\n.*1500 --> 1662")
    await boss.expect("works again")
    assert await house.sql("SELECT count(*) FROM history") == [(4,)]


async def test_a_bots_later_results_wait_behind_one_that_is_refused(house, monkeypatch):
    monkeypatch.setattr(writer, "RETRY_SECONDS", 0.01)
    ann, bob = [await house.login(name, "match JackBach white") for name in ("Ann", "Bob")]
    await house.settle()
    remedy = await jam(house, "history", "new.game_id = 1", *REFUSAL)
    for game in list(house.hall.games.live.values()):
        house.hall.games.end(game, Outcome(Ending.RESIGNATION, chess.BLACK))
    await ann.expect("cannot write")
    assert await house.sql("SELECT count(*) FROM history") == [(0,)]
    await remedy()
    await bob.expect("adjustment")
    stored = "SELECT number, game_id, played FROM history WHERE NOT white ORDER BY number"
    assert await house.sql(stored) == [(1, 1, 1), (2, 2, 2)]


async def test_a_fault_of_our_own_loses_no_result(server, monkeypatch):
    server.errors_expected = True
    ann, bob = await server.start_game(moves="e4 e5")
    with monkeypatch.context() as patch:
        patch.setattr(writer.rows, "history_row", lambda *_: 1 / 0)
        ann.send("resign")
        assert "resigns" not in await bob.expect("cannot write")
    await bob.expect("1500 --> 1662")
    assert len((await server.store.archive.game(1)).plies) == 2


async def test_moves_that_were_refused_are_stored_later(server, monkeypatch):
    monkeypatch.setattr(writer, "RETRY_SECONDS", 0.01)
    ann, bob = await server.start_game(moves="e4 e5")
    await server.settle()
    remedy = await jam(server, "move_log", "true", *REFUSAL)
    ann.send("Nf3")
    await bob.expect("cannot write")
    await server.play(bob, ann, "Nc6 Bb5")
    await remedy()
    await server.settle()
    (record,) = await server.store.archive.recover(0)
    assert " ".join(ply.move.uci() for ply in record.plies) == "e2e4 e7e5 g1f3 b8c6 f1b5"


async def test_a_result_is_stored_while_every_reader_is_taken_and_writers_queue(server):
    ann, bob = await server.start_game(moves="e4 e5")
    database, written = server.store.database, []

    async def write():
        async with database.write():
            written.append(bool(server.hall.games.live))

    async with contextlib.AsyncExitStack() as readers:
        for _ in range(RESERVED):
            await readers.enter_async_context(database.read())
        queue = asyncio.gather(*(write() for _ in range(300)))
        ann.send("resign")
        await bob.expect("1500 --> 1662")
        await queue
    assert sum(written) < 150


async def test_a_crowd_of_results_is_committed_in_parts(server, monkeypatch):
    monkeypatch.setattr(writer, "LARGEST_GROUP", 2)
    for letter in "abcde":
        await server.start_game(f"Ann{letter}", f"Bob{letter}")
    for game in list(server.hall.games.live.values()):
        server.hall.games.end(game, Outcome(Ending.AGREED_DRAW))
    await server.settle()
    assert await server.sql("SELECT count(*) FROM history") == [(10,)]


async def test_an_adjudication_is_not_confirmed_before_it_is_stored(server, full_disk, monkeypatch):
    monkeypatch.setattr("ics.commands.past_games.COMMIT_SECONDS", 0.01)
    boss, (ann, _) = await server.login("Boss", admin=True), await server.start_game()
    assert "waits for the database" in await boss.ask("adjudicate 1 1-0")
    await until(lambda: server.hall.results.fault)
    await full_disk()
    await ann.expect("wins by adjudication")


async def test_administrators_act_while_the_disk_is_full_and_are_audited_later(server, monkeypatch):
    monkeypatch.setattr(writer, "RETRY_SECONDS", 0.01)
    boss = await server.login("Boss", admin=True)
    remedy = await jam(server, "audit", "true", "DELETE FROM gone", "disk_full")
    heard = await boss.ask("announce Sorry", "shutdown 600", "pausepool")
    assert re.search("from Boss.*: Sorry.*in 600 seconds.*now paused", heard, re.DOTALL)
    await until(lambda: server.hall.results.fault)
    await remedy()
    await server.settle()
    deeds = await server.sql("SELECT action FROM audit ORDER BY id")
    assert deeds == [("announce Sorry",), ("shutdown 600",), ("pausepool",)]


async def test_a_booking_that_could_not_be_stored_is_not_kept(unstarted):
    server = await unstarted.start(bots=True, limits={"games_per_bot": 2})
    remedy = await jam(server, "bookings", "true", "DELETE FROM gone", "disk_full")
    server.errors_expected, body = False, {"opponent": "BachChoy"}
    async with aiohttp.ClientSession(f"http://127.0.0.1:{server.running.web_port}") as web:
        for _ in range(3):
            response = await web.post("/api/games", json=body)
            assert (response.status, response.headers["Retry-After"]) == (503, "1")
        await remedy()
        await server.register("Ann")  # so that SQLite's writer sees that the trigger is gone
        assert (await web.post("/api/games", json=body)).status == 200


async def test_a_bots_games_that_end_together_build_on_each_other(house):
    for name in ("Ann", "Bob", "Cyd"):
        await (await house.login(name)).ask("match JackBach white")
    for game in reversed(list(house.hall.games.live.values())):
        house.hall.games.end(game, Outcome(Ending.RESIGNATION, chess.BLACK))
    await house.settle()
    in_memory = house.hall.presence.get("JackBach").account.ratings[Category.BLITZ]
    await house.restart()
    jack = house.hall.presence.get("JackBach").account
    assert jack.ratings[Category.BLITZ] == in_memory and in_memory.losses == 3
    sides = [entry.record.black for entry in await house.store.archive.history(jack)]
    assert [side.rating for side in sides[1:]] == [side.rating_after for side in sides[:2]]


async def test_the_server_writes_only_the_columns_that_it_changed(server):
    ann = await server.login("Ann")
    await server.settle()
    await server.sql("UPDATE accounts SET admin = true, password_hash = 'reset'")
    await ann.ask("set 1 hello")
    await server.drop(ann)
    assert await server.sql("SELECT admin, password_hash, CAST(notes AS text) FROM accounts") == [
        (1, "reset", '["hello"]')
    ]


async def test_the_rankings_of_a_past_moment_ignore_what_came_after(server):
    ann, bob = await server.start_game()
    await ann.ask("resign")
    then = server.clock.wall() + 3 * RATING_PERIOD
    rankings = server.store.rankings
    expected = [(s.handle, s.rating, s.rd) for s in await rankings.standings(Category.BLITZ, then)]
    await server.advance(4 * RATING_PERIOD)
    for _ in range(3):
        await server.start_game(ann, bob)
        await bob.ask("resign")
    past = await rankings.standings(Category.BLITZ, then, past=True)
    assert [(s.handle, s.rating, s.rd) for s in past] == expected
    assert [s.handle for s in past] == ["Bob", "Ann"]
    assert (await rankings.standings(Category.BLITZ, server.clock.wall()))[0].handle == "Ann"
