"""A server whose bots think on a cluster, in real time."""

import pytest

from ics.server import LoopTime
from tests.harness import last_board
from tests.waiting import until


@pytest.fixture
async def server(unstarted, cluster):
    unstarted.clock, unstarted.thinker = LoopTime(), None
    return await unstarted.start(
        bots=True,
        engine={"threads": 1, "hash_mb": 1},
        cluster={"scheduler": cluster.address},
        play={"first_move_seconds": 600},
    )


async def workers_ready(server, count):
    def threads():
        return server.running.services.metrics.registry.get_sample_value("chess_ics_bot_threads")

    await until(lambda: threads() == 1 + count)


async def reply_to(client):
    """The bot's next move, which it must have made with time in hand."""
    board = last_board(await client.expect(r"<12> (\S+ ){8}W .* [A-Z]/\S+ .*\n"))
    assert int(board[25]) > 50_000
    return board[29]


async def catch_in_mid_search(clients, workers):
    """Starts a game for each client, and returns once JSBach is thinking on its clock in all."""
    for client in clients:
        client.send("match JSBach 1 1 white", "a3")
    for client in clients:
        await reply_to(client)  # a first move is free
    for worker in workers:
        worker.forget_searches()
    for client in clients:
        client.send("h3")
    await until(lambda: all(worker.searches for worker in workers))


async def test_games_go_on_when_one_of_two_workers_is_killed_in_mid_search(cluster, server, caplog):
    cluster.start_scheduler()
    doomed, survivor = cluster.start_worker(), cluster.start_worker()
    ann, bob = await server.login("Ann"), await server.login("Bob")
    await workers_ready(server, 2)

    await catch_in_mid_search([ann, bob], [doomed, survivor])
    doomed.kill()
    await reply_to(ann), await reply_to(bob)
    assert "is lost" in caplog.text
    await workers_ready(server, 1)

    await ann.ask("resign", "match BachChoy white")
    ann.send("e4")
    await reply_to(ann)
    assert survivor.searches[-1] == 4


async def test_the_server_does_without_its_scheduler_and_goes_back_to_it(cluster, server, caplog):
    ann = await server.login("Ann")
    ann.send("match BachChoy white", "e4")
    await reply_to(ann)
    await ann.ask("resign")
    away = f"cannot reach the scheduler {cluster.address}: nothing answers there"
    await until(lambda: away in caplog.text)

    scheduler, first = cluster.start_scheduler(), cluster.start_worker()
    await workers_ready(server, 1)
    await catch_in_mid_search([ann], [first])
    scheduler.kill()
    server.errors_expected = True  # Dask's own, that it cannot reconnect
    await until(lambda: "Failed to reconnect" in caplog.text)
    await reply_to(ann)
    await workers_ready(server, 0)  # a Dask worker ends with its scheduler

    cluster.start_scheduler()
    second = cluster.start_worker()
    await workers_ready(server, 1)
    await ann.ask("resign", "match BachChoy white")
    ann.send("e4")
    await reply_to(ann)
    assert second.searches == [4]
