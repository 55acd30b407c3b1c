import asyncio
import pickle
import threading

from ics.cluster.host import Host
from ics.cluster.network import Unreachable


class Endless:
    closed = threading.Event()

    def __init__(self, threads):
        self.closed.clear()

    async def work(self):
        await asyncio.Event().wait()

    async def close(self):
        self.closed.set()


async def test_the_work_of_an_employer_that_has_vanished_is_ended(monkeypatch):
    async def order(method, *arguments):
        return pickle.loads(await host.handle(pickle.dumps((method, ("server", *arguments)))))

    host = Host()
    await order(Host.open, Endless, 1)
    monkeypatch.setattr("ics.cluster.host.HEARTBEAT_SECONDS", 0)
    work = asyncio.create_task(order(Host.serve, Endless.work))
    assert await order(Host.beat) is None and not work.done()

    monkeypatch.setattr("ics.cluster.host.LEASE_SECONDS", 0.01)
    await order(Host.beat)
    assert isinstance(await asyncio.wait_for(work, 30), Unreachable)
    assert await asyncio.to_thread(Endless.closed.wait, 30)
