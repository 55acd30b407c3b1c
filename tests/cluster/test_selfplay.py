import asyncio

from engine.training import games, selfplay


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
