"""Compare nodes a second with Glaurung's on the positions of `bench`, in one run.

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
    parser.add_argument("--glaurung", default="/usr/games/glaurung")
    parser.add_argument("--seconds", type=float, default=0.5, help="for each position")
    args = parser.parse_args()

    bach = Engine()
    ours, theirs = [], []
    with chess.engine.SimpleEngine.popen_uci(args.glaurung) as glaurung:
        glaurung.configure({"Threads": 1, "OwnBook": False, "Hash": 16})
        for number, fen in enumerate(POSITIONS, 1):
            bach.new_game()
            answer = bach.think(Request(fen, seconds=args.seconds))
            info = glaurung.analyse(chess.Board(fen), chess.engine.Limit(args.seconds), game=number)
            ours.append(answer.nodes / answer.seconds / 1e6)
            theirs.append(info["nps"] / 1e6)
            print(f"Position {number:2}: Bach {ours[-1]:.2f}, Glaurung {theirs[-1]:.2f} M nodes/s")
    mean, their_mean = statistics.mean(ours), statistics.mean(theirs)
    print(f"Mean: Bach {mean:.2f}, Glaurung {their_mean:.2f}, ratio {mean / their_mean:.2f}")
    return 0 if mean >= their_mean else 1


if __name__ == "__main__":
    sys.exit(main())
