"""Sets Bach's reviews beside Stockfish's at depth 14, on games between mixed levels.

The games and Stockfish's scores are kept in FILE, since they take about half an hour to make.
The reviews were tuned on 60 games of seed 1, so measure with another.

    python bench/review_quality.py FILE --seed 2
"""

import argparse
import asyncio
import json
import math
import random
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import chess
import chess.engine
from tqdm import tqdm

from engine import Engine, Request
from ics.cli.review import review_with
from ics.core.record import GameRecord, Ply, Side
from ics.core.terms import Terms
from ics.review.chances import BLUNDER, MISTAKE
from ics.review.search import Evaluation
from ics.rules.scores import MATE

LEVELS, MOST_PLIES, DEPTH = range(1, 18), 200, 14


def play(bach: Engine, rng: random.Random) -> list[str]:
    position, moves = Terms().start(), list[str]()
    levels, seed = rng.choices(LEVELS, k=2), rng.getrandbits(32)
    while not position.outcome() and len(moves) < MOST_PLIES:
        request = Request(moves=tuple(moves), level=levels[len(moves) % 2], seed=seed)
        moves.append(bach.think(request).move or "")
        position.push(chess.Move.from_uci(moves[-1]))
    return moves


def judged(stockfish: chess.engine.SimpleEngine, moves: list[str]) -> list[Evaluation]:
    board, found, game = chess.Board(), [], object()
    for move in moves:
        board.push_uci(move)
    while True:
        drawn = board.is_repetition(3)
        info = stockfish.analyse(board, chess.engine.Limit(depth=DEPTH), game=game)
        score = 0 if drawn else info["score"].white().score(mate_score=MATE)
        found.append(Evaluation(score, tuple(move.uci() for move in info.get("pv", [])[:1])))
        if not board.move_stack:
            return found[::-1]
        board.pop()


def judged_losses(moves: list[str], found: list[Evaluation]) -> Iterator[float]:
    """By lichess's curve for Stockfish's scores, so that no tuning of ours can move the judge."""
    white = [1 / (1 + math.exp(-0.00368208 * each.score)) for each in found]
    for ply, move in enumerate(moves):
        loss = (white[ply] - white[ply + 1]) * (-1) ** ply
        yield 0 if found[ply].line == (move,) else max(0, loss)


def add_games(path: Path, seed: int, games: int) -> None:
    done = len(path.read_text().splitlines()) if path.exists() else 0
    program = shutil.which("stockfish") or "/usr/games/stockfish"
    with chess.engine.SimpleEngine.popen_uci(program) as stockfish, path.open("a", 1) as file:
        for number in tqdm(range(done, games), "Stockfish", leave=False):
            moves = play(Engine(), random.Random(f"{seed} {number}"))
            print(json.dumps([moves, judged(stockfish, moves)]), file=file)


async def compare(path: Path, games: int) -> None:
    bach, pairs, seconds = Engine(), list[tuple[float, float]](), 0.0
    bach.think(Request(depth=1))
    for moves, scores in map(json.loads, tqdm(path.read_text().splitlines()[:games], leave=False)):
        sides = {color: Side("", None) for color in chess.COLORS}
        record = GameRecord(0, Terms(), sides, 0, {}, [Ply(chess.Move.from_uci(m)) for m in moves])
        began = time.process_time()
        ours = await review_with(bach, record)
        seconds += time.process_time() - began
        theirs = judged_losses(moves, [Evaluation(score, tuple(line)) for score, line in scores])
        pairs += zip((move.loss for move in ours.moves), theirs, strict=True)
    for title, found in (
        ("the judge's blunders that we mark", [own for own, other in pairs if other >= BLUNDER]),
        ("our blunders that the judge marks", [other for own, other in pairs if own >= BLUNDER]),
    ):
        marked = sum(loss >= MISTAKE for loss in found)
        print(f"{title}: {marked} of {len(found)}, {marked / len(found):.1%}")
    print(f"CPU for 80 plies: {80 * seconds / len(pairs):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="one for each seed")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--games", type=int, default=100)
    args = parser.parse_args()
    add_games(args.file, args.seed, args.games)
    asyncio.run(compare(args.file, args.games))


if __name__ == "__main__":
    main()
