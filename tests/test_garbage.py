import asyncio
import gc
import sys
import weakref
from collections import Counter
from importlib.util import find_spec

import pytest

from ics.runtime.garbage import Collector
from ics.runtime.loops import new_event_loop
from ics.web import rendering
from tests.harness import TestServer
from tests.store.postgres import on_both
from tests.waiting import until


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture(autouse=True)
def _only_by_hand():
    gc.collect()
    gc.disable()
    yield
    gc.set_debug(0)
    gc.garbage.clear()
    gc.enable()


def test_young_garbage_goes_at_the_next_step():
    young = weakref.ref(Cycle())
    assert young()
    Collector(lambda: 1).step()
    assert young() is None


def test_old_objects_are_looked_at_only_once_nobody_is_there():
    clients, held = [1] * 1000 + [0], Cycle()
    collector, old = Collector(iter(clients).__next__), weakref.ref(held)
    collector.step()
    del held
    for _ in clients[2:]:
        collector.step()
    assert old()
    collector.step()
    assert old() is None


async def old_garbage_after_visitors(server):
    """Whatever lasts for one turn of the loop is made old, as a few things are in a real server."""

    async def visit():
        ports = map(str, (server.port, server.running.web_port))
        visitors = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "tests.visitors", *ports
        )
        await until(lambda: server.running.listener.connections or visitors.returncode, pause=0.002)
        while visitors.returncode is None or server.running.listener.connections:
            gc.collect(1)
            await asyncio.sleep(0)
        assert visitors.returncode == 0
        await server.settle()

    await server.register("Ann", admin=True), await server.register("Bob")
    await server.sql(
        "INSERT INTO roster (account_id, course_id, name, email, team, manual, enrolled) "
        "SELECT id, 'b', '', '', '', 0, true FROM accounts WHERE handle = 'Bob'"
    )
    await visit()  # which compiles the queries, and fills the caches
    gc.collect()
    await visit()
    gc.collect(1)
    gc.set_debug(gc.DEBUG_SAVEALL)
    gc.collect()
    return Counter(type(each).__qualname__ for each in gc.garbage)


@on_both
@pytest.mark.skipif(not find_spec("uvloop"), reason="asyncio's own transports are cycles")
async def test_those_who_come_and_go_leave_no_cycle_behind(tmp_path, database_url, monkeypatch):
    async def slowly(pieces):
        """As on a busy server, where a page takes several turns."""
        for number, piece in enumerate(pieces):
            if number % 50 == 0:
                gc.collect(1)
            yield piece

    monkeypatch.setattr(rendering, "paced", slowly)

    async def serve():
        server = TestServer(tmp_path / "data", database_url)
        server.clock = None
        try:
            return await old_garbage_after_visitors(await server.start(bots=True))
        finally:
            await server.close()

    def in_a_loop_of_its_own():
        with asyncio.Runner(loop_factory=new_event_loop) as runner:
            return runner.run(serve())

    assert await asyncio.to_thread(in_a_loop_of_its_own) == {}
