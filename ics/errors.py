"""Errors whose text is meant for the person who caused them."""

from bisect import bisect
from collections.abc import Iterable
from difflib import get_close_matches
from enum import Enum, auto

MOST_COMPARED = 150  # of the choices, those nearest in the alphabet: each takes up to 0.05 ms


class UserError(Exception):
    """A mistake that the user can mend. The message is one clear line that names the cause."""


class Remedy(Enum):
    """What a player can do instead. Each front end has its own way to do it."""

    ANALYSE = auto()
    LEAVE_A_MESSAGE = auto()
    READ_OF_THE_BOTS = auto()
    READ_OF_HOSTING = auto()
    READ_OF_FORMULAS = auto()
    REGISTER = auto()
    ABORT = auto()
    UNPAUSE = auto()
    WITHDRAW = auto()


class Remediable(UserError):
    """Its text ends with the remedy in the prompt's words, and its `reason` is without them."""

    def __init__(self, reason: str, remedy: Remedy, at_the_prompt: str, about: str = "") -> None:
        super().__init__(f"{reason} {at_the_prompt}")
        self.reason, self.remedy, self.about = reason, remedy, about


class Forbidden(UserError):
    """It is not for this user to see or to do."""


class Busy(UserError):
    """The server turns a request away for now. The same one may succeed later."""

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        """Seconds."""


class WorkLost(Exception):
    """A task came to nothing through no fault of its own, and may be run again."""


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, with its leading space; empty if nothing is close."""
    by_key = {choice.lower(): choice for choice in choices}
    key = typed.lower()[:40]
    keys = sorted(by_key)
    first = max(0, min(bisect(keys, key) - MOST_COMPARED // 2, len(keys) - MOST_COMPARED))
    near = keys[first : first + MOST_COMPARED]
    # One wrong letter in three counts, but a different word that shares a few does not.
    as_long = [choice for choice in near if len(choice) == len(key)]
    close = get_close_matches(key, near, 1, 0.74) or get_close_matches(key, as_long, 1, 0.65)
    return f' Did you mean "{by_key[close[0]]}"?' if close else ""
