"""The changes that can be made to losing chess, alone or together."""

import itertools
from typing import NamedTuple

import chess
import chess.variant

from ics.errors import UserError
from ics.rules.boards import NoEnPassantBoard, QueenOnlyBoard, SuperQueenBoard, derived_board
from ics.rules.starts import SCRAMBLES

MOVE_RULES: dict[str, type[chess.Board]] = {
    "superqueen": SuperQueenBoard,
    "noenpassant": NoEnPassantBoard,
    "queenonly": QueenOnlyBoard,
}
SWITCHES = {
    "superqueen": "a queen also moves as a knight",
    "noenpassant": "there is no en passant",
    "queenonly": "a pawn can become only a queen",
    "samevalue": "the house bot only counts pieces",
}
HOUSE_WORDS = (*SWITCHES, "scrambled")
RULED_BOARDS: dict[tuple[type[chess.Board], tuple[str, ...]], type[chess.Board]] = {
    (plain, words): derived_board(
        plain.__name__ + "".join(map(str.title, words)),
        *(MOVE_RULES[word] for word in words),
        plain,
        uci_variant=" ".join([str(plain.uci_variant), *words]),
    )
    for plain in (chess.variant.SuicideBoard, chess.variant.AntichessBoard)
    for count in range(1, len(MOVE_RULES) + 1)
    for words in itertools.combinations(MOVE_RULES, count)
}


class HouseRules(NamedTuple):
    switches: frozenset[str] = frozenset()
    scramble: int = 0

    def __bool__(self) -> bool:
        return any(self)

    def __str__(self) -> str:
        """As they are typed and stored."""
        words = [word for word in SWITCHES if word in self.switches]
        return " ".join(words + [f"scrambled {self.scramble}"] * bool(self.scramble))

    @property
    def of_the_moves(self) -> tuple[str, ...]:
        """Those that a client or an engine must know, in the order in which engines take them."""
        return tuple(word for word in MOVE_RULES if word in self.switches)

    @property
    def same_value(self) -> bool:
        return "samevalue" in self.switches

    @property
    def summary(self) -> str:
        told = [text for word, text in SWITCHES.items() if word in self.switches]
        return "; ".join(told + ([SCRAMBLES[self.scramble][0]] if self.scramble else []))

    def and_also(self, other: "HouseRules") -> "HouseRules":
        if self.scramble and other.scramble not in (0, self.scramble):
            raise UserError("A game is scrambled in only one way.")
        return HouseRules(self.switches | other.switches, self.scramble or other.scramble)


def split_house_rules(text: str) -> tuple[HouseRules, str]:
    """Those with which the text begins, and the rest of it."""
    rules = HouseRules()
    while True:
        word, number, *_ = [*text.lower().split(maxsplit=2), "", ""]
        if word not in HOUSE_WORDS:
            return rules, text
        if word in SWITCHES:
            rules, taken = rules.and_also(HouseRules(frozenset([word]))), 1
        elif number in map(str, SCRAMBLES):
            rules, taken = rules.and_also(HouseRules(scramble=int(number))), 2
        else:
            raise UserError(f'"scrambled" takes a number from 1 to {len(SCRAMBLES)}.')
        text = "".join(text.split(maxsplit=taken)[taken:])
