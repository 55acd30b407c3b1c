import pytest

from ics.bots.thinker import ThreadThinker
from ics.settings import EngineSettings


class CountingThinker(ThreadThinker):
    """The real engine, for a server whose time is moved by hand."""

    busy = searches = 0

    def __init__(self):
        super().__init__(EngineSettings(threads=1, hash_mb=4))

    def start(self, request, done):
        self.searches += 1
        return super().start(request, done)


@pytest.fixture
async def server(unstarted):
    unstarted.thinker = CountingThinker()
    return await unstarted.start()
