"""Small engines, each with the virtue or the vice that a test needs."""

import shlex
import sys
import textwrap

FIRST_MOVE = "return min(board.legal_moves, key=str)"


def python_file(folder, body=FIRST_MOVE, name="mine", top=""):
    """A file whose compute_move has this body."""
    path = folder / f"{name}.py"
    path.write_text(
        f"import os, sys, time, chess\n{textwrap.dedent(top)}\n"
        "def compute_move(board, my_time, their_time):\n"
        + textwrap.indent(textwrap.dedent(body), "    "),
        encoding="utf-8",
    )
    return str(path)


def scripted(folder, answers, name="scripted"):
    """The command of an engine that answers each line by its first word, and logs what it hears.

    An answer is bytes to write, or a number to exit with.
    """
    path = folder / f"{name}.script"
    path.write_text(
        textwrap.dedent(f"""
            import os, sys
            log = open({str(folder / f"{name}.log")!r}, "a", buffering=1)
            for line in sys.stdin:
                log.write(line)
                answer = {{"quit": 0, **{answers!r}}}.get(line.split()[0])
                if isinstance(answer, int):
                    sys.exit(answer)
                if answer:
                    os.write(1, answer + b"\\n")
        """)
    )
    return shlex.join([sys.executable, "-S", str(path)])


def heard(folder, name="scripted"):
    return (folder / f"{name}.log").read_text().splitlines()


def uci(folder, go, greeting=b"id name Script 1", name="scripted"):
    answers = {"uci": greeting + b"\nuciok", "isready": b"readyok", "go": go}
    return scripted(folder, answers, name)


def xboard(folder, go, features=b"setboard=1"):
    answers = {"uci": b"Error (unknown command): uci", "go": go}
    return scripted(folder, answers | {"protover": b"feature %s done=1" % features})
