"""Make the opening book of losing chess, with Bach's own search and solver.

It takes the positions that a game is likeliest to reach first, supposing that the opponent may
open with any move. In each it keeps the best few moves, less those that the solver refutes.
Where the solver proves a win there is no entry, since the engine finds that by itself.
"""

import argparse
import heapq
import shlex
import sys
from pathlib import Path

from engine import Engine, Request, Solver
from engine.boards import board_of
from engine.losing import book

LINES = 4
MARGIN = 50  # by which a move may trail the best


def good_moves(engine: Engine, solver: Solver, line: tuple[str, ...], nodes: int) -> dict[str, int]:
    request = Request(moves=line, variant="antichess", nodes=nodes, lines=LINES)
    best = engine.think(request)
    scores = {}
    for answer in (best, *best.alternatives):
        if answer.mate is None and answer.score >= best.score - MARGIN:
            after = Request(moves=(*line, answer.pv[0]), variant="antichess", nodes=nodes // 2)
            if solver.solve(after).proof != "win":
                scores[answer.pv[0]] = answer.score
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=60)
    parser.add_argument("--nodes", type=int, default=3_000_000, help="for each position")
    parser.add_argument("--output", type=Path, default=book.SHIPPED)
    args = parser.parse_args()

    engine, solver = Engine(hash_mb=64), Solver()
    made: book.Book = {}
    openers = engine.perft(Request(variant="antichess"), 1)
    waiting: list[tuple[float, tuple[str, ...]]] = [(-1, ())]  # by likelihood, negated
    waiting += sorted((-0.5, (move,)) for move in openers)
    while waiting and len(made) < args.positions:
        likelihood, line = heapq.heappop(waiting)
        board = board_of(Request(moves=line, variant="antichess"))
        legal = [move.uci() for move in board.legal_moves]
        if board.epd() in made or len(line) >= book.PLIES:
            continue
        if len(legal) == 1:
            heapq.heappush(waiting, (likelihood, (*line, *legal)))
        elif scores := good_moves(engine, solver, line, args.nodes * (1 if line else 10)):
            made[board.epd()] = scores
            print(f"{len(made)}. {' '.join(line) or 'start'}: {scores}", flush=True)
            for move, share in zip(scores, book.shares(scores), strict=True):
                heapq.heappush(waiting, (likelihood * share * 0.7, (*line, move)))
    book.write(args.output, made, shlex.join(["python", *sys.argv]))


if __name__ == "__main__":
    main()
