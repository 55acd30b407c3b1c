"""The listening sockets, plain and TLS, and the connections that they have accepted."""

import asyncio
import ssl

from ics.app.connections import BACKLOG, ConnectionLimiter
from ics.app.ports import opening
from ics.app.services import Services
from ics.errors import UserError
from ics.settings import TlsSettings
from ics.telnet.connection import Connection
from ics.telnet.outbox import Outbox

CLOSING_SECONDS = 5.0


class Listener:
    def __init__(self, services: Services, most_connections: int) -> None:
        self._services = services
        self._servers: list[asyncio.Server] = []
        self._outbox = Outbox()
        per_address = services.hall.settings.limits.connections_per_address
        self.limiter = ConnectionLimiter(most_connections, per_address)
        self.connections: set[Connection] = set()

    def new_connection(self) -> Connection:
        return Connection(self._services, self.limiter, self._outbox, self.connections)

    async def listen(self, host: str, port: int, tls: ssl.SSLContext | None = None) -> int:
        """Opens a port, and returns its number: 0 asks for any that is free."""
        with opening(host, port, "--port"):
            server = await asyncio.get_running_loop().create_server(
                self.new_connection,
                host,
                port,
                ssl=tls,
                backlog=BACKLOG,
            )
        self._servers.append(server)
        return int(server.sockets[0].getsockname()[1])

    def stop_listening(self) -> None:
        for server in self._servers:
            server.close()

    async def hang_up(self) -> None:
        """Closes every connection, and lets the commands that are under way finish."""
        tasks = [task for connection in self.connections for task in connection.tasks]
        for connection in list(self.connections):
            connection.say("\n**** The server is shutting down. ****\nLogging you out.\n")
            connection.close()
        if tasks:
            await asyncio.wait(tasks, timeout=CLOSING_SECONDS)
        for task in tasks:
            task.cancel()


def tls_context(settings: TlsSettings) -> ssl.SSLContext | None:
    if settings.certificate is None:
        return None
    for path in filter(None, (settings.certificate, settings.key)):
        if not path.is_file():
            raise UserError(f"tls: there is no file {path}")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # An empty password, or OpenSSL would prompt for the key's on a terminal that nobody reads.
        context.load_cert_chain(settings.certificate, settings.key, password="")
    except ssl.SSLError:
        raise UserError(
            f"tls: {settings.certificate} and its key must be matching PEM files, with no password"
        ) from None
    except OSError as error:
        raise UserError(f"tls: cannot read the certificate or its key: {error.strerror}") from None
    return context
