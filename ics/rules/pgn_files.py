"""Reads the games of a PGN file, however loosely it was written."""

import io
import re
from collections.abc import Iterator

import chess
import chess.pgn

from ics.errors import UserError
from ics.rules.variants import CHESS, Variant, find_variant, variant_of

PGN_START = re.compile(r'\[\w+\s+"|1\.\s*[a-hN]')

Entry = tuple[int, str]  # text, and the number of the line on which it starts


def numbered_lines(text: str) -> list[Entry]:
    """Without blank lines and those that are comments."""
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [(number, line) for number, line in lines if line and line[0] not in "#%;"]


def split_games(lines: list[Entry]) -> Iterator[Entry]:
    """Games, whether or not they have tags and blank lines between them."""
    start, game, has_moves, asides = lines[0][0], list[str](), False, 0
    for number, line in lines:
        if has_moves and PGN_START.match(line) and (line[0] == "[" or asides <= 0):
            yield start, "\n".join(game)
            start, game, has_moves, asides = number, [], False, 0
        game.append(line)
        if has_moves := has_moves or not line.startswith("["):
            asides += sum(map(line.count, "{(")) - sum(map(line.count, "})"))
    yield start, "\n".join(game)


class StrictBuilder(chess.pgn.GameBuilder[chess.pgn.Game]):
    def handle_error(self, error: Exception) -> None:
        raise error


def read_game(text: str, variant: Variant = CHESS) -> chess.pgn.Game:
    """A game that names no variant is of that one. Raises ValueError."""
    tags = "" if "[Variant " in text else f'[Variant "{variant.pgn_name}"]\n'
    game = chess.pgn.read_game(io.StringIO(tags + text), Visitor=StrictBuilder)
    if game is None or not (game.variations or text.startswith("[")):
        raise ValueError("expected a FEN, an EPD position or PGN moves")
    return game


def start_of(game: chess.pgn.Game) -> tuple[Variant, str | None]:
    """The variant, and any FEN. Raises ValueError unless the game is one of ours."""
    board = game.board()
    variant = find_variant("antichess") if board.uci_variant == "giveaway" else variant_of(board)
    try:
        return variant, variant.check_fen(board.fen()) if "FEN" in game.headers else None
    except UserError as error:
        raise ValueError(str(error)) from None
