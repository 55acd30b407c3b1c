"""Runs icsload.py against the server and against the bare relay in turn, and prints the medians.

Any options that are not its own go to icsload.py. Storage is on, and the house games are off.

    python bench/server_speed.py --games 400 --think 0
"""

import argparse
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from launch import free_port, handle, launch, register

HERE = Path(__file__).parent
Report = dict[str, Any]


def load(port: int, pid: int, options: list[str]) -> Report:
    command = [sys.executable, str(HERE / "icsload.py"), "--port", str(port), "--pid", str(pid)]
    done = subprocess.run(command + options, stdout=subprocess.PIPE, text=True)
    report: Report = json.loads(done.stdout)
    if report["errors"]:
        raise SystemExit(f"the run had errors: {report['errors']}")
    return report


def run_server(options: list[str], accounts: int) -> Report:
    with tempfile.TemporaryDirectory() as name:
        register(Path(name), map(handle, range(accounts)))
        with launch(Path(name)) as server:
            return load(
                server.port, server.process.pid, options + ["--registered"] * bool(accounts)
            )


def run_relay(options: list[str]) -> Report:
    port = free_port()
    with subprocess.Popen([sys.executable, str(HERE / "relay.py"), str(port)]) as relay:
        try:
            while relay.poll() is None and not is_listening(port):
                time.sleep(0.1)
            return load(port, relay.pid, options)
        finally:
            relay.kill()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def figures(report: Report) -> dict[str, float]:
    found = {key: report[key] for key in ("server_cpu_us_per_move", "rss_kb_per_conn")}
    for delay in ("relay_ms", "fanout_ms"):
        found |= {f"{delay}_{name}": value for name, value in (report[delay] or {}).items()}
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--accounts", type=int, default=0, help="play rated, as so many players")
    parser.add_argument("--alone", action="store_true", help="leave the relay out")
    args, options = parser.parse_known_args()
    ours, relays = [], []
    for run in range(args.runs):
        print(f"run {run + 1} of {args.runs}", file=sys.stderr)
        ours.append(figures(run_server(options, args.accounts)))
        if not args.alone:
            relays.append(figures(run_relay(options)))
    print(f"{'':24}{'server':>10}" + f"{'relay':>10}{'ratio':>8}" * bool(relays))
    for key in ours[0]:
        server = statistics.median(run[key] for run in ours)
        print(f"{key:24}{server:10.1f}", end="" if relays else "\n")
        if relays:
            relay = statistics.median(run[key] for run in relays)
            print(f"{relay:10.1f}{server / relay:8.2f}")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
