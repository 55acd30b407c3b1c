"""The results in PGN files, and the ratings that they give."""

import contextlib
import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from ics.arena.standings import Crosstable
from ics.arena.statistics import linked_groups
from ics.core.ratings import Rating
from ics.errors import UserError, suggestion
from ics.rules.pgn_files import read_result, read_tags, variant_named
from ics.rules.variants import CHESS
from ics.text.reports import Row

MOST_LINKED = 5000
HISTORY_COLUMNS = ("game", "date", "name", "opponent", "points", "rating", "rd")
POINTS = {"1-0": 1, "1/2-1/2": 0.5, "0-1": 0}
DATE = re.compile(r"([0-9]{4})(?:[-./]([0-9]{1,2})(?:[-./]([0-9]{1,2}))?)?(?:[-./T ].*)?")
TIME = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?")


class PastGame(NamedTuple):
    white: str
    black: str
    points: float  # White's
    variant: str
    date: str  # in ISO 8601, as far as it is known
    when: float | None


class NotCounted(Exception):
    """A sound game that says nothing of its players' strength. The message is why, in a word."""


def read_past_game(text: str) -> PastGame:
    """Raises ValueError or NotCounted."""
    tags = read_tags(text)
    white, black = (
        " ".join(unicodedata.normalize("NFC", tags.get(side, "")).split())
        for side in ("White", "Black")
    )
    result = read_result(text, tags)
    if tags and result == "*":
        raise NotCounted("unfinished")
    if tags.get("Void") == "1":
        raise NotCounted("void")
    for side, name in ("White", white), ("Black", black):
        if not name.strip("?- "):
            raise ValueError(f"it does not name {side}")
    if white == black:
        raise ValueError(f"{white} has both colours")
    variant = variant_name(f"{tags.get('Variant', '')} {tags.get('HouseRules', '')}".strip())
    return PastGame(white, black, POINTS[result], variant, *_moment(tags))


@functools.lru_cache
def variant_name(tag: str) -> str:
    """One that is not played here can still be rated."""
    try:
        return variant_named(tag).name if tag else CHESS.name
    except ValueError:
        return tag.lower()


def _moment(tags: Mapping[str, str]) -> tuple[str, float | None]:
    for zone in "UTC", "":
        if date := DATE.fullmatch(tags.get(f"{zone}Date", "")):
            known = [int(part) for part in date.groups() if part]
            year, month, day = [*known, 1, 1][:3]
            time = TIME.match(tags.get(f"{zone}Time", ""))
            hour, minute, second = map(int, time.groups("0")) if time else (0, 0, 0)
            with contextlib.suppress(ValueError):
                when = datetime(year, month, day, hour, minute, second, tzinfo=UTC)
                return "-".join(when.date().isoformat().split("-")[: len(known)]), when.timestamp()
    return "", None


def crosstable(games: Sequence[PastGame]) -> Crosstable:
    names = list(dict.fromkeys(name for game in games for name in (game.white, game.black)))
    table, places = Crosstable(names), {name: place for place, name in enumerate(names)}
    for number, game in enumerate(games):
        table.record(places[game.white], places[game.black], game.points, opening=number)
    return table


def choose_anchor(table: Crosstable, name: str | None) -> int:
    """That player, or else whoever has most games in the largest group."""
    groups = linked_groups(table.tallies)
    if name is None:
        largest = max(groups, key=len)
        anchor = max(sorted(largest), key=lambda place: table.results[place].total())
    elif name in table.names:
        anchor = table.names.index(name)
    else:
        raise UserError(f"no game was played by {name!r}.{suggestion(name, table.names)}")
    if (size := next(len(group) for group in groups if anchor in group)) > MOST_LINKED:
        raise UserError(f"these games link {size:,} players, and at most {MOST_LINKED:,} are rated")
    return anchor


def history(games: Iterable[PastGame]) -> Iterator[Row]:
    """Both players' ratings after each game, as the server would give them."""
    ratings = defaultdict[str, Rating](Rating)
    for number, game in enumerate(games, 1):
        before = {name: ratings[name] for name in (game.white, game.black)}
        sides = (game.white, game.black, game.points), (game.black, game.white, 1 - game.points)
        for name, opponent, points in sides:
            new = ratings[name] = before[name].after(points, before[opponent], game.when or 0)
            cells = number, game.date, name, opponent, points, new.points, round(new.rd)
            yield dict(zip(HISTORY_COLUMNS, cells, strict=True))


def in_order_of_play(games: Sequence[PastGame]) -> list[PastGame]:
    """A game with no date follows the one before it."""
    when, dated = next((game.when for game in games if game.when is not None), 0), []
    for game in games:
        when = when if game.when is None else game.when
        dated.append(game._replace(when=when))
    return sorted(dated, key=lambda game: game.when or 0)
