"""A connection that is logged in: it runs commands, frames their replies, and receives events."""

from __future__ import annotations

import asyncio
import logging
import re
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ics.commands.board_setup import CLOCK_CODES
from ics.commands.caller import Caller
from ics.commands.dispatch import MOVED, dispatch
from ics.commands.registry import NO_FICS_CODE
from ics.commands.replies import MoveListing, Part, Response
from ics.commands.variables import join_audiences
from ics.core.account import Account
from ics.core.events import Dismissed, Event, GameEnded
from ics.core.player import Player
from ics.core.terms import Terms
from ics.errors import Busy
from ics.rules.notation import COORDINATE_MOVES, spelling_of
from ics.runtime.rate_limits import TokenBucket
from ics.runtime.workload import admit, never_refuse, paced, pause
from ics.telnet import render
from ics.telnet.decoder import Acknowledgement, InputLine
from ics.telnet.dialect import Dialect
from ics.telnet.timeseal import Stopwatch
from ics.text.typed import LONGEST_LINE

if TYPE_CHECKING:
    from ics.telnet.connection import Connection

log = logging.getLogger(__name__)

NUMBERED = re.compile(r"\s*([0-9]{1,9})(?:\s+(.*))?", re.DOTALL)
NO_IDENTIFIER = Response(519, "In block mode, a line starts with a number.")
TOO_LONG = Response(520, f"That line was over {LONGEST_LINE} bytes, and was not run.")
TOO_FAST = Response(NO_FICS_CODE, "That was too many commands at once, and it was not run.")
FLOODED = Response(NO_FICS_CODE, "**** You sent too many commands. ****\nLogging you out.")
MOST_REFUSALS = 1000  # then the client is disconnected
RECOVERED = 10  # commands in hand, at which earlier refusals are forgotten
REPLY_BYTES_A_COMMAND = 16 * 1024  # so that long replies cannot fill the network
SETTLING_WAIT_MS = 2000


