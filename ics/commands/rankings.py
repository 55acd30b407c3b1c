"""The ranking lists."""

import re
from itertools import zip_longest

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import BadArguments, Rest, command
from ics.commands.replies import Reply
from ics.core.ratings import GAMES_TO_BE_RANKED
from ics.rules.variants import SPELLINGS, Category
from ics.store.rankings import CLOSEST_NAMED, NONE_PLAYED, Standing, why_empty
from ics.text.typed import whole_number

CATEGORIES = "[211 | lightning | blitz | standard | VARIANT]"
CATEGORY_NAMES = {name: v.category(0, 0) for name, v in SPELLINGS.items() if len(v.categories) == 1}
CATEGORY_NAMES |= {category.value: category for category in Category} | {"pool": Category.POOL}
TOP, AROUND, MOST_PLACES = 20, 5, 100
COLUMN, SIDE_BY_SIDE = 26, 3
FICS_ORDER, FICS_COLUMN = "bslwSzxL2", 25


@command(code=18, usage=CATEGORIES)
async def best(caller: Caller, categories: Rest = Rest("")) -> Reply:
    """Show the top 20 in each category that has been played, or in one.

    A player is listed from 20 rated games in a category. 211 is the pool, suicide
    all losing chess, and wild every wild style with Chess960; each other variant
    has its own. Ordinary games count by their minutes plus two thirds of their
    increment: lightning under 3, blitz under 15, and else standard. Letters, as
    in "who", pick several: "best bsl".
    """
    return await _top(caller, categories, computer=None)


@command(code=49, usage=CATEGORIES)
async def hbest(caller: Caller, categories: Rest = Rest("")) -> Reply:
    """Show the top 20 people, leaving computers out."""
    return await _top(caller, categories, computer=False)


@command(code=23, usage=CATEGORIES)
async def cbest(caller: Caller, categories: Rest = Rest("")) -> Reply:
    """Show the top 20 computers."""
    return await _top(caller, categories, computer=True)


async def _top(caller: Caller, words: str, computer: bool | None) -> Reply:
    named = {word: _categories(word) for word in set(words.split())}
    if not all(named.values()):
        raise BadArguments(f'"{words}" is not a category.')
    chosen = {category for each in named.values() for category in each}
    rankings, now = caller.store.rankings, caller.hall.wall()
    lists, notes = {}, []
    for category in [c for c in Category if c in chosen] or await rankings.played():
        if places := await rankings.places(category, now, 1, TOP, computer):
            lists[category] = places
        else:
            closest = await rankings.unranked(category, now, CLOSEST_NAMED, computer)
            notes.append(why_empty(category, closest))
    if len(named.get(words, ())) > 1 and caller.variables.style == 12:
        return _as_on_fics({category: lists.get(category, {}) for category in named[words]})
    return _side_by_side(lists) + notes or NONE_PLAYED


@command(code=98, usage=f"[NAME | PLACE | FIRST-LAST] {CATEGORIES}")
async def rank(caller: Caller, words: Rest = Rest("")) -> Reply:
    """Show the places around a player, by default you; around a place; or a range.

    Where a player has a variant's name, "/horde" is the variant.

        rank Ann
        rank 1-10 blitz
    """
    typed = words.split()
    # By itself, a run of letters is the start of a name.
    a_category = typed and (typed[1:] or typed[0].startswith("/") or _category(typed[0]))
    chosen = _categories(typed[-1]) if a_category else []
    if chosen and len(typed) == 1 and await caller.is_a_handle(typed[0]):
        chosen = []
    others = typed[:-1] if chosen else typed
    if len(others) > 1:
        raise BadArguments(f'"{others[-1]}" is not a category.')
    place, before, after = _read_places("".join(others))
    account = None if place is not None else await caller.known(others[0] if others else None)
    rankings, now = caller.store.rankings, caller.hall.wall()
    lists, notes = {}, []
    for category in chosen or await rankings.played():
        if account:
            place = await rankings.place_of(account, category, now)
        if place and (
            places := await rankings.places(category, now, place - before, place + after)
        ):
            lists[category] = places
        elif account:
            games = account.rating(category).games
            notes.append(
                f"{category.capitalize()}: {account.name} has played {games} of the "
                f"{GAMES_TO_BE_RANKED} rated games that it takes to be ranked."
            )
        else:
            notes.append(f"{category.capitalize()}: the list has no place {place}.")
    return _side_by_side(lists) + notes or NONE_PLAYED


def _read_places(word: str) -> tuple[int | None, int, int]:
    """A place, unless the word is a name, and how many to show before and after it."""
    if not (span := re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", word)):
        return whole_number(word), AROUND, AROUND
    first, last = int(span[1]), int(span[2])
    if not 1 <= first <= last < first + MOST_PLACES:
        raise BadArguments(f"A range runs upwards from 1 or more, for up to {MOST_PLACES} places.")
    return first, 0, last - first


def _categories(word: str) -> list[Category]:
    """One by its name, or several by their letters. Those that only FICS has are left out."""
    if category := _category(word):
        return [category]
    letters = set(word.lstrip("/"))
    if word.isdigit() or not letters <= {*wording.CATEGORY_LETTERS, *wording.ABSENT_CATEGORIES}:
        return []
    return [wording.CATEGORY_LETTERS[letter] for letter in FICS_ORDER if letter in letters]


def _category(word: str) -> Category | None:
    """By its name, its letter, or the name of a variant that is rated in it."""
    if not word.isdigit() and (by_letter := wording.CATEGORY_LETTERS.get(word.lstrip("/"))):
        return by_letter
    return CATEGORY_NAMES.get(word.lower().removeprefix("/"))


def _side_by_side(lists: dict[Category, dict[int, Standing]]) -> list[str]:
    columns = [
        [f"     {category.capitalize()}"]
        + [f"{place:3}. {s.handle:<14} {s.rating.points:4}" for place, s in places.items()]
        for category, places in lists.items()
    ]
    lines = []
    for start in range(0, len(columns), SIDE_BY_SIDE):
        group = columns[start : start + SIDE_BY_SIDE]
        width = max(COLUMN, *(len(cell) + 1 for column in group for cell in column))
        for row in zip_longest(*group, fillvalue=""):
            lines.append("".join(cell.ljust(width) for cell in row).rstrip())
        lines.append("")
    return lines


def _as_on_fics(lists: dict[Category, dict[int, Standing]]) -> list[str]:
    """Free Chess Club cuts each row into equal columns, and takes any other line for a row."""

    def cell(place: int, standing: Standing) -> str:
        numbered = f"{place:2}. {standing.handle}"
        return f"{numbered if len(numbered) < 20 else standing.handle:<20}{standing.rating.points}"

    columns = [[cell(*entry) for entry in places.items()] for places in lists.values()]
    headings = [f"    {category.capitalize()}" for category in lists]
    rows = [headings, [], *zip_longest(*columns, fillvalue="")]
    return ["".join(each.ljust(FICS_COLUMN) for each in row).rstrip() for row in rows]
