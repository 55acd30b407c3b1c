"""Connections to a Dask cluster. This is the only module that imports Dask."""

import pickle
import re
import ssl
from collections.abc import Callable
from typing import Any

from ics.errors import UserError
from ics.settings import ClusterSettings

ADDRESS = re.compile(r"(tcp|tls)://([\w.-]+|\[[\da-fA-F:.]+\]):(\d{1,5})", re.ASCII)
CONNECT_SECONDS = 2
MOST_CONNECTIONS = 1024  # to one peer; each call in progress takes one
CLOSED = "the connection was closed"


class Unreachable(Exception):
    """The other end has gone, or does not answer. The message says which."""


class ClusterNetwork:
    """Raises UserError if the settings cannot work. It does not yet try the address."""

    def __init__(self, settings: ClusterSettings) -> None:
        found = ADDRESS.fullmatch(settings.scheduler)
        if not (found and 0 < int(found[3]) <= 65535):
            raise UserError(
                "cluster: the scheduler's address is tcp://HOST:PORT or tls://HOST:PORT,"
                f" not {settings.scheduler!r:.80}"
            )
        self._security: dict[str, object] = {}
        if found[1] == "tls":
            self._security = {"ssl_context": _tls_context(settings), "require_encryption": True}
        elif settings.authority or settings.certificate or settings.key:
            raise UserError("cluster: with certificates, the address must start with tls://")
        try:
            from distributed.core import ConnectionPool
        except ImportError as error:
            raise UserError(
                f"cluster: Dask is needed ({error}): pip install 'chess-ics[cluster]'"
            ) from None
        self._pool_class = ConnectionPool

    async def line_to(self, address: str) -> "RpcChannel":
        pool = self._pool_class(
            limit=MOST_CONNECTIONS, connection_args=self._security, timeout=CONNECT_SECONDS
        )
        await pool.start()
        return RpcChannel(pool, address)


class RpcChannel:
    """To the scheduler, or to one worker. Any number of calls may be in progress."""

    def __init__(self, pool: Any, address: str) -> None:
        self._pool, self._address = pool, address

    async def ask(self, operation: str, **arguments: object) -> Any:
        """Calls one of the peer's handlers. Raises Unreachable."""
        try:
            return await getattr(self._pool(self._address), operation)(**arguments)
        except Exception as error:  # what answers may not even be Dask
            raise Unreachable(_reason(error)) from error

    async def run(self, function: Callable[..., object], *arguments: object) -> object:
        """Calls a function on a worker, as `Client.run` does. If it fails, raises UserError."""
        reply = await self.ask("run", function=pickle.dumps(function), args=pickle.dumps(arguments))
        if reply["status"] != "OK":
            raise UserError(reply["exception_text"])
        return reply["result"]

    async def aclose(self) -> None:
        """Calls in progress raise Unreachable, and so do later ones."""
        await self._pool.close()


def _tls_context(settings: ClusterSettings) -> ssl.SSLContext:
    if not (settings.authority and settings.certificate):
        raise UserError("cluster: a tls:// address needs an authority and a certificate")
    for path in filter(None, (settings.authority, settings.certificate, settings.key)):
        try:
            path.open("rb").close()
        except OSError as error:
            raise UserError(f"cluster: cannot read {path}: {error.strerror}") from None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False  # as in Dask: workers go by address, and the authority is theirs
    try:
        context.load_verify_locations(settings.authority)
    except ssl.SSLError:
        raise UserError(f"cluster: {settings.authority} is not a PEM certificate") from None
    try:
        # An empty password, or OpenSSL would prompt for the key's on a terminal that nobody reads.
        context.load_cert_chain(settings.certificate, settings.key, password="")
    except ssl.SSLError:
        raise UserError(
            f"cluster: {settings.certificate} and its key must be matching PEM files,"
            " with no password"
        ) from None
    return context


def _reason(error: BaseException) -> str:
    """The cause, from under the layers that Dask and Tornado wrap around it."""
    while inner := getattr(error, "real_error", None) or error.__cause__:
        if not isinstance(inner, Exception):
            break
        error = inner
    match error:
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted: {error.verify_message}"
        case ssl.SSLError():
            return f"TLS failed: {error.reason or error}"
        case ConnectionRefusedError() | TimeoutError():  # Dask tells only of the last of its tries
            return "nothing answers there"
        case OSError(strerror=str(words)) if not isinstance(error, ConnectionError):
            return words
        case OSError():
            return CLOSED
        case MemoryError() | ValueError():  # another protocol's first bytes, taken for a length
            return "what answers there is not Dask"
    return f"{type(error).__name__}: {error}"
