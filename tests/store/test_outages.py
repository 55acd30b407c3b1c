"""A server whose PostgreSQL restarts, goes away, or does not answer."""

import asyncio
import contextlib
import logging
from unittest import mock

import aiohttp
import chess
import pytest

from ics.errors import UserError
from ics.rules.outcome import Ending, Outcome
from ics.store import postgres, writer
from tests.harness import PATIENCE, TestServer, last_board
from tests.store.postgres import Instance, on_postgres, query
from tests.store.wire import Wire

TROUBLE, RECOVERY = "The server cannot write to its database", "The database works again"
RESULTS = """
    SELECT handle, wins, losses, round(value)::int,
        (SELECT count(*) FROM history WHERE account_id = accounts.id)
    FROM accounts JOIN ratings ON account_id = id ORDER BY handle
"""
ONE_WIN_FOR_BOB = [("Ann", 0, 1, 1338, 1), ("Bob", 1, 0, 1662, 1)]


@pytest.fixture(autouse=True)
def haste(monkeypatch):
    monkeypatch.setattr(writer, "RETRY_SECONDS", 0.02)
    monkeypatch.setattr(postgres, "HEARTBEAT_SECONDS", 0.05)
    monkeypatch.setattr(postgres, "GRACE_SECONDS", 0)


@pytest.fixture
async def wire(database_url):
    async with Wire(database_url) as wire:
        yield wire


@pytest.fixture
async def server(wire, unstarted):
    unstarted.database_url, unstarted.errors_expected = wire.url, True
    return await unstarted.start()


@contextlib.asynccontextmanager
async def second_server(tmp_path, url):
    """As on another machine: it shares nothing with the first but the database."""
    second = TestServer(tmp_path / "elsewhere", url)
    try:
        yield await second.start()
    finally:
        await second.close()


async def assert_refused(tmp_path, url):
    with pytest.raises(UserError, match="another server is already using"):
        async with second_server(tmp_path, url):
            pass


async def logged(caplog, words):
    async with asyncio.timeout(PATIENCE):
        while words not in caplog.text:
            await asyncio.sleep(0.01)


def complaints(caplog):
    """The errors, but for the one that says that the database is away."""
    errors = [r.getMessage() for r in caplog.records if r.levelno >= logging.ERROR]
    return [error for error in errors if "results will wait" not in error]


@pytest.mark.parametrize("mode", ["fast", "immediate"])  # a restart, and a crash
async def test_games_go_on_through_a_restart_and_their_results_follow(
    unstarted, tmp_path, caplog, mode
):
    with Instance() as instance:
        unstarted.database_url, unstarted.errors_expected = instance.url, True
        server = await unstarted.start()
        ann, bob = await server.start_game(moves="e4 e5")
        cyd, dee = await server.start_game("Cyd", "Dee")
        await server.settle()
        await asyncio.to_thread(instance.stop, mode)
        await cyd.expect(TROUBLE)
        ann.send("resign")
        await server.play(cyd, dee, "d4 d5 c4")
        assert server.hall.games.live[1].settling

        await asyncio.to_thread(instance.start)
        assert "1500 --> 1662" in await bob.expect("adjustment.*\n")
        assert await query(instance.url, RESULTS) == ONE_WIN_FOR_BOB
        assert "Ann " in await bob.ask("history")
        await assert_refused(tmp_path, instance.url)
        await server.restart()
        _, dee = await server.login("Cyd"), await server.login("Dee")
        assert last_board(dee.greeting)[29] == "c4"
        await server.stop()
    assert not complaints(caplog)


@on_postgres
@pytest.mark.parametrize("moves", ["", "e4 e5"])  # without and with a page of the move log
async def test_a_result_whose_commit_was_not_acknowledged_counts_once(
    server, wire, database_url, caplog, moves
):
    await server.start_game(moves="Nf3 Nf6")
    await server.settle()
    wire.lose_the_answer_after = b"resignation"
    (game,) = server.hall.games.live.values()
    for move in moves.split():
        server.hall.games.move(game, game.position.board.parse_san(move))
    server.hall.games.end(game, Outcome(Ending.RESIGNATION, chess.WHITE))
    await server.settle()
    assert wire.answers_lost == 1 and not server.hall.games.live and not complaints(caplog)
    assert await query(database_url, RESULTS) == ONE_WIN_FOR_BOB
    assert len((await server.store.archive.game(1)).plies) == 2 + len(moves.split())


