"""The ranking lists."""

from itertools import zip_longest

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import BadArguments, Rest, command
from ics.commands.replies import Reply
from ics.core.ratings import GAMES_TO_BE_RANKED
from ics.rules.variants import SPELLINGS, Category
from ics.store.rankings import CLOSEST_NAMED, Standing, why_empty
from ics.text.typed import whole_number

CATEGORIES = "[211 | lightning | blitz | standard | suicide | wild]"
CATEGORY_NAMES = {name: v.category(0, 0) for name, v in SPELLINGS.items() if len(v.categories) == 1}
CATEGORY_NAMES |= {category.value: category for category in Category} | {"pool": Category.POOL}
TOP, AROUND = 20, 5
COLUMN, SIDE_BY_SIDE = 26, 3


@command(code=18, usage=CATEGORIES)
async def best(caller: Caller, categories: Rest = Rest("")) -> Reply:
    """Show the top 20 in each category, or in one.

    A player is listed from 20 rated games in a category. 211 is the pool, suicide
    all losing chess, and wild Chess960. Other games count by their minutes plus
    two thirds of their increment: lightning under 3, blitz under 15, and else
    standard.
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
    named = [_category(word) for word in set(words.split())]
    if None in named:
        raise BadArguments(f'"{words}" is not a category.')
    rankings, now = caller.store.rankings, caller.hall.wall()
    lists, notes = {}, []
    for category in (c for c in Category if c in named or not named):
        if places := await rankings.places(category, now, 1, TOP, computer):
            lists[category] = places
        else:
            closest = await rankings.unranked(category, now, CLOSEST_NAMED, computer)
            notes.append(why_empty(category, closest))
    return _side_by_side(lists) + notes


@command(code=98, usage=f"[NAME | PLACE] {CATEGORIES}")
async def rank(caller: Caller, words: Rest = Rest("")) -> Reply:
    """Show the places around a player, by default you, or around a place."""
    typed = words.split()
    chosen = _category(typed[-1]) if typed else None
    others = typed[:-1] if chosen else typed
    if len(others) > 1:
        raise BadArguments(f'"{others[-1]}" is not a category.')
    place = whole_number(others[0]) if others else None
    account = None if place is not None else await caller.known(others[0] if others else None)
    rankings, now = caller.store.rankings, caller.hall.wall()
    lists, notes = {}, []
    for category in [chosen] if chosen else Category:
        if account:
            place = await rankings.place_of(account, category, now)
        if place and (
            places := await rankings.places(category, now, place - AROUND, place + AROUND)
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
    return _side_by_side(lists) + notes


def _category(word: str) -> Category | None:
    """By its name, its letter, or the name of a variant that is rated in it."""
    if not word.isdigit() and (by_letter := wording.CATEGORY_LETTERS.get(word.lstrip("/"))):
        return by_letter
    return CATEGORY_NAMES.get(word.lower())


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
