"""How much the solver proves, and whether it ever contradicts a known result.

It exits with 1 if it does. `endings` reads an EPD file with `max_dtm`; `gaviota` solves random
three-piece positions without the tables, and checks them against the tables; `mates` takes those
positions of an EPD file in which another engine sees a mate in five or fewer.
"""

import argparse
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import chess
import chess.engine
import chess.gaviota

from engine import Request, Solver, warm_up

Case = tuple[str, Request, str]  # a name, the position and its true result


def result(score: int) -> str:
    return "win" if score > 0 else "loss" if score else "draw"


def openings(_: argparse.Namespace) -> Iterator[Case]:
    for move in ("e2e4", "d2d4", "d2d3"):
        yield move, Request(moves=(move,), variant="antichess"), "win"


def endings(args: argparse.Namespace) -> Iterator[Case]:
    for line in args.epd.read_text(encoding="utf-8").splitlines():
        fen, distance = " ".join(line.split()[:4]), line.partition("max_dtm")[2].partition(";")[0]
        yield fen, Request(fen, variant="suicide"), result(int(distance))


def gaviota(args: argparse.Namespace) -> Iterator[Case]:
    dice = random.Random(1)
    tables = chess.gaviota.PythonTablebase()
    tables.add_directory(str(args.folder))
    for letter in "QRP" * args.each:
        board = chess.Board.empty()
        while not board.is_valid() or board.is_game_over():
            pieces = map(chess.Piece.from_symbol, f"Kk{letter}")
            board.set_piece_map(dict(zip(dice.sample(chess.SQUARES, 3), pieces, strict=True)))
            board.turn = dice.choice(chess.COLORS)
        distance = tables.probe_dtm(board)
        yield f"{board.epd()} ({distance})", Request(board.fen()), result(distance)


def mates(args: argparse.Namespace) -> Iterator[Case]:
    with chess.engine.SimpleEngine.popen_uci(args.engine) as oracle:
        for line in args.epd.read_text(encoding="utf-8").splitlines():
            board = chess.Board(" ".join(line.split()[:4]))
            score = oracle.analyse(board, chess.engine.Limit(nodes=50_000, mate=5))["score"]
            if 0 < (moves := score.relative.mate() or 0) <= 5:
                yield f"{board.epd()} (mate in {moves})", Request(board.fen()), "win"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="for each position")
    suites = parser.add_subparsers(required=True)
    suites.add_parser("openings").set_defaults(cases=openings)
    suite = suites.add_parser("endings")
    suite.add_argument("epd", type=Path)
    suite.set_defaults(cases=endings)
    suite = suites.add_parser("mates")
    suite.add_argument("epd", type=Path)
    suite.add_argument("engine", help="a UCI engine")
    suite.set_defaults(cases=mates)
    suite = suites.add_parser("gaviota")
    suite.add_argument("folder", type=Path)
    suite.add_argument("--each", type=int, default=10, help="positions for each ending")
    suite.set_defaults(cases=gaviota)
    args = parser.parse_args()

    tally: Counter[str] = Counter()
    for name, position, truth in args.cases(args):
        warm_up(position.variant, prove=True)
        began = time.process_time()
        found = Solver().solve(replace(position, seconds=args.seconds))
        tally["unknown" if not found.proof else "proved" if found.proof == truth else "wrong"] += 1
        effort = f"{found.seconds:.2f} s ({time.process_time() - began:.2f} s of processor time)"
        print(f"{name}: {truth}, found {found.proof} {found.plies or ''} in {effort}", flush=True)
    print(", ".join(f"{tally[kind]} {kind}" for kind in ("proved", "unknown", "wrong")))
    return 1 if tally["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
