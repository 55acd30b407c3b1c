"""The start positions of FICS's wild games and of scrambled losing chess, as FENs."""

from collections.abc import Callable, Sequence
from random import Random

import chess

USUAL = "rnbqkbnr"
PAWNS_PUSHED = "rnbqkbnr/8/8/pppppppp/PPPPPPPP/8/8/RNBQKBNR"
PAWNS_PASSED = "rnbqkbnr/8/8/PPPPPPPP/pppppppp/8/8/RNBQKBNR"
UPSIDE_DOWN = "RNBQKBNR/PPPPPPPP/8/8/8/8/pppppppp/rnbqkbnr"


def with_back_ranks(white: str, black: str, castling: str = "-") -> str:
    return f"{black}/pppppppp/8/8/8/8/PPPPPPPP/{white.upper()} w {castling} - 0 1"


def _shuffled(pieces: str, rng: Random) -> str:
    return "".join(rng.sample(pieces, len(pieces)))


def _any_pieces(rng: Random) -> str:
    return _shuffled("k" + "".join(rng.choices("qrbn", k=7)), rng)


def castling_shuffle(rng: Random) -> str:
    def back_rank() -> str:
        while True:
            rank = f"r{_shuffled(USUAL[1:-1], rng)}r"
            if "k" in rank[3:5] and rank[::2].count("b") == 1:
                return rank

    return with_back_ranks(back_rank(), back_rank(), "KQkq")


def mirrored_shuffle(rng: Random) -> str:
    rank = _shuffled(USUAL, rng)
    return with_back_ranks(rank, rank)


def mirrored_random_pieces(rng: Random) -> str:
    rank = _any_pieces(rng)
    return with_back_ranks(rank, rank)


def balanced_random_pieces(rng: Random) -> str:
    """The same pieces in two orders, with equally many bishops on the dark squares."""
    white = _any_pieces(rng)
    while True:
        black = _shuffled(white, rng)
        if white[::2].count("b") == black[1::2].count("b"):
            return with_back_ranks(white, black)


def _spread(white: Sequence[chess.Square], black: Sequence[chess.Square], rng: Random) -> str:
    """Each side's men on some of those squares. A pawn that falls on an end rank is a queen."""
    board = chess.Board.empty()
    for color, squares in (chess.WHITE, white), (chess.BLACK, black):
        free = [square for square in squares if not board.piece_at(square)]
        for letter, square in zip(USUAL + 8 * "p", rng.sample(free, 16), strict=True):
            promoted = letter == "p" and chess.BB_SQUARES[square] & chess.BB_BACKRANKS
            kind = chess.QUEEN if promoted else chess.PIECE_SYMBOLS.index(letter)
            board.set_piece_at(square, chess.Piece(kind, color))
    return board.fen()


SCRAMBLES: dict[int, tuple[str, Callable[[Random], str]]] = {
    1: (
        "each back rank is shuffled by itself",
        lambda rng: with_back_ranks(_shuffled(USUAL, rng), _shuffled(USUAL, rng)),
    ),
    2: ("each side's two ranks are shuffled", lambda rng: _spread(range(16), range(48, 64), rng)),
    3: ("each side is spread over its half", lambda rng: _spread(range(32), range(32, 64), rng)),
    4: ("both sides are spread over the board", lambda rng: _spread(range(64), range(64), rng)),
    5: ("the pawns start on the fourth rank", lambda _: f"{PAWNS_PUSHED} w - - 0 1"),
    6: ("the pawns start on the fifth rank", lambda _: f"{PAWNS_PASSED} w - - 0 1"),
}
"""By its number, each one's description and what draws it."""
