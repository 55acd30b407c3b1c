"""Gets moves from any engine, and starts it again when it has failed.

python-chess has drivers too, but they must be told the protocol, refuse engines without `setboard`
or `ping`, and pass on nothing that an engine says to a server.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Self

import chess

from ics.drivers.failures import Crashed, Hung, UnknownVariant
from ics.drivers.process import EngineProcess
from ics.drivers.program import Program
from ics.drivers.protocol import EngineProtocol, Limits, Reply
from ics.drivers.uci import UciProtocol
from ics.drivers.xboard import XBoardProtocol
from ics.errors import UserError
from ics.rules.variants import CHESS, Variant, variant_of
from ics.text.reports import printable

# In seconds.
UCI_WAIT = 3  # of silence after `uci`, before we try XBoard as well
GREETING_WAIT = 30
READY_WAIT = 120  # time to load a network, or to compile
COMPILE_WAIT = 900  # for our own engine, whose first start on a busy machine takes minutes
HURRY_WAIT = 1
QUIT_WAIT = 1

COMPLAINT = re.compile(r"\b(illegal|invalid|unknown|error)\b.*\buci\b", re.IGNORECASE)


class Driver:
    """One engine. After any failure or cancellation its process is gone, and the next call starts
    another, so a late answer can never be taken for the answer to a later question.
    """

    def __init__(
        self,
        program: Program,
        echo: Callable[[str], None] | None = None,
        defaults: Mapping[str, str] | None = None,
    ) -> None:
        """`defaults` are options to set if the engine has them. `echo` gets its standard error."""
        self.program = program
        self.name = program.label  # until the engine has given its own
        self._echo = echo
        self._defaults = {"Ponder": "false", **(defaults or {})}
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
        if not protocol or protocol.variant is not variant:
            protocol = await self._new_game(variant)
        waited = (patience or 0) + HURRY_WAIT
        async with self._deadline(patience and waited, f"gave no move in {waited:.1f} s"):
            protocol.child.forget_output()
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

    async def close(self) -> None:
        if self._child:
            self._child.send("quit")
        await self._end(QUIT_WAIT)

    def _running(self) -> EngineProtocol | None:
        return self._protocol if self._child and self._child.running else None

    async def _new_game(self, variant: Variant) -> EngineProtocol:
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
                protocol = self._speaks(await self._spawn())
                await protocol.greet()
            name = self.program.name or printable(protocol.name).strip() or self.program.label
            self.name = f"{name} {self.program.version}".strip()
            self._configure(protocol)
        self._protocol = protocol
        return protocol

    async def _find_protocol(self) -> EngineProtocol | None:
        """Set `_speaks`, and return the conversation unless it has to begin again.

        An engine that has been sent the wrong protocol's words is not to be trusted.
        """
        child = await self._spawn()
        uci, asked_both = UciProtocol(child), False

        def ask_xboard() -> None:
            nonlocal asked_both
            asked_both = True
            child.send("xboard", "protover 2")

        child.send("uci")
        timer = asyncio.get_running_loop().call_later(UCI_WAIT, ask_xboard)
        try:
            while not uci.hear_greeting(line := await child.read()):
                if line.startswith(("id ", "option ")):
                    timer.cancel()
                elif COMPLAINT.search(line) or re.search(r"\bfeature \w+=", line):
                    self._speaks = XBoardProtocol
                    return None
        except Crashed:
            # Perhaps the word `uci` was too much for it. If not, it will crash again.
            child = await self._spawn()
            child.send("xboard", "protover 2")
            if await self._says_feature(child):
                self._speaks = XBoardProtocol
                return None
            raise
        finally:
            timer.cancel()
        self._speaks = UciProtocol
        return None if asked_both else uci

    @staticmethod
    async def _says_feature(child: EngineProcess) -> bool:
        try:
            async with asyncio.timeout(UCI_WAIT):
                while "feature " not in await child.read():
                    pass
        except (Crashed, TimeoutError):
            return False
        return True

    def _configure(self, protocol: EngineProtocol) -> None:
        for name in self.program.options:
            if name.lower() not in protocol.options:
                known = ", ".join(option.name for option in protocol.options.values()) or "none"
                raise UserError(f"{self.name} has no option {name!r}; it has {printable(known)}")
        wanted = {name.lower(): v for name, v in {**self._defaults, **self.program.options}.items()}
        for name, value in wanted.items():
            if option := protocol.options.get(name):
                protocol.set_option(option, option.check(value))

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
        try:
            async with asyncio.timeout(seconds):
                yield
        except BaseException as error:
            output = self._child.last_words() if self._child else []
            await self._end()
            if isinstance(error, TimeoutError):
                raise Hung(silence, output) from None
            raise
