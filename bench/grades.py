"""Times grades for 1,000 students over 200,000 games, and `export`, as medians of three runs.

The database is built in FOLDER the first time. Moves are timed while the server works out the
grades, and then with it idle. `export` is set beside python-chess, writing the same games.

    python bench/grades.py FOLDER
"""

import argparse
import asyncio
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chess.pgn
from big_database import Browser, build
from launch import launch
from overload import Figures, show
from server_speed import load

from ics.core.record import GameRecord
from ics.store.archive import Archive
from ics.store.database import open_database
from ics.store.rows import game_record

STUDENTS, GAMES, EXPORTED = 1000, 200_000, 5000
PROBE = ["--games", "1", "--think", "0.005", "--seconds", "5"]


def shell(folder: Path, *words: str) -> tuple[float, str]:
    """The seconds that a subcommand takes, Python's start included, and its output."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "ics", *words, "--data", str(folder)]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - began, printed


def grades(folder: Path) -> Figures:
    seconds, printed = shell(folder, "grades", "--format", "csv")
    if printed.count("\n") != STUDENTS + 1:
        raise SystemExit("not every student has a grade")
    figures = {"in the shell, ms": 1000 * seconds}
    with launch(folder) as server, ThreadPoolExecutor() as threads:
        browser, pid = Browser(server.web_port), server.process.pid
        probing = threads.submit(load, server.port, pid, PROBE)
        time.sleep(1.5)
        for name in ("first download, ms", "next download, ms"):
            began = time.perf_counter()
            browser.get("/grades.csv")
            figures[name] = 1000 * (time.perf_counter() - began)
        for name, report in (
            ("meanwhile", probing.result()),
            ("idle", load(server.port, pid, PROBE)),
        ):
            figures[f"move p99 {name}, ms"] = report["relay_ms"]["p99"]
            figures[f"slowest move {name}, ms"] = report["relay_ms"]["max"]
    return figures


def by_python_chess(record: GameRecord) -> str:
    node: chess.pgn.GameNode = chess.pgn.Game.from_board(
        record.terms.variant.board(record.terms.fen)
    )
    for ply in record.plies:
        node = node.add_variation(ply.move)
        node.set_clock(ply.clock / 1000)
        node.set_emt(ply.spent / 1000)
    return str(node.game())


def export(folder: Path) -> Figures:
    async def reference() -> float:
        async with open_database(folder) as database:
            began = time.perf_counter()
            written = [
                by_python_chess(game_record(row))
                async for batch in Archive(database).finished()
                for row in batch
            ]
            return len(written) / (time.perf_counter() - began)

    start_up, _ = shell(folder, "user", "list")
    seconds, printed = shell(folder, "export")
    ours, theirs = printed.count("[Event ") / (seconds - start_up), asyncio.run(reference())
    return {"games a second": ours, "python-chess's": theirs, "ratio": ours / theirs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the databases are kept between runs")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    for work, games in (grades, GAMES), (export, EXPORTED):
        if not (folder := args.folder / work.__name__).exists():
            build(folder, STUDENTS + 1, games, STUDENTS)
        show(work.__name__, [work(folder) for _ in range(args.runs)])


if __name__ == "__main__":
    main()
