"""Play each level of losing chess against the one below it, from the usual start."""

import argparse
import itertools

from engine import Engine, Request
from engine.boards import board_of


def play(engine: Engine, white: int, black: int, seed: int) -> tuple[float, tuple[str, ...]]:
    """White's score, and the moves."""
    board = board_of(Request(variant="antichess"))
    moves: tuple[str, ...] = ()
    while not (board.is_game_over() or board.halfmove_clock >= 100 or board.is_repetition()):
        legal = [move.uci() for move in board.legal_moves]
        level = white if board.turn else black
        request = Request(moves=moves, variant="antichess", level=level, seed=seed)
        moves += (legal[0] if len(legal) == 1 else engine.think(request).pv[0],)
        board.push_uci(moves[-1])
    return {"1-0": 1, "0-1": 0}.get(board.result(), 0.5), moves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", type=int, nargs="+", choices=range(1, 20), metavar="LEVEL")
    parser.add_argument("--games", type=int, default=100, help="for each two levels")
    args = parser.parse_args()

    engine = Engine()
    for lower, higher in itertools.pairwise(args.levels):
        points, seen = 0.0, set()
        for seed in range(args.games):
            sides = (higher, lower) if seed % 2 else (lower, higher)
            score, moves = play(engine, *sides, seed)
            points += score if seed % 2 else 1 - score
            seen.add(moves)
        share = f"{points / args.games:.0%}"
        print(f"{higher} against {lower}: {share}, {len(seen)} different games", flush=True)


if __name__ == "__main__":
    main()
