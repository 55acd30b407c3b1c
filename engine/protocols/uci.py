"""The Universal Chess Interface."""

import re
import threading
from collections.abc import Callable
from dataclasses import replace

import chess

from engine import VERSION, benchmark
from engine.protocols import options
from engine.protocols.options import Option
from engine.protocols.session import ProtocolSession, Thought, read_board, read_number
from engine.request import START_FEN, Answer, Clock, Request

_LIMITS = ("movetime", "nodes", "depth", "mate")
_NUMBERS = (*_LIMITS, "wtime", "btime", "winc", "binc", "movestogo", "perft")
_FLAGS = ("infinite", "ponder", "searchmoves")
_QUIET_SECONDS = 0.02  # in a game, the first instants' many lines would cost more than they tell


class Uci(ProtocolSession):
    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__(say)
        self._board: chess.Board | None = chess.Board()  # None after a position was refused
        self._position: list[str] = []
        self.commands = {
            "uci": self._introduce,
            "isready": self._answer_when_ready,
            "setoption": self._set_option,
            "ucinewgame": self._new_game,
            "position": self._set_position,
            "go": self._go,
            "stop": lambda _: self.stop(),
            "ponderhit": self._ponder_hit,
            "bench": self._bench,
            "debug": lambda _: None,
            "register": lambda _: None,
        }

    def remark(self, text: str) -> None:
        self.say(f"info string {text}")

    def complain(self, line: str, problem: str) -> None:
        self.remark(f"error: {problem}")

    def give_no_move(self) -> None:
        self.say("bestmove 0000")

    def obey(self, line: str, words: list[str]) -> None:
        # The protocol has unknown words skipped, and the rest of the line obeyed.
        start = next((n for n, word in enumerate(words) if word in self.commands), None)
        if start is None:
            raise ValueError(f"unknown command {line[:80]!r}")
        keeps_spaces = words[start] == "setoption"  # its value may be a path
        self.commands[words[start]]([line] if keeps_spaces else words[start + 1 :])

    def _introduce(self, _: list[str]) -> None:
        self.say(f"id name Bach {VERSION}")
        self.say("id author the chess-ics project")
        for option in options.OPTIONS:
            self.say(f"option name {option.name} type {_describe(option)}")
        self.say("option name Clear Hash type button")
        self.say("uciok")
        self.announce_compiling()

    def _answer_when_ready(self, _: list[str]) -> None:
        if self.thought:
            self.warm.add_done_callback(lambda _: self.say("readyok"))
        else:
            self.later(lambda: self.say("readyok"))

    def _set_option(self, line: list[str]) -> None:
        parts = re.search(r"setoption\s+name\s+(.+?)(?:\s+value(?:\s+(.*))?)?$", line[0])
        if not parts:
            raise ValueError("expected: setoption name NAME value VALUE")
        if parts[1].lower() == "clear hash":
            self.later(self.engine.new_game)
        else:
            rules = self.rules
            self.set_option(options.find(parts[1]), parts[2] or "")
            self._position = []
            if self.rules != rules:
                self._set_position(["startpos"])

    def _new_game(self, _: list[str]) -> None:
        self.stop()
        self.later(self.engine.new_game)

    def _set_position(self, words: list[str]) -> None:
        board, known = self._board, self._position
        self._board, self._position = None, []
        words = words if "moves" in words else [*words, "moves"]
        # A game's positions each extend the last, and replaying them all would cost clock time.
        if not (board and known and words[: len(known)] == known):
            known = words[: words.index("moves") + 1]
            chess960 = bool(self.settings[options.CHESS960])
            board = read_board(_fen_of(known[:-1]), chess960, self.rules)
        for word in words[len(known) :]:
            passes = word == "0000" and not board.is_check()
            board.push(chess.Move.null() if passes else _read_move(board, word))
        self._board, self._position = board, words

    def _go(self, words: list[str]) -> None:
        try:
            if self._board is None:
                raise ValueError("the last position was refused, so there is none to search")
            given = _read_go(words)
            request = _limited(self.request(self._board), self._board, given)
        except ValueError as problem:
            self.complain("go", str(problem))
            self.give_no_move()
            return
        if "perft" in given:
            self.later(lambda: self._perft(request, int(read_number(given["perft"][0]))))
            return
        limited = request.clock or given.keys() & _LIMITS
        thought = Thought(endless="infinite" in given or not limited)
        if "ponder" in given:
            thought.ponder_hit, thought.endless = threading.Event(), True

        def progress(answer: Answer) -> None:
            if not request.clock or answer.seconds > _QUIET_SECONDS:
                self._inform(answer)

        self.think(request, thought, progress, self._finish)

    def _ponder_hit(self, _: list[str]) -> None:
        if self.thought and self.thought.ponder_hit:
            self.thought.endless = False
            self.thought.ponder_hit.set()

    def _inform(self, answer: Answer) -> None:
        speed = round(answer.nodes / answer.seconds) if answer.seconds else 0
        effort = f"nodes {answer.nodes} nps {speed} time {round(1000 * answer.seconds)}"
        for rank, line in enumerate((answer, *answer.alternatives), 1):
            score = f"cp {line.score}" if line.mate is None else f"mate {line.mate}"
            pv = " ".join([" pv", *line.pv]) if line.pv else ""
            self.say(f"info depth {line.depth} multipv {rank} score {score} {effort}{pv}")

    def _finish(self, answer: Answer) -> None:
        if answer.source != "search":
            self.remark(f"{answer.source} move")
        self._inform(answer)
        reply = f" ponder {answer.pv[1]}" if len(answer.pv) > 1 else ""
        self.say(f"bestmove {answer.move or '0000'}{reply}")

    def _perft(self, request: Request, depth: int) -> None:
        counts = self.engine.perft(request, depth) if depth else {}
        for move, leaves in counts.items():
            self.say(f"{move}: {leaves}")
        self.say(f"\nNodes searched: {sum(counts.values()) if depth else 1}")

    def _bench(self, words: list[str]) -> None:
        depth = int(read_number(words[0])) if words else benchmark.DEPTH
        self.later(lambda: benchmark.run(self.say, depth))


