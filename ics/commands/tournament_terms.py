"""Reads what follows `starttournament`."""

import itertools
import re
from collections.abc import Collection
from typing import NamedTuple

from pydantic import ValidationError

from ics.commands.registry import BadArguments, number_from, split_word
from ics.core.terms import MOST_MINUTES
from ics.errors import UserError
from ics.rules.variants import SPELLINGS, Category, split_variant
from ics.text.moments import read_moment
from ics.text.typed import user_text, whole_number
from ics.tournaments.regulations import Regulations
from ics.tournaments.systems import SYSTEMS

COUNTS = {"games": "games", "rounds": "rounds", "minutes": "duration"}
SWITCHES: dict[str, tuple[str, object]] = {
    "rated": ("rated", True),
    "unrated": ("rated", False),
    **{word: (word, True) for word in ("weekly", "open", "enrolled")},
    **{word: ("players", word) for word in ("people", "computers")},
}
# The options that could also be the first entrant's handle.
NAME_LIKE = {*COUNTS, *SWITCHES, *SPELLINGS, "wild", "book", "seed"} - {"games", "rated", "unrated"}


class Announcement(NamedTuple):
    regulations: Regulations
    names: list[str]
    start: float | None
    book: bool


def name_like_options(line: str) -> set[str]:
    return NAME_LIKE.intersection(line.replace(",", " ").lower().split())


def read_announcement(system: str, line: str, now: float, handles: Collection[str]) -> Announcement:
    """`handles` are those of its `name_like_options` that somebody has."""
    if system.lower() not in SYSTEMS:
        raise BadArguments(f'"{system}" is not a system. There are {", ".join(SYSTEMS)}.')
    fields: dict[str, object] = {"system": system.lower()}
    if quoted := re.search(r'"([^"]*)"', line):
        fields["name"], line = user_text(quoted[1]), line.replace(quoted[0], " ", 1)
    words, clock, start, book = line.replace(",", " ").split(), [], None, False
    line, last_names = " ".join(words), " ".join(_last_names(words, handles))
    while line:
        typed, rest = split_word(line)
        word, (value, after) = typed.lower(), split_word(rest)
        if word in handles and rest and len(line) <= len(last_names):
            break
        if (number := whole_number(word)) is not None:
            clock.append(number)
        elif found := re.fullmatch(r"([0-9]{1,4})\+([0-9]{1,4})", word):
            clock += map(int, found.groups())
        elif word in SWITCHES:
            fields.update([SWITCHES[word]])
        elif (named := split_variant(line))[0]:
            fields["variant"], rest = named[0].name, named[1]
        elif word == "book":
            book = True
        elif found := re.fullmatch(r"([0-9]{1,4})-([0-9]{1,4})", word):
            fields |= {"lowest": int(found[1]), "highest": int(found[2])}
        elif word in COUNTS:
            fields[COUNTS[word]], rest = number_from(value, "N"), after
        elif word == "in":
            start, rest = now + 60 * number_from(value, "N"), after
        elif word == "at":
            if re.match(r"[0-9]{1,2}:[0-9]{2}", after):
                hour, after = split_word(after)
                value = f"{value} {hour}"
            start, rest = read_moment(value, start_of_day=True), after
        elif word == "seed":
            if value.lower() not in list(Category):
                raise BadArguments(f"The seeding is by one of {', '.join(Category)}.")
            fields["seed"], rest = value.lower(), after
        else:
            break
        line = rest
    if len(clock) not in (0, 2):
        raise BadArguments("A clock is two numbers, minutes and increment, and not both 0.")
    if max(clock, default=0) > MOST_MINUTES:
        raise UserError(f"A game has at most {MOST_MINUTES} minutes, and as many seconds a move.")
    fields.update(zip(("minutes", "increment"), clock, strict=False))
    try:
        return Announcement(Regulations.model_validate(fields), line.split(), start, book)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0]).replace("duration", "minutes")
        raise UserError(f"{name} {fault['msg'].partition(' ')[2]}.") from None


def _last_names(words: list[str], handles: Collection[str]) -> list[str]:
    """The words at the end that could all be entrants, from the last back."""

    def could_be_one(word: str) -> bool:
        option = word in NAME_LIKE or word in SWITCHES
        return word.startswith("@") or word in handles or (word.isalpha() and not option)

    return list(itertools.takewhile(could_be_one, map(str.lower, reversed(words))))
