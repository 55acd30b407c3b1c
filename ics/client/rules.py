"""Where a game can start, and how it ends, when there is no server to say so."""

import itertools
from dataclasses import dataclass

import chess

from ics.core import outcome
from ics.core.variants import CHESS, SPELLINGS, VARIANTS, Variant
from ics.errors import UserError

REASONS = {
    outcome.Ending.CHECKMATE: "{loser} is checkmated",
    outcome.Ending.STALEMATE: "Draw by stalemate",
    outcome.Ending.NO_MATERIAL: "Draw by insufficient material",
    outcome.Ending.ALL_GIVEN_AWAY: "{winner} wins by losing every piece",
    outcome.Ending.WINNING_STALEMATE: "{winner} wins by being stalemated",
    outcome.Ending.STALEMATE_WITH_FEWER_PIECES: "{winner} wins a stalemate with fewer pieces",
    outcome.Ending.STALEMATE_WITH_EQUAL_PIECES: "Draw by stalemate with equally many pieces",
    outcome.Ending.OPPOSITE_BISHOPS: "Draw by bishops of opposite colours",
}
BOARDS = [(variant, variant.board(None)) for variant in VARIANTS.values()]
VARIANT_HELP = f"{', '.join(VARIANTS)} (default: chess)"


def find_variant(word: str) -> Variant:
    if variant := SPELLINGS.get(word.strip().lower()):
        return variant
    raise UserError(f"there is no variant {word[:40]!r}; there are {', '.join(VARIANTS)}")


def variant_of(board: chess.Board) -> Variant:
    """Whose rules the board follows. Once its pieces are set up, antichess960 is antichess."""
    for variant, model in BOARDS:
        if type(board) is type(model) and board.chess960 == model.chess960:
            return variant
    raise ValueError(f"{board.aliases[0]} is not played here")


def pgn_name(variant: Variant) -> str:
    board = variant.board(None)
    return "Chess960" if board.chess960 else board.aliases[0]


@dataclass(frozen=True)
class Ending:
    result: str
    reason: str

    def points(self, color: chess.Color) -> float:
        for_white = {"1-0": 1, "0-1": 0, "1/2-1/2": 0.5}[self.result]
        return for_white if color == chess.WHITE else 1 - for_white


def loss(color: chess.Color, how: str) -> Ending:
    return Ending("0-1" if color else "1-0", f"{chess.COLOR_NAMES[color].title()} {how}")


def ending_on_the_board(board: chess.Board) -> Ending | None:
    """A draw that could be claimed is claimed at once."""
    if end := variant_of(board).outcome(board):
        loser, winner = ("White", "Black") if end.side else ("Black", "White")
        return Ending(end.result, REASONS[end.ending].format(loser=loser, winner=winner))
    if board.halfmove_clock >= 100:
        return Ending("1/2-1/2", "Draw by the fifty-move rule")
    if board.halfmove_clock >= 8 and board.is_repetition(3):
        return Ending("1/2-1/2", "Draw by repetition")
    return None


def playable(board: chess.Board, variant: Variant) -> chess.Board:
    """The board, if a game can go on from it. Otherwise raises ValueError."""
    if (found := variant_of(board)) is not variant_of(variant.board(None)):
        raise ValueError(f"this is {found.name}, not {variant.name}")
    if not all(board.move_stack):
        raise ValueError("a side passes")
    if status := board.status():
        raise ValueError(f"impossible position: {str(status.name).lower().replace('_', ' ')}")
    if ending_on_the_board(board):
        raise ValueError("the game is already over")
    return board


def read_start(line: str, variant: Variant = CHESS) -> chess.Board:
    """A FEN, or an EPD line, whose operations do not concern us. Raises ValueError."""
    fields = line.replace(";", " ").split()
    if len(fields) < 4:
        raise ValueError("expected a FEN or an EPD position")
    counters = itertools.takewhile(str.isdecimal, fields[4:6])
    return playable(variant.board(" ".join([*fields[:4], *counters])), variant)
