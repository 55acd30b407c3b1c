"""Chess, from its usual start and from the 960."""

from ics.rules.variants.base import Category, LichessVariant, Variant


class Chess(Variant):
    name, title = "chess", "Chess"
    description = "the usual game."
    usual, orthodox, opening_lines = True, True, "chess"
    categories = (Category.LIGHTNING, Category.BLITZ, Category.STANDARD)
    known_to_fics_clients, fics_letter = True, ""
    uci_names = ("chess", "standard", "normal")
    lichess = LichessVariant("standard", "Standard")

    def category(self, minutes: int, increment: int) -> Category:
        if not (minutes or increment):  # never rated, but shown with this rating
            return Category.STANDARD
        thrice_expected = 3 * minutes + 2 * increment
        if thrice_expected < 3 * 3:
            return Category.LIGHTNING
        return Category.BLITZ if thrice_expected < 3 * 15 else Category.STANDARD

    def wire_name(self, minutes: int, increment: int) -> str:
        return self.category(minutes, increment).value if minutes or increment else "untimed"


class Chess960(Variant):
    name, title, aliases = "chess960", "Chess960", ("wild/fr", "fr", "fischerandom")
    description = (
        "the back rank is shuffled. To castle, type O-O or O-O-O, or move the king onto its rook. "
        'Also "wild fr".'
    )
    tip = "To castle, move the king onto its rook."
    categories = (Category.WILD,)
    shuffled = dealt = orthodox = chess960_castling = known_to_fics_clients = True
    uci_names = Chess.uci_names
    lichess = LichessVariant("chess960", "Chess960")

    def wire_name(self, minutes: int, increment: int) -> str:
        return "wild/fr"
