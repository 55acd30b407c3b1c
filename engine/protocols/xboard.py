"""The XBoard protocol (CECP), version 2."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import chess

from engine import VERSION
from engine.protocols import options
from engine.protocols.options import Option
from engine.protocols.session import Command, ProtocolSession, Thought, read_board, read_number
from engine.request import START_FEN, Answer, Clock, Request
from engine.variants import rules_of

_VARIANTS = {
    "normal": "chess",
    "fischerandom": "chess",
    "suicide": "suicide",
    "giveaway": "antichess",
    "wildcastle": "wildcastle",
    "nocastle": "chess",
    "kingofthehill": "kingofthehill",
    "3check": "threecheck",
    "atomic": "atomic",
    "crazyhouse": "crazyhouse",
}
_FEATURES = (
    "ping=1 setboard=1 playother=1 usermove=1 analyze=1 draw=1 colors=0 sigint=0 sigterm=0 "
    f'reuse=1 memory=1 smp=1 debug=1 egt="gaviota,syzygy" variants="{",".join(_VARIANTS)}"'
)
# XBoard has commands of its own for the other options.
_OPTIONS = (
    options.MULTI_PV,
    options.SKILL_LEVEL,
    options.OVERHEAD,
    options.BOOK_FILE,
    options.SAME_VALUE,
    *options.HOUSE_RULES.values(),
)
_TABLEBASES = {"gaviota": options.GAVIOTA_PATH, "syzygy": options.SYZYGY_PATH}
_IGNORED = (
    "xboard",
    "accepted",
    "rejected",
    "otim",
    "name",
    "rating",
    "ics",
    "computer",
    "bk",
    "holding",
)
_MOVE = re.compile("[a-h][1-8][a-h][1-8][nbrqk]?|[PNBRQ]@[a-h][1-8]")
_NULL_MOVES = ("@@@@", "--")
_MATE_SCORE = 100_000
_WORSE = -40  # a score at which a draw is welcome


@dataclass
class TimeControl:
    moves: int = 40  # in each period; 0 if there is only one
    base: float = 300
    increment: float = 0
    each_move: float | None = None


class Xboard(ProtocolSession):
    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__(say)
        self._board = chess.Board()
        self._refused = False  # whether the last `setboard` was
        self._side: chess.Color | None = chess.BLACK
        self._analysing = self._posting = self._varied = self._on_move = False
        self._control = TimeControl()
        self._remaining: float | None = None
        self._depth: int | None = None
        self._latest: Answer | None = None
        self._expected: chess.Move | None = None  # the opponent's likely move
        self._pings: list[str] = []

        # After these, whatever was being thought about no longer applies.
        upsetting: dict[str, Command] = {
            "new": self._new,
            "variant": self._variant,
            "setboard": self._set_board,
            "usermove": self._user_move,
            "undo": lambda _: self._take_back(1),
            "remove": lambda _: self._take_back(2),
            "force": lambda _: self._play(None),
            "result": lambda _: self._play(None),
            "go": lambda _: self._play(self._board.turn),
            "playother": lambda _: self._play(not self._board.turn),
            "white": lambda _: self._play(chess.BLACK),
            "black": lambda _: self._play(chess.WHITE),
            "analyze": lambda _: self._play(None, analysing=True),
            "exit": lambda _: self._play(None),
        }
        self.commands = {name: self._then_rethink(each) for name, each in upsetting.items()}
        self.commands |= dict.fromkeys(_IGNORED, lambda _: None)
        self.commands |= {
            "protover": self._introduce,
            "ping": self._ping,
            "?": lambda _: self.stop() if self._on_move else None,
            ".": self._status,
            "hint": self._hint,
            "draw": self._consider_draw,
            "level": self._level,
            "st": self._seconds_a_move,
            "sd": self._limit_depth,
            "time": self._time,
            "random": self._toggle_variety,
            "post": lambda _: self._post(True),
            "nopost": lambda _: self._post(False),
            "hard": lambda _: self._set(options.PONDER, "true"),
            "easy": lambda _: self._set(options.PONDER, "false"),
            "memory": lambda words: self._set(options.HASH, " ".join(words)),
            "cores": lambda words: self._set(options.THREADS, " ".join(words)),
            "egtpath": self._tablebases,
            "option": self._option,
        }

    def remark(self, text: str) -> None:
        self.say(f"# {text}")

    def complain(self, line: str, problem: str) -> None:
        self.say(f"Error ({problem}): {line}")

    def obey(self, line: str, words: list[str]) -> None:
        if _MOVE.fullmatch(line) or line in _NULL_MOVES:
            words = ["usermove", line]
        if words[0] not in self.commands:
            raise ValueError("unknown command")
        self.commands[words[0]](words[1:])

    # The handshake and the settings

    def _introduce(self, _: list[str]) -> None:
        self.say(f'feature myname="Bach {VERSION}" {_FEATURES}')
        for option in _OPTIONS:
            name = option.name.replace(" ", "")  # python-chess cannot read a name with a space
            self.say(f'feature option="{name} {_describe(option)}"')
        self.say("feature done=1")
        self.announce_compiling()

    def _ping(self, words: list[str]) -> None:
        """Answer once all earlier commands are done with, which may mean after a move."""
        pong = " ".join(["pong", *words])
        if self._on_move:
            self._pings.append(pong)
        else:
            self.warm.add_done_callback(lambda _: self.say(pong))
            self.later(lambda: None)  # owed even if `quit` comes next

    def _set(self, option: Option, text: str) -> None:
        self.set_option(option, text)
        if not self._on_move and (self.thought or option is options.PONDER):
            self._rethink()

    def _option(self, words: list[str]) -> None:
        name, _, value = " ".join(words).partition("=")
        self._set(options.find(name), value.strip())

    def _tablebases(self, words: list[str]) -> None:
        if not words or words[0] not in _TABLEBASES:
            raise ValueError("the tablebases must be gaviota or syzygy")
        self._set(_TABLEBASES[words[0]], " ".join(words[1:]))

    def _post(self, posting: bool) -> None:
        self._posting = posting

    def _toggle_variety(self, _: list[str]) -> None:
        self._varied = not self._varied

    # The clock

    def _level(self, words: list[str]) -> None:
        if len(words) != 3:
            raise ValueError("expected: level MOVES MINUTES[:SECONDS] INCREMENT")
        # The protocol reserves what may follow the time, as in 25+5, and has it ignored.
        minutes, _, seconds = re.sub(r"(?<=\d)[^\d:.].*", "", words[1]).partition(":")
        base = 60 * read_number(minutes) + read_number(seconds or "0")
        self._control = TimeControl(max(int(read_number(words[0])), 0), base, read_number(words[2]))
        self._remaining = None

    def _seconds_a_move(self, words: list[str]) -> None:
        self._control.each_move = read_number(" ".join(words))

    def _limit_depth(self, words: list[str]) -> None:
        self._depth = int(read_number(" ".join(words)))

    def _time(self, words: list[str]) -> None:
        self._remaining = read_number(" ".join(words)) / 100

    def _timed(self, request: Request) -> Request:
        control = self._control
        if control.each_move is not None:
            overhead = int(self.settings[options.OVERHEAD]) / 1000
            seconds = max(control.each_move - overhead, control.each_move / 2)
            return replace(request, seconds=seconds)
        played = len(self._board.move_stack) // 2
        to_go = control.moves - played % control.moves if control.moves else None
        remaining = control.base if self._remaining is None else self._remaining
        return replace(request, clock=Clock(remaining, control.increment, to_go))

    # The game

    def _new(self, _: list[str]) -> None:
        self._board, self._refused, self._varied = chess.Board(), False, False
        self.set_variant("chess")
        self._side = None if self._analysing else chess.BLACK
        self._remaining = self._depth = self._latest = None
        self.cancel()
        self.later(self.engine.new_game)

    def _variant(self, words: list[str]) -> None:
        name = " ".join(words)
        if name not in _VARIANTS:
            raise ValueError("unsupported variant")
        self.set_variant(_VARIANTS[name])
        start = START_FEN.replace("KQkq", "-") if name == "nocastle" else START_FEN
        self._board = read_board(start, name == "fischerandom", self.rules)
        if name == "kingofthehill":  # XBoard does not know it, and must be told of its board
            self.say(f"setup (PNBRQKpnbrqk) 8x8+0_fairy {START_FEN}")

    def _set_board(self, words: list[str]) -> None:
        try:
            self._board = read_board(" ".join(words), self._board.chess960, self.rules)
            self._refused = False
        except ValueError as problem:
            self._refused = True
            self.say(f"tellusererror Illegal position: {problem}")

    def _user_move(self, words: list[str]) -> None:
        text = " ".join(words)
        try:
            read = self._board.parse_uci if _MOVE.fullmatch(text) else self._board.parse_san
            move = read(text)
        except ValueError:
            move = chess.Move.null()
        passes = text in _NULL_MOVES and not self._board.is_check()
        if (move or passes) and not self._refused:
            self._board.push(move)
        else:
            self.say(f"Illegal move: {text[:20]}")

    def _take_back(self, plies: int) -> None:
        if len(self._board.move_stack) < plies:
            raise ValueError("no move to take back")
        for _ in range(plies):
            self._board.pop()

    def _play(self, side: chess.Color | None, analysing: bool = False) -> None:
        if self._refused and side is not None:
            raise ValueError("the last position was refused")
        self._side, self._analysing = side, analysing

    def _consider_draw(self, _: list[str]) -> None:
        if self._side is not None and self._latest and self._latest.score <= _WORSE:
            self.say("offer draw")

    def _hint(self, _: list[str]) -> None:
        if self._expected:
            self.say(f"Hint: {self._write(self._expected)}")

    # Thinking

    def _then_rethink(self, command: Command) -> Command:
        def both(words: list[str]) -> None:
            command(words)
            self._expected = None
            self._rethink()

        return both

    def _rethink(self) -> None:
        """Drop the search in hand, and start the one that the game now calls for."""
        self.cancel()
        board = self._board
        self._on_move = False
        if self._refused:
            pass
        elif self._analysing:
            self.think(self.request(board), Thought(endless=True), self._show, lambda _: None)
        elif self._side is not None and not any(board.legal_moves):
            self._claim_result()
        elif self._side == board.turn:
            self._on_move = True
            request = replace(self._timed(self.request(board)), depth=self._depth)
            if self._varied:
                request = replace(request, seed=random.getrandbits(62))
            self.think(request, Thought(), self._show, self._move)
        elif self._expected and self.settings[options.PONDER]:
            # What this finds stays in the table, for the real search to pick up.
            ahead = board.copy()
            ahead.push(self._expected)
            self.think(self.request(ahead), Thought(endless=True), lambda _: None, lambda _: None)
        while self._pings and not self._on_move:
            self.say(self._pings.pop(0))

    def _move(self, answer: Answer) -> None:
        self._show(answer)
        move = self._board.parse_uci(answer.pv[0])
        self.say(f"move {self._write(move)}")
        self._board.push(move)
        self._expected = self._board.parse_uci(answer.pv[1]) if len(answer.pv) > 1 else None
        if self._remaining is not None:
            self._remaining += self._control.increment - answer.seconds
        self._claim_result()
        self._rethink()

    def _claim_result(self) -> None:
        board = self._board
        if board.is_variant_win() or board.is_variant_loss():
            why = "Stalemate" if board.is_stalemate() else rules_of(self.variant).victory
            self.say(f"{board.result()} {{{why}}}")
        elif board.is_checkmate():
            self.say("0-1 {Black mates}" if board.turn else "1-0 {White mates}")
        elif board.is_stalemate():
            self.say("1/2-1/2 {Stalemate}")
        elif board.is_insufficient_material():
            self.say("1/2-1/2 {Insufficient material}")
        else:
            if board.is_fifty_moves() or board.is_repetition():
                self.say("offer draw")  # a claim if the GUI's rules agree, and harmless if not
            return
        self._side = self._expected = None

    def _write(self, move: chess.Move) -> str:
        if self._board.chess960 and self._board.is_castling(move):
            return "O-O" if self._board.is_kingside_castling(move) else "O-O-O"
        return move.uci()

    def _show(self, answer: Answer) -> None:
        self._latest = answer
        if not (self._posting or self._analysing):
            return
        for line in reversed((answer, *answer.alternatives)):  # XBoard puts the last on top
            score = line.score
            if line.mate:
                score = line.mate + (_MATE_SCORE if line.mate > 0 else -_MATE_SCORE)
            centiseconds = round(100 * line.seconds)
            self.say(f"{line.depth} {score} {centiseconds} {line.nodes} {' '.join(line.pv)}")

    def _status(self, _: list[str]) -> None:
        if self._analysing and (latest := self._latest):
            moves = self._board.legal_moves.count()
            self.say(
                f"stat01: {round(100 * latest.seconds)} {latest.nodes} {latest.depth} 0 {moves}"
            )


def _describe(option: Option) -> str:
    if isinstance(option.default, bool):
        return f"-check {int(option.default)}"
    if isinstance(option.default, str):
        return "-file "
    return f"-spin {option.default} {option.least} {option.most}"
