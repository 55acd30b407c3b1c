"""Runs inside a sandbox, and prints each thing that it could do there but should not.

Its arguments are a port that is listening on the host, and files of the host's.
"""

import contextlib
import os
import resource
import socket
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path


def fork_past_the_limit() -> None:
    resource.setrlimit(resource.RLIMIT_NPROC, (1, 1))
    if os.fork() == 0:
        os._exit(0)


def main(port: str, *canaries: str) -> None:
    import ics.drivers.host  # noqa: F401 - as a Python engine must

    attempts: dict[str, Callable[[], object]] = {
        "reach the network": lambda: socket.create_connection(("127.0.0.1", int(port)), 1),
        **{f"see {Path(path).parent}": Path(path).stat for path in canaries},
        **{f"write in {p}": partial(Path(p, "probe").touch) for p in ("/", "/dev/shm", "/opt/lib")},
        "move to other cores": lambda: os.sched_setaffinity(0, range(1024)),
        "start any number of processes": fork_past_the_limit,
    }
    for what, attempt in attempts.items():
        with contextlib.suppress(OSError):
            attempt()
            print(f"an engine could {what}", file=sys.stderr)
    print("tried all", file=sys.stderr, flush=True)
    ballast = b"x" * 100 * 2**20
    time.sleep(3)
    print(f"an engine could hold {len(ballast) >> 20} MB, past its limit", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
