"""What the UCI and XBoard protocols have in common: limits go in, and a reply comes out."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import chess

from ics.drivers.failures import BrokeTheRules
from ics.drivers.process import EngineProcess
from ics.errors import UserError
from ics.rules.notation import parse_move
from ics.rules.scores import describe_score
from ics.rules.variants import CHESS, Variant
from ics.text.reports import printable


@dataclass(frozen=True)
class TimeLeft:
    """The clocks as the side to move sees them, in seconds."""

    mine: float
    theirs: float
    increment: float = 0
    base: float | None = None  # what a period starts with; by default, `mine`
    period: int | None = None  # moves after which `base` is added again

    def moves_to_go(self, board: chess.Board) -> int | None:
        return self.period and self.period - len(board.move_stack) // 2 % self.period


@dataclass(frozen=True)
class Limits:
    clock: TimeLeft | None = None
    move_time: float | None = None
    nodes: int | None = None
    depth: int | None = None


@dataclass
class Reply:
    move: chess.Move | None = None  # None is a resignation
    score: int | None = None  # centipawns, for the side that moves
    depth: int | None = None
    seconds: float = 0
    nodes: int | None = None
    commands: list[str] = field(default_factory=list)  # for the server, if there is one


@dataclass(frozen=True)
class DeclaredOption:
    """A setting that an engine has declared."""

    name: str
    kind: str
    low: int | None = None
    high: int | None = None
    choices: tuple[str, ...] = ()

    def check(self, value: str | None) -> str:
        """The value as UCI spells it. An engine would ignore a wrong one without a word."""
        if self.kind == "button":
            return ""
        if value is None:
            raise UserError(f"an option is written NAME=VALUE, not {self.name!r}")
        if self.kind == "combo" and self.choices:
            spelled = {choice.lower(): choice for choice in self.choices}
            if value.lower() not in spelled:
                known = printable(", ".join(self.choices))
                raise UserError(f"the option {self.name} is one of {known}, not {value!r}")
            return spelled[value.lower()]
        if self.kind == "check":
            if value.lower() not in ("true", "false", "1", "0"):
                raise UserError(f"the option {self.name} is true or false, not {value!r}")
            return "true" if value.lower() in ("true", "1") else "false"
        if self.low is not None and self.high is not None:
            digits = value.removeprefix("-")
            if not (
                digits.isdecimal() and len(digits) <= 20 and self.low <= int(value) <= self.high
            ):
                raise UserError(
                    f"the option {self.name} is from {self.low} to {self.high}, not {value!r}"
                )
        return printable(value)


class EngineProtocol(ABC):
    """A conversation with one process. The caller sets the deadlines."""

    title: str

    def __init__(
        self, child: EngineProcess, warn: Callable[[str], None] | None = None, ponders: bool = False
    ) -> None:
        """`warn` gets what the engine's owner should know, in words that go on from its name."""
        self.child, self.ponders = child, ponders
        self.warn = warn or (lambda text: None)
        self.name = ""
        self.options: dict[str, DeclaredOption] = {}  # by lower-case name
        self.variant = CHESS
        self._held: deque[str] = deque()  # said between two questions, and still of use

    @property
    def can_ponder(self) -> bool:
        return True

    @property
    def limits_nodes(self) -> bool:
        return True

    @abstractmethod
    async def greet(self, slowness: float = 0) -> None:
        """Learn the engine's name and options. It may need `slowness` seconds to start."""

    @abstractmethod
    async def load(self) -> None:
        """Wait for an engine that has asked for time to finish its greeting."""

    def needs_restart(self, board: chess.Board | None) -> bool:
        """Whether only a new process can be asked about this board, or begin a game."""
        return False

    @abstractmethod
    def set_option(self, option: DeclaredOption, value: str) -> None: ...

    @abstractmethod
    def why_not(self, variant: Variant) -> str | None:
        """What the engine has failed to declare, if it cannot play the variant."""

    @abstractmethod
    async def new_game(self, variant: Variant) -> None:
        """Return once the engine has forgotten the last game and is ready to think."""

    @abstractmethod
    def overhear(self, lines: Iterable[str]) -> None:
        """Take what the engine has said since its last answer."""

    @abstractmethod
    def ask(self, board: chess.Board, limits: Limits) -> None: ...

    @abstractmethod
    async def answer(self, board: chess.Board) -> Reply: ...

    @abstractmethod
    def hurry(self) -> None:
        """Ask for the best move so far."""

    def ponder(self, board: chess.Board, limits: Limits) -> None:  # noqa: B027
        """Its move has led to this board, and it will have these limits for its next."""

    @abstractmethod
    def stop_pondering(self) -> None: ...

    @abstractmethod
    def end_game(self, board: chess.Board, result: str, reason: str) -> None: ...

    def _house_rule_option(self, word: str) -> DeclaredOption | None:
        """Such as "No En Passant", with or without its spaces."""
        return next((o for key, o in self.options.items() if key.replace(" ", "") == word), None)

    def _unknown_house_rule(self, variant: Variant) -> str | None:
        unknown = (w for w in variant.house_rules.of_the_moves if not self._house_rule_option(w))
        return next((f"it has no option for {word}" for word in unknown), None)

    def _change_variant(self, variant: Variant) -> None:
        """Sets the options of the house rules that differ from the last game's."""
        old, new = (set(each.house_rules.of_the_moves) for each in (self.variant, variant))
        for word in sorted(old ^ new):
            if option := self._house_rule_option(word):
                self.set_option(option, str(word in new).lower())
        self.variant = variant

    async def _next_line(self) -> str:
        return self._held.popleft() if self._held else await self.child.read()

    def legal(self, board: chess.Board, text: str) -> chess.Move:
        """Words after the move are ignored."""
        if move := move_or_none(board, text) or move_or_none(board, text.partition(" ")[0]):
            return move
        played = printable(text[:80]) or "nothing"
        raise BrokeTheRules(f"played {played}, which is not a legal move")


def move_or_none(board: chess.Board, text: str) -> chess.Move | None:
    try:
        return parse_move(board, text)
    except UserError:
        return None


def describe_thought(reply: Reply) -> str:
    """Score, depth and time, as match runners write them: +0.35/12 0.204s."""
    score = "" if reply.score is None else f"{describe_score(reply.score)}/{reply.depth or 0} "
    return f"{score}{reply.seconds:.3f}s"
