"""Counts the open connections, in all and from each address, and refuses those past the limits."""

from collections import Counter

from ics.allowance import is_loopback, network_of
from ics.errors import UserError
from ics.settings import LimitSettings


class Door:
    def __init__(self, limits: LimitSettings) -> None:
        self._limits = limits
        self._by_network: Counter[str] = Counter()
        self.inside = self.departures = 0

    def enter(self, address: str) -> None:
        limits, network = self._limits, network_of(address)
        if self.inside >= limits.connections:
            raise UserError(f"The server is full, with {limits.connections} connections.")
        most = limits.connections_per_address
        if self._by_network[network] >= most and not is_loopback(address):
            raise UserError(f"Your address has {most} connections already, which is the limit.")
        self.inside += 1
        self._by_network[network] += 1

    def leave(self, address: str) -> None:
        network = network_of(address)
        self.inside -= 1
        self.departures += 1
        self._by_network[network] -= 1
        if not self._by_network[network]:
            del self._by_network[network]
