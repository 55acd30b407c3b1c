"""Reading FEN, and reading and writing moves in UCI."""

import re
from dataclasses import dataclass

from engine.core.rules import ATOMIC, CHECKS_TO_WIN, CRAZYHOUSE, LOSING, THREE_CHECK, WILD_CASTLING
from engine.variants import rules_of

PIECE_LETTERS = "pnbrqk"
SQUARE_NAMES = [file + rank for rank in "12345678" for file in "abcdefgh"]

_SQUARES = {name: square for square, name in enumerate(SQUARE_NAMES)}
_PROMOTIONS = {"": 0} | {letter: PIECE_LETTERS.index(letter) for letter in "nbrqk"}
_DROPS = {f"{letter}@": kind for kind, letter in enumerate(PIECE_LETTERS[:-1])}
_CASTLING = 7
_FEN = re.compile(
    r"(?P<board>\S+) (?P<turn>[wb])"
    r"(?: (?P<castling>-|[KQA-Hkqa-h]{1,4})(?: (?P<passant>-|[a-h][36])"
    r"(?: (?P<checks_left>[0-3]\+[0-3]))?"
    r"(?: (?P<halfmoves>[0-9]{1,9})(?: (?P<number>[0-9]{1,9})"
    r"(?: \+(?P<checks_given>[0-3]\+[0-3]))?)?)?)?)?"
)
# A crazyhouse board ends in its pockets: in brackets or, on lichess, as a ninth rank.
_POCKETS = re.compile(r"((?:[^/]*/){7}[^/[]*)(?:\[([PNBRQpnbrq]*|-)\]|/([PNBRQpnbrq]*))?")


@dataclass(frozen=True)
class Setup:
    squares: str  # from a1 to h8, with a dot for an empty square
    turn: int
    castling: int  # a bitboard of rooks
    en_passant: int  # a bitboard
    halfmoves: int
    move_number: int
    variant: str
    pockets: str = ""  # a letter for each piece
    promoted: int = 0  # a bitboard
    checks: tuple[int, int] = (0, 0)  # that White and Black have given


def read_fen(fen: str, chess960: bool = False, variant: str = "chess") -> Setup:
    """Read a FEN, X-FEN or Shredder-FEN. Rights that the board or variant rules out are dropped."""
    rules = rules_of(variant).code
    fields = _FEN.fullmatch(" ".join(fen.split()))
    try:
        if not fields:
            raise ValueError("expected board, w or b, castling, en passant and two numbers")
        board, pockets = _split_pockets(fields["board"], rules)
        squares = _read_board(board.replace("~", ""))  # the mark of a promoted piece
        _check_pieces(squares.replace(".", "") + pockets, rules)
        checks = _read_checks(fields["checks_left"], fields["checks_given"], rules)
    except ValueError as error:
        raise ValueError(f"bad FEN {fen[:100]!r}: {error}") from None
    turn = "wb".index(fields["turn"])
    rights = "" if rules & LOSING else (fields["castling"] or "").strip("-")
    homes = (3, 4) if rules & WILD_CASTLING else None if chess960 else (4,)
    castling = _read_castling(squares, rights, homes)
    return Setup(
        squares,
        turn,
        castling=castling,
        en_passant=_read_en_passant(squares, turn, fields["passant"] or "-"),
        halfmoves=min(int(fields["halfmoves"] or 0), 1 if rules & CRAZYHOUSE else 100),
        move_number=int(fields["number"] or 1),
        variant=variant,
        pockets=pockets,
        promoted=_read_promoted(board) & ~castling if rules & CRAZYHOUSE else 0,
        checks=checks,
    )


def _split_pockets(text: str, rules: int) -> tuple[str, str]:
    if not rules & CRAZYHOUSE:
        return text, ""
    if not (parts := _POCKETS.fullmatch(text)):
        raise ValueError("expected 8 ranks, and then the pockets as in [QNpp]")
    return parts[1], (parts[2] or parts[3] or "").strip("-")


def _ranks(text: str) -> list[str]:
    """From the first to the eighth, with a dot for an empty square."""
    return re.sub("[1-8]", lambda run: "." * int(run[0]), text).split("/")[::-1]


def _read_board(text: str) -> str:
    ranks = _ranks(text)
    if "." in text or [len(rank) for rank in ranks] != [8] * 8:
        raise ValueError("the board must have 8 ranks of 8 squares")
    squares = "".join(ranks)
    if strange := re.search("[^.pnbrqkPNBRQK]", squares):
        raise ValueError(f"{strange[0]!r} is not a piece")
    if not squares.strip("."):
        raise ValueError("the board is empty")
    if "p" in (ranks[0] + ranks[7]).lower():
        raise ValueError("a pawn stands on the first or last rank")
    return squares


def _check_pieces(pieces: str, rules: int) -> None:
    if rules & CRAZYHOUSE:
        if len(pieces) > 32:
            raise ValueError("there are more than 32 pieces")
    elif max(sum(map(str.isupper, pieces)), sum(map(str.islower, pieces))) > 16:
        raise ValueError("a side has more than 16 pieces")
    kings = sorted(map(pieces.count, "Kk"))
    blown_up = rules & ATOMIC and kings == [0, 1]
    if not (rules & LOSING or kings == [1, 1] or blown_up):
        raise ValueError("each side must have one king")


def _read_promoted(board: str) -> int:
    """The squares of the officers that are marked as having been pawns."""
    marked = "".join(_ranks(re.sub("[NBRQnbrq]~", "*", board).replace("~", "")))
    return sum(1 << square for square, mark in enumerate(marked) if mark == "*")


def _read_checks(left: str | None, given: str | None, rules: int) -> tuple[int, int]:
    if not (counts := left or given):
        return 0, 0
    if not rules & THREE_CHECK or (left and given):
        raise ValueError("only three-check has a count of checks, and only one")
    white, black = (CHECKS_TO_WIN - int(n) if left else int(n) for n in counts.split("+"))
    return white, black


def _read_castling(squares: str, rights: str, homes: tuple[int, ...] | None) -> int:
    """`homes` are the files from which a king may castle with a corner's rook. None is Chess960."""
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
        if possible and king >= 0 and (homes is None or (king in homes and file in (0, 7))):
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
        if (kind := _DROPS.get(text[:2].lower())) is not None:
            return _SQUARES[text[2:]] | _SQUARES[text[2:]] << 6 | kind << 12
        origin, target = _SQUARES[text[:2]], _SQUARES[text[2:4]]
        return origin | target << 6 | _PROMOTIONS[text[4:].lower()] << 12 if origin != target else 0
    except KeyError:
        return 0


def write_move(move: int, chess960: bool) -> str:
    origin, target, special = move & 63, move >> 6 & 63, move >> 12
    if origin == target:
        return f"{PIECE_LETTERS[special].upper()}@{SQUARE_NAMES[target]}"
    if special == _CASTLING and not chess960:
        target = origin + (2 if target > origin else -2)
    promotion = PIECE_LETTERS[special] if 0 < special < len(PIECE_LETTERS) else ""
    return SQUARE_NAMES[origin] + SQUARE_NAMES[target] + promotion
