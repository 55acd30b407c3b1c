import random

import pytest

from ics.client import wire
from tests.fuzz.targets import TARGETS

HUGE = "9" * 4400


@pytest.mark.parametrize("name", TARGETS)
def test_seeded_bytes_find_no_fault(name):
    rng = random.Random(name)
    with TARGETS[name]() as target:
        for _ in range(100):
            words = rng.choices(range(128, 256), k=rng.randint(0, 40))
            target(bytes(words if rng.random() < 0.7 else rng.randbytes(60)))


@pytest.mark.parametrize(
    "line",
    [
        f"option name Hash type spin default 1 min 1 max {HUGE}",
        f'feature option="Hash -spin 1 1 {HUGE}" done=1',
        f"<pr> {HUGE}",
        f"{{Game {HUGE} (Ann vs. Bob) Bob resigns}} 1-0",
    ],
    ids=["uci", "xboard", "offer", "result"],
)
def test_a_number_too_long_for_int_is_no_fault(line):
    assert wire.parse(line) is None
    with TARGETS["answers"]() as target:
        target(line.encode())
