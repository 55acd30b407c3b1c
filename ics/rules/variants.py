"""The variants. Each is one class, which is all that it takes to add one.

No code outside this package asks which variant it has: it asks the variant a question.
"""

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from random import Random
from typing import NamedTuple

import chess
import chess.variant

from ics.errors import UserError
from ics.rules import starts
from ics.rules.boards import CrazyhouseBoard, LosersBoard, WildBoard, WildCastleBoard, derived_board
from ics.rules.house_rules import RULED_BOARDS, HouseRules, split_house_rules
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

    def __reduce__(self) -> tuple[Callable[[str], "Variant"], tuple[str]]:
        return find_variant, (self.name,)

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
    def usual(self) -> bool:
        """Whether it is the one that is meant when none is named."""
        return self is CHESS

    @property
    def losing(self) -> bool:
        """Whether captures are compulsory, and the aim is to lose every piece."""
        return self.board_class.captures_compulsory

    @property
    def takes_house_rules(self) -> bool:
        return isinstance(self, Suicide)

    def with_rules(self, rules: HouseRules) -> "Variant":
        """With those house rules too. The same rules give the same object."""
        if rules and not self.takes_house_rules:
            raise UserError(f"House rules go with suicide or antichess, and not {self.name}.")
        return _under_house_rules(self.plain, self.house_rules.and_also(rules)) if rules else self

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


class Chess(Variant):
    name, title = "chess", "Chess"
    description = "the usual game."
    orthodox, opening_lines = True, "chess"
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


class Suicide(Variant):
    """Losing chess as FICS plays it."""

    name, title = "suicide", "Suicide"
    description = (
        "losing chess. Captures are compulsory, there is no check or castling, a pawn may become a "
        "king, and whoever loses every piece wins. In stalemate, the side with fewer pieces wins."
    )
    summary = "captures are compulsory, and in stalemate the side with fewer pieces wins"
    tip = f"Lose all your pieces to win: {summary}."
    board_class: type[chess.Board] = chess.variant.SuicideBoard
    opening_lines = "losing"
    categories: Sequence[Category] = (Category.SUICIDE,)
    known_to_fics_clients, fics_letter = True, "S"

    def board(self, fen: str | None) -> chess.Board:
        board = super().board(fen)
        board.castling_rights = chess.BB_EMPTY
        return board

    def deal(self, rng: Random) -> str | None:
        scramble = self.house_rules.scramble
        return starts.SCRAMBLES[scramble][1](rng) if scramble else super().deal(rng)

    def category(self, minutes: int, increment: int) -> Category:
        return Category.SUICIDE

    def wire_name(self, minutes: int, increment: int) -> str:
        return "suicide"  # for every kind of losing chess: any other word is fatal to PyChess

    def outcome(self, board: chess.Board) -> Outcome | None:
        for color in (board.turn, not board.turn):
            if not board.occupied_co[color]:
                return Outcome(Ending.ALL_GIVEN_AWAY, not color)
        if not any(board.generate_pseudo_legal_moves()):
            return self.stalemate(board)
        return Outcome(Ending.OPPOSITE_BISHOPS) if board.is_insufficient_material() else None

    def stalemate(self, board: chess.Board) -> Outcome:
        white, black = (chess.popcount(board.occupied_co[color]) for color in chess.COLORS)
        if white == black:
            return Outcome(Ending.STALEMATE_WITH_EQUAL_PIECES)
        return Outcome(Ending.STALEMATE_WITH_FEWER_PIECES, white > black)


class Antichess(Suicide):
    """Losing chess as the rest of the world plays it."""

    name, title = "antichess", "Antichess"
    aliases: Sequence[str] = ("giveaway", "w26")
    description = 'as suicide, but a side that is stalemated wins. Also "giveaway".'
    summary = "captures are compulsory, and a side that is stalemated wins"
    tip = f"Lose all your pieces to win: {summary}."
    board_class = chess.variant.AntichessBoard
    # Giveaway is antichess with castling, and our FEN gives no right to that.
    uci_names, xboard_name = ("antichess", "giveaway"), "giveaway"
    lichess: LichessVariant | None = LichessVariant("antichess", "Antichess")

    def stalemate(self, board: chess.Board) -> Outcome:
        return Outcome(Ending.WINNING_STALEMATE, not board.turn)


class Antichess960(Antichess):
    name, title = "antichess960", "Antichess960"
    aliases = ()
    description = "antichess, with the back rank shuffled."
    shuffled, dealt, lichess = True, True, None


class Crazyhouse(Variant):
    name, title, aliases = "crazyhouse", "Crazyhouse", ("zh",)
    description = (
        "a piece that you take goes into your hand, a promoted one as a pawn. In place "
        "of a move you may drop one on an empty square, as N@f3 or P@e4, but no pawn on the first "
        'or last rank. There is no fifty-move rule. Also "zh".'
    )
    tip = "What you take is yours to drop on an empty square, as N@f3."
    board_class = CrazyhouseBoard
    opening_lines, fifty_move_rule = "chess", False
    categories = (Category.CRAZYHOUSE,)
    known_to_fics_clients, fics_letter = True, "z"
    lichess = LichessVariant("crazyhouse", "Crazyhouse")

    def pockets(self, board: chess.Board) -> tuple[str, str]:
        assert isinstance(board, CrazyhouseBoard)
        white, black = (str(board.pockets[color]).upper()[::-1] for color in chess.COLORS)
        return white, black

    def hides(self, fen: str | None) -> bool:
        return bool(fen and re.search(r"~|\[\w", fen))


