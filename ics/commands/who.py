"""The list of those who are logged in."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import BadArguments, Rest, command
from ics.commands.replies import Reply
from ics.core.player import Player
from ics.rules.variants import Category
from ics.runtime.workload import paced

IDLE_MS = 5 * 60_000
FILTERS: dict[str, Callable[[Player], object]] = {
    "a": lambda player: player.free and player.account.preferences.open,
    "f": lambda player: player.free,
    "o": lambda player: player.account.preferences.open,
    "r": lambda player: player.account.preferences.rated and not player.account.guest,
    "R": lambda player: not player.account.guest,
    "U": lambda player: player.account.guest,
}
PARTS = {"1": "13", "3": "33"}  # FICS's thirds. Its "2" is the pool's rating here
IN_THE_TABLE = (Category.STANDARD, Category.BLITZ, Category.LIGHTNING)
TABLE_WIDTH = 74


@dataclass
class Listing:
    category: Category = Category.BLITZ
    filters: set[str] = field(default_factory=set)
    by_name: bool = False
    layout: str = "t"
    part: int = 1
    parts: int = 1


@command(code=146, aliases=["w", "players"], usage="[FLAGS]")
async def who(caller: Caller, flags: Rest = Rest("")) -> Reply:
    """List the players who are logged in, by blitz rating.

    Before a name, ^ means playing, # examining, : not open to challenges, and
    . idle. After it, (C) is a computer, (U) a guest and (*) an administrator.
    FLAGS are letters, as in "who aRs":

        Only    a available, f free, o open, r open to rated games,
                R registered, U guests
        Order   l lightning, b blitz, s standard, S suicide, w wild, 2 the pool,
                z crazyhouse, x atomic, L losers, A alphabetical
        Part    13 the first of three parts, 25 the second of five, and so on
        Layout  t terse, v a table, n wins and losses, I as programs read it

    In the table, a row starts with the player's game, and X for not open, u for
    unrated games only or U for a guest.
    """
    everyone, now = list(caller.hall.presence), caller.hall.now()
    if flags.startswith("I"):
        rows = [who_row(player, flags[1:], now) async for player in paced(everyone)]
        return [*rows, "", f"{len(rows)} Players Displayed."]
    asked = _read_flags(flags)
    shown, category = await _pick(everyone, asked), asked.category
    if asked.layout == "v":
        return _table([_boxed(_table_row(player, now)) async for player in paced(shown)])
    if asked.layout == "n":
        heading = f"{'Name':<26}{category.capitalize():>9}    win   loss   draw"
        rows = [heading, *[_record_row(player, category) async for player in paced(shown)]]
    else:
        rows = wording.columns([_cell(player, category, now) async for player in paced(shown)])
    total = f"{len(shown)} players displayed (of {len(everyone)})"
    return [*rows, "", f" {total}. (*) indicates system administrator."]


def _read_flags(flags: str) -> Listing:
    asked, categories = Listing(), []
    for typed in dict.fromkeys(re.findall(r"[0-9]+|[^\s/]", flags)):
        flag = PARTS.get(typed, typed)
        if flag in FILTERS:
            asked.filters.add(flag)
        elif flag in wording.CATEGORY_LETTERS or flag == Category.POOL:
            categories.append(wording.CATEGORY_LETTERS.get(flag, Category.POOL))
        elif flag in ("t", "v", "n"):
            asked.layout = flag
        elif flag == "A":
            asked.by_name = True
        elif re.fullmatch("[1-9][1-9]", flag) and flag[0] <= flag[1]:
            asked.part, asked.parts = map(int, flag)
        elif flag in wording.ABSENT_CATEGORIES:
            raise BadArguments(f"There is no {wording.ABSENT_CATEGORIES[flag]} rating here.")
        else:
            raise BadArguments(f'"{flag[:10]}" is not a flag. See "help who".')
    asked.category = categories[0] if categories else asked.category
    return asked


async def _pick(everyone: list[Player], asked: Listing) -> list[Player]:
    # In bands, since to sort 10,000 players at once would hold the event loop.
    bands: defaultdict[tuple[int, bool], dict[str, Player]] = defaultdict(dict)
    async for player in paced(everyone):
        if all(FILTERS[letter](player) for letter in asked.filters):
            account, name = player.account, player.name.lower()
            rating = account.ratings.get(asked.category)
            by_rating = -rating.points if rating else 0, account.guest
            bands[(ord(name[0]), False) if asked.by_name else by_rating][name] = player
    ordered = [bands[k][name] async for k in paced(sorted(bands)) for name in sorted(bands[k])]
    first, last = (-(-len(ordered) * n // asked.parts) for n in (asked.part - 1, asked.part))
    return ordered[first:last]


def _cell(player: Player, category: Category, now: int) -> str:
    account = player.account
    return f"{wording.rating(account, category):>4}{_status(player, now)}{account.titled_name}"


def _record_row(player: Player, category: Category) -> str:
    account, own = player.account, player.account.rating(category)
    rating = wording.rating(account, category)
    return f"{account.titled_name:<26}{rating:>9}{own.wins:7}{own.losses:7}{own.draws:7}"


def _table(rows: list[str]) -> list[str]:
    """Scid reads the first nine columns by their position, and the rest as words."""
    edge = f" +{'-' * TABLE_WIDTH}+"
    heading = f"{'':7}{'User':<24}{'Standard':>9}{'Blitz':>7}{'Lightning':>11}{'On for':>8}  Idle"
    total = f"{len(rows):5} Players Displayed"
    return [edge, _boxed(heading), edge, *rows, _boxed(""), _boxed(total), edge]


def _boxed(row: str) -> str:
    return f" |{row:<{TABLE_WIDTH}}|"


def _table_row(player: Player, now: int) -> str:
    account, preferences = player.account, player.account.preferences
    # Only three digits have room, and a house bot is free whatever it plays.
    game = "" if player.free or not player.game else min(player.game.number, 999)
    kind = "U" if account.guest else " " if preferences.rated else "u"
    standard, blitz, lightning = (wording.rating(account, each) for each in IN_THE_TABLE)
    idle = 0 if player.house else now - player.active_at
    return (
        f"{game:>3} {' ' if preferences.open else 'X'}{kind} {account.titled_name:<24}"
        f"{standard:>9}{blitz:>7}{lightning:>11}{_minutes(now - player.arrived_at):>8}"
        f" {_minutes(idle) if idle >= 60_000 else '':>5}"
    )


def _minutes(ms: int) -> str:
    hours, minutes = divmod(ms // 60_000, 60)
    return f"{hours}:{minutes:02}" if hours else str(minutes)


def who_row(player: Player, letters: str, now: int) -> str:
    account = player.account
    ratings = (
        wording.flagged_rating(account, wording.CATEGORY_LETTERS.get(c)) for c in letters[:12]
    )
    return f"{player.name}{_status(player, now)}{wording.title_bits(account)}{''.join(ratings)}"


def _status(player: Player, now: int) -> str:
    if not player.free:
        return "^"
    if player.examining:
        return "#"
    if not player.account.preferences.open:
        return ":"
    return "." if now - player.active_at >= IDLE_MS and not player.house else " "