def _describe(option: Option) -> str:
    if isinstance(option.default, bool):
        return f"check default {str(option.default).lower()}"
    if option.choices:
        return " var ".join([f"combo default {option.default}", *option.choices])
    if isinstance(option.default, str):
        return f"string default {option.default or '<empty>'}"
    return f"spin default {option.default} min {option.least} max {option.most}"


def _fen_of(words: list[str]) -> str:
    if words == ["startpos"]:
        return START_FEN
    if words[:1] == ["fen"]:
        return " ".join(words[1:])
    raise ValueError("expected: position (startpos | fen FEN) [moves MOVE...]")


def _read_move(board: chess.Board, word: str) -> chess.Move:
    try:
        move = board.parse_uci(word.lower())
    except ValueError:
        move = chess.Move.null()
    if not move:
        raise ValueError(f"illegal move {word[:20]!r} in {board.fen()}")
    return move


def _read_go(words: list[str]) -> dict[str, list[str]]:
    """The words that follow each keyword."""
    given: dict[str, list[str]] = {}
    values: list[str] = []
    for word in words:
        if word in _NUMBERS or word in _FLAGS:
            values = given[word] = []
        else:
            values.append(word)
    for name in _NUMBERS:
        if given.get(name) == []:
            raise ValueError(f"go {name} needs a number")
    return given


def _limited(request: Request, board: chess.Board, given: dict[str, list[str]]) -> Request:
    numbers = {name: int(read_number(given[name][0])) for name in _NUMBERS if name in given}
    side, clock = "w" if board.turn else "b", None
    if f"{side}time" in numbers and "infinite" not in given:
        remaining, increment = numbers[f"{side}time"], numbers.get(f"{side}inc", 0)
        clock = Clock(remaining / 1000, increment / 1000, numbers.get("movestogo"))
    return replace(
        request,
        clock=clock,
        seconds=numbers["movetime"] / 1000 if "movetime" in numbers else None,
        nodes=numbers.get("nodes"),
        depth=numbers.get("depth"),
        mate=numbers.get("mate"),
        only_moves=tuple(_read_move(board, word).uci() for word in given.get("searchmoves", ())),
    )
