"""The wild styles of FICS."""

from collections.abc import Sequence
from random import Random

import chess

from ics.rules import starts
from ics.rules.boards import WildBoard, WildCastleBoard, derived_board
from ics.rules.variants.base import FROM_POSITION, Category, LichessVariant, Variant
from ics.rules.variants.classical import Chess


class Wild(Variant):
    """Chess from another start, as FICS numbers them."""

    style: str
    start = starts.with_back_ranks(starts.USUAL, starts.USUAL)
    """Its one start; or, if they are drawn, what stands for them where no game is dealt."""
    dealt = orthodox = known_to_fics_clients = True
    categories = (Category.WILD,)
    uci_names: Sequence[str] = Chess.uci_names
    lichess: LichessVariant | None = FROM_POSITION

    def __init_subclass__(cls) -> None:
        cls.name, cls.title = f"wild/{cls.style}", f"Wild {cls.style}"
        cls.aliases = (f"w{cls.style}", f"wild{cls.style}")
        # A class of its own, so that a board says of which variant it is.
        moves = WildBoard if cls.orthodox else WildCastleBoard
        cls.board_class = derived_board(
            f"Wild{cls.style}Board", moves, aliases=[cls.name], starting_fen=cls.start
        )
        super().__init_subclass__()


class Wild0(Wild):
    style, start = "0", starts.with_back_ranks(starts.USUAL, "rnbkqbnr", "KQkq")
    description = (
        "Black's king and queen are swapped. A king castles by going two squares towards a rook, "
        "and O-O is always with the nearer one."
    )
    tip = "To castle, move the king two squares towards its rook."
    orthodox, uci_names, lichess = False, ("wildcastle",), None


class Wild1(Wild0):
    style, start = "1", chess.STARTING_FEN
    description = (
        "each back rank is shuffled, with the rooks in the corners, the king on the d-file or "
        "e-file, and the bishops on opposite colours. A king castles by going two squares towards "
        "a rook."
    )

    def deal(self, rng: Random) -> str:
        return starts.castling_shuffle(rng)


class Wild2(Wild):
    style, any_material = "2", True
    description = "the back rank is shuffled, and Black's mirrors White's. There is no castling."

    def deal(self, rng: Random) -> str:
        return starts.mirrored_shuffle(rng)


class Wild3(Wild):
    style, any_material = "3", True
    description = (
        "the back rank is a king and seven random pieces, and Black's mirrors White's. "
        "There is no castling."
    )

    def deal(self, rng: Random) -> str:
        return starts.mirrored_random_pieces(rng)


class Wild4(Wild):
    style, any_material = "4", True
    description = (
        "both sides have a king and the same seven random pieces, each in its own order, with as "
        "many bishops on each colour. There is no castling."
    )

    def deal(self, rng: Random) -> str:
        return starts.balanced_random_pieces(rng)


class Wild5(Wild):
    style, start = "5", f"{starts.UPSIDE_DOWN} w - - 0 1"
    description = "the sides start on each other's squares, so every pawn is about to promote."
    tip = "White's pawns go up the board as ever, and are one step from promoting."


class Wild8(Wild):
    style, start = "8", f"{starts.PAWNS_PUSHED} w KQkq - 0 1"
    description = "the pawns start on the fourth rank."


class Wild8a(Wild):
    style, start = "8a", f"{starts.PAWNS_PASSED} w KQkq - 0 1"
    description = "the pawns start on the fifth rank, past each other."
