"""The XBoard protocol, versions 1 and 2, from the side of the one who asks.

Unless it ponders, the engine stays in force mode except while it thinks, so it never moves unasked.
"""

import asyncio
import contextlib
import math
import re
from collections.abc import Callable, Iterable

import chess

from ics.drivers.edit_mode import edit_lines, lead_in
from ics.drivers.failures import BrokeTheRules
from ics.drivers.process import EngineProcess
from ics.drivers.protocol import DeclaredOption, EngineProtocol, Limits, Reply, move_or_none
from ics.rules.variants import CHESS, Variant
from ics.text.reports import printable

NORMAL = CHESS.xboard_name
FEATURE_WAIT = 2  # seconds, as the protocol says, for an engine that has not said done=0
FEATURES = re.compile(r"\bfeature\s+(\w+=.*)")
FEATURE = re.compile(r'\b(\w+)=(?:"([^"]*)"|(\S+))')
KNOWN_FEATURES = {
    *("ping", "setboard", "playother", "san", "usermove", "time", "draw", "sigint", "sigterm"),
    *("reuse", "analyze", "myname", "variants", "colors", "nps", "debug", "memory", "smp", "egt"),
    *("option", "done", "ics", "name", "pause", "exclude", "setscore", "highlight"),
}
OPTION = re.compile(
    r"(\S.*?)(?<=\S)\s+-(button|save|reset|check|string|spin|combo|slider|file|path)(?:\s+(.*))?$"
)
RANGE = re.compile(r"-?\d+\s+(-?\d{1,20})\s+(-?\d{1,20})")
# Settings that XBoard has commands for, under the names that they have in UCI.
BUILT_IN_OPTIONS = {"memory": ("Hash", "memory"), "smp": ("Threads", "cores")}
TABLE_OPTIONS = {"gaviota": "GaviotaTbPath"}

MOVE = re.compile(r"(?:move |My move is ?: ?)(\S+)")
NUMBERED_MOVE = re.compile(r"\d+\.? \.\.\. ?(\S+)")
THINKING = re.compile(r"(\d{1,9})[^\d\s]? ([-+]?\d{1,9}) \d+ (\d{1,15})")
REFUSAL = re.compile(
    r"(?:[Ii]llegal move|Error \((?:ambiguous|illegal) move\))"
    r"(?!.*\bresult\b).*(?:[a-h][1-8]|O-O)"
)
SPEECH = {"tellall": "kibitz ", "tellothers": "whisper ", "tellopponent": "say "}
SPEECH |= {"tellics": "", "tellicsnoalias": "", "kibitz": "kibitz ", "whisper": "whisper "}


def time_control_lines(limits: Limits) -> list[str]:
    depth = [f"sd {limits.depth}"] if limits.depth else []
    if limits.nodes:  # it is to count so many nodes as one second
        return ["st 1", f"nps {limits.nodes}", *depth]
    if clock := limits.clock:
        start = clock.mine if clock.base is None else clock.base or clock.increment
        minutes, seconds = divmod(math.ceil(start), 60)
        base = f"{minutes}:{seconds:02}" if seconds else minutes
        return [f"level {clock.period or 0} {base} {clock.increment:g}", *depth]
    if limits.move_time and limits.move_time % 1:  # `st` takes only whole seconds
        return [f"level 1 0:{math.ceil(limits.move_time):02} 0", *depth]
    return [f"st {limits.move_time or 3600:.0f}", *depth]


def read_option(text: str) -> DeclaredOption | None:
    if not (declared := OPTION.match(text.strip())):
        return None
    name, kind, rest = declared.groups("")
    if kind == "combo":
        choices = tuple(choice.strip().removeprefix("*") for choice in rest.split("///"))
        return DeclaredOption(name, kind, choices=choices)
    if kind in ("spin", "slider") and (bounds := RANGE.fullmatch(rest)):
        return DeclaredOption(name, kind, int(bounds[1]), int(bounds[2]))
    return DeclaredOption(name, "button" if kind in ("save", "reset") else kind)


def resigns(line: str, color: chess.Color) -> bool:
    side, loss = ("white", "0-1") if color else ("black", "1-0")
    pattern = rf"(?:tellics )?resigns?\W*$|(?:{side}|computer) resigns|{loss} ?\{{.*resign"
    return bool(re.match(pattern, line, re.IGNORECASE))


def concedes(line: str, color: chess.Color) -> bool:
    claims = ("0-1", "Black mates") if color else ("1-0", "White mates")
    return line.startswith((*claims, "opponent mates"))


def server_command(line: str) -> str | None:
    word, _, rest = line.partition(" ")
    if word in SPEECH:
        return SPEECH[word] + rest
    return "draw" if re.match(r"(?:\w+ )?offers? (?:a )?draw\b", line) else None


