"""The child process in which a Python file with `compute_move` becomes a UCI engine."""

import contextlib
import hashlib
import inspect
import os
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NoReturn, TextIO

import chess

from ics.drivers import outbox
from ics.drivers.files import list_files
from ics.errors import UserError
from ics.rules.house_rules import MOVE_RULES, HouseRules
from ics.rules.variants import CHESS, VARIANTS, Variant

# Under a fixed time a move, the clock is such that the usual thirtieth of it is that time.
MOVES_ON_THE_CLOCK = 30
OUTPUTS, HASHED_BYTES = (".pgn", ".log", ".out"), 1_000_000
RULES = {variant.uci_names[0]: variant for variant in reversed(VARIANTS.values())}
OPTIONS = (
    f"option name UCI_Variant type combo default chess var {' var '.join(sorted(RULES))}",
    "option name UCI_Chess960 type check default false",
    *(f"option name {word} type check default false" for word in MOVE_RULES),
)


def take_over_pipes() -> tuple[TextIO, TextIO]:
    """Keep the real input and output for UCI, so that `print` and `input` cannot spoil it."""
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    answers = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8", errors="replace")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, answers


def authors_frames(frames: traceback.StackSummary) -> traceback.StackSummary:
    """The frames below our own."""
    ours = [i for i, frame in enumerate(frames) if frame.filename == __file__]
    return traceback.StackSummary.from_list(frames[max(ours, default=-1) + 1 :])


def leave(status: int) -> NoReturn:
    sys.stderr.flush()
    os._exit(status)  # without waiting for a search that is stuck, or for the author's threads


def listen(requests: TextIO, lines: queue.SimpleQueue[str]) -> None:
    main_thread = threading.main_thread().ident or 0
    for line in map(str.strip, requests):
        if line == "quit":
            break
        if line != "stop":
            lines.put(line)
        elif frames := authors_frames(traceback.extract_stack(sys._current_frames()[main_thread])):
            # A function cannot be hurried, but its author will want to know where it was.
            print("Still thinking at:", "".join(frames.format()[-4:]), sep="\n", file=sys.stderr)
    leave(0)


def set_up(board: chess.Board, words: list[str], variant: Variant) -> chess.Board:
    """The position of a `position` line. Reuses the last one, which is most of it."""
    start, _, moves = " ".join(words).partition(" moves ")
    root = variant.board(None if start == "startpos" else start.removeprefix("fen "))
    history = [chess.Move.from_uci(move) for move in moves.split()]
    if board.root() != root or board.move_stack != history[: len(board.move_stack)]:
        board = root
    for move in history[len(board.move_stack) :]:
        board.push(move)
    return board


def think(compute_move: Callable[..., object], board: chess.Board, words: list[str]) -> str:
    seconds = {word: int(n) / 1000 for word, n in zip(words[::2], words[1::2], strict=True)}
    me, them = ("w", "b") if board.turn == chess.WHITE else ("b", "w")
    no_clock = seconds.get("movetime", 1) * MOVES_ON_THE_CLOCK
    takes_increment = "increment" in inspect.signature(compute_move).parameters
    move = compute_move(
        board.copy(),
        seconds.get(f"{me}time", no_clock),
        seconds.get(f"{them}time", no_clock),
        **({"increment": seconds.get(f"{me}inc", 0.0)} if takes_increment else {}),
    )
    return " ".join(str(move).split())


def load(path: Path, source: bytes) -> dict[str, object]:
    """Import the file as if from its own folder, and return its names."""
    sys.path.insert(0, str(path.parent))
    sys.argv = [str(path)]
    module = ModuleType("__engine__" if path.stem in sys.modules else path.stem)
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), vars(module))
    return vars(module)


def version_of(path: Path, source: bytes) -> str:
    """A hash of the file and of those that it may import or read."""
    try:
        files = list_files(path.parent)
    except UserError:  # the folder is not the engine's own, and may be a whole home
        files = {each.name: each for each in path.parent.glob("*.py")}
    version = hashlib.sha256(source)
    for name, each in sorted(files.items()):
        if each != path and each.suffix not in OUTPUTS:
            with contextlib.suppress(OSError), each.open("rb") as file:
                version.update(f"{name!a} {each.stat().st_size}".encode() + file.read(HASHED_BYTES))
    return version.hexdigest()[:8]


def serve(path: Path, lines: queue.SimpleQueue[str], answers: TextIO) -> None:
    source = path.read_bytes()
    hashed = version_of(path, source)  # first, since the engine may write files as it loads
    module = load(path, source)
    compute_move = module.get("compute_move")
    if not callable(compute_move):
        sys.exit(f"{path.name} does not define compute_move(board, my_time, their_time)")
    version = module.get("VERSION") or hashed
    board, rules, chess960, switches = chess.Board(), CHESS, False, frozenset[str]()
    while True:
        match lines.get().split():
            case ["uci"]:
                name = " ".join(f"{module.get('NAME', path.name)} {version}".split())
                print(f"id name {name}", *OPTIONS, "uciok", sep="\n", file=answers)
            case ["setoption", "name", "UCI_Variant", "value", word]:
                rules = RULES[word]
            case ["setoption", "name", "UCI_Chess960", "value", word]:
                chess960 = word == "true"
            case ["setoption", "name", rule, "value", word] if rule in MOVE_RULES:
                switches = switches | {rule} if word == "true" else switches - {rule}
            case ["ucinewgame"]:
                board = chess.Board(None)  # so that no board of other rules is reused
            case ["isready"]:
                print("readyok", file=answers)
            case ["position", *words]:
                variant = VARIANTS["chess960"] if chess960 else rules
                board = set_up(board, words, variant.with_rules(HouseRules(switches)))
            case ["go", *words]:
                move = think(compute_move, board, words)
                sys.stderr.flush()
                while outbox.commands:
                    print("info string tellics", outbox.commands.pop(0), file=answers)
                while outbox.info:
                    print("info", outbox.info.pop(), file=answers)
                print("bestmove", move, file=answers)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: python -m ics.client FILE.py")
    requests, answers = take_over_pipes()
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(requests, lines), daemon=True).start()
    try:
        serve(Path(sys.argv[1]).resolve(), lines, answers)
    except SystemExit as stop:
        print(stop.code if isinstance(stop.code, str) else f"exit({stop.code})", file=sys.stderr)
    except Exception as error:
        report = traceback.TracebackException.from_exception(error)
        report.stack = authors_frames(report.stack)
        print("".join(report.format()), file=sys.stderr)
    leave(1)
