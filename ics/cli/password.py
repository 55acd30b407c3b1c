"""The password with which a subcommand logs in to a server."""

import contextlib
import getpass
import os
import warnings

PASSWORD_VARIABLE = "CHESS_ICS_PASSWORD"


def read_password(user: str) -> str:
    # Taken out of the environment, which the engine inherits.
    password = os.environ.pop(PASSWORD_VARIABLE, None)
    if user.lower() == "guest":
        return ""
    if password is None:
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(EOFError):
            password = getpass.getpass(f"Password for {user}: ")
    return (password or "").strip("\r\n")
