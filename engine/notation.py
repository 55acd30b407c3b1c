"""Reading FEN, and reading and writing moves in UCI."""

import re
from dataclasses import dataclass

from engine.variants import rules_of

PIECE_LETTERS = "pnbrqk"
SQUARE_NAMES = [file + rank for rank in "12345678" for file in "abcdefgh"]

_SQUARES = {name: square for square, name in enumerate(SQUARE_NAMES)}
_PROMOTIONS = {"": 0} | {letter: PIECE_LETTERS.index(letter) for letter in "nbrqk"}
_CASTLING = 7
_FEN = re.compile(
    r"(?P<board>\S+) (?P<turn>[wb])"
    r"(?: (?P<castling>-|[KQA-Hkqa-h]{1,4})(?: (?P<passant>-|[a-h][36])"
    r"(?: (?P<halfmoves>[0-9]{1,9})(?: (?P<number>[0-9]{1,9}))?)?)?)?"
)


@dataclass(frozen=True)
class Setup:
    squares: str  # from a1 to h8, with a dot for an empty square
    turn: int
    castling: int  # a bitboard of rooks
    en_passant: int  # a bitboard
    halfmoves: int
    move_number: int
    variant: str


def read_fen(fen: str, chess960: bool = False, variant: str = "chess") -> Setup:
    """Read a FEN, X-FEN or Shredder-FEN. Rights that the board or variant rules out are dropped."""
    losing = rules_of(variant).losing
    fields = _FEN.fullmatch(" ".join(fen.split()))
    try:
        if not fields:
            raise ValueError("expected board, w or b, castling, en passant and two numbers")
        squares = _read_board(fields["board"].replace("~", ""))  # the mark of a promoted piece
        if not losing and (squares.count("K") != 1 or squares.count("k") != 1):
            raise ValueError("each side must have one king")
    except ValueError as error:
        raise ValueError(f"bad FEN {fen[:100]!r}: {error}") from None
    turn = "wb".index(fields["turn"])
    rights = "" if losing else (fields["castling"] or "").strip("-")
    return Setup(
        squares,
        turn,
        castling=_read_castling(squares, rights, chess960),
        en_passant=_read_en_passant(squares, turn, fields["passant"] or "-"),
        halfmoves=min(int(fields["halfmoves"] or 0), 100),
        move_number=int(fields["number"] or 1),
        variant=variant,
    )


def _read_board(text: str) -> str:
    ranks = re.sub("[1-8]", lambda run: "." * int(run[0]), text).split("/")
    if "." in text or [len(rank) for rank in ranks] != [8] * 8:
        raise ValueError("the board must have 8 ranks of 8 squares")
    squares = "".join(reversed(ranks))
    if strange := re.search("[^.pnbrqkPNBRQK]", squares):
        raise ValueError(f"{strange[0]!r} is not a piece")
    if not squares.strip("."):
        raise ValueError("the board is empty")
    if "p" in (ranks[0] + ranks[7]).lower():
        raise ValueError("a pawn stands on the first or last rank")
    if max(sum(map(str.isupper, squares)), sum(map(str.islower, squares))) > 16:
        raise ValueError("a side has more than 16 pieces")
    return squares


def _read_castling(squares: str, rights: str, chess960: bool) -> int:
    rooks = {}  # one for each side and wing
    for letter in rights:
        start, pieces = (0, "KR") if letter.isupper() else (56, "kr")
        rank = squares[start : start + 8]
        king = rank.find(pieces[0])
        right = letter.lower()
        if right in "kq":
            file = rank.rfind(pieces[1]) if right == "k" else rank.find(pieces[1])
            possible = file >= 0 and (file > king) == (right == "k")
        else:
            file = "abcdefgh".index(right)
            possible = rank[file] == pieces[1]
        if possible and king >= 0 and (chess960 or (king == 4 and file in (0, 7))):
            rooks[start, file > king] = 1 << start + file
    return sum(rooks.values())


def _read_en_passant(squares: str, turn: int, name: str) -> int:
    if name[-1] != "63"[turn]:
        return 0
    target, ahead = _SQUARES[name], 8 if turn else -8
    path = squares[target - ahead] + squares[target] + squares[target + ahead]
    return 1 << target if path == ".." + "pP"[turn] else 0


def read_move(text: str) -> int:
    """A move's squares and promotion, encoded as the search does. 0 if it is not UCI."""
    try:
        return _SQUARES[text[:2]] | _SQUARES[text[2:4]] << 6 | _PROMOTIONS[text[4:].lower()] << 12
    except KeyError:
        return 0


def write_move(move: int, chess960: bool) -> str:
    origin, target, special = move & 63, move >> 6 & 63, move >> 12
    if special == _CASTLING and not chess960:
        target = origin + (2 if target > origin else -2)
    promotion = PIECE_LETTERS[special] if 0 < special < len(PIECE_LETTERS) else ""
    return SQUARE_NAMES[origin] + SQUARE_NAMES[target] + promotion
