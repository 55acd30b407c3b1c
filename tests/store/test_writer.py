import re

import chess
import pytest

from ics.core.outcome import Ending, Outcome
from ics.core.ratings import RATING_PERIOD, Category
from ics.store import writer
from tests.store.postgres import on_both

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


async def test_a_change_that_is_refused_does_not_hold_up_the_others(server, caplog):
    await server.start_game("Ann", "Bob"), await server.start_game("Cyd", "Dee")
    await server.settle()
    await jam(server, "history", "new.game_id = 1", "SELECT RAISE(ABORT, 'no')", "check_violation")
    for game in list(server.hall.games.live.values()):
        server.hall.games.end(game, Outcome(Ending.AGREED_DRAW))
    await server.settle()
    assert await server.sql("SELECT DISTINCT game_id FROM history") == [(2,)]
    assert "this game could not be stored" in caplog.text and not server.hall.games.live


async def test_a_bots_games_that_end_together_build_on_each_other(house):
    for name in ("Ann", "Bob", "Cyd"):
        await (await house.login(name)).ask("match JackBach white")
    for game in reversed(list(house.hall.games.live.values())):
        house.hall.games.end(game, Outcome(Ending.RESIGNATION, chess.BLACK))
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
