"""Says why a port could not be opened."""

import contextlib
import errno
import os
import socket
import sys
from collections.abc import Iterator

from ics.errors import UserError


def is_airplays(port: int) -> bool:
    """Since macOS 12, a Mac listens on these for AirPlay, unless told not to."""
    return sys.platform == "darwin" and port in (5000, 7000)


@contextlib.contextmanager
def opening(host: str, port: int, option: str) -> Iterator[None]:
    """`option` is how the user would choose another port."""
    try:
        yield
    except (OSError, UnicodeError) as error:
        cause = _cause(error, port, option)
        raise UserError(f"cannot listen on {host} port {port}: {cause}") from None


def _cause(error: OSError | UnicodeError, port: int, option: str) -> str:
    if isinstance(error, socket.gaierror | UnicodeError):
        return "there is no such host"
    advice = f"choose another with {option}"
    match error.errno:
        case errno.EADDRINUSE:
            if is_airplays(port):
                advice += ", or turn off AirPlay Receiver in System Settings"
            return f"another program is using that port; {advice}"
        case errno.EACCES:
            return f"the system reserves that port; {advice}"
        case errno.EADDRNOTAVAIL | None:
            return "this machine has no such address"
    return os.strerror(error.errno)
