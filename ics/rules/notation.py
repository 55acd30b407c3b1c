"""Reads a move in any of the spellings that people and clients use."""

import re

import chess

from ics.errors import UserError
from ics.rules.boards import QueenOnlyBoard

FIGURINES = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟", "KQRBNPKQRBNP")
MOVE = re.compile(
    r"""(?:
        (?P<castles> [o0]-?[o0] (?P<long>-?[o0])? )
      | (?P<passes> 0000 | -- | z0 | @@@@ )
      | (?P<drop>[pnbrq]?) (?: @ | /@@- ) (?P<drop_on>[a-h][1-8])
      | (?P<pawn_file>[a-h]) x (?P<target_file>[a-h])
      | (?: (?P<piece>[pnbrqk]) /? )?? (?P<file>[a-h])? (?P<rank>[1-8])? (?:[-x:]|(?<=\d)\ )?
        (?P<target>[a-h][1-8]) (?: [=/(]? (?P<promotion>[nbrqkp]) \)? )?
    ) (?:\ ?e\.?p\.?)? [+#]{0,2} [!?]{0,2}""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)

COORDINATE_MOVES = {
    source_name + target_name: chess.Move(source, target)
    for source, source_name in enumerate(chess.SQUARE_NAMES)
    for target, target_name in enumerate(chess.SQUARE_NAMES)
}

Spelling = re.Match[str]


class IllegalMove(UserError):
    def __init__(self, text: str) -> None:
        super().__init__(f"Illegal move ({text}).")


class CaptureDue(IllegalMove):
    advice = "You must capture."  # for a line of its own: PyChess knows only the bare refusal


class AmbiguousMove(UserError):
    def __init__(self, text: str) -> None:
        super().__init__(f"Ambiguous move ({text}).")


def spelling_of(text: str) -> Spelling | None:
    """The parts of `text`, if it has the shape of a move."""
    spelling = MOVE.fullmatch(text if text.isascii() else text.translate(FIGURINES))
    if spelling and spelling["pawn_file"]:
        source, target = map(ord, (spelling["pawn_file"] + spelling["target_file"]).lower())
        return spelling if abs(source - target) == 1 else None  # "exa" is short for "examine"
    return spelling


def parse_move(board: chess.Board, text: str) -> chess.Move:
    """The one legal move that the text can mean. Raises IllegalMove or AmbiguousMove."""
    if spelling := spelling_of(text):
        return read_move(board, spelling)
    raise IllegalMove(text)


def read_move(
    board: chess.Board,
    spelling: Spelling,
    *,
    promote_to: chess.PieceType = chess.QUEEN,
    strict_case: bool = False,
) -> chess.Move:
    """The one legal move that the spelling can mean.

    `bc3` is a pawn move and `Bc3` a bishop move. Unless `strict_case` is set, each stands for
    the other where only that is legal.
    """
    if isinstance(board, QueenOnlyBoard) or (promote_to == chess.KING and board.one_king):
        promote_to = chess.QUEEN
    if spelling["castles"]:
        side = board.is_queenside_castling if spelling["long"] else board.is_kingside_castling
        moves = [move for move in board.generate_castling_moves() if side(move)]
    elif spelling["pawn_file"]:
        sources = board.pawns & _file(spelling["pawn_file"])
        captures = board.generate_legal_captures(sources, _file(spelling["target_file"]))
        moves = [move for move in captures if move.promotion in (None, promote_to)]
    elif spelling["target"]:
        moves = _moves_to_a_square(board, spelling, promote_to, strict_case)
    elif spelling["drop_on"]:
        square = chess.parse_square(spelling["drop_on"].lower())
        drop = chess.Move(square, square, drop=_piece_type(spelling["drop"] or "p"))
        moves = [drop] if board.is_legal(drop) else []
    else:
        moves = []
    if not moves and board.captures_compulsory and any(board.generate_legal_captures()):
        raise CaptureDue(spelling.string)
    if len(moves) != 1:
        raise (AmbiguousMove if moves else IllegalMove)(spelling.string)
    return moves[0]


def _moves_to_a_square(
    board: chess.Board, spelling: Spelling, promote_to: chess.PieceType, strict_case: bool
) -> list[chess.Move]:
    piece, file, rank = spelling["piece"], spelling["file"], spelling["rank"]
    target = chess.parse_square(spelling["target"].lower())
    named = _piece_type(spelling["promotion"]) if spelling["promotion"] else None

    def moves_from(sources: chess.Bitboard) -> list[chess.Move]:
        if rank:
            sources &= chess.BB_RANKS[int(rank) - 1]
        allowed = (named,) if named else (None, promote_to)
        legal = board.generate_legal_moves(sources, chess.BB_SQUARES[target])
        moves = [move for move in legal if move.promotion in allowed and not move.drop]
        if not moves and not named and sources & board.kings:
            # python-chess finds castling by the rook's square; people name where the king lands.
            castlings = board.generate_castling_moves(sources)
            moves = [m for m in castlings if m.from_square != target == _landing(board, m)]
        return moves

    on_file = _file(file) if file else chess.BB_ALL
    if piece:
        return moves_from(board.pieces_mask(_piece_type(piece), board.turn) & on_file)
    if not file:
        return moves_from(board.pawns & chess.BB_FILES[chess.square_file(target)])
    by_file = on_file if rank else on_file & board.pawns
    if file not in "bB" or (file == "b" and rank):  # b1c3 names squares, and never a bishop
        return moves_from(by_file)
    first, second = (by_file, board.bishops) if file == "b" else (board.bishops, by_file)
    return moves_from(first) or ([] if strict_case else moves_from(second))


def _landing(board: chess.Board, castling: chess.Move) -> chess.Square:
    if not board.chess960:
        return castling.to_square
    file = "g" if board.is_kingside_castling(castling) else "c"
    return chess.square(chess.FILE_NAMES.index(file), chess.square_rank(castling.from_square))


def _file(letter: str) -> chess.Bitboard:
    return chess.BB_FILES[ord(letter.lower()) - ord("a")]


def _piece_type(letter: str) -> chess.PieceType:
    return chess.PIECE_SYMBOLS.index(letter.lower())
