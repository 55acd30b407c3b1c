"""Checks the URL of a PostgreSQL database, and names the database without its password."""

import importlib.util
import re

from ics.errors import UserError

OPTION = r"(?:host|port|user|password|passfile|ssl[a-z_]+)=[^@#&\s]+"
# Strict, since a password with a bare @ or / would be taken for a host, and shown as one.
URL = re.compile(
    rf"""postgres(?:ql)?://
    (?:(?P<user>[^:@/?#\s\[\]]+)(?::[^@/?#\s\[\]]*)?@)?
    (?P<place>(?:\[[0-9A-Fa-f:.]+\]|[\w.%-]*)(?::(?P<port>[0-9]{{1,5}}))?/[^@/?#\s]+)
    (?:\?{OPTION}(?:&{OPTION})*)?""",
    re.VERBOSE,
)


def name_of(url: str) -> str:
    """The URL without its password and options. It is all of it that may ever be shown."""
    found = URL.fullmatch(url)
    if not found or int(found["port"] or 0) > 65535:
        raise UserError(
            "database.url should be like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with any punctuation in the password percent-encoded (@ is %40)"
        )
    user = f"{found['user']}@" if found["user"] else ""
    return f"postgresql://{user}{found['place']}"


def check_driver() -> None:
    if importlib.util.find_spec("asyncpg") is None:
        raise UserError("database.url needs the extra postgres: pip install 'chess-ics[postgres]'")
