"""Leaves two engines in the pool with `connect`, through every flood at once and a long stall.

It exits with 1 unless each game ends on the board, and is in `history` after a restart.
"""

import argparse
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from floods import FLOODS, flooding, prepare
from launch import PASSWORD, database, launch, register

ENGINES = ("Ann", "Bob")
ENGINE = """
import random, time

def compute_move(board, my_time, their_time):
    time.sleep(0.05)
    return max(board.legal_moves, key=lambda move: board.is_capture(move) + random.random())
"""
ON_THE_BOARD = {"Mat", "Sta", "NM", "Rep", "50"}


def connect(folder: Path, name: str, port: int) -> subprocess.Popen[str]:
    command = ["connect", "--port", str(port), "--user", name, "--python", "engine.py", "--pool"]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "ics", *command],
        cwd=folder,
        env=os.environ | {"CHESS_ICS_PASSWORD": PASSWORD},
        stdout=subprocess.PIPE,
        text=True,
    )


def history(port: int, name: str) -> list[str]:
    """How each game ended."""
    with socket.create_connection(("127.0.0.1", port)) as line:
        line.sendall(f"guest\n\nhistory {name}\nquit\n".encode())
        return re.findall(r"\] \S+ (\w+)", line.makefile().read())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flood-seconds", type=float, default=60)
    parser.add_argument("--stall-seconds", type=float, default=35)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        prepare(folder)
        register(folder, ENGINES)
        (folder / "engine.py").write_text(ENGINE)
        with launch(folder) as server:
            clients = [connect(folder, engine, server.port) for engine in ENGINES]
            with flooding(FLOODS, server.port, server.web_port) as fared:
                time.sleep(args.flood_seconds / 2)
                with database(folder) as connection:
                    while not connection.execute(
                        "SELECT 1 FROM games WHERE result = '*'"
                    ).fetchall():
                        time.sleep(0.1)
                server.process.send_signal(signal.SIGSTOP)
                time.sleep(args.stall_seconds)
                server.process.send_signal(signal.SIGCONT)
                time.sleep(args.flood_seconds / 2)
            for client in clients:
                client.send_signal(signal.SIGINT)  # which lets it finish its game
            outputs = [client.communicate()[0] for client in clients]
        with launch(folder) as server:
            endings = [history(server.port, engine) for engine in ENGINES]
    told = [len(re.findall(r" (?:Won|Drew|Lost) against ", output)) for output in outputs]
    print(outputs[0], dict(fared), f"results told: {told}", f"in history: {endings}", sep="\n")
    whole = all(0 < count == len(each) for count, each in zip(told, endings, strict=True))
    return int(not (whole and set(endings[0] + endings[1]) <= ON_THE_BOARD))


if __name__ == "__main__":
    raise SystemExit(main())
