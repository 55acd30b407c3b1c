"""What the two protocols share: the options, and an engine that works while lines are read.

Commands, and the callbacks that report on work, all run under one lock, so a protocol's own code
is never entered by two threads at once.
"""

import os
import queue
import random
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import chess

from engine.boards import new_board
from engine.cache import is_compiled, warm_up
from engine.notation import read_fen
from engine.player import Engine
from engine.protocols import options
from engine.protocols.options import Option, Value
from engine.request import Answer, Request
from engine.variants import rules_of

T = TypeVar("T")
Report = Callable[[Answer], None]
Command = Callable[[list[str]], None]


@dataclass
class Thought:
    """A search that has been asked for."""

    stop: threading.Event = field(default_factory=threading.Event)
    ponder_hit: threading.Event | None = None
    endless: bool = False  # only `stop` ends it
    wanted: bool = True


class ProtocolSession:
    """The base of a protocol, which fills in `commands`, `remark` and `complain`."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self.say = say
        self.commands: dict[str, Command] = {}
        self.settings = {option: option.default for option in options.OPTIONS}
        self.engine = Engine()
        self.thought: Thought | None = None
        self.warm: Future[None] = Future()
        self._lock = threading.RLock()
        self._jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._owed: list[threading.Event] = []
        self.variant = "chess"
        self._get_ready(self.warm, self.variant)
        threading.Thread(target=self._work, name="bach", daemon=True).start()

    def remark(self, text: str) -> None:
        """Tell the user something that is not part of the game."""
        raise NotImplementedError

    def complain(self, line: str, problem: str) -> None:
        raise NotImplementedError

    def give_no_move(self) -> None:
        """End a search that has failed, if the GUI would wait for its answer."""

    def obey(self, line: str, words: list[str]) -> None:
        raise NotImplementedError

    def hear(self, line: str) -> None:
        with self._lock:
            try:
                self.obey(line, line.split())
            except (ValueError, OSError, MemoryError) as problem:
                self.complain(line[:200], str(problem))

    def close(self, *, hurry: bool) -> None:
        """Finish the work in hand. In a hurry, or if it would never end, cut a search short."""
        with self._lock:
            if self.thought and (hurry or self.thought.endless):
                self.stop()
        while self._owed:
            self._owed.pop().wait()

    def stop(self) -> None:
        """Have the search answer now."""
        if self.thought:
            self.thought.stop.set()

    def cancel(self) -> None:
        """End the search, and hear no more of it."""
        if self.thought:
            self.thought.wanted = False
            self.stop()
            self.thought = None

    def later(self, job: Callable[[], object]) -> None:
        """Run a job in the background, once the engine has compiled and done all earlier ones."""
        done = threading.Event()
        self._owed[:] = [done]
        self._jobs.put(job)
        self._jobs.put(done.set)

    def announce_compiling(self) -> None:
        if not is_compiled(self.variant):
            self.remark("compiling; this takes about half a minute, and only the first time")

    def set_variant(self, name: str) -> None:
        """Get ready for a variant, so that it is not compiled or loaded on a clock."""
        variant = rules_of(name).name
        if variant != self.variant:
            self.variant, self.warm = variant, Future()
            if rules_of(variant).build != "chess":  # which the handshake has announced
                self.announce_compiling()
            self._get_ready(self.warm, variant)

    @property
    def rules(self) -> str:
        """The variant's name, followed by those of the house rules that apply to it."""
        chosen = [word for word, option in options.HOUSE_RULES.items() if self.settings[option]]
        return " ".join([self.variant, *chosen]) if rules_of(self.variant).losing else self.variant

    def _get_ready(self, warm: Future[None], variant: str) -> None:
        self._jobs.put(lambda: warm_up(variant))
        self._jobs.put(lambda: warm.set_result(None))

    def _work(self) -> None:
        while True:
            self._attempt(self._jobs.get())

    def _attempt(self, job: Callable[[], T]) -> T | None:
        try:
            return job()
        except Exception as problem:  # the worker must outlive any one job
            if not isinstance(problem, ValueError):
                traceback.print_exc()
            self.remark(f"error: {problem}")
            return None

    def set_option(self, option: Option, text: str) -> None:
        """Change an option. If its value is refused, everything stays as it was."""
        settings = self.settings | {option: option.read(text)}
        if settings == self.settings:
            return
        if option in _BUILT_IN:
            self.engine = _build_engine(settings)
        self.settings = settings
        if option is options.VARIANT:
            self.set_variant(str(settings[option]))

    def request(self, board: chess.Board) -> Request:
        """A request, as yet without limits, for a board and the moves played on it."""
        if not all(board.move_stack):  # to the search, the game began after the last null move
            board = board.copy(stack=board.move_stack[::-1].index(chess.Move.null()))
        level = int(self.settings[options.SKILL_LEVEL])
        varied = level < int(options.SKILL_LEVEL.most) or _book(self.settings)
        own_book = rules_of(str(board.uci_variant)).losing and self.settings[options.OWN_BOOK]
        return Request(
            fen=board.root().fen(),
            moves=tuple(move.uci() for move in board.move_stack),
            level=level,
            seed=random.getrandbits(62) if varied or own_book else None,
            lines=int(self.settings[options.MULTI_PV]),
            chess960=board.chess960,
            variant=str(board.uci_variant),
            same_value=bool(self.settings[options.SAME_VALUE]),
        )

    def think(self, request: Request, thought: Thought, progress: Report, finish: Report) -> None:
        engine, overhead = self.engine, int(self.settings[options.OVERHEAD]) / 1000
        if thought.endless and not thought.ponder_hit:
            request = replace(request, analysis=True)

        def report(answer: Answer) -> None:
            with self._lock:
                if thought.wanted:
                    progress(answer)

        def job() -> None:
            engine.move_overhead = overhead
            answer = self._attempt(
                lambda: engine.think(
                    request, thought.stop, on_progress=report, ponder_hit=thought.ponder_hit
                )
            )
            while thought.endless and not thought.stop.wait(0.002):
                pass  # the search ran out of depth, but its answer is not due yet
            with self._lock:
                if self.thought is thought:
                    self.thought = None
                if thought.wanted and answer:
                    finish(answer)
                elif thought.wanted:
                    self.give_no_move()

        self.stop()
        self.thought = thought
        self.later(job)


