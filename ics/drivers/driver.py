"""Gets moves from any engine, and starts it again when it has failed.

python-chess has drivers too, but they must be told the protocol, refuse engines without `setboard`
or `ping`, and pass on nothing that an engine says to a server.
"""

import asyncio
import contextlib
import re
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Self

import chess

from ics.drivers.failures import Crashed, Hung, UnknownVariant
from ics.drivers.process import EngineProcess
from ics.drivers.program import Program
from ics.drivers.protocol import EngineProtocol, Limits, Reply
from ics.drivers.uci import UciProtocol, split_line
from ics.drivers.xboard import FEATURES, XBoardProtocol
from ics.errors import UserError
from ics.rules.variants import CHESS, Variant, variant_of
from ics.text.reports import printable

# In seconds.
UCI_WAIT = 3  # of silence after `uci`, before we try XBoard as well
SILENCE_BEFORE_HINT = 10
GREETING_WAIT = 30
READY_WAIT = 120  # time to load a network, or to compile
COMPILE_WAIT = 900  # for our own engine, whose first start on a busy machine takes minutes
HURRY_WAIT = 1
QUIT_WAIT = 1

COMPLAINT = re.compile(
    r"^illegal move|\b(?:illegal|invalid|unknown|error)\b.*\buci\b(?!\.\w)", re.IGNORECASE
)
FLUSH_HINT = "If it did print an answer, it must end each line and flush it, as std::endl does."
MOST_WARNINGS = 10


