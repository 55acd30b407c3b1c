"""python-chess's boards, for the parts of the engine that are not in a hurry."""

import functools
from collections.abc import Iterator
from typing import ClassVar

import chess
import chess.variant
from chess import BB_ALL, BB_SQUARES

from engine.core.rules import NO_EN_PASSANT, QUEEN_ONLY, SUPERQUEEN, WILD_CASTLING
from engine.request import Request
from engine.variants import rules_of


class WildCastleBoard(chess.Board):
    """Chess in which a king on the d-file may castle too, as in a mirror."""

    uci_variant = xboard_variant = "wildcastle"

    def clean_castling_rights(self) -> chess.Bitboard:
        rights = chess.BB_EMPTY
        for color, rank in (chess.WHITE, chess.BB_RANK_1), (chess.BLACK, chess.BB_RANK_8):
            home = rank & self.occupied_co[color]
            if home & self.kings & (chess.BB_FILE_D | chess.BB_FILE_E):
                rights |= home & self.rooks & chess.BB_CORNERS
        return rights & self.castling_rights

    def generate_castling_moves(
        self, from_mask: chess.Bitboard = BB_ALL, to_mask: chess.Bitboard = BB_ALL
    ) -> Iterator[chess.Move]:
        ours = self.occupied_co[self.turn]
        if not ours & self.kings & from_mask & chess.BB_FILE_D:
            yield from super().generate_castling_moves(from_mask & ~chess.BB_FILE_D, to_mask)
            return
        king = chess.msb(ours & self.kings)
        for rook in chess.scan_forward(self.clean_castling_rights() & ours & to_mask):
            way = 1 if rook > king else -1
            safe = not any(self.is_attacked_by(not self.turn, king + n * way) for n in range(3))
            if safe and not chess.between(king, rook) & self.occupied:
                yield chess.Move(king, king + 2 * way)

    def is_kingside_castling(self, move: chess.Move) -> bool:
        rightwards = move.to_square > move.from_square
        return self.is_castling(move) and rightwards != self._castles_from_the_d_file(move)

    def is_queenside_castling(self, move: chess.Move) -> bool:
        return self.is_castling(move) and not self.is_kingside_castling(move)

    def _castles_from_the_d_file(self, move: chess.Move) -> bool:
        return move.from_square in (chess.D1, chess.D8) and self.is_castling(move)

    def push(self, move: chess.Move) -> None:
        if not self._castles_from_the_d_file(move):
            super().push(move)
            return
        king, color = move.from_square, self.turn
        way, rook = (1, king + 4) if move.to_square > king else (-1, king - 3)
        super().push(chess.Move(king, king + 2 * way))
        self._remove_piece_at(rook)
        self._set_piece_at(king + way, chess.ROOK, color)


class HouseRulesBoard(chess.variant.SuicideBoard):
    house_rules: ClassVar[int]

    def generate_pseudo_legal_moves(
        self, from_mask: chess.Bitboard = BB_ALL, to_mask: chess.Bitboard = BB_ALL
    ) -> Iterator[chess.Move]:
        for move in super().generate_pseudo_legal_moves(from_mask, to_mask):
            if not (self.house_rules & QUEEN_ONLY and move.promotion not in (None, chess.QUEEN)):
                yield move
        ours = self.occupied_co[self.turn]
        if self.house_rules & SUPERQUEEN:
            for queen in chess.scan_forward(self.queens & ours & from_mask):
                for target in chess.scan_forward(chess.BB_KNIGHT_ATTACKS[queen] & ~ours & to_mask):
                    yield chess.Move(queen, target)

    def generate_pseudo_legal_ep(
        self, from_mask: chess.Bitboard = BB_ALL, to_mask: chess.Bitboard = BB_ALL
    ) -> Iterator[chess.Move]:
        if not self.house_rules & NO_EN_PASSANT:
            yield from super().generate_pseudo_legal_ep(from_mask, to_mask)

    def is_pseudo_legal(self, move: chess.Move) -> bool:
        squares = BB_SQUARES[move.from_square], BB_SQUARES[move.to_square]
        return move in self.generate_pseudo_legal_moves(*squares)


@functools.cache
def _board_class(variant: str) -> type[chess.Board]:
    rules = rules_of(variant)
    if rules.code & WILD_CASTLING:
        return WildCastleBoard
    usual = chess.variant.find_variant(rules.name)
    if not rules.house_rules:
        return usual
    facts = {"house_rules": rules.house_rules, "uci_variant": variant}
    bases = (HouseRulesBoard, usual)
    return type(usual.__name__, bases, facts)


def new_board(fen: str, chess960: bool = False, variant: str = "chess") -> chess.Board:
    fen = " ".join(fen.replace("[-]", "[]").split())  # as XBoard writes empty pockets
    board_class = _board_class(variant)
    board = board_class(fen, chess960=chess960 and board_class is not WildCastleBoard)
    if rules_of(variant).losing:
        board.castling_rights = chess.BB_EMPTY
    return board


def board_of(request: Request) -> chess.Board:
    """The position of a request that the engine has accepted, with its history."""
    board = new_board(request.fen, request.chess960, request.variant)
    for played in request.moves:
        board.push(chess.Move.from_uci(played.lower()))
    return board
