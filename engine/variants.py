"""What the engine knows of each variant that it plays."""

from typing import NamedTuple

from engine.core import rules as r


class Rules(NamedTuple):
    name: str
    """Without its house rules."""
    code: int
    """By which the compiled code knows them: the bits of `engine.core.rules`."""
    build: str
    """The compiled search that plays them: `chess`, `losing` or `variants`."""
    moves_ahead: int
    """How many more moves a clock should last for."""
    victory: str = ""
    """How a game is won by the variant's own rule."""

    @property
    def losing(self) -> bool:
        """Whether the aim is to lose every piece."""
        return self.build == "losing"

    @property
    def orthodox(self) -> bool:
        """Whether opening books and tablebases hold."""
        return self.code == 0

    @property
    def solvable(self) -> bool:
        return self.build != "variants"

    @property
    def house_rules(self) -> int:
        return self.code & sum(HOUSE_RULES.values())


VARIANTS = {
    rules.name: rules
    for rules in (
        Rules("chess", 0, "chess", 24),
        Rules("suicide", r.SUICIDE, "losing", 12, "All pieces given away"),
        Rules("antichess", r.ANTICHESS, "losing", 12, "All pieces given away"),
        Rules("wildcastle", r.WILD_CASTLING, "chess", 24),
        Rules("kingofthehill", r.KING_OF_THE_HILL, "variants", 20, "King in the centre"),
        Rules("threecheck", r.THREE_CHECK, "variants", 14, "Three checks"),
        Rules("atomic", r.ATOMIC, "variants", 14, "King exploded"),
        Rules("crazyhouse", r.CRAZYHOUSE, "variants", 17),
    )
}
ALIASES = {"giveaway": "antichess", "3check": "threecheck"}
HOUSE_RULES = {
    "superqueen": r.SUPERQUEEN,
    "noenpassant": r.NO_EN_PASSANT,
    "queenonly": r.QUEEN_ONLY,
}


def rules_of(variant: str) -> Rules:
    """The rules for a variant's name, which in losing chess may be followed by house rules."""
    name, *house_rules = variant.split() or [""]
    rules = VARIANTS.get(ALIASES.get(name, name))
    if rules is None:
        raise ValueError(f"the variant must be one of {', '.join(VARIANTS)}, not {variant!r}")
    for word in house_rules:
        if not rules.losing or word not in HOUSE_RULES:
            known = ", ".join(HOUSE_RULES)
            raise ValueError(f"the house rules are {known}, for losing chess; not {variant!r}")
        rules = rules._replace(code=rules.code | HOUSE_RULES[word])
    return rules


def plays(variant: str) -> bool:
    try:
        rules_of(variant)
    except ValueError:
        return False
    return True
