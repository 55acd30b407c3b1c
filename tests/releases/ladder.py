"""The moves of levels 1 to 19, on which grades depend.

Run with a release's `engine` first on the path, this prints that release's ladder.txt.
"""

import chess

from engine import Engine, Request

LEVELS = range(1, 20)
STARTS = (
    chess.STARTING_FEN,
    "r4rk1/pp3p1p/2n3p1/3Np3/2P1P1q1/1Q4P1/P4P1P/1R3RK1 w - - 0 22",
    "8/1p3kp1/p1n2p1p/3p4/3P1P2/P2B1KP1/1P5P/8 w - - 0 36",
    "8/5p2/5k2/8/8/8/8/KR6 w - - 0 1",
    "nrbkqbnr/pppppppp/8/8/8/8/PPPPPPPP/NRBKQBNR w HBhb - 0 1",
)


def games(engine, level):
    """A line for each start: the level, and the moves of a game against itself."""
    for number, fen in enumerate(STARTS):
        board = chess.Board(fen, chess960=fen == STARTS[-1])
        plies = 60 if level < 18 and "KR6" not in fen else 8
        moves = ()
        while len(moves) < plies and not board.is_game_over():
            seed = 100 * level + number
            request = Request(fen, moves, chess960=board.chess960, level=level, seed=seed)
            moves += (engine.think(request).move,)
            board.push_uci(moves[-1])
        yield " ".join([str(level), *moves])


if __name__ == "__main__":
    bach = Engine()
    for level in LEVELS:
        print(*games(bach, level), sep="\n")
