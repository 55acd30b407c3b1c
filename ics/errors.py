"""Errors whose text is meant for the person who caused them."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """A mistake that the user can mend. The message is one clear line that names the cause."""


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, with its leading space; empty if nothing is close."""
    by_key = {choice.lower(): choice for choice in choices}
    key = typed.lower()[:40]
    # One wrong letter in three counts, but a different word that shares a few does not.
    as_long = [choice for choice in by_key if len(choice) == len(key)]
    close = get_close_matches(key, by_key, 1, 0.74) or get_close_matches(key, as_long, 1, 0.65)
    return f' Did you mean "{by_key[close[0]]}"?' if close else ""
