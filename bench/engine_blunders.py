"""How often each level throws away a piece or more, in games against itself."""

import argparse

import chess

from engine import Engine, Request

BLUNDER = 300  # centipawns lost
DECIDED = 800  # beyond this, losing a little more is no blunder
JUDGE_NODES = 5000
PLIES = 60


def blunders(engine: Engine, level: int, seed: int) -> list[bool]:
    """For each move of a game that was still open, whether it was a blunder."""
    board, found = chess.Board(), []
    moves: tuple[str, ...] = ()
    before = 0
    while len(moves) < PLIES and not board.is_game_over():
        move = engine.think(Request(moves=moves, level=level, seed=seed)).pv[0]
        board.push_uci(move)
        moves += (move,)
        after = -engine.think(Request(moves=moves, nodes=JUDGE_NODES)).score
        if abs(before) < DECIDED:
            found.append(before - after >= BLUNDER)
        before = -after
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", type=int, nargs="+", choices=range(1, 20), metavar="level")
    parser.add_argument("--games", type=int, default=20)
    args = parser.parse_args()

    engine = Engine()
    for level in args.levels:
        moves = [each for seed in range(args.games) for each in blunders(engine, level, seed)]
        print(f"Level {level}: {sum(moves) / len(moves):.1%} of {len(moves)} moves", flush=True)


if __name__ == "__main__":
    main()