class XBoardProtocol(EngineProtocol):
    title = "XBoard"

    def __init__(
        self, child: EngineProcess, warn: Callable[[str], None] | None = None, ponders: bool = False
    ) -> None:
        super().__init__(child, warn, ponders)
        self.features: dict[str, str] = {}
        self._pings = 0
        self._game: chess.Board | None = None  # the game as the engine has it
        self._has_played = False
        self._out_of_force_mode = False
        self._side: chess.Color | None = None  # for which it last moved in this game
        self._time_control: list[str] = []
        self._depth_limit: int | None = None
        self._says_move = False  # then a numbered move is only an echo
        self._numbered: tuple[chess.Board, chess.Move] | None = None

    @property
    def limits_nodes(self) -> bool:
        return self._has("nps")

    async def greet(self, slowness: float = 0) -> None:
        self.child.send("xboard", "protover 2")
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(slowness + FEATURE_WAIT) as wait:
                while "done" not in self.features:
                    line = await self._read()
                    if FEATURES.search(line) or "protover" in line:  # it has started
                        wait.reschedule(asyncio.get_running_loop().time() + FEATURE_WAIT)

    async def load(self) -> None:
        while self.features.get("done") == "0":
            await self._read()

    async def _read(self) -> str:
        """The next line, with single spaces. Features may come at any time."""
        raw = await self._next_line()
        line = " ".join(raw.split())
        word, _, rest = line.partition(" ")
        if word in ("telluser", "tellusererror"):
            self.warn(f"says: {rest[:200]}")
        elif not line.startswith(("#", *SPEECH)) and (features := FEATURES.search(raw)):
            for name, quoted, bare in FEATURE.findall(features[1]):
                self._note_feature(name, quoted or bare)
        return line

    def _note_feature(self, name: str, value: str) -> None:
        if name in KNOWN_FEATURES:
            self.features[name] = value
        verdict = "accepted" if name in KNOWN_FEATURES else "rejected"
        if name == "myname":
            self.name = value
        elif name == "option":
            if option := read_option(value):
                self.options[option.name.lower()] = option
            else:
                verdict, name = "rejected", f"option {value}"
        elif name in BUILT_IN_OPTIONS and value == "1":
            title, command = BUILT_IN_OPTIONS[name]
            self.options[title.lower()] = DeclaredOption(title, command, 1, 1_000_000)
        elif name == "egt":
            for tables in re.findall(r"\w+", value):
                title = TABLE_OPTIONS.get(tables, f"{tables.title()}Path")
                self.options.setdefault(title.lower(), DeclaredOption(title, f"egtpath {tables}"))
        if not self.name.startswith("Fairy-Max"):  # which may crash on this
            self.child.send(f"{verdict} {name}")

    def _has(self, feature: str) -> bool:
        return self.features.get(feature) == "1"

    def set_option(self, option: DeclaredOption, value: str) -> None:
        if option.kind.startswith(("memory", "cores", "egtpath")):
            self.child.send(f"{option.kind} {value}")
        elif option.kind == "button":
            self.child.send(f"option {option.name}")
        elif option.kind == "check":
            self.child.send(f"option {option.name}={int(value == 'true')}")
        else:
            self.child.send(f"option {option.name}={value}")

    def why_not(self, variant: Variant) -> str | None:
        listed = self.features.get("variants", "").replace(" ", "").split(",")
        if variant.xboard_name not in (NORMAL, *listed):
            return f"its feature `variants` does not list {variant.xboard_name}"
        return self._unknown_house_rule(variant)

    def needs_restart(self, board: chess.Board | None) -> bool:
        goes_on = board is not None and self._leads_to(board)
        return self.features.get("reuse") == "0" and self._has_played and not goes_on

    async def new_game(self, variant: Variant) -> None:
        self._change_variant(variant)
        self._clear()
        if self._has("ping"):
            self._pings += 1
            self.child.send(f"ping {self._pings}")
            while not (await self._read()).endswith(f"pong {self._pings}"):
                pass

    def _clear(self) -> None:
        self.stop_pondering()
        name = self.variant.xboard_name
        variant = [] if name == NORMAL else [f"variant {name}"]
        # To some engines of version 1, `easy` is a toggle.
        easy = ["easy"] if self.features else ["hard", "easy"]
        self.child.send("new", *variant, "force", *(["hard"] if self.ponders else easy), "post")
        self._game = chess.Board()  # in a variant no game starts so, and each is begun afresh
        self._time_control, self._side, self._numbered = [], None, None
        self._held.clear()

    def overhear(self, lines: Iterable[str]) -> None:
        """It may resign, talk or offer a draw just after its move."""
        if self._side is not None:
            said = (" ".join(line.split()) for line in lines)
            self._held.extend(s for s in said if resigns(s, self._side) or server_command(s))

    def ask(self, board: chess.Board, limits: Limits) -> None:
        if not self._leads_to(board):
            self._begin(board.root())
        if board.turn != self._side:
            self._held.clear()
        self._has_played, self._depth_limit = True, limits.depth
        moves = self._catch_up(board)
        gave_up = any(resigns(line, board.turn) for line in self._held)
        if gave_up or len(moves) != 1:
            self.stop_pondering()
        if (time_control := time_control_lines(limits)) != self._time_control:
            self._time_control = time_control  # before the moves, from which a period is counted
            self.child.send(*time_control)
        clocks = self._clock_lines(limits)
        if self._out_of_force_mode:
            self.child.send(*clocks, *moves)
        else:
            self.child.send(*moves, *([] if gave_up else [*clocks, "go"]))
            self._out_of_force_mode = not gave_up

    def _clock_lines(self, limits: Limits) -> list[str]:
        mine = limits.clock.mine if limits.clock else limits.move_time
        if not mine or limits.nodes or self.features.get("time") == "0":
            return []
        theirs = limits.clock.theirs if limits.clock else mine
        return [f"time {max(1, int(mine * 100))}", f"otim {max(1, int(theirs * 100))}"]

    def _leads_to(self, board: chess.Board) -> bool:
        """Whether the board only adds moves to the game that the engine has."""
        game = self._game
        return (
            game is not None
            and game.move_stack == board.move_stack[: len(game.move_stack)]
            and (game.root(), game.chess960) == (board.root(), board.chess960)
        )

    def _catch_up(self, board: chess.Board) -> list[str]:
        assert self._game
        return self._move_lines(self._game, board.move_stack[len(self._game.move_stack) :])

    def _begin(self, root: chess.Board) -> None:
        if self._game is None or self._game.move_stack or self._game != chess.Board():
            self._clear()
        # Engines differ on whether losing chess starts with the right to castle.
        variant = self.variant
        if variant.dealt or not root.one_king or root.fen() != variant.board_class.starting_fen:
            self._set_up(root)
        self._game = root

    def _set_up(self, board: chess.Board) -> None:
        if self._has("setboard"):
            self.child.send(f"setboard {board.shredder_fen() if board.chess960 else board.fen()}")
            return
        if not (found := lead_in(board)):
            self.warn(f"has no `setboard`, and cannot be told who may castle in {board.fen()}")
        start, moves = found or (board, [])
        if start.turn == chess.BLACK:  # `edit` keeps the side to move
            self.child.send(*self._move_lines(chess.Board(), [chess.Move.from_uci("a2a3")]))
        self.child.send(*edit_lines(start), *self._move_lines(start, moves))

    def _move_lines(self, board: chess.Board, moves: list[chess.Move]) -> list[str]:
        """Plays them on the board."""
        lines = []
        for move in moves:
            text = board.san(move) if self._has("san") else board.xboard(move)
            lines.append(f"usermove {text}" if self._has("usermove") else text)
            board.push(move)
        return lines

    async def answer(self, board: chess.Board) -> Reply:
        reply = Reply()
        while not (move := self._move_in(line := await self._read(), board)):
            # Sjeng, seeing that it has lost, gives the result in place of its move. Before it has
            # begun to think, a result may be left over from the last game.
            if resigns(line, board.turn) or (
                reply.depth is not None and concedes(line, board.turn)
            ):
                self.stop_pondering()
                self._game = None
                return reply
            if thinking := THINKING.match(line):
                reply.depth, reply.score, reply.nodes = map(int, thinking.groups())
                if self._depth_limit and reply.depth > self._depth_limit:  # it ignores `sd`
                    self._depth_limit = None
                    self.hurry()
            elif command := server_command(line):
                reply.commands.append(command)
            elif REFUSAL.match(line):
                raise BrokeTheRules(f"refused a legal move: {printable(line[:80])}")
            elif line.lower().startswith("tellusererror illegal position"):
                raise BrokeTheRules("refused a legal position")
        if not self.ponders:
            self.stop_pondering()
        assert self._game
        self._game.push(move)
        reply.move, self._side = move, board.turn
        return reply

    def _move_in(self, line: str, board: chess.Board) -> chess.Move | None:
        """Some engines give a move in both the old and the new form, or echo ours in the old."""
        if played := MOVE.match(line):
            self._says_move, last, self._numbered = True, self._numbered, None
            if last and move_or_none(last[0], played[1]) == last[1]:
                return None
            return self.legal(board, played[1])
        if self._says_move or not (played := NUMBERED_MOVE.match(line)):
            return None
        if board.move_stack:
            before = board.copy(stack=1)
            if before.pop() == move_or_none(before, played[1]):
                return None
        if move := move_or_none(board, played[1]):
            self._numbered = board.copy(stack=False), move
        return move

    def hurry(self) -> None:
        self.child.send("?")

    def stop_pondering(self) -> None:
        if self._out_of_force_mode:
            self._out_of_force_mode = False
            self.child.send("force")

    def end_game(self, board: chess.Board, result: str, reason: str) -> None:
        self.stop_pondering()
        moves = self._catch_up(board) if self._leads_to(board) else []
        self.child.send(*moves, f"result {result} {{{printable(reason)}}}")
        self._game, self._has_played = None, True
