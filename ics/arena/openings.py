"""The positions from which pairs of games start."""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path

import chess

from ics.errors import UserError
from ics.rules.pgn_files import PGN_START, numbered_lines, read_game, split_games
from ics.rules.scoresheet import playable, read_start
from ics.rules.variants import CHESS, START_NUMBERS, Variant
from ics.text.files import read_text

LARGEST_FILE_MB = 200


def _lines(name: str) -> list[str]:
    text = (Path(__file__).with_name("lines") / name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]


LINES, LOSING_LINES = _lines("chess.txt"), _lines("losing.txt")


def is_quiet(board: chess.Board, move: chess.Move) -> bool:
    """Whether it is a pawn step or a developing move after which the mover has nothing hanging."""
    piece = board.piece_type_at(move.from_square)
    from_home = chess.BB_SQUARES[move.from_square] & chess.BB_BACKRANKS
    develops = piece in (chess.KNIGHT, chess.BISHOP) and from_home
    steps = piece == chess.PAWN and chess.square_distance(move.from_square, move.to_square) == 1
    if not (develops or steps) or board.is_capture(move):
        return False
    after = board.copy(stack=False)
    after.push(move)
    return not after.is_check() and not any(
        hangs(after, capture) for capture in after.generate_legal_captures()
    )


def hangs(board: chess.Board, capture: chess.Move) -> bool:
    worth = [1, 1, 3, 3, 5, 9, 100]  # an empty square is a pawn taken en passant
    taker, taken = (
        worth[board.piece_type_at(s) or 0] for s in (capture.from_square, capture.to_square)
    )
    return taken > taker or not board.is_attacked_by(not board.turn, capture.to_square)


def after_line(line: str, variant: Variant) -> chess.Board:
    board = variant.board(None)
    for san in line.split():
        board.push_san(san)
    return board


def variation(line: str, rng: random.Random, variant: Variant) -> chess.Board:
    board = after_line(line, variant)
    for _ in chess.COLORS:
        moves = list(board.legal_moves)
        rng.shuffle(moves)
        if quiet := next((move for move in moves if is_quiet(board, move)), None):
            board.push(quiet)
    return board


def own_openings(rng: random.Random, variant: Variant = CHESS) -> Iterator[chess.Board]:
    """Openings without end."""
    if variant.shuffled:
        numbers = itertools.cycle(rng.sample(START_NUMBERS, len(START_NUMBERS)))
        return (variant.board(variant.numbered_start(number)) for number in numbers)
    if not variant.losing:
        return chess_openings(rng, variant)
    lines = itertools.cycle(rng.sample(LOSING_LINES, len(LOSING_LINES)))
    return (after_line(line, variant) for line in lines)


def chess_openings(rng: random.Random, variant: Variant) -> Iterator[chess.Board]:
    """One comes again only when new ones have become hard to find."""
    seen: set[str] = set()
    tries = 0
    for line in itertools.cycle(rng.sample(LINES, len(LINES))):
        board = variation(line, rng, variant)
        tries += 1
        if board.epd() not in seen or tries == 10:
            seen.add(board.epd())
            tries = 0
            yield board


def read_opening(text: str, variant: Variant) -> chess.Board:
    board = read_game(text, variant).end().board()
    if not (board.move_stack or "[FEN " in text):
        raise ValueError("expected a FEN, an EPD position or PGN moves")
    playable(board, variant)
    opening = variant.board(board.root().fen())  # in losing chess, with no right to castle
    for move in board.move_stack:
        opening.push_uci(move.uci())
    return opening


def file_openings(
    path: Path, count: int, rng: random.Random | None, variant: Variant = CHESS
) -> list[chess.Board]:
    """Up to `count` openings from an EPD, FEN or PGN file: the first ones, or a random choice."""
    found = numbered_lines(read_text(path, LARGEST_FILE_MB))
    if not found:
        raise UserError(f"{path} holds no openings")
    if is_pgn := any(PGN_START.match(line) for _, line in found):
        found = list(split_games(found))
    boards = []
    for number, entry in rng.sample(found, min(count, len(found))) if rng else found[:count]:
        try:
            boards.append(read_opening(entry, variant) if is_pgn else read_start(entry, variant))
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {str(error)[:200]}") from None
    return boards
