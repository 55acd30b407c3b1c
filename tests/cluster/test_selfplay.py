import asyncio
import subprocess
import sys

from distributed import Client

from engine.training import games, selfplay
from tests.cluster.processes import PATIENCE


async def test_a_cluster_plays_the_same_games_as_this_machine(cluster, tmp_path):
    few = ["--games", "3", "--nodes", "50"]
    selfplay.main([str(tmp_path / "here"), *few])
    cluster.start_scheduler()
    cluster.start_worker()
    await cluster.listening()
    await asyncio.to_thread(
        selfplay.main, [str(tmp_path / "there"), *few, "--cluster", cluster.address]
    )
    here, there = (
        [game.moves.tolist() for game in games.read(tmp_path / place / "1-00000.npz")]
        for place in ("here", "there")
    )
    assert here == there and len(here) == 3


async def test_it_says_when_there_is_no_worker_and_when_the_scheduler_stops(cluster, tmp_path):
    scheduler = cluster.start_scheduler()
    await cluster.listening()
    command = [sys.executable, "-m", selfplay.__name__, tmp_path, "--cluster", cluster.address]
    run = await asyncio.create_subprocess_exec(*command, "--games=1", stderr=subprocess.PIPE)
    try:
        async with asyncio.timeout(PATIENCE):
            async with Client(cluster.address, asynchronous=True, set_as_default=False) as client:
                while not await client.run_on_scheduler(
                    lambda dask_scheduler: len(dask_scheduler.tasks)
                ):
                    await asyncio.sleep(0.01)
            scheduler.kill()
            _, said = await run.communicate()
    finally:
        if run.returncode is None:
            run.kill()
    assert f"Waiting for a worker to join {cluster.address}." in said.decode()
    assert run.returncode == 1 and "The cluster has stopped." in said.decode()
