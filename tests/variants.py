from ics.rules.variants import VARIANTS

CHESS960, SUICIDE = VARIANTS["chess960"], VARIANTS["suicide"]
ANTICHESS, ANTICHESS960 = VARIANTS["antichess"], VARIANTS["antichess960"]


def lively_move(board, rng, *, goes_on=False):
    """A random one, but more often a capture, a drop or castling, so that games are short."""
    moves = sorted(board.legal_moves, key=str)
    rng.shuffle(moves)
    if rng.random() < 0.6:
        moves.sort(key=lambda m: (not board.is_castling(m), not (m.drop or board.is_capture(m))))
    for move in moves:
        after = board.copy(stack=False)
        after.push(move)
        if not (goes_on and after.is_game_over()):
            return move
    raise AssertionError(f"every move ends the game in {board.fen()}")
