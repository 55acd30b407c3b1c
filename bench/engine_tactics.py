"""Count the positions of an EPD test suite in which the engine plays a listed best move."""

import argparse
from pathlib import Path

import chess

from engine import Engine, Request


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, help="EPD lines with a `bm` operation")
    parser.add_argument("--seconds", type=float, default=1, help="for each position")
    args = parser.parse_args()

    engine = Engine()
    lines = [line for line in args.suite.read_text("utf-8-sig").splitlines() if line.strip()]
    solved = 0
    for number, line in enumerate(lines, 1):
        board, operations = chess.Board.from_epd(line)
        best = operations.get("bm")
        if not isinstance(best, list):
            parser.error(f"position {number} has no best move")
        engine.new_game()
        answer = engine.think(Request(board.fen(), seconds=args.seconds))
        if answer.move in [move.uci() for move in best]:
            solved += 1
        else:
            print(
                f"{operations.get('id', number)}: played {answer.move}, not {best[0]}", flush=True
            )
    print(f"Solved {solved} of {len(lines)}")


if __name__ == "__main__":
    main()
