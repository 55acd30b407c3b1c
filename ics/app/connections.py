"""Limits on open connections, in all and from each address, within the limit of open files."""

import logging
import sys
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from ics.errors import Busy
from ics.runtime.rate_limits import is_loopback, network_of
from ics.settings import Settings

log = logging.getLogger(__name__)

BACKLOG = 4096  # connections that the system holds until they are accepted
SPARE_FILES = 128  # for the database, the log, the engine and the static files being sent
SOCKETS_FOR_A_PAGE = 2  # its WebSocket, and one for its requests


class SocketLimits(NamedTuple):
    telnet: int
    web: int
    warning: str = ""

    @property
    def pages(self) -> int:
        return self.web // SOCKETS_FOR_A_PAGE


def socket_limits(settings: Settings) -> SocketLimits:
    """Those of the settings, or lower ones if the process may not open so many files."""
    telnet = settings.limits.connections
    web = SOCKETS_FOR_A_PAGE * settings.web.connections * settings.web.enabled
    files, needed = _most_open_files(), telnet + web + SPARE_FILES
    if files >= needed:
        return SocketLimits(telnet, web)
    room = max(files - SPARE_FILES, files // 2)
    web = min(web, max(room // 4, room - telnet))
    telnet = min(telnet, room - web)
    return SocketLimits(
        telnet,
        web,
        f"the limit of open files (ulimit -Hn) is {files}, and the settings need {needed}; "
        f"the server takes only {telnet} telnet and {web} web connections",
    )


def _most_open_files() -> int:
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return sys.maxsize if soft == resource.RLIM_INFINITY else soft


class ConnectionLimiter:
    """At a limit, the connection that has been idle longest makes room. If none is, it refuses."""

    def __init__(
        self, most: int, most_per_address: int, exempt: Callable[[str], bool] = is_loopback
    ) -> None:
        self._most, self._most_per_address, self._exempt = most, most_per_address, exempt
        self._networks: dict[Hashable, str] = {}
        self._counts: Counter[str] = Counter()
        self._idle: OrderedDict[Hashable, Callable[[], None]] = OrderedDict()
        self._idle_in: dict[str, OrderedDict[Hashable, None]] = {}

    def __len__(self) -> int:
        return len(self._networks)

    def enter(self, connection: Hashable, address: str) -> None:
        network, most = network_of(address), self._most_per_address
        if self._counts[network] >= most and not self._exempt(address):
            reason = f"Your address has {most} connections already, which is the limit."
            self._make_room(next(iter(self._idle_in.get(network, ())), None), address, reason)
        if len(self) >= self._most:
            reason = f"The server is full, with {self._most} connections."
            self._make_room(next(iter(self._idle), None), address, reason)
        self._networks[connection] = network
        self._counts[network] += 1

    def leave(self, connection: Hashable) -> None:
        self.mark_busy(connection)
        if (network := self._networks.pop(connection, None)) is not None:
            self._counts[network] -= 1
            if not self._counts[network]:
                del self._counts[network]

    def mark_idle(self, connection: Hashable, close: Callable[[], None]) -> None:
        if (network := self._networks.get(connection)) is not None:
            self._idle[connection] = close
            self._idle_in.setdefault(network, OrderedDict())[connection] = None

    def mark_busy(self, connection: Hashable) -> None:
        if self._idle.pop(connection, None):
            network = self._networks[connection]
            del self._idle_in[network][connection]
            if not self._idle_in[network]:
                del self._idle_in[network]

    def _make_room(self, idle: Hashable | None, address: str, reason: str) -> None:
        if idle is None:
            log.warning("refusing a connection from %s: %s", address, reason)
            raise Busy(reason, retry_after=5)
        log.warning("closing an idle connection, to make room for one from %s", address)
        close = self._idle[idle]
        self.leave(idle)
        close()
