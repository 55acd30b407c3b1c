"""The moves and endings that python-chess lacks, as small overrides of its boards."""

from collections.abc import Iterator
from typing import ClassVar, Self

import chess
import chess.variant
from chess import BB_ALL, Bitboard, Move, Square

QUEEN_SQUARES = chess.BB_D1 | chess.BB_D8


def derived_board(name: str, *bases: type[chess.Board], **fields: object) -> type[chess.Board]:
    """A class that is known by name in this module, so that its boards can be pickled."""
    made = globals()[name] = type(name, bases, {"__module__": __name__, **fields})
    return made


class WildBoard(chess.Board):
    """Chess from its own `starting_fen`."""

    def reset(self) -> None:
        self.set_fen(self.starting_fen)


class WildCastleBoard(WildBoard):
    """A king on the d-file castles too, as the mirror image of one on the e-file.

    Its short castling, O-O, is towards the a-file. In a FEN, K is still the right of the h-rook.
    """

    uci_variant: ClassVar[str | None] = "wildcastle"
    xboard_variant: ClassVar[str | None] = "wildcastle"

    def clean_castling_rights(self) -> Bitboard:
        rights = chess.BB_EMPTY
        for color, rank in (chess.WHITE, chess.BB_RANK_1), (chess.BLACK, chess.BB_RANK_8):
            own = self.occupied_co[color] & rank
            if self.kings & own & (chess.BB_FILE_D | chess.BB_FILE_E):
                rights |= self.castling_rights & self.rooks & own & chess.BB_CORNERS
        return rights

    def generate_castling_moves(
        self, from_mask: Bitboard = BB_ALL, to_mask: Bitboard = BB_ALL
    ) -> Iterator[Move]:
        rank = chess.BB_RANK_1 if self.turn else chess.BB_RANK_8
        king_mask = self.kings & self.occupied_co[self.turn] & rank & QUEEN_SQUARES
        if not king_mask:
            yield from super().generate_castling_moves(from_mask, to_mask)
        elif king_mask & from_mask:
            king = chess.msb(king_mask)
            for rook in chess.scan_reversed(self.clean_castling_rights() & rank & to_mask):
                step = 1 if rook > king else -1
                path = (king, king + step, king + 2 * step)
                attacked = any(self.is_attacked_by(not self.turn, square) for square in path)
                if not (attacked or chess.between(king, rook) & self.occupied):
                    yield Move(king, path[-1])

    def push(self, move: Move) -> None:
        if not self._castles_from_the_d_file(move):
            super().push(move)
            return
        color, (king, target) = self.turn, (move.from_square, move.to_square)
        super().push(move)
        self._remove_piece_at(king + 4 if target > king else king - 3)
        self._set_piece_at((king + target) // 2, chess.ROOK, color)

    def is_kingside_castling(self, move: Move) -> bool:
        if self._castles_from_the_d_file(move):
            return move.to_square < move.from_square
        return super().is_kingside_castling(move)

    def is_queenside_castling(self, move: Move) -> bool:
        return self.is_castling(move) and not self.is_kingside_castling(move)

    def _castles_from_the_d_file(self, move: Move) -> bool:
        return bool(chess.BB_SQUARES[move.from_square] & QUEEN_SQUARES) and self.is_castling(move)

    def _algebraic_without_suffix(self, move: Move, *, long: bool = False) -> str:
        if self._castles_from_the_d_file(move):
            return "O-O" if self.is_kingside_castling(move) else "O-O-O"
        return super()._algebraic_without_suffix(move, long=long)

    def _from_chess960(
        self,
        chess960: bool,
        from_square: Square,
        to_square: Square,
        promotion: chess.PieceType | None = None,
        drop: chess.PieceType | None = None,
    ) -> Move:
        """Reads a king's move onto its rook as castling."""
        from_the_d_file = chess.BB_SQUARES[from_square] & self.kings & QUEEN_SQUARES
        if from_the_d_file and to_square - from_square in (-3, 4) and not promotion:
            return Move(from_square, from_square + (2 if to_square > from_square else -2))
        return super()._from_chess960(chess960, from_square, to_square, promotion, drop)


class CrazyhouseBoard(chess.variant.CrazyhouseBoard):
    """python-chess's goes on with the very pockets of its history, which its copies share."""

    def pop(self) -> Move:
        move = super().pop()
        self.pockets = [pocket.copy() for pocket in self.pockets]
        return move

    def root(self) -> Self:
        return super().root().copy(stack=False)


class LosersBoard(chess.Board):
    """Chess in which a legal capture must be made. A bare king, or a side with no move, wins."""

    aliases: ClassVar[list[str]] = ["Losers"]
    uci_variant: ClassVar[str | None] = "losers"
    xboard_variant: ClassVar[str | None] = "losers"
    captures_compulsory = True

    def _is_bare(self, color: chess.Color) -> bool:
        return not self.occupied_co[color] & ~self.kings

    def _can_capture(self) -> bool:
        plain = super().generate_legal_moves(BB_ALL, self.occupied_co[not self.turn])
        return any(plain) or self.has_legal_en_passant()

    def generate_legal_moves(
        self, from_mask: Bitboard = BB_ALL, to_mask: Bitboard = BB_ALL
    ) -> Iterator[Move]:
        moves = super().generate_legal_moves(from_mask, to_mask)
        return filter(self.is_capture, moves) if self._can_capture() else moves

    def generate_castling_moves(
        self, from_mask: Bitboard = BB_ALL, to_mask: Bitboard = BB_ALL
    ) -> Iterator[Move]:
        for move in super().generate_castling_moves(from_mask, to_mask):
            if not self._can_capture():
                yield move

    def is_legal(self, move: Move) -> bool:
        return super().is_legal(move) and (self.is_capture(move) or not self._can_capture())

    def is_variant_end(self) -> bool:
        return any(map(self._is_bare, chess.COLORS))

    def is_variant_win(self) -> bool:
        return not (self.is_variant_loss() or any(self.generate_legal_moves()))

    def is_variant_loss(self) -> bool:
        return self._is_bare(not self.turn) and not self._is_bare(self.turn)

    def has_insufficient_material(self, color: chess.Color) -> bool:
        return False


class SuperQueenBoard(chess.Board):
    """For a variant without check, since `attackers_mask` knows nothing of the leap."""

    def attacks_mask(self, square: Square) -> Bitboard:
        leaps = chess.BB_KNIGHT_ATTACKS[square] if self.queens & chess.BB_SQUARES[square] else 0
        return super().attacks_mask(square) | leaps

    def generate_pseudo_legal_moves(
        self, from_mask: Bitboard = BB_ALL, to_mask: Bitboard = BB_ALL
    ) -> Iterator[Move]:
        own = self.occupied_co[self.turn]
        yield from super().generate_pseudo_legal_moves(from_mask & ~self.queens, to_mask)
        for queen in chess.scan_reversed(self.queens & own & from_mask):
            for target in chess.scan_reversed(self.attacks_mask(queen) & ~own & to_mask):
                yield Move(queen, target)


class NoEnPassantBoard(chess.Board):
    def set_fen(self, fen: str) -> None:
        super().set_fen(fen)
        self.ep_square = None

    def push(self, move: Move) -> None:
        super().push(move)
        self.ep_square = None


class QueenOnlyBoard(chess.Board):
    def generate_pseudo_legal_moves(
        self, from_mask: Bitboard = BB_ALL, to_mask: Bitboard = BB_ALL
    ) -> Iterator[Move]:
        moves = super().generate_pseudo_legal_moves(from_mask, to_mask)
        return (move for move in moves if move.promotion in (None, chess.QUEEN))
