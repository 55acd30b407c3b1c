"""Searches on a cluster of one worker, which these tests share."""

import asyncio
import contextlib
from dataclasses import replace

import pytest
from dask.utils import key_split
from distributed import Client

from engine import Answer, Engine, Request
from ics.bots.thinker import LOST
from ics.cluster.workers import WorkerPool
from ics.settings import ClusterSettings, EngineSettings
from tests.cluster.processes import Cluster
from tests.waiting import until

ENDLESS = Request(seconds=1000)
QUICK = Request(level=4, seconds=60, seed=1)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with contextlib.closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        cluster.scheduler, cluster.worker = cluster.start_scheduler(), cluster.start_worker()
        yield cluster


@pytest.fixture
async def thinker(cluster, thinker_on):
    thinker = await thinker_on(cluster.address)
    await until(lambda: thinker.remote_places)
    cluster.worker.forget_searches()
    return thinker


@pytest.mark.parametrize(
    "request_",
    [
        Request(moves=("e2e4", "e7e5"), level=12, seed=7, seconds=60),
        Request(moves=("e2e3",), level=10, seed=7, seconds=60, variant="suicide"),
        Request("6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1", prove=True, seconds=60),
    ],
)
async def test_a_worker_gives_the_answer_that_this_machine_would(cluster, thinker, request_):
    answer = await thinker.search(request_)[0]
    assert cluster.worker.searches == [request_.level]
    assert replace(answer, seconds=0) == replace(Engine(hash_mb=1).think(request_), seconds=0)


async def test_a_busy_worker_is_left_alone_by_every_server(cluster, thinker, thinker_on):
    other = await thinker_on(cluster.address)
    await until(lambda: other.remote_places)
    there, stop = thinker.search(ENDLESS)
    await until(lambda: cluster.worker.searches and not other.remote_places)
    assert (await thinker.search(QUICK)[0]).move and (await other.search(QUICK)[0]).move
    assert cluster.worker.searches == [20] and not there.done()
    stop()
    await there


async def test_a_search_is_a_task_that_dask_can_show(cluster, thinker):
    result, stop = thinker.search(ENDLESS)
    await until(lambda: cluster.worker.searches)
    async with Client(cluster.address, asynchronous=True, set_as_default=False) as client:
        ((key,),) = (await client.processing()).values()
    assert key_split(key) == "search"
    stop()
    await result


async def test_a_search_with_no_time_for_the_network_stays_here(cluster, thinker):
    assert (await thinker.search(Request(seconds=0.02))[0]).move
    assert cluster.worker.searches == []


async def test_a_stop_reaches_a_search_that_has_only_just_been_sent(cluster, thinker, monkeypatch):
    monkeypatch.setattr("ics.cluster.thinker.MOST_GRACE", 60)
    for _ in range(10):
        result, stop = thinker.search(ENDLESS)
        stop()
        assert isinstance(await result, Answer)
    assert len(cluster.worker.searches) == 10


async def test_a_search_is_written_off_soon_after_its_time_and_its_worker_is_rested(
    cluster, thinker, caplog
):
    with cluster.worker.frozen():
        assert await thinker.search(Request(seconds=0.2))[0] is LOST
        assert "is late" in caplog.text and "is lost" not in caplog.text
        assert thinker.remote_places == 0
        assert (await thinker.search(QUICK)[0]).move
    await until(lambda: thinker.remote_places)
    assert cluster.worker.searches == [20]


async def test_a_weak_levels_search_is_not_waited_for_until_its_move_is_due(
    cluster, thinker, monkeypatch
):
    monkeypatch.setattr("ics.cluster.thinker.QUICK_SEARCH", 0.2)
    with cluster.worker.frozen():
        assert await thinker.search(replace(QUICK, seconds=1000))[0] is LOST
    await until(lambda: thinker.remote_places)


async def test_searches_are_done_here_while_the_scheduler_hangs(
    cluster, thinker, caplog, monkeypatch
):
    monkeypatch.setattr("ics.cluster.workers.PATIENCE", 0.5)
    with cluster.scheduler.frozen():
        assert await thinker.search(Request(seconds=0.2))[0] is LOST
        await until(lambda: "is lost" in caplog.text)
        assert (await thinker.search(QUICK)[0]).move
    await until(lambda: thinker.remote_places)


async def test_a_server_that_leaves_stops_its_search(cluster, thinker):
    ended = cluster.worker.folder / "searches-ended"
    ended.unlink(missing_ok=True)
    thinker.search(ENDLESS)
    await until(lambda: cluster.worker.searches)
    await thinker.close()
    await until(ended.exists)


async def test_a_server_can_leave_just_as_the_scheduler_answers(cluster, monkeypatch):
    pool, closing = WorkerPool(ClusterSettings(scheduler=cluster.address), int), []

    async def look():
        closing.append(asyncio.create_task(pool.close()))

    monkeypatch.setattr(pool, "_look", look)
    pool.start()
    await until(lambda: closing and (closing[0].done() or len(closing) > 1))
    assert len(closing) == 1


async def test_a_worker_without_the_servers_tablebases_is_refused(
    cluster, thinker_on, tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)  # a relative path is one that the worker does not have
    (tmp_path / "tables").mkdir()
    monkeypatch.setattr("ics.bots.thinker.ThreadThinker._engine", lambda self: None)
    await thinker_on(cluster.address, EngineSettings(tablebases=["tables"]))
    await until(lambda: "is refused: engine: there is no tables" in caplog.text)
