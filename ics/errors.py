"""Errors whose text is meant for the person who caused them."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """A mistake that the user can mend. The message is one clear line that names the cause."""


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, with its leading space; empty if nothing is close."""
    by_key = {choice.lower(): choice for choice in choices}
    close = get_close_matches(typed.lower()[:40], by_key, n=1, cutoff=0.6)
    return f' Did you mean "{by_key[close[0]]}"?' if close else ""
