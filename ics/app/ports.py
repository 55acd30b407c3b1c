"""Says why a port could not be opened."""

import contextlib
import errno
import os
import socket
from collections.abc import Iterator

from ics.errors import UserError


@contextlib.contextmanager
def opening(host: str, port: int, option: str) -> Iterator[None]:
    """`option` is how the user would choose another port."""
    try:
        yield
    except (OSError, UnicodeError) as error:
        raise UserError(f"cannot listen on {host} port {port}: {_cause(error, option)}") from None


def _cause(error: OSError | UnicodeError, option: str) -> str:
    if isinstance(error, socket.gaierror | UnicodeError):
        return "there is no such host"
    if error.errno == errno.EADDRINUSE:
        return f"another program is using that port; choose another with {option}"
    return os.strerror(error.errno) if error.errno else "this machine has no such address"
