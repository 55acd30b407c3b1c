"""Bach, a chess engine. It speaks UCI or the XBoard protocol, whichever its first line is in."""

import argparse
import os
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from engine import VERSION, benchmark, is_compiled, warm_up

if TYPE_CHECKING:
    from engine.protocols.session import ProtocolSession

_output_lock = threading.Lock()


def say(line: str) -> None:
    with _output_lock:
        try:
            sys.stdout.buffer.write(line.encode(errors="replace") + b"\n")
            sys.stdout.buffer.flush()
        except OSError:  # the GUI has gone
            os._exit(0)


def take_input() -> BinaryIO:
    """The real standard input, with an empty one left in its place.

    On Windows, a library that Numba loads looks at standard input, and has to wait while another
    thread reads it. The GUI would wait for `readyok` in turn, and neither would go on.
    """
    real = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as empty:
        os.dup2(empty.fileno(), 0)
    return real


def open_session(xboard: bool, line: str) -> "ProtocolSession":
    """XBoard waits only two seconds for features, and a busy machine can spend those on imports."""
    if line.startswith("protover"):
        say("feature done=0")
    from engine.protocols.uci import Uci
    from engine.protocols.xboard import Xboard

    return (Xboard if xboard else Uci)(say)


def converse(lines: Iterable[str]) -> "ProtocolSession | None":
    session, xboard = None, False
    for line in filter(None, lines):
        if line == "quit":
            hurry = True
            break
        xboard = xboard or line.split()[0] in ("xboard", "protover")
        if line == "xboard" and not session:
            continue  # it needs no answer, and `protover` may be next
        session = session or open_session(xboard, line)
        session.hear(line)
    else:
        hurry = False  # piped commands still get their answers
    if session:
        session.close(hurry=hurry)
    return session


def main() -> int:
    parser = argparse.ArgumentParser(prog="chess-ics-engine", description=__doc__)
    parser.add_argument("--version", action="version", version=f"Bach {VERSION}")
    parser.add_argument(
        "task",
        nargs="?",
        choices=["bench", "compile"],
        help="bench: search fixed positions and print the node count and the speed; "
        "compile: get ready now, and not at the first game",
    )
    task = parser.parse_args().task
    try:
        if task:
            if not is_compiled():
                print("Compiling, which takes about half a minute.", file=sys.stderr)
            warm_up()
            if task == "bench":
                benchmark.run(say)
            else:
                if not is_compiled("antichess", prove=True):
                    print("Compiling losing chess and the solver.", file=sys.stderr)
                warm_up("antichess", prove=True)
                if not is_compiled("atomic"):
                    print("Compiling the other variants.", file=sys.stderr)
                warm_up("atomic")
            return 0
        if sys.stdin.isatty():
            print(f"Bach {VERSION}. Type uci or xboard to begin, quit to end.", file=sys.stderr)
        session = converse(raw.decode("utf-8-sig", "replace").strip() for raw in take_input())
    except KeyboardInterrupt:
        os._exit(130)
    if session and not session.warm.done():
        os._exit(0)  # Python cannot shut down cleanly under a thread that is inside LLVM
    return 0


if __name__ == "__main__":
    sys.exit(main())
