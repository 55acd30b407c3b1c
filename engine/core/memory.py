"""The memory that searching threads share. Unlike its neighbours, this does not import Numba."""

import numpy as np

BUCKET_BYTES = 64
AGES = 64


class Table:
    """A transposition table, and the flag that halts all who search in it."""

    def __init__(self, megabytes: int) -> None:
        size = megabytes << 20
        self._memory = np.zeros(size + BUCKET_BYTES, np.uint8)
        self.address = -(-self._memory.ctypes.data // BUCKET_BYTES) * BUCKET_BYTES
        self.buckets = size // BUCKET_BYTES
        self.age = 0
        self._halt = np.zeros(1, np.int64)
        self.halt_address = self._halt.ctypes.data

    def clear(self) -> None:
        self._memory.fill(0)
        self.age = 0

    def open(self) -> None:
        """Begin a new search, after which older entries are the first to be replaced."""
        self.age = (self.age + 1) % AGES
        self._halt[0] = 0

    @property
    def is_halted(self) -> bool:
        return bool(self._halt[0])

    def halt(self) -> None:
        self._halt[0] = 1