class Driver:
    """One engine. After any failure or cancellation its process is gone, and the next call starts
    another, so a late answer can never be taken for the answer to a later question.
    """

    def __init__(
        self,
        program: Program,
        echo: Callable[[str], None] | None = None,
        defaults: Mapping[str, str] | None = None,
        *,
        warn: Callable[[str], None] | None = None,
        ponders: bool = False,
    ) -> None:
        """`defaults` are options to set if the engine has them. `echo` gets its standard error,
        and any advice to its owner unless `warn` does.
        """
        self.program = program
        self.name = program.label  # until the engine has given its own
        self._echo, self._tell, self._ponders = echo, warn or echo, ponders
        self._warnings: set[str] = set()
        self._defaults = {"Ponder": str(ponders), "UCI_AnalyseMode": "false", **(defaults or {})}
        self._slowness = 0.0  # seconds to allow for its start
        self._speaks: type[EngineProtocol] | None = UciProtocol if program.speaks_uci else None
        self._child: EngineProcess | None = None
        self._protocol: EngineProtocol | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def protocol(self) -> str:
        assert self._speaks, "not yet started"
        return "Python" if self.program.is_python_file else self._speaks.title

    async def start(self) -> None:
        """Learn its name and set its options, as the first game would. Raises UserError."""
        await self._start()

    async def new_game(self, variant: Variant = CHESS) -> None:
        """Start the engine if need be, and wait until it is ready.

        Raises EngineFailure or UnknownVariant.
        """
        await self._new_game(variant)

    async def think(self, board: chess.Board, limits: Limits, patience: float | None) -> Reply:
        """The engine's move. After `patience` seconds it is told to move now, and if it does not,
        it has hung. Raises EngineFailure.
        """
        protocol, variant = self._protocol, variant_of(board)
        if not protocol or protocol.variant is not variant or protocol.needs_restart(board):
            protocol = await self._new_game(variant)
        waited = (patience or 0) + HURRY_WAIT
        async with self._deadline(patience and waited, f"gave no move in {waited:.1f} s"):
            protocol.overhear(protocol.child.take_output())
            protocol.ask(board, limits)
            asked_at = protocol.child.sent_at
            loop = asyncio.get_running_loop()
            nudge = loop.call_later(patience, protocol.hurry) if patience else None
            try:
                reply = await protocol.answer(board)
            finally:
                if nudge:
                    nudge.cancel()
        reply.seconds = max(0, protocol.child.heard_at - asked_at)
        return reply

    def check_limits(self, limits: Limits) -> None:
        """Raises UserError if the engine, which has been started, could not be held to them."""
        assert self._protocol
        if self.program.is_python_file and (limits.nodes or limits.depth):
            raise UserError("compute_move takes only times, and no limit on nodes or depth")
        if limits.nodes and not self._protocol.limits_nodes:
            raise UserError(
                f"{self.name} speaks XBoard, which has no limit on nodes without the feature `nps`"
            )

    def ponder(self, board: chess.Board, limits: Limits) -> None:
        """Its move has led to this board, and it will have these limits for its next."""
        if self._protocol:
            self._protocol.ponder(board, limits)

    def stop_pondering(self) -> None:
        if self._protocol:
            self._protocol.stop_pondering()

    def end_game(self, board: chess.Board, result: str, reason: str) -> None:
        if self._protocol:
            self._protocol.end_game(board, result, reason)

    async def close(self) -> None:
        self.stop_pondering()
        if self._child:
            self._child.send("quit")
        await self._end(QUIT_WAIT)

    def declares(self, variant: Variant) -> bool:
        """True until the engine has introduced itself."""
        return not (self._protocol and self._protocol.why_not(variant_of(variant.board(None))))

    def _running(self) -> EngineProtocol | None:
        return self._protocol if self._child and self._child.running else None

    async def _new_game(self, variant: Variant) -> EngineProtocol:
        if self._protocol and self._protocol.needs_restart(None):
            await self.close()
        protocol = self._running() or await self._start()
        rules = variant_of(variant.board(None))
        if reason := protocol.why_not(rules):
            raise UnknownVariant(f"{self.name} cannot play {variant.name}: {reason}")
        wait = COMPILE_WAIT if self.program.is_bach else READY_WAIT
        async with self._deadline(wait, f"was not ready for a game in {wait} s"):
            await protocol.new_game(rules)
        return protocol

    async def _start(self) -> EngineProtocol:
        silence = f"answered neither `uci` nor `xboard` in {GREETING_WAIT} s"
        if self.program.is_python_file:
            silence = f"was still being imported after {GREETING_WAIT} s"
        async with self._deadline(GREETING_WAIT, silence):
            protocol = None if self._speaks else await self._find_protocol()
        if not protocol:
            assert self._speaks
            async with self._deadline(GREETING_WAIT, silence):
                protocol = self._speaks(await self._spawn(), self._warn, self._ponders)
                await protocol.greet(min(self._slowness, 0.9 * GREETING_WAIT))
        async with self._deadline(READY_WAIT, f"was still loading after {READY_WAIT} s"):
            await protocol.load()
            name = self.program.name or printable(protocol.name).strip() or self.program.label
            self.name = f"{name} {self.program.version}".strip()
            self._configure(protocol)
        self._protocol = protocol
        return protocol

    async def _find_protocol(self) -> EngineProtocol | None:
        """Set `_speaks`, and return the conversation unless it has to begin again.

        An engine that has been sent the wrong protocol's words is not to be trusted.
        """
        loop, began = asyncio.get_running_loop(), time.monotonic()
        child = await self._spawn()
        uci, asked_both = UciProtocol(child, self._warn, self._ponders), False

        def ask_xboard() -> None:
            nonlocal asked_both
            asked_both = True
            child.send("xboard", "protover 2")

        def note_slowness() -> None:
            self._slowness = UCI_WAIT + 2 * (time.monotonic() - began)

        child.send("uci")
        timers = (
            loop.call_later(UCI_WAIT, ask_xboard),
            loop.call_later(SILENCE_BEFORE_HINT, self._warn, f"has not answered yet. {FLUSH_HINT}"),
        )
        try:
            while not uci.hear_greeting(line := await child.read()):
                if (word := split_line(line)[0]) and line.startswith(word):
                    if word in ("id", "option"):
                        timers[0].cancel()
                elif COMPLAINT.search(line[:200]) or FEATURES.search(line):
                    note_slowness()
                    self._speaks = XBoardProtocol
                    return None
        except Crashed:
            # Perhaps the word `uci` was too much for it. If not, it will crash again.
            note_slowness()
            child = await self._spawn()
            child.send("xboard", "protover 2")
            if await self._says_feature(child):
                self._speaks = XBoardProtocol
                return None
            raise
        finally:
            for timer in timers:
                timer.cancel()
        self._speaks = UciProtocol
        return None if asked_both else uci

    async def _says_feature(self, child: EngineProcess) -> bool:
        try:
            async with asyncio.timeout(self._slowness):
                while not FEATURES.search(await child.read()):
                    pass
        except (Crashed, TimeoutError):
            return False
        return True

    def _configure(self, protocol: EngineProtocol) -> None:
        if self._ponders and not protocol.can_ponder:
            why = (
                "it is a Python file" if self.program.is_python_file else "it has no option Ponder"
            )
            raise UserError(f"{self.name} cannot ponder: {why}")
        for name in self.program.options:
            if name.lower() not in protocol.options:
                known = ", ".join(option.name for option in protocol.options.values()) or "none"
                raise UserError(f"{self.name} has no option {name!r}; it has {printable(known)}")
        wanted = {name.lower(): value for name, value in self.program.options.items()}
        for name, default in self._defaults.items():
            if (option := protocol.options.get(name.lower())) and name.lower() not in wanted:
                with contextlib.suppress(UserError):  # then it means something else by that name
                    protocol.set_option(option, option.check(default))
        for name, value in wanted.items():
            protocol.set_option(protocol.options[name], protocol.options[name].check(value))

    def _warn(self, text: str) -> None:
        if self._tell and text not in self._warnings and len(self._warnings) < MOST_WARNINGS:
            self._warnings.add(text)
            self._tell(printable(f"{self.program.label} {text}"))

    async def _spawn(self) -> EngineProcess:
        await self._end()
        self._child = await self.program.start(self._echo)
        return self._child

    async def _end(self, patience: float = 0) -> None:
        child, self._child, self._protocol = self._child, None, None
        if child:
            await child.end(patience)

    @asynccontextmanager
    async def _deadline(self, seconds: float | None, silence: str) -> AsyncIterator[None]:
        began = time.perf_counter()
        try:
            async with asyncio.timeout(seconds):
                yield
        except BaseException as error:
            silent = not (self._speaks and self._child and self._child.heard_at > began)
            output = self._child.last_words() if self._child else []
            await self._end()
            if isinstance(error, TimeoutError):
                ours = self.program.is_bach or "ics.client" in self.program.command  # which flush
                hint = FLUSH_HINT if silent and not ours else ""
                raise Hung(silence, output, hint) from None
            raise
