"""Finds a variant by its name or its board. Each is one class, which is all that it takes to add.

No code outside `ics.rules` asks which variant it has: it asks the variant a question.
"""

import functools
import re
from collections.abc import Iterable

import chess

from ics.errors import UserError
from ics.rules.house_rules import RULED_BOARDS, split_house_rules
from ics.rules.variants import classical, losing, unorthodox, wild  # noqa: F401 (they fill VARIANTS)
from ics.rules.variants.base import FROM_POSITION as FROM_POSITION
from ics.rules.variants.base import SPELLINGS as SPELLINGS
from ics.rules.variants.base import START_NUMBERS as START_NUMBERS
from ics.rules.variants.base import VARIANTS as VARIANTS
from ics.rules.variants.base import Category as Category
from ics.rules.variants.base import LichessVariant as LichessVariant
from ics.rules.variants.base import Variant as Variant

CHESS = VARIANTS["chess"]
VARIANT_HELP = (
    f'{", ".join(VARIANTS)}; or with house rules, as "antichess superqueen" (default: chess)'
)
# Such as "king of the hill". No other words are joined, since "w 5" and "f r" mean something else.
_TITLE = re.compile(
    "|".join(
        rf"\s*{re.sub('[ -]', '[ -]+', each.title)}(?!\S)"
        for each in VARIANTS.values()
        if re.fullmatch("[A-Za-z]+([ -][A-Za-z]+)+", each.title)
    ),
    re.IGNORECASE,
)


def begins_with_variant(text: str) -> bool:
    """Also if the style or the house rules that follow are wrong."""
    word = "".join(text.lower().split(maxsplit=1)[:1])
    return word == "wild" or word in SPELLINGS or bool(_TITLE.match(text))


def split_variant(text: str) -> tuple[Variant | None, str]:
    """That with which the text begins, with any house rules after it; and the rest of the text."""
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    if title := _TITLE.match(text):
        word, rest = re.sub(r"[\s-]", "", title[0]), text[title.end() :].lstrip()
    elif word.lower() == "wild":
        style, rest = [*rest.split(maxsplit=1), "", ""][:2]
        if (word := f"wild/{style.lower()}") not in SPELLINGS:
            styles = (name.removeprefix("wild/") for name in VARIANTS if "/" in name)
            raise UserError(f'"wild" is followed by {", ".join(styles)} or fr.')
    if (variant := SPELLINGS.get(word.lower())) is None:
        return None, text
    rules, rest = split_house_rules(rest)
    return variant.with_rules(rules), rest


@functools.lru_cache(maxsize=256)
def find_variant(text: str) -> Variant:
    """By the name that is stored, or any way of typing it."""
    variant, rest = split_variant(text)
    if variant := SPELLINGS.get(re.sub(r"[\s_-]", "", text.lower()), None if rest else variant):
        return variant
    raise UserError(f"there is no variant {text[:60]!r}; there are {', '.join(VARIANTS)}")


def list_variants(names: Iterable[str]) -> str:
    """For people to read. Where all the wild styles are among them, they are one word."""
    names, wilds = list(names), [name for name in VARIANTS if "/" in name]
    if set(wilds) <= set(names):
        names = [name for name in names if name not in wilds] + ["wild"]
    return ", ".join(names)


def variant_of(board: chess.Board) -> Variant:
    """Whose rules the board follows. Once its pieces are set up, antichess960 is antichess."""
    if type(board) in RULED_BOARDS.values():
        return find_variant(str(board.uci_variant))
    for variant in VARIANTS.values():
        if type(board) is variant.board_class and board.chess960 == variant.chess960_castling:
            return variant
    raise ValueError(f"{board.aliases[0]} is not played here")
