import gc
import weakref

import pytest

from ics.garbage import FEWEST_DEPARTURES, Collector
from ics.settings import LimitSettings
from ics.telnet.door import Door


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture(autouse=True)
def _only_by_hand():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def test_young_garbage_goes_at_the_next_step():
    young = weakref.ref(Cycle())
    assert young()
    Collector([]).step()
    assert young() is None


def test_old_garbage_goes_once_many_have_left():
    door, held = Door(LimitSettings()), Cycle()
    collector, old = Collector([door]), weakref.ref(held)
    collector.step()
    del held
    for _ in range(FEWEST_DEPARTURES):
        door.enter("127.0.0.1")
        door.leave("127.0.0.1")
    collector.step()
    assert old() is None
