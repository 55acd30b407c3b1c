import random

import chess
import pytest

from ics.core.terms import Terms
from ics.rules.outcome import Ending
from ics.rules.position import GamePosition, in_san
from ics.rules.variants import CHESS, VARIANTS

VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}


# tests/commands/test_variants.py plays every variant.
@pytest.mark.parametrize("name", ["chess", "chess960", "suicide", "antichess"])
def test_random_games_with_takebacks_agree_with_python_chess(name):
    rng, endings, variant = random.Random(7), set(), VARIANTS[name]
    for _ in range(12):
        position = Terms(variant=variant).dealt(rng).start()
        board, quiet = position.board.copy(), [0]
        while not (outcome := position.outcome()):
            assert not (board.is_game_over() and quiet[-1] == board.halfmove_clock)
            assert not board.is_repetition(3)
            if position.plies and rng.random() < 0.1:
                position.take_back(1), board.pop(), quiet.pop()
            else:
                moves = list(board.legal_moves)
                special = [m for m in moves if board.is_castling(m) or board.is_en_passant(m)]
                move = rng.choice(special or moves)
                resets = board.is_zeroing(move) or board.is_castling(move)
                quiet.append(0 if resets else quiet[-1] + 1)
                check_the_quick_test(position, board, moves)
                position.push(move)
                assert position.diagram.san == board.san_and_push(move)
            assert position.board == board and position.moves == board.move_stack
            assert position.board.fen(en_passant="fen") == board.fen(en_passant="fen")
            check_diagram(position.diagram, board, quiet[-1])
        endings.add(outcome.ending)
        again = board.root()
        assert list(in_san(board.root(), board.move_stack, variant.orthodox)) == [
            again.san_and_push(move) for move in board.move_stack
        ]
        if outcome.ending is Ending.REPETITION:
            assert board.is_repetition(3)
        elif outcome.ending is Ending.HUNDRED_PLIES:
            assert quiet[-1] == 100
        else:
            assert outcome.result == board.result()
    assert endings - {Ending.REPETITION, Ending.HUNDRED_PLIES}


def check_the_quick_test(position, board, legal):
    theirs = chess.msb(board.occupied_co[not board.turn])
    sources = [*chess.SquareSet(board.occupied_co[board.turn]), theirs, chess.D4]
    tried = (chess.Move(source, target) for source in sources for target in chess.SQUARES)
    plain = {
        move
        for move in legal
        if not (move.promotion or board.is_castling(move) or board.is_en_passant(move))
    }
    allowed = set(filter(position.plainly_allows, tried))
    assert allowed == (plain if position.variant.rules == "chess" else set())


@pytest.mark.parametrize(
    ("fen", "move", "ending"),
    [
        ("k7/1p6/1P6/8/8/8/7B/4K2Q w - - 0 1", "e1e2", Ending.STALEMATE),
        ("7k/5Kp1/8/8/4B3/8/8/8 w - - 0 1", "e4d3", None),
        ("7k/5Kp1/8/8/4B3/8/1B6/8 w - - 0 1", "e4d3", Ending.STALEMATE),  # the pawn is pinned
        ("6k1/p4ppp/8/8/8/8/8/3RK3 w - - 0 1", "d1d8", Ending.CHECKMATE),  # with a pawn free
    ],
)
def test_a_pawn_that_could_step_hides_no_ending(fen, move, ending):
    outcome = GamePosition(CHESS, fen, [chess.Move.from_uci(move)]).outcome()
    assert (outcome and outcome.ending) == ending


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


@pytest.mark.parametrize("seed", range(3))
def test_a_takeback_in_a_long_game_gives_what_a_replay_gives(seed):
    rng, position = random.Random(seed), GamePosition(CHESS, None)
    for _ in range(12):
        for _ in range(90):
            quiet = [m for m in position.board.legal_moves if not position.board.is_capture(m)]
            if quiet and not position.board.gives_check(move := rng.choice(quiet)):
                position.push(move)
        position.take_back(rng.choice([0, 1, 2, position.plies % 100, position.plies // 3]))
        replayed = GamePosition(CHESS, None, position.moves)
        assert (position.board, position.diagram) == (replayed.board, replayed.diagram)
        fen, moves = position.recent_history()
        assert min(100, position.plies) <= len(moves) < 200
        assert GamePosition(CHESS, fen, moves).board == position.board
    assert position.plies > 200
