"""The XBoard protocol, versions 1 and 2, from the side of the one who asks.

The engine stays in force mode except while it thinks, so it never moves unasked.
"""

import asyncio
import contextlib
import math
import re

import chess

from ics.drivers.failures import BrokeTheRules
from ics.drivers.process import EngineProcess
from ics.drivers.protocol import DeclaredOption, EngineProtocol, Limits, Reply
from ics.errors import UserError
from ics.rules.variants import Variant
from ics.text.reports import printable

FEATURE_WAIT = 2  # seconds, as the protocol says, for an engine that has not said done=0
FEATURE = re.compile(r'\b(\w+)=(?:"([^"]*)"|(\S+))')
OPTION = re.compile(r"(.+?) -(\w+)(?: -?\d+ (-?\d{1,20}) (-?\d{1,20})$)?")
MOVE = re.compile(r"(?:move|My move is ?:)\s+(\S+)")
THINKING = re.compile(r"(\d{1,9})[.&]?\s+([-+]?\d{1,9})\s+\d+\s+(\d{1,15})")
RESIGNATION = re.compile(r"(?:tellics )?resign$|(?:1-0|0-1) \{.*resign", re.IGNORECASE)
SPEECH = {"tellics": "", "tellall": "kibitz ", "tellothers": "whisper ", "tellopponent": "say "}
# Settings that XBoard has commands for, under the names that they have in UCI.
BUILT_IN_OPTIONS = {"memory": ("Hash", "memory"), "smp": ("Threads", "cores")}


def time_control_line(limits: Limits) -> str:
    if clock := limits.clock:
        minutes, seconds = divmod(math.ceil(clock.base or clock.mine), 60)
        base = f"{minutes}:{seconds:02}" if seconds else minutes
        return f"level {clock.period or 0} {base} {clock.increment:g}"
    if limits.move_time and limits.move_time % 1:
        return f"level 1 0:{math.ceil(limits.move_time):02} 0"  # `st` takes only whole seconds
    return f"st {limits.move_time or 3600:.0f}"


def edit_lines(board: chess.Board) -> list[str]:
    """Set a position up in the old way, which leaves castling rights to the engine's guess."""

    def pieces(color: chess.Color) -> list[str]:
        return [
            piece.symbol().upper() + chess.square_name(square)
            for square, piece in board.piece_map().items()
            if piece.color == color
        ]

    return ["edit", "#", *pieces(chess.WHITE), "c", *pieces(chess.BLACK), "."]