class Session:
    def __init__(self, connection: Connection, account: Account, greeting: list[Part]) -> None:
        """Takes the place of any session that the connection has."""
        self._connection, self._hall = connection, connection.services.hall
        if earlier := connection.session:
            earlier.leave()
        timeseal = connection.decoder.timeseal
        arrive = self._hall.arrivals.arrive
        self.player: Player = arrive(account, self, timeseal=timeseal, hosted=connection.hosted)
        self._caller = Caller(connection.services, self.player, connection, ivars=connection.ivars)
        if earlier:
            self._caller.variables = earlier._caller.variables
            self.player.interface = earlier.player.interface
        join_audiences(self._caller)
        self._note_dialect()
        self._stopwatch = Stopwatch()
        limits = self._hall.settings.limits
        self._commands = TokenBucket(
            limits.commands_at_once, limits.commands_per_second, self._hall.now()
        )
        self._refusals = 0
        self._misplayed = False
        """Whether the last move was refused, so that a flood of such waits its turn."""
        self._held: list[Event] | None = None
        """Events that must follow a reply which is still being written."""
        self._result_is_in: asyncio.Event | None = None
        self._waited_for = 0
        log.info("%s logged in from %s", account.titled_name, connection.address)
        # After `register`, the command's own reply brings the prompt.
        prompt = b"" if earlier else render.PROMPT
        connection.write(b"".join(render.lines_of(greeting, self._dialect)) + prompt)

    def leave(self) -> None:
        if self.player.receiver is self:
            log.info("%s logged out", self.player.name)
            self._hall.arrivals.depart(self.player)
        if self._result_is_in:
            self._result_is_in.set()

    def receive(self, event: Event) -> None:
        if self._held is not None:
            self._held.append(event)
            return
        wire = render.unsolicited(event, self._dialect)
        if not wire:
            return
        if isinstance(event, Dismissed):
            log.info("%s was disconnected: %s", self.player.name, event.reason)
            self._connection.write(wire.removesuffix(render.PROMPT))
            self._connection.close()
            return
        self._connection.write(wire)
        if self._dialect.timeseal and render.begins_turn(event):
            self._stopwatch.pinged(self._hall.now())
        elif self._result_is_in and isinstance(event, GameEnded):
            self._result_is_in.set()

    def take_at_once(self, item: InputLine | Acknowledgement) -> bool:
        """Takes what must not wait its turn: a move by the player to move, or a ping's answer."""
        if isinstance(item, Acknowledgement):
            self._stopwatch.acknowledged(item.stamp, self._hall.now())
            self.player.lag_ms = self._stopwatch.lag_ms
            return True
        began, player = time.perf_counter(), self.player
        if not player.games or self._misplayed:
            return False
        identifier, text = self._unwrap(item)
        claimed, player.active_at = self._claimed(item), self._hall.now()
        move = COORDINATE_MOVES.get(text)
        if move is not None and self._caller.move_if_plain(move, claimed):
            self._moved(identifier, began)
            return True
        game = player.games[0]
        if game.settling or game.players[game.turn] is not player or not _is_a_move(text):
            return False
        response = dispatch(self._caller, text, claimed)
        assert isinstance(response, Response)  # only a command can wait
        if response is MOVED:
            self._moved(identifier, began)
        else:
            self._misplayed = True
            self._write(identifier, response, b"".join(self._lines_of(response)))
        return True

    async def run(self, line: InputLine) -> None:
        never_refuse()
        await self._wait_for_the_result()
        self._hall.events.deliver()  # what came before this line is told before its reply
        if self.player.receiver is not self:
            return
        began, (identifier, text) = time.perf_counter(), self._unwrap(line)
        self.player.active_at = self._hall.now()
        response = self._refusal(line, identifier, text)
        if response is None:
            answer = dispatch(self._caller, text, self._claimed(line))
            response = answer if isinstance(answer, Response) else await answer
        if response is MOVED:
            self._commands.left += 1  # a move is free
            self._moved(identifier, began)
        else:
            # Free Chess Club sets both clocks after each move of a game that it uploads.
            self._commands.left += response.code in CLOCK_CODES
            await self._answer(identifier, response)

    def _unwrap(self, line: InputLine) -> tuple[int | None, str]:
        """In block mode, the line's number and the rest. The number is -1 if it is missing."""
        if "block" not in self._caller.ivars:
            return None, line.text
        numbered = NUMBERED.fullmatch(line.text)
        return (int(numbered[1]), numbered[2] or "") if numbered else (-1, "")

    def _claimed(self, line: InputLine) -> int | None:
        return None if line.stamp is None else self._stopwatch.elapsed(line.stamp)

    async def _wait_for_the_result(self) -> None:
        """Lines wait briefly for a game to settle, so that `resign` and then `history` works."""
        game = self.player.game
        if game and game.settling and game.record.id != self._waited_for:
            self._waited_for, self._result_is_in = game.record.id, asyncio.Event()
            timer = self._hall.call_later(SETTLING_WAIT_MS, self._result_is_in.set)
            await self._result_is_in.wait()
            timer.cancel()
            self._result_is_in = None
            await pause()

    def _refusal(self, line: InputLine, identifier: int | None, text: str) -> Response | None:
        a_move = self.player.playing and _is_a_move(text)
        if not self._commands.spend(self._hall.now()):
            self._refusals += 1
            if self._refusals > MOST_REFUSALS:
                log.warning("disconnecting %s for flooding", self.player.name)
                self._connection.hang_up_after_reply()
                return FLOODED
            if not a_move:
                return TOO_FAST
        elif self._commands.left > RECOVERED:
            self._refusals = 0
        if line.too_long or identifier == -1:
            return TOO_LONG if line.too_long else NO_IDENTIFIER
        try:
            if not a_move:
                admit()
        except Busy as refusal:
            return Response(NO_FICS_CODE, str(refusal))
        return None

    def _moved(self, identifier: int | None, began: float) -> None:
        self._misplayed = False
        self._commands.left += 2  # for the commands that go with quick games
        self._write(identifier, MOVED, b"")
        self._caller.services.metrics.move_seconds.observe(time.perf_counter() - began)

    async def _answer(self, identifier: int | None, response: Response) -> None:
        self.player = self._caller.player  # which is another, if a console has taken over
        self._hall.events.catch_up(self.player)
        if not isinstance(response.reply, Iterator | MoveListing):  # its work has been done
            never_refuse()
        self._note_dialect()
        self._held = []
        try:
            lines = b"".join([each async for each in paced(self._lines_of(response))])
        except Busy as refusal:
            response = Response(NO_FICS_CODE, str(refusal))
            lines = b"".join(self._lines_of(response))
        finally:
            held, self._held = self._held, None
        self._commands.left -= len(lines) // REPLY_BYTES_A_COMMAND
        self._write(identifier, response, lines, held)

    def _note_dialect(self) -> None:
        self._dialect = Dialect.of(self._caller)
        self.player.follows = _known_to_fics_clients if self._dialect.fics_client else None

    def _lines_of(self, response: Response) -> Iterator[bytes]:
        return render.lines_of(response.reply, self._dialect)

    def _write(
        self, identifier: int | None, response: Response, lines: bytes, held: Iterable[Event] = ()
    ) -> None:
        """Writes the reply, and then the events that came with it."""
        connection = self._connection
        if identifier is not None:
            lines = render.block_reply(max(identifier, 0), response, lines)
        elif lines:
            lines = render.plain_reply(lines)
        if lines:
            connection.write(lines if connection.hanging_up else lines + render.PROMPT)
        written = len(connection.unsent)
        for event in held:
            self.receive(event)
        self._hall.events.deliver()
        if connection.hanging_up:
            connection.close()
        elif not lines and len(connection.unsent) == written:  # an event brings its own prompt
            connection.write(render.PROMPT)


def _is_a_move(text: str) -> bool:
    return text in COORDINATE_MOVES or spelling_of(text.strip()) is not None


def _known_to_fics_clients(terms: Terms) -> bool:
    return terms.known_to_fics_clients