@on_postgres
@pytest.mark.parametrize("written", [b"blitz", b"g1f3"])  # with a new game, and with a move
async def test_a_start_or_a_move_that_was_not_acknowledged_is_stored_once(
    server, wire, caplog, written
):
    ann, bob = await server.login("Ann"), await server.login("Bob")
    wire.lose_the_answer_after = written
    await server.start_game(ann, bob)
    await server.settle()
    await server.play(ann, bob, "Nf3")
    await server.settle()
    assert wire.answers_lost == 1 and not complaints(caplog)
    (record,) = await server.store.archive.recover(0)
    assert [ply.move.uci() for ply in record.plies] == ["g1f3"]


@on_postgres
async def test_a_connection_that_falls_silent_is_replaced_though_it_holds_the_lock(
    server, wire, database_url, monkeypatch, caplog
):
    ann, bob = await server.start_game(moves="e4 e5")
    await server.settle()
    async with server.store.database.write():  # so that no heartbeat is under way
        monkeypatch.setattr(postgres, "SILENCE_SECONDS", 1)
    wire.go_silent()
    ann.send("resign")
    await bob.expect(TROUBLE)
    await bob.expect("1500 --> 1662")
    assert await query(database_url, RESULTS) == ONE_WIN_FOR_BOB
    assert not complaints(caplog)
    wire.cut()
    wire.up = True


@on_postgres
async def test_everyone_is_answered_plainly_while_the_database_is_away(server, wire, caplog):
    ann, bob = await server.login("Ann"), await server.login("Bob")
    await server.settle()
    wire.cut()
    await ann.expect(TROUBLE)  # though there was nothing to write
    assert "cannot use its database just now" in await ann.ask("history")
    assert "No rated game can start" in await ann.ask("match Bob")
    stranger = await server.connect()
    stranger.send("Cyd")
    await stranger.expect("cannot use its database just now")
    async with aiohttp.ClientSession(f"http://127.0.0.1:{server.running.web_port}") as web:
        for path in ("/healthz", "/rankings", "/api/players/Cyd"):
            async with web.get(path) as response:
                assert response.status == 503 and "postgresql" not in await response.text()
        wire.up = True
        await bob.expect(RECOVERY)
        for path in ("/healthz", "/rankings"):
            async with web.get(path) as response:
                assert response.status == 200
    assert not complaints(caplog)


@on_postgres
async def test_a_server_has_time_to_come_back_for_its_lock(server, wire, database_url, tmp_path):
    async def the_database_returns(_seconds):
        wire.up = True
        await ann.expect(RECOVERY)

    ann = await server.login("Ann")
    wire.cut()
    await ann.expect(TROUBLE)
    with mock.patch.object(postgres, "asyncio", wraps=asyncio, sleep=the_database_returns):
        await assert_refused(tmp_path, database_url)


@on_postgres
async def test_a_server_that_was_replaced_meanwhile_never_writes_again(
    server, wire, database_url, tmp_path, caplog, monkeypatch
):
    caplog.set_level(logging.INFO, "ics")
    monkeypatch.setattr(writer, "CLOSING_SECONDS", 0)
    monkeypatch.setattr("ics.server.CLOSING_SECONDS", 0)
    _, stale_bob = await server.start_game(moves="e4 e5")
    await server.settle()
    wire.cut()
    stale_bob.send("resign")
    await stale_bob.expect(TROUBLE)

    async with second_server(tmp_path, database_url) as second:
        ann, bob = await second.login("Ann"), await second.login("Bob")
        await ann.ask("resign")
        await bob.expect("1500 --> 1662")
    wire.up = True  # and the lock is free
    await logged(caplog, "another server has taken it over")
    assert server.hall.games.live[1].settling
    await server.stop()
    assert await query(database_url, RESULTS) == ONE_WIN_FOR_BOB
