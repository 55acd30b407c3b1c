"""Limits on how often something may be done, and on whom they fall."""

import contextlib
import ipaddress


class TokenBucket:
    """A token bucket: `most` at once, and then `per_second`."""

    __slots__ = ("_at", "_most", "_per_ms", "left")

    def __init__(self, most: int, per_second: float, now: int) -> None:
        self._most, self._per_ms, self._at = most, per_second / 1000, now
        self.left = float(most)

    def spend(self, now: int) -> bool:
        """Takes one, if there is one."""
        self.left = min(self._most, self.left + (now - self._at) * self._per_ms)
        self._at = now
        if self.left < 1:
            return False
        self.left -= 1
        return True


def network_of(address: str) -> str:
    """What counts as one address. One IPv6 host may use any of its /64."""
    with contextlib.suppress(ValueError):
        parsed = ipaddress.IPv6Address(address)
        return str(parsed.ipv4_mapped or int(parsed) >> 64)
    return address


def is_loopback(address: str) -> bool:
    return address == "::1" or network_of(address).startswith("127.")
