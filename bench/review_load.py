"""Times live moves while 200 reviews wait, and the explorer with 100,000 games stored.

The database is built in FOLDER the first time. Each figure is the median of three runs.

    python bench/review_load.py FOLDER
"""

import argparse
import json
import random
import statistics
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import chess
from big_database import build
from launch import SETTINGS, Launched, database, launch, metrics
from overload import Figures, show
from server_speed import load

GAMES, WAITING = 100_000, 200
QUIET = f"{SETTINGS}[engine]\nreview_games = false\n"
LOAD = ["--games", "100", "--think", "0.25", "--seconds", "20"]


def get(server: Launched, path: str) -> Any:
    with urllib.request.urlopen(f"http://127.0.0.1:{server.web_port}/api/{path}") as response:
        return json.load(response)


def moves_beside_reviews(folder: Path) -> Figures:
    with database(folder) as connection, connection:
        connection.execute("DELETE FROM reviews")
    with launch(folder, QUIET) as server:
        while not get(server, "games/1/review")["complete"]:
            time.sleep(0.5)
        idle = load(server.port, server.process.pid, LOAD)["relay_ms"]["p99"]
        for game_id in range(2, WAITING + 50):
            get(server, f"games/{game_id}/review")
            time.sleep(0.02)
        busy = load(server.port, server.process.pid, LOAD)["relay_ms"]["p99"]
        left = metrics(server)["reviews"]
    return {"move p99, ms": busy, "the same with no review, ms": idle, "reviews left": left}


def explored(server: Launched, rng: random.Random) -> Iterator[float]:
    """Follows lines that have been played, and gives the milliseconds for each position."""
    for _ in range(5):
        board = chess.Board()
        while True:
            began = time.perf_counter()
            moves = get(server, f"explorer?{urlencode({'fen': board.fen()})}")["moves"]
            yield 1000 * (time.perf_counter() - began)
            time.sleep(0.02)
            if not moves or board.ply() > 30:
                break
            board.push_uci(rng.choice(moves)["uci"])


def explorer(folder: Path, seed: int) -> Figures:
    with launch(folder, QUIET) as server:
        began = time.perf_counter()
        while not get(server, "explorer")["complete"]:
            time.sleep(1)
        counting, times = time.perf_counter() - began, list(explored(server, random.Random(seed)))
    return {
        "median, ms": statistics.median(times),
        "slowest, ms": max(times),
        "to count, s": counting,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the database is kept between runs")
    folder = parser.parse_args().folder
    if not folder.exists():
        build(folder, 1000, GAMES)
        with database(folder) as connection, connection:
            connection.execute("INSERT INTO unexplored SELECT id FROM games")
    show("explorer", [explorer(folder, seed) for seed in range(3)])
    show("reviews", [moves_beside_reviews(folder) for _ in range(3)])


if __name__ == "__main__":
    main()