class XBoardProtocol(EngineProtocol):
    title = "XBoard"

    def __init__(self, child: EngineProcess) -> None:
        super().__init__(child)
        self.features: dict[str, str] = {}
        self._pings = 0
        self._game: chess.Board | None = None  # the game as the engine has it
        self._time_control = ""
        self._depth_limit: int | None = None

    async def greet(self) -> None:
        self.child.send("xboard", "protover 2")
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(FEATURE_WAIT) as wait:
                while self.features.get("done") != "1":
                    _, _, features = (await self.child.read()).partition("feature ")
                    for name, quoted, bare in FEATURE.findall(features):
                        self._note_feature(name, quoted or bare)
                    if self.features.get("done") == "0":
                        wait.reschedule(None)

    def _note_feature(self, name: str, value: str) -> None:
        self.features[name] = value
        if not self.features.get("myname", "").startswith("Fairy-Max"):  # which may crash on this
            self.child.send(f"accepted {name}")
        if name == "myname":
            self.name = value
        elif name == "option" and (declared := OPTION.match(value)):
            title, kind, *bounds = declared.groups()
            low, high = (int(n) if n else None for n in bounds)
            self.options[title.lower()] = DeclaredOption(title, kind, low, high)
        elif name in BUILT_IN_OPTIONS and value == "1":
            title, command = BUILT_IN_OPTIONS[name]
            self.options[title.lower()] = DeclaredOption(title, command, 1, 1_000_000)

    def _has(self, feature: str) -> bool:
        return self.features.get(feature) == "1"

    def set_option(self, option: DeclaredOption, value: str) -> None:
        if option.kind in ("memory", "cores"):
            self.child.send(f"{option.kind} {value}")
        elif option.kind == "check":
            self.child.send(f"option {option.name}={int(value == 'true')}")
        else:
            self.child.send(f"option {option.name}={value}")

    def why_not(self, variant: Variant) -> str | None:
        word = "" if variant.usual else variant.xboard_name
        if word and word not in self.features.get("variants", "").replace(" ", "").split(","):
            return f"its feature `variants` does not list {word}"
        return None

    async def new_game(self, variant: Variant) -> None:
        self.variant = variant
        self._clear()
        if self._has("ping"):
            self._pings += 1
            self.child.send(f"ping {self._pings}")
            while not (await self.child.read()).endswith(f"pong {self._pings}"):
                pass

    def _clear(self) -> None:
        variant = [] if self.variant.usual else [f"variant {self.variant.xboard_name}"]
        self.child.send("new", *variant, "force", "easy", "post")
        self._game = chess.Board()  # in a variant no game starts so, and each is set up
        self._time_control = ""

    def ask(self, board: chess.Board, limits: Limits) -> None:
        if limits.nodes:
            raise UserError("an XBoard engine cannot be limited by nodes")
        game = self._game_leading_to(board)
        self._depth_limit = limits.depth
        if (time_control := time_control_line(limits)) != self._time_control:
            self._time_control = time_control  # before the moves, from which a period is counted
            self.child.send(self._time_control, *([f"sd {limits.depth}"] if limits.depth else []))
        lines = []
        for move in board.move_stack[len(game.move_stack) :]:
            lines.append(self._move_line(game, move))
            game.push(move)
        mine = limits.clock.mine if limits.clock else limits.move_time
        if mine and self.features.get("time") != "0":
            theirs = limits.clock.theirs if limits.clock else mine
            lines += [f"time {max(1, int(mine * 100))}", f"otim {max(1, int(theirs * 100))}"]
        self.child.send(*lines, "go")

    def _game_leading_to(self, board: chess.Board) -> chess.Board:
        """Start the engine afresh unless the board only adds moves to the game that it has."""
        root, game = board.root(), self._game
        if game and game.move_stack and game.move_stack != board.move_stack[: len(game.move_stack)]:
            game = None
        if game and game.root() == root and game.chess960 == root.chess960:
            return game
        if not game or game != chess.Board():
            self._clear()
        if not self.variant.usual or root.fen() != chess.STARTING_FEN:
            self._set_up(root)
        self._game = root
        return root

    def _set_up(self, board: chess.Board) -> None:
        if self._has("setboard"):
            self.child.send(f"setboard {board.shredder_fen() if board.chess960 else board.fen()}")
            return
        if board.turn == chess.BLACK:  # `edit` keeps the side to move
            self.child.send(self._move_line(chess.Board(), chess.Move.from_uci("a2a3")))
        self.child.send(*edit_lines(board))

    def _move_line(self, board: chess.Board, move: chess.Move) -> str:
        text = board.san(move) if self._has("san") else board.xboard(move)
        return f"usermove {text}" if self._has("usermove") else text

    async def answer(self, board: chess.Board) -> Reply:
        reply = Reply()
        while not (played := MOVE.match(line := await self.child.read())):
            word, _, rest = line.partition(" ")
            # Sjeng, seeing that it has lost, gives the result in place of its move. Before it has
            # begun to think, a result may be left over from the last game.
            concedes = reply.depth is not None and word == ("0-1" if board.turn else "1-0")
            if concedes or RESIGNATION.match(line):
                self._game = None
                return reply
            if thinking := THINKING.match(line):
                reply.depth, reply.score, reply.nodes = map(int, thinking.groups())
                if self._depth_limit and reply.depth > self._depth_limit:  # it ignores `sd`
                    self._depth_limit = None
                    self.hurry()
            elif word in SPEECH:
                reply.commands.append(SPEECH[word] + rest.strip())
            elif line == "offer draw":
                reply.commands.append("draw")
            elif re.match(r"Illegal move\b.*[a-h][1-8]", line):
                raise BrokeTheRules(f"refused a legal move: {printable(line[:80])}")
        self.child.send("force")
        reply.move = self.legal(board, played[1])
        assert self._game
        self._game.push(reply.move)
        return reply

    def hurry(self) -> None:
        self.child.send("?")