_BUILT_IN = (
    options.HASH,
    options.THREADS,
    options.OWN_BOOK,
    options.BOOK_FILE,
    options.GAVIOTA_PATH,
    options.SYZYGY_PATH,
    options.EVAL_FILE,
)


def _book(settings: dict[Option, Value]) -> Path | None:
    name = str(settings[options.BOOK_FILE])
    return Path(name).expanduser() if name and settings[options.OWN_BOOK] else None


def _build_engine(settings: dict[Option, Value]) -> Engine:
    lists = (str(settings[option]) for option in (options.GAVIOTA_PATH, options.SYZYGY_PATH))
    folders = [name for each in lists for name in each.replace(";", os.pathsep).split(os.pathsep)]
    network = str(settings[options.EVAL_FILE])
    return Engine(
        hash_mb=int(settings[options.HASH]),
        threads=int(settings[options.THREADS]),
        book=_book(settings),
        tablebases=[Path(name).expanduser() for name in folders if name],
        network=Path(network).expanduser() if network else None,
    )


def read_board(fen: str, chess960: bool, variant: str) -> chess.Board:
    """A board that the engine can play on, or a ValueError that says why not."""
    read_fen(fen, chess960, variant)
    board = new_board(fen, chess960, variant)
    if board.was_into_check():
        raise ValueError("bad FEN: the side that has just moved is in check")
    return board


def read_number(word: str) -> float:
    try:
        number = float(word)
    except ValueError:
        number = float("nan")
    if not abs(number) < 1e19:
        raise ValueError(f"{word[:20]!r} is not a number")
    return number
