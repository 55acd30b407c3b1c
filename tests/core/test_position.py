import random

import chess
import pytest

from ics.core.outcome import Ending
from ics.core.position import Position
from ics.core.terms import Terms
from ics.core.variants import VARIANTS

VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_random_games_with_takebacks_agree_with_python_chess(variant):
    rng, endings = random.Random(7), set()
    for _ in range(12):
        position = Position(Terms(variant=variant).dealt(rng))
        board, quiet = position.board, [0]
        while not (outcome := position.outcome()):
            assert not (board.is_game_over() and quiet[-1] == board.halfmove_clock)
            assert not board.is_repetition(3)
            if position.plies and rng.random() < 0.1:
                position.pop(), quiet.pop()
            else:
                moves = list(board.legal_moves)
                special = [m for m in moves if board.is_castling(m) or board.is_en_passant(m)]
                move = rng.choice(special or moves)
                resets = board.is_zeroing(move) or board.is_castling(move)
                quiet.append(0 if resets else quiet[-1] + 1)
                position.push(move)
            check_diagram(position.diagram, board, quiet[-1])
        endings.add(outcome.ending)
        if outcome.ending is Ending.REPETITION:
            assert board.is_repetition(3)
        elif outcome.ending is Ending.HUNDRED_PLIES:
            assert quiet[-1] == 100
        else:
            assert outcome.result == board.result()
    assert endings - {Ending.REPETITION, Ending.HUNDRED_PLIES}


def check_diagram(diagram, board, quiet_plies):
    pieces = board.piece_map()
    assert diagram.squares == "".join(pieces[s].symbol() if s in pieces else "-" for s in range(64))
    assert diagram.quiet_plies == quiet_plies
    assert diagram.material == tuple(
        sum(VALUES.get(p.piece_type, 0) for p in pieces.values() if p.color == color)
        for color in chess.COLORS
    )
    assert diagram.castling == tuple(
        has(color)
        for color in chess.COLORS
        for has in (board.has_kingside_castling_rights, board.has_queenside_castling_rights)
    )
