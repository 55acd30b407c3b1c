"""The positions from which pairs of games start."""

import itertools
import random
from collections.abc import Callable, Iterator
from pathlib import Path

import chess

from ics.errors import UserError
from ics.rules.pgn_files import PGN_START, Entry, find_games, numbered_lines, read_game
from ics.rules.scoresheet import GameOver, playable, read_start
from ics.rules.variants import CHESS, START_NUMBERS, Variant
from ics.text.files import read_unpacked
from ics.text.reports import printable
from ics.text.typed import counted

LARGEST_FILE_MB = 200
RANDOM_PLIES = 4
OWN_BOOK_SIZE, LARGEST_BOOK = 100, 1000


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
    if variant.dealt or not variant.opening_lines:
        return random_openings(rng, variant)
    if variant.opening_lines == "chess":
        return chess_openings(rng, variant)
    lines = itertools.cycle(rng.sample(LOSING_LINES, len(LOSING_LINES)))
    return (after_line(line, variant) for line in lines)


def random_openings(rng: random.Random, variant: Variant) -> Iterator[chess.Board]:
    """Its starts; or, where they would repeat, those with a few moves that leave no capture."""
    seen: set[str] = set()
    while True:
        board = variant.board(variant.deal(rng))
        for _ in range(RANDOM_PLIES if board.epd() in seen else 0):
            moves = rng.sample(list(board.legal_moves), board.legal_moves.count())
            board.push(next((move for move in moves if _leaves_no_capture(board, move)), moves[0]))
            if board.is_game_over():
                board.pop()
        seen.add(board.epd())
        yield board


def _leaves_no_capture(board: chess.Board, move: chess.Move) -> bool:
    after = board.copy(stack=False)
    after.push(move)
    return not (board.is_capture(move) or any(after.generate_legal_captures()))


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
    game = read_game(text, variant)
    board = game.board()
    if not variant.faults(board):  # or else it is the start that is refused
        for move in game.mainline_moves():
            board.push(move)
    return playable(board, variant)


def file_openings(
    path: Path,
    count: int,
    rng: random.Random | None,
    variant: Variant = CHESS,
    tell: Callable[[str], None] = print,
) -> list[chess.Board]:
    """Up to `count` openings from an EPD, FEN or PGN file: the first ones, or a random choice.

    One that ends the game is passed over, and `tell` hears of it.
    """
    text = read_unpacked(path, LARGEST_FILE_MB)
    is_pgn = PGN_START.search(text)
    found = list(find_games(text)) if is_pgn else numbered_lines(text)
    boards, finished = [], []
    for number, entry in in_random_order(found, count, rng) if rng else found:
        try:
            boards.append(read_opening(entry, variant) if is_pgn else read_start(entry, variant))
        except GameOver as error:
            finished.append(f"{path}, line {number}: {error}")
        except ValueError as error:
            raise UserError(printable(f"{path}, line {number}: {str(error)[:200]}")) from None
        if len(boards) == count:
            break
    if not boards:
        raise UserError(finished[0] if finished else f"{path} holds no openings")
    if finished:
        tell(f"{finished[0]}. Passed over {counted(len(finished), 'such opening')}.")
    return boards


def book_of(path: Path | None, variant: Variant, rng: random.Random) -> list[str]:
    """FENs for a server's games to start from: some of the file's, or else of our own."""
    if path is None:
        shown = (board for board in own_openings(rng, variant) if not variant.hides(board.fen()))
        boards = list(itertools.islice(shown, OWN_BOOK_SIZE))  # which any client can follow
    else:
        boards = file_openings(path, LARGEST_BOOK, rng, variant, lambda _: None)
    return [variant.check_fen(board.fen()) for board in boards]


def in_random_order(entries: list[Entry], count: int, rng: random.Random) -> Iterator[Entry]:
    """A large book is shuffled only if more than `count` are taken from it."""
    first = rng.sample(entries, min(count, len(entries)))
    yield from first
    taken = set(first)
    rest = [entry for entry in entries if entry not in taken]
    yield from rng.sample(rest, len(rest))
