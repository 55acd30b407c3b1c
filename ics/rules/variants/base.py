"""What can be asked of a variant. Each subclass that has a name enters itself in `VARIANTS`."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from random import Random
from typing import NamedTuple

import chess

from ics.errors import UserError
from ics.rules.house_rules import HouseRules
from ics.rules.outcome import WORDINGS, Ending, Outcome

FEN_FAULTS = {
    chess.Status.EMPTY_BOARD: "the board is empty",
    chess.Status.MISSING_KING: "a king is missing",
    chess.Status.TOO_MANY_KINGS: "there are too many kings",
    chess.Status.PAWNS_ON_BACKRANK: "a pawn stands on the first or last rank",
    chess.Status.TOO_MUCH_MATERIAL: "a side has too many pieces",
    chess.Status.OPPOSITE_CHECK: "the side that is not to move is in check",
    chess.Status.INVALID_CASTLING_RIGHTS: "the castling rights do not fit the kings and rooks",
    chess.Status.INVALID_EP_SQUARE: "no pawn has just passed the en passant square",
    chess.Status.IMPOSSIBLE_CHECK: "no move could have given this check",
}
HIGHEST_MOVE_NUMBER = 500  # XBoard indexes a fixed array by the ply
START_NUMBERS = range(960)
VARIANTS: dict[str, "Variant"] = {}
"""By the names that are stored. Those with house rules come from `find_variant`."""
SPELLINGS: dict[str, "Variant"] = {}


class Category(StrEnum):
    POOL = "211"
    LIGHTNING = "lightning"
    BLITZ = "blitz"
    STANDARD = "standard"
    SUICIDE = "suicide"  # all losing chess
    WILD = "wild"  # with Chess960
    CRAZYHOUSE = "crazyhouse"
    ATOMIC = "atomic"
    LOSERS = "losers"
    THREE_CHECK = "threecheck"
    KING_OF_THE_HILL = "kingofthehill"
    HORDE = "horde"
    RACING_KINGS = "racingkings"


class LichessVariant(NamedTuple):
    key: str
    name: str


FROM_POSITION = LichessVariant("fromPosition", "From Position")


class Variant:
    """The defaults suit a variant that python-chess referees, and that is new to FICS clients."""

    name: str
    title: str
    aliases: Sequence[str] = ()
    description: str
    """For `help variants`."""
    summary = ""
    """What a player is told at the start, if the variant's word on the wire does not say it."""
    tip = ""
    """What a player is told beside the board, in a browser and in `play`."""
    victory = ""
    """Goes on from "White wins by", for a win by the variant's own rule."""
    usual = False
    """Whether it is the one that is meant when none is named."""
    board_class: type[chess.Board] = chess.Board
    shuffled = False
    """Whether each game starts from one of the 960 orders of the back rank."""
    dealt = False
    """Whether each game keeps its start as a FEN, which `deal` gives."""
    any_material = False
    """Whether its starts may have pieces that no promotions could have made."""
    opening_lines = ""
    """The kind of opening that suits it, if it is that of "chess" or of "losing" chess."""
    orthodox = False
    """Whether the moves and the endings are those of chess, whatever the start."""
    chess960_castling = False
    fifty_move_rule = True
    same_direction = False
    """Whether both sides play up the board, so that Black does not turn it round."""
    takes_house_rules = False
    house_rules = HouseRules()
    categories: Sequence[Category] = ()
    """Those in which its games can be rated."""
    known_to_fics_clients = False
    fics_letter = "w"
    """In lists of games. Empty for that of the clock."""
    lichess: LichessVariant | None = None
    """None if lichess, and so any client of its API, has no such variant."""

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            VARIANTS[cls.name] = variant = cls()
            SPELLINGS.update(dict.fromkeys((cls.name, *cls.aliases), variant))

    def __reduce__(self) -> tuple[Callable[..., "Variant"], tuple[str, HouseRules]]:
        return _unpickled, (self.plain.name, self.house_rules)

    @property
    def uci_names(self) -> Sequence[str]:
        """The values of an engine's UCI_Variant that will do."""
        return (str(self.plain.board_class.uci_variant),)

    @property
    def xboard_name(self) -> str:
        return "fischerandom" if self.chess960_castling else str(self.board_class.xboard_variant)

    @property
    def pgn_name(self) -> str:
        return "Chess960" if self.chess960_castling else self.board_class.aliases[0]

    @property
    def rules(self) -> str:
        """The name under which Bach knows the moves and the endings."""
        return str(self.board_class.uci_variant)

    @property
    def plain(self) -> "Variant":
        """Without any house rules."""
        return VARIANTS[type(self).name]

    @property
    def losing(self) -> bool:
        """Whether captures are compulsory, and the aim is to lose every piece."""
        return self.board_class.captures_compulsory

    def with_rules(self, rules: HouseRules) -> "Variant":
        """With those house rules too. The same rules give the same object."""
        if rules:
            raise UserError(f"House rules go with suicide or antichess, and not {self.name}.")
        return self

    def board(self, fen: str | None) -> chess.Board:
        return self.board_class(
            fen or self.board_class.starting_fen, chess960=self.chess960_castling
        )

    def numbered_start(self, number: int) -> str:
        """The FEN of a shuffled start, by its Chess960 number."""
        return self.board(chess.Board.from_chess960_pos(number).fen()).fen()

    def deal(self, rng: Random) -> str | None:
        """The start of a new game. None is the usual one."""
        if self.shuffled:
            return self.numbered_start(rng.choice(START_NUMBERS))
        return self.board_class.starting_fen if self.dealt else None

    def pockets(self, board: chess.Board) -> tuple[str, str] | None:
        """White's and Black's pieces in hand, in capitals, if there are drops."""
        return None

    def checks(self, board: chess.Board) -> tuple[int, int] | None:
        """How many White and Black have given, if they are counted."""
        return None

    def hides(self, fen: str | None) -> bool:
        """Whether that start has more to it than a style 12 board shows."""
        return False

    def category(self, minutes: int, increment: int) -> Category:
        """That whose ratings are shown with its games."""
        return self.categories[0] if self.categories else Category.WILD

    def wire_name(self, minutes: int, increment: int) -> str:
        return self.name

    def outcome(self, board: chess.Board) -> Outcome | None:
        """The end that the position itself brings, whatever led to it."""
        if board.is_variant_end():
            if board.is_variant_draw():
                return Outcome(Ending.VARIANT_DRAW)
            return Outcome(Ending.VARIANT_LOSS, board.turn == board.is_variant_loss())
        if not any(board.generate_legal_moves()):
            mated = board.is_check()
            return Outcome(Ending.CHECKMATE, board.turn) if mated else Outcome(Ending.STALEMATE)
        if not (board.pawns | board.rooks | board.queens) and board.is_insufficient_material():
            return Outcome(Ending.NO_MATERIAL)
        return None

    def reason(self, outcome: Outcome, players: tuple[str, str] | None = None) -> str:
        """In the server's words if the players are named, White first; or else as said offline."""
        words, (white, black) = WORDINGS[outcome.ending], players or ("White", "Black")
        text = words.offline if words.offline and not players else words.on_the_server
        side, other = (white, black) if outcome.side == chess.WHITE else (black, white)
        return text.format(side=side, other=other, victory=self.victory)

    def faults(self, board: chess.Board) -> chess.Status:
        """Why the position could not arise, if it could not."""
        if self.any_material and all(side.bit_count() <= 16 for side in board.occupied_co):
            return board.status() & ~chess.Status.TOO_MUCH_MATERIAL
        return board.status()

    def check_fen(self, fen: str) -> str:
        """The FEN in full, if it is of a position that could arise in this variant."""
        try:
            board = self.board(fen.strip("\"' ") or "?")
        except ValueError as error:
            raise UserError(f"That is not a FEN: {str(error).partition(':')[0]}.") from None
        if status := self.faults(board):
            faults = (text for fault, text in FEN_FAULTS.items() if status & fault)
            raise UserError(f"That position is impossible: {next(faults, 'it breaks a rule')}.")
        if board.fullmove_number > HIGHEST_MOVE_NUMBER or board.halfmove_clock > 150:
            raise UserError(
                f"A FEN's move number is at most {HIGHEST_MOVE_NUMBER}, and its ply count 150."
            )
        return board.fen()


def _unpickled(name: str, rules: HouseRules) -> Variant:
    return VARIANTS[name].with_rules(rules)
