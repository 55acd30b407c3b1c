"""Which address a request comes from, when a proxy may stand between."""

import ipaddress
from collections.abc import Iterable

MOST_HOPS = 10


class TrustedProxies:
    def __init__(self, networks: Iterable[str]) -> None:
        self._networks = [ipaddress.ip_network(network) for network in networks]

    def __contains__(self, address: str) -> bool:
        parsed = _parse(address)
        return parsed is not None and any(parsed in network for network in self._networks)

    def client_of(self, peer: str, forwarded_for: Iterable[str]) -> str:
        """Each proxy appends the address that it saw. Whatever stands before that may be forged."""
        hops = ",".join(forwarded_for).rsplit(",", MOST_HOPS)
        while peer in self and hops and (hop := _parse(hops.pop().strip())):
            peer = str(hop)
        return peer


def _parse(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    if text.startswith("["):  # some proxies add the port
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ipaddress.ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
