"""Which workers get work."""

import re

import engine
from engine import Request
from tests.waiting import until

NOT_INSTALLED = """
import sys

def dask_setup(worker):
    sys.modules["engine"] = sys.modules["ics"] = None
"""
COMPILES_UNTIL_TOLD = """
import os, time

def warm_up(*args, warm_up=engine.warm_up, **kwargs):
    while not os.path.exists("compiled"):
        time.sleep(0.01)
    warm_up(*args, **kwargs)

engine.warm_up = warm_up
"""


async def test_only_a_worker_with_our_engine_compiled_gets_work(cluster, thinker_on, caplog):
    cluster.start_scheduler()
    older = cluster.start_worker("engine.VERSION = '0.9'")
    cluster.start_worker(NOT_INSTALLED)
    slow = cluster.start_worker(COMPILES_UNTIL_TOLD)
    thinker = await thinker_on(cluster.address)

    await until(lambda: caplog.text.count("is refused") == 2 and "getting ready" in caplog.text)
    worker = r"worker tcp://127\.0\.0\.1:\d+ is refused: "
    versions = f"it has .* engine 0.9, and this machine has .* engine {engine.VERSION}"
    assert re.search(worker + versions, caplog.text)
    assert re.search(worker + "ModuleNotFoundError: .*ics", caplog.text)
    assert (await thinker.search(Request(level=3, seconds=60))[0]).move
    assert thinker.remote_places == 0

    (slow.folder / "compiled").touch()
    await until(lambda: thinker.remote_places == 1)
    assert (await thinker.search(Request(level=5, seconds=60))[0]).move
    assert (slow.searches, older.searches) == ([5], [])
    assert caplog.text.count("is refused") == 2