class Atomic(Variant):
    name, title = "atomic", "Atomic"
    description = (
        "a capture explodes both pieces, and all but pawns on the squares around. Explode the "
        "other king, or mate it. A king cannot capture, and kings that touch cannot be checked."
    )
    tip = "A capture explodes the pieces around it, but for pawns. Explode the king to win."
    victory = "exploding the king"
    board_class = chess.variant.AtomicBoard
    categories = (Category.ATOMIC,)
    known_to_fics_clients, fics_letter = True, "x"
    lichess = LichessVariant("atomic", "Atomic")

    def outcome(self, board: chess.Board) -> Outcome | None:
        hopeless = board.is_insufficient_material()  # as even a rook may be
        return super().outcome(board) or (Outcome(Ending.NO_MATERIAL) if hopeless else None)


class Losers(Variant):
    name, title = "losers", "Losers"
    description = (
        "captures are compulsory, but check and castling are as in chess. You win by being mated "
        "or stalemated, or by losing all but your king."
    )
    tip = "Captures are compulsory. Win by being mated or stalemated, or left with a bare king."
    victory = "being checkmated"
    board_class = LosersBoard
    categories = (Category.LOSERS,)
    known_to_fics_clients, fics_letter = True, "L"

    def outcome(self, board: chess.Board) -> Outcome | None:
        if board.is_variant_end():
            return Outcome(Ending.ALL_GIVEN_AWAY, board.turn == board.is_variant_loss())
        if any(board.generate_legal_moves()):
            return None
        ending = Ending.VARIANT_LOSS if board.is_check() else Ending.WINNING_STALEMATE
        return Outcome(ending, not board.turn)


class ThreeCheck(Variant):
    name, title, aliases = "threecheck", "Three-check", ("3check", "three-check", "w25")
    description = 'chess, but the third check that you give wins at once. Also "3check".'
    summary = "the third check wins"
    tip = "Give three checks to win."
    victory = "giving the third check"
    board_class = chess.variant.ThreeCheckBoard
    opening_lines = "chess"
    categories = (Category.THREE_CHECK,)
    known_to_fics_clients = True
    rules, uci_names = name, ("3check", name)
    lichess = LichessVariant("threeCheck", "Three-check")

    def wire_name(self, minutes: int, increment: int) -> str:
        return "w25"  # ICC's word, and the one that both XBoard and PyChess know

    def checks(self, board: chess.Board) -> tuple[int, int]:
        assert isinstance(board, chess.variant.ThreeCheckBoard)
        return 3 - board.remaining_checks[chess.WHITE], 3 - board.remaining_checks[chess.BLACK]

    def hides(self, fen: str | None) -> bool:
        return bool(fen and "+" in fen and " 3+3 " not in fen)


class KingOfTheHill(Variant):
    name, title, aliases = "kingofthehill", "King of the Hill", ("koth",)
    description = "chess, but a king that reaches d4, d5, e4 or e5 wins at once."
    summary = "a king that reaches d4, d5, e4 or e5 wins"
    tip = "Bring your king to d4, d5, e4 or e5 to win."
    victory = "bringing the king to the centre"
    board_class = chess.variant.KingOfTheHillBoard
    opening_lines = "chess"
    categories = (Category.KING_OF_THE_HILL,)
    lichess = LichessVariant("kingOfTheHill", "King of the Hill")


class Horde(Variant):
    name, title = "horde", "Horde"
    description = (
        "White has 36 pawns and no king, and must mate. Black must take every white piece. A pawn "
        "on the first rank may step two squares, and cannot then be taken en passant."
    )
    summary = "White must mate, and Black take every piece"
    tip = "White wins by mate, and Black by taking every white piece."
    victory = "capturing the whole horde"
    board_class = chess.variant.HordeBoard
    categories = (Category.HORDE,)
    lichess = LichessVariant("horde", "Horde")


class RacingKings(Variant):
    name, title = "racingkings", "Racing Kings"
    description = (
        "no move may give check, and the first king on the eighth rank wins. If Black's arrives "
        "straight after White's, it is a draw."
    )
    summary = "no move may give check, and the first king on the eighth rank wins"
    tip = "Bring your king to the eighth rank to win. No move may give check."
    victory = "bringing the king to the eighth rank"
    board_class = chess.variant.RacingKingsBoard
    same_direction = True
    categories = (Category.RACING_KINGS,)
    lichess = LichessVariant("racingKings", "Racing Kings")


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
        "e-file, and the bishops on opposite colours. Castling is as in wild 0."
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
    description = "as wild 2, but the seven pieces beside the king are drawn at random."

    def deal(self, rng: Random) -> str:
        return starts.mirrored_random_pieces(rng)


class Wild4(Wild):
    style, any_material = "4", True
    description = (
        "as wild 3, but each side has its own order, with the same bishops of each colour."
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


CHESS = VARIANTS["chess"]
VARIANT_HELP = (
    f'{", ".join(VARIANTS)}; or with house rules, as "antichess superqueen" (default: chess)'
)


@functools.cache
def _under_house_rules(plain: Variant, rules: HouseRules) -> Variant:
    ruled = type(plain)()
    ruled.house_rules, ruled.categories, ruled.lichess = rules, (), None
    ruled.name, ruled.title = f"{plain.name} {rules}", f"{plain.title} ({rules})"
    ruled.summary = f"{plain.summary}; {rules.summary}"
    ruled.tip = f"{plain.tip} Here {rules.summary}."
    if rules.of_the_moves:
        ruled.board_class = RULED_BOARDS[plain.board_class, rules.of_the_moves]
        ruled.known_to_fics_clients, ruled.opening_lines = False, ""
    if rules.scramble:
        ruled.shuffled, ruled.dealt, ruled.any_material = False, True, True
    return ruled


def split_variant(text: str) -> tuple[Variant | None, str]:
    """That with which the text begins, with any house rules after it; and the rest of the text."""
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    if word.lower() == "wild":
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
