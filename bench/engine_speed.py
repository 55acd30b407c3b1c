"""Compare nodes a second with another UCI engine's on the positions of `bench`, in one run.

The engines take turns position by position, so both meet the same load. Each searches for the
same time, on one thread with a 16 MB table. Both count a node for each position that they enter.
"""

import argparse
import statistics
import sys

import chess
import chess.engine

from engine import Engine, Request
from engine.benchmark import POSITIONS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--against",
        "--glaurung",
        default="/usr/games/glaurung",
        help="or an older chess-ics-engine",
    )
    parser.add_argument("--seconds", type=float, default=0.5, help="for each position")
    parser.add_argument("--least", type=float, default=1, help="the ratio that passes")
    args = parser.parse_args()

    bach = Engine()
    ours, theirs = [], []
    with chess.engine.SimpleEngine.popen_uci(args.against, timeout=300) as other:
        other.configure({"Threads": 1, "OwnBook": False, "Hash": 16})
        for number, fen in enumerate(POSITIONS, 1):
            bach.new_game()
            answer = bach.think(Request(fen, seconds=args.seconds))
            info = other.analyse(chess.Board(fen), chess.engine.Limit(args.seconds), game=number)
            ours.append(answer.nodes / answer.seconds / 1e6)
            theirs.append(info["nps"] / 1e6)
            print(f"Position {number:2}: Bach {ours[-1]:.2f}, the other {theirs[-1]:.2f} M nodes/s")
    mean, their_mean = statistics.mean(ours), statistics.mean(theirs)
    print(f"Mean: Bach {mean:.2f}, the other {their_mean:.2f}, ratio {mean / their_mean:.2f}")
    return 0 if mean >= args.least * their_mean else 1


if __name__ == "__main__":
    sys.exit(main())
