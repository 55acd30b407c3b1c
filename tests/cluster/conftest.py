import asyncio
import contextlib
import logging

import pytest

from ics.bots.thinker import Skill
from ics.cluster.thinker import ClusterThinker
from ics.settings import ClusterSettings, EngineSettings
from tests.cluster.processes import Cluster


@pytest.fixture(autouse=True)
def _news_of_the_cluster(caplog):
    caplog.set_level(logging.INFO, "ics.cluster")


@pytest.fixture
def cluster(tmp_path):
    """With nothing started yet."""
    with contextlib.closing(Cluster(tmp_path)) as cluster:
        yield cluster


class Thinker(ClusterThinker):
    @property
    def remote_places(self):
        return self.places(deep=True) - 1

    def search(self, request):
        """The future result, and the function that stops the search."""
        result = asyncio.get_running_loop().create_future()
        return result, self.start(request, result.set_result)


@pytest.fixture
async def thinker_on():
    """Makes thinkers, with one thread of their own, for the `[cluster]` settings given."""
    async with contextlib.AsyncExitStack() as stack:

        async def thinker_on(address, engine=None, **files):
            engine = engine or EngineSettings(threads=1, hash_mb=1)
            thinker = Thinker(ClusterSettings(scheduler=address, **files), engine)
            stack.push_async_callback(thinker.close)
            await thinker.prepare(Skill.CHESS)
            return thinker

        yield thinker_on
