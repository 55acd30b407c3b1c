"""Small engines, each with the virtue or the vice that a test needs."""

import shlex
import subprocess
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


def scripted(folder, answers, name="scripted", top=""):
    """The command of an engine that answers each line by its first word, and logs what it hears.

    An answer is bytes to write, a number to exit with, or a list of answers to give in turn.
    The line of Python `top` runs first.
    """
    path = folder / f"{name}.script"
    path.write_text(
        textwrap.dedent(f"""
            import os, sys, time
            {top}
            answers = {{"quit": 0, **{answers!r}}}
            log = open({str(folder / f"{name}.log")!r}, "a", buffering=1)
            for line in sys.stdin:
                log.write(line)
                answer = answers.get(line.split()[0])
                if isinstance(answer, list):
                    answer = answer.pop(0)
                if isinstance(answer, int):
                    sys.exit(answer)
                if answer:
                    os.write(1, answer + b"\\n")
        """),
        encoding="utf-8",
    )
    return command(sys.executable, "-S", path)


def command(*words):
    """As a user of this system would type it."""
    return (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)(map(str, words))


def heard(folder, name="scripted"):
    return (folder / f"{name}.log").read_text().splitlines()


def uci(folder, go, greeting=b"id name Script 1", name="scripted", **more):
    answers = {"uci": greeting + b"\nuciok", "isready": b"readyok", "go": go} | more
    return scripted(folder, answers, name)


def xboard(folder, go, features=b"setboard=1", **more):
    answers = {"uci": b"Error (unknown command): uci", "go": go} | more
    return scripted(folder, answers | {"protover": b"feature %s done=1" % features})
