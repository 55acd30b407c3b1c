"""What makes a handle, and how a typed name finds one."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from ics.errors import UserError

# The clients' parsers take letters only.
HANDLE = re.compile(r"[A-Za-z]{3,17}")
OFFICIAL = {
    "admin",
    "administrator",
    "instructor",
    "moderator",
    "root",
    "server",
    "staff",
    "system",
}


def check_handle(name: str) -> None:
    """Refuses a name that nobody may take."""
    if not HANDLE.fullmatch(name):
        raise UserError("A handle is 3 to 17 letters, A to Z, with no digits or spaces.")
    if re.fullmatch(r"guest([a-z]{4})?", name.lower()):
        raise UserError("Handles such as GuestABCD are kept for guests.")


def check_not_official(name: str, staff: Collection[str] = ()) -> None:
    """Refuses a stranger a name that would pass for the server's. An administrator may give it."""
    if name.lower() in OFFICIAL or name.lower() in staff:
        raise UserError(f'The name "{name}" is kept for the staff.')


def complete(typed: str, names: Iterable[str]) -> str | None:
    """The name that is `typed`, or the only one that starts with it, in any letter case."""
    key = typed.lower()
    starting = sorted({name for name in names if name.lower().startswith(key)}, key=str.lower)
    if len(starting) > 1 and starting[0].lower() != key:
        shown = ", ".join(starting[:8]) + (", ..." if len(starting) > 8 else "")
        raise UserError(f'"{typed}" could be any of: {shown}')
    return starting[0] if starting else None


def team_key(team: str) -> str:
    """The same for two spellings of one name."""
    return unicodedata.normalize("NFKC", team).casefold().rstrip(".")
