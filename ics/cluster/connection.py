"""Connects to a Dask scheduler. This is the only module that imports Dask."""

import importlib
import re
import ssl
from typing import Any

from ics.errors import UserError
from ics.settings import ClusterSettings

ADDRESS = re.compile(r"(tcp|tls)://([\w.-]+|\[[\da-fA-F:.]+\]):(\d{1,5})", re.ASCII)
CONNECT_SECONDS = 2


def check_settings(settings: ClusterSettings) -> None:
    """Raises UserError if they cannot work. It does not yet try the address."""
    found = ADDRESS.fullmatch(settings.scheduler)
    if not (found and 0 < int(found[3]) <= 65535):
        raise UserError(
            "cluster: the scheduler's address is tcp://HOST:PORT or tls://HOST:PORT,"
            f" not {settings.scheduler!r:.80}"
        )
    files = [path for path in (settings.authority, settings.certificate, settings.key) if path]
    if files and found[1] == "tcp":
        raise UserError("cluster: with certificates, the address must start with tls://")
    if found[1] == "tls" and not (settings.authority and settings.certificate):
        raise UserError("cluster: a tls:// address needs an authority and a certificate")
    for path in files:
        try:
            if b"-----BEGIN" not in path.read_bytes():
                raise UserError(f"cluster: {path} is not a PEM certificate or key")
        except OSError as error:
            raise UserError(f"cluster: cannot read {path}: {error.strerror}") from None
    try:
        importlib.import_module("distributed")  # now, since it takes too long for a running server
    except ImportError:
        raise UserError("cluster: Dask is needed: pip install 'chess-ics[cluster]'") from None


def new_client(settings: ClusterSettings) -> Any:
    """An asynchronous context manager, which connects when it is entered."""
    from distributed import Client, Security

    security = settings.authority and Security(  # type: ignore[no-untyped-call]
        require_encryption=True,
        tls_ca_file=str(settings.authority),
        tls_client_cert=str(settings.certificate),
        tls_client_key=settings.key and str(settings.key),
    )
    options = {"asynchronous": True, "set_as_default": False, "timeout": CONNECT_SECONDS}
    return Client(settings.scheduler, name="chess-ics", security=security, **options)  # type: ignore[no-untyped-call]


def describe(error: BaseException) -> str:
    """The cause, from under the layers that Dask and Tornado wrap around it."""
    while isinstance(inner := getattr(error, "real_error", None) or error.__cause__, Exception):
        error = inner
    match error:
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted: {error.verify_message}"
        case ssl.SSLError():
            return f"TLS failed: {error.reason or error}"
        case ConnectionRefusedError() | TimeoutError():
            return "nothing answers there"
        case OSError():
            return "the connection was closed, as it is if it wants TLS, or another certificate"
    return f"what answers there is not a Dask scheduler ({type(error).__name__})"
