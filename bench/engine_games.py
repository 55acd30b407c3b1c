"""Play fast self-play games, as data for bench/engine_tune.py.

Each line of output is a game: its result for White (1, 0.5 or 0), then its moves from the start
position. A searched move carries its score for the mover, as in `e2e4:31`.
"""

import argparse
import random
import sys
from pathlib import Path

from engine import weights
from engine.core.memory import Table
from engine.notation import read_fen, write_move
from engine.request import START_FEN
from engine.searcher import MAX_DEPTH, Searcher

WON, WON_PLIES = 900, 4
DRAWN, DRAWN_PLIES, DRAWN_AFTER = 8, 10, 70
LONGEST = 300


def play_game(searcher: Searcher, table: Table, nodes: int, dice: random.Random) -> str:
    """Open at random, so that the games see every kind of imbalance, then play in earnest."""
    searcher.set_position(read_fen(START_FEN))
    searcher.forget()
    table.clear()
    random_plies = dice.randint(4, 9)
    record: list[str] = []
    scores: list[int] = []  # for White
    for ply in range(LONGEST):
        legal, sign = searcher.legal_moves(), -1 if ply % 2 else 1
        if not legal:
            scores.append(-sign * WON * searcher.in_check)
            break
        if ply < random_plies:
            move = write_move(dice.choice(legal), chess960=False)
            record.append(move)
        else:
            table.open()
            searcher.begin(table, nodes=8 * nodes)
            for depth in range(1, MAX_DEPTH):
                if not searcher.deepen(depth) or searcher.nodes >= nodes:
                    break
            line = searcher.line()
            move = write_move(line.moves[0], chess960=False)
            record.append(f"{move}:{line.score}")
            scores.append(sign * line.score)
            if _is_decided(scores):
                break
        searcher.play([move])
    result = 0.5 if abs(scores[-1]) < WON else float(scores[-1] > 0)
    return " ".join([str(result), *record])


def _is_decided(scores: list[int]) -> bool:
    if min(scores[-WON_PLIES:]) >= WON or max(scores[-WON_PLIES:]) <= -WON:
        return True
    return len(scores) > DRAWN_AFTER and max(map(abs, scores[-DRAWN_PLIES:])) <= DRAWN


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--nodes", type=int, default=2000, help="the least for each move")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--weights", type=Path, default=weights.SHIPPED)
    args = parser.parse_args()

    searcher, table = Searcher(weights.read(args.weights)), Table(1)
    dice = random.Random(args.seed)
    with args.output.open("w", encoding="ascii") as output:
        for number in range(1, args.games + 1):
            print(play_game(searcher, table, args.nodes, dice), file=output, flush=True)
            if number % 100 == 0:
                print(f"{number} of {args.games} games", file=sys.stderr)


if __name__ == "__main__":
    main()
