import random

import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_seeded_bytes_find_no_fault(name):
    rng = random.Random(name)
    with TARGETS[name]() as target:
        for _ in range(100):
            words = rng.choices(range(128, 256), k=rng.randint(0, 40))
            target(bytes(words if rng.random() < 0.7 else rng.randbytes(60)))
