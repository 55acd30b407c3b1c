"""Plays rated games beside each flood of floods.py in turn, and prints the medians of three runs.

With --crowd it measures instead the longest pause of a server to which 10,000 guests log in at
once and play, half of whom leave and return in the middle.
"""

import argparse
import contextlib
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from floods import FLOODS, flooding, prepare
from icsload import usage
from launch import database, handle, launch, metrics, register
from server_speed import load

Figures = dict[str, float]
FILES = {"idle": 1024}  # the server's limit, where a flood is meant to exhaust it


def beside(flood: str, games: int, seconds: float) -> Figures:
    options = ["--games", str(games), "--think", "0.25", "--seconds", str(seconds), "--registered"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        prepare(folder)
        register(folder, map(handle, range(2 * games)))
        with launch(folder, files=FILES.get(flood, 0)) as server:
            pid, quiet = server.process.pid, contextlib.nullcontext(Counter[str]())
            with flooding([flood], server.port, server.web_port) if flood else quiet as fared:
                time.sleep(5)
                _, early = usage(pid)
                report = load(server.port, pid, options)
        with database(folder) as connection:  # after a kill, so only what was committed
            resigned = "SELECT count(*) FROM games WHERE ending = 'resignation'"
            (stored,) = connection.execute(resigned).fetchone()
    if stored < report["results_told"]:
        raise SystemExit(f"{report['results_told']} results were told, and {stored} stored")
    return {
        "move p99, ms": report["relay_ms"]["p99"],
        "slowest result, ms": report["result_ms"]["max"],
        "results told and stored": report["results_told"],
        "MB after 5 s": early / 1024,
        "MB at the end": report["server_rss_mb"],
        **fared,
    }


def crowd(connections: int, seconds: float) -> Figures:
    """One more game, from a process of its own, moves every 5 ms throughout to feel any pause."""
    options = ["--games", str(connections // 2), "--think", "3", "--seconds", str(seconds)]
    options += ["--together", "--leaving", str(connections // 2)]
    probe = ["--games", "1", "--think", "0.005", "--seconds", str(seconds + 15)]
    with (
        tempfile.TemporaryDirectory() as name,
        launch(Path(name)) as server,
        ThreadPoolExecutor() as threads,
    ):
        probing = threads.submit(load, server.port, server.process.pid, probe)
        time.sleep(3)
        report = load(server.port, server.process.pid, options)
        felt, seen = probing.result(), metrics(server)
    late = seen["loop_lag_seconds_count"] - seen['loop_lag_seconds_bucket{le="0.05"}']
    return {
        "connections at the end": report["connections"],
        "longest wait of a move, ms": felt["relay_ms"]["max"],
        "ticks over 50 ms late": late,
        "move p99, ms": report["relay_ms"]["p99"],
        "MB at the end": report["server_rss_mb"],
    }


def show(title: str, runs: list[Figures]) -> None:
    print(title)
    for name in runs[0]:
        figures = [run.get(name, 0) for run in runs]
        each = " ".join(f"{figure:.1f}" for figure in figures)
        print(f"  {name:30}{statistics.median(figures):10.1f}   ({each})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--floods", nargs="+", choices=FLOODS, default=["", *FLOODS])
    parser.add_argument("--crowd", action="store_true")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seconds", type=float, help="default: 30, and for the crowd 240")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    if args.crowd:
        show("crowd", [crowd(10_000, args.seconds or 240) for _ in range(args.runs)])
        return
    for flood in args.floods:
        runs = [beside(flood, args.games, args.seconds or 30) for _ in range(args.runs)]
        show(flood or "quiet", runs)


if __name__ == "__main__":
    main()
