"""The phrases that commands and events share. Clients match on many of them."""

import heapq
import textwrap
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from operator import attrgetter

import chess

from ics.core.account import Account
from ics.core.offer import Challenge, Seek
from ics.core.player import Player
from ics.core.record import GameRecord, Side
from ics.core.terms import Terms, TimeControl
from ics.rules.outcome import WORDINGS
from ics.rules.variants import Category

MOST_ON_A_LINE = 100  # more names than fit, however short
CATEGORY_LETTERS = {
    "2": Category.POOL,
    "l": Category.LIGHTNING,
    "b": Category.BLITZ,
    "s": Category.STANDARD,
    "S": Category.SUICIDE,
    "w": Category.WILD,
    "z": Category.CRAZYHOUSE,
    "x": Category.ATOMIC,
    "L": Category.LOSERS,
}
ABSENT_CATEGORIES = {"B": "bughouse"}  # FICS's


def end_code(record: GameRecord) -> str:
    return WORDINGS[record.outcome.ending].code if record.outcome else "---"


def date(when: float) -> str:
    """Such as "Fri Dec 25, 05:10 UTC 2026"."""
    moment = datetime.fromtimestamp(when, UTC)
    return f"{moment:%a %b} {moment.day:2}, {moment:%H:%M} UTC {moment.year}"


def message_prefix(number: int, author: str, when: float) -> str:
    return f"{number}. {author} at {date(when)}: "


def duration(seconds: float) -> str:
    minutes, secs = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = zip((hours // 24, hours % 24, minutes), ("days", "hrs", "mins"), strict=True)
    return ", ".join(f"{n} {unit}" for n, unit in parts if n) or f"{secs} secs"


def clock(ms: int, *, exact: bool = False) -> str:
    """Such as "2:05", or "2:05.250" when exact."""
    minutes, seconds = divmod(ms // 1000, 60)
    if minutes < 60:
        whole = f"{minutes}:{seconds:02}"
    else:  # PyChess cannot read a second digit of hours
        whole = f"{min(minutes // 60, 9)}:{minutes % 60:02}:{seconds:02}"
    return f"{whole}.{ms % 1000:03}" if exact else whole


def rating(account: Account, category: Category) -> str:
    if category in account.ratings:
        return str(account.ratings[category].points)
    return "++++" if account.guest else "----"


def side_rating(side: Side) -> str:
    return str(side.points or ("++++" if side.account_id is None else "----"))


def flagged_rating(account: Account, category: Category | None) -> str:
    """Digits and then a space, or P for a rating that is provisional."""
    if category is None or category not in account.ratings:
        return "0P"
    own = account.ratings[category]
    return f"{own.points}{' ' if own.rd <= 110 else 'P'}"


def title_bits(account: Account) -> str:
    return f"{account.guest | account.computer << 1:02x}"


def rated(terms: Terms) -> str:
    return "rated" if terms.rated else "unrated"


def kind(terms: Terms, clock: TimeControl | None = None) -> str:
    """Such as "rated blitz 3 2". Clients read one clock, so with time odds it is the reader's."""
    minutes, increment = clock or terms.clock_of(chess.WHITE)
    return f"{rated(terms)} {terms.wire_name} {minutes} {increment}"


def odds(clocks: Mapping[str, TimeControl]) -> str:
    each = (f"{name} has {minutes} {increment}" for name, (minutes, increment) in clocks.items())
    return f"Time odds: {', and '.join(each)}."


def odds_of(record: GameRecord) -> list[str]:
    clocks = {side.name: record.terms.clock_of(color) for color, side in record.sides.items()}
    return [odds(clocks)] if record.terms.odds else []


def type_box(terms: Terms) -> str:
    """Such as "[ br  3   2]"."""
    letters = terms.type_letter + rated(terms)[0]
    return f"[ {letters}{terms.minutes:3} {terms.increment:3}]"


def pairing(record: GameRecord, reader: chess.Color = chess.WHITE) -> str:
    """Such as "Ann (1500) Bob (----) unrated blitz 3 2"."""
    sides = (f"{side.name} ({side_rating(side)})" for side in (record.white, record.black))
    return f"{' '.join(sides)} {kind(record.terms, record.terms.clock_of(reader))}"


def color_box(color: chess.Color | None) -> str:
    return "" if color is None else f"[{chess.COLOR_NAMES[color]}]"


def challenge(offer: Challenge, reader: Player) -> str:
    sender, recipient = (
        f"{player.name} ({rating(player.account, offer.terms.category)})"
        for player in (offer.sender, offer.recipient)
    )
    adjourned = "(adjourned)" if offer.resumes else ""
    game = kind(offer.terms, offer.clock_of(reader))
    if "/" in (word := offer.terms.wire_name):  # as the type of a challenge, fatal to PyChess
        game = f"{game.replace(word, 'wild')} Loaded from {word}"
    words = (sender, color_box(offer.color), recipient, game, adjourned)
    return " ".join(word for word in words if word)


def rules(terms: Terms) -> list[str]:
    """A line that says what the variant is, unless its word on the wire does."""
    variant = terms.variant
    return [f"The game is {variant.name}: {variant.summary}."] if variant.summary else []


def house_rules(terms: Terms) -> list[str]:
    """That line for a past game, whose moves make no sense without it. No FICS client gets one."""
    return rules(terms) if terms.variant.house_rules.of_the_moves else []


def seek_rating(seek: Seek) -> str:
    return rating(seek.seeker.account, seek.terms.category)


def columns(cells: list[str], width: int = 79) -> list[str]:
    """The cells in as many columns as fit, read downwards."""
    if not cells:
        return []
    widest = max(map(len, cells)) + 2
    height = -(-len(cells) // max(1, width // widest))
    rows = (cells[row::height] for row in range(height))
    return ["".join(cell.ljust(widest) for cell in row).rstrip() for row in rows]


def fit_on_a_line(names: list[str]) -> str:
    """As many of the names as leave a line short enough for XBoard."""
    return textwrap.shorten(" ".join(names[:MOST_ON_A_LINE]), 380, placeholder=" ...")


def some_of(players: Iterable[Player]) -> str:
    """The first of them by name, as many as fit on a line."""
    first = heapq.nsmallest(MOST_ON_A_LINE, players, key=attrgetter("account.name"))
    return fit_on_a_line([player.account.titled_name for player in first])
