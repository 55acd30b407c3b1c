"""A connection that is logged in: it runs commands, frames their replies, and receives events."""

from __future__ import annotations

import asyncio
import logging
import re
import time
from collections.abc import Awaitable
from typing import TYPE_CHECKING

from ics.allowance import Allowance
from ics.commands.caller import Caller
from ics.commands.dispatch import MOVED, dispatch
from ics.commands.registry import NO_FICS_CODE
from ics.commands.replies import Response
from ics.commands.text import LONGEST_LINE
from ics.commands.variables import join_audiences
from ics.core.account import Account
from ics.core.events import Dismissed, Event, GameEnded
from ics.core.game import Game
from ics.core.notation import spelling_of
from ics.errors import UserError
from ics.telnet import render
from ics.telnet.decoder import Line
from ics.telnet.dialect import Dialect
from ics.telnet.login import greeting
from ics.telnet.timeseal import Stopwatch

if TYPE_CHECKING:
    from ics.telnet.connection import Connection

log = logging.getLogger(__name__)

NUMBERED = re.compile(r"\s*([0-9]{1,9})(?:\s+(.*))?", re.DOTALL)
NO_IDENTIFIER = Response(519, "In block mode, a line starts with a number.")
TOO_LONG = Response(520, f"That line was over {LONGEST_LINE} bytes, and was not run.")
TOO_FAST = Response(NO_FICS_CODE, "That was too many commands at once, and it was not run.")
MOST_REFUSALS = 1000  # then the client is disconnected
RECOVERED = 10  # commands in hand, at which earlier refusals are forgotten
REPLY_BYTES_A_COMMAND = 16 * 1024  # on a full server, one `who` is the work of many commands
SETTLING_WAIT_MS = 2000


class Session:
    def __init__(self, connection: Connection, account: Account) -> None:
        self._connection, self._hall = connection, connection.services.hall
        player = self._hall.presence.arrive(account, self, timeseal=connection.decoder.timeseal)
        self._caller = Caller(connection.services, player, self, ivars=connection.ivars)
        if connection.session:
            self._caller.variables = connection.session._caller.variables
            player.interface = connection.session._caller.player.interface
        join_audiences(self._caller)
        self._dialect = Dialect.of(self._caller)
        self.stopwatch = Stopwatch()
        self.address, limits = connection.address, self._hall.settings.limits
        self._allowance = Allowance(
            limits.commands_at_once, limits.commands_per_second, self._hall.now()
        )
        self._refusals = 0
        self._hanging_up = False
        self._waited_for: Game | None = None
        self._waits_until = 0

    @classmethod
    async def begin(cls, connection: Connection, account: Account) -> None:
        hall = connection.services.hall
        lines = await greeting(connection.services, account)
        if account.guest and hall.presence.seated(account.name):
            connection.say(f"\nSorry, {account.name} is already logged in.\n")
            connection.close()
        if hall.closed:
            connection.close()
        if connection.closed:
            return
        earlier = connection.session
        if earlier:
            earlier.leave()
        session = connection.session = cls(connection, account)
        log.info("%s logged in from %s", account.titled_name, connection.address)
        # After `register`, the command's own reply brings the prompt.
        prompt = b"" if earlier else render.PROMPT
        connection.write(render.lines_of(lines, session._dialect) + prompt)
        hall.deliver()

    def leave(self) -> None:
        player = self._caller.player
        if player.receiver is self:
            log.info("%s logged out", player.name)
            self._hall.presence.depart(player)

    def receive(self, event: Event) -> None:
        wire = render.unsolicited(event, self._dialect)
        if not wire:
            return
        if isinstance(event, Dismissed):
            log.info("%s was disconnected: %s", self._caller.player.name, event.reason)
            self._connection.write(wire.removesuffix(render.PROMPT))
            self._connection.close()
            return
        self._connection.write(wire)
        if self._dialect.timeseal and render.begins_turn(event):
            self.stopwatch.pinged()
        elif self._waited_for and isinstance(event, GameEnded):
            self._waited_for = None
            asyncio.get_running_loop().call_soon(self._connection.pump)

    def must_wait(self) -> bool:
        """Lines wait briefly for a game to settle, so that `resign` and then `history` works."""
        game = self._caller.player.game
        if game is None or not game.settling:
            return False
        if game is not self._waited_for:
            self._waited_for, self._waits_until = game, self._hall.now() + SETTLING_WAIT_MS
            self._hall.call_later(SETTLING_WAIT_MS + 10, self._connection.pump)
        return self._hall.now() < self._waits_until

    def run(self, line: Line) -> None:
        began = time.perf_counter()
        caller, text, identifier = self._caller, line.text, None
        now = caller.player.active_at = self._hall.now()
        response: Response | Awaitable[Response] | None = TOO_LONG if line.too_long else None
        if "block" in caller.ivars:
            numbered = NUMBERED.fullmatch(text)
            identifier, text = (int(numbered[1]), numbered[2] or "") if numbered else (0, "")
            response = response or (None if numbered else NO_IDENTIFIER)
        if not self._allowance.spend(now):
            response = self._refuse_unless_a_move(text) or response
        elif self._allowance.left > RECOVERED:
            self._refusals = 0
        if response is None:
            claimed = None if line.stamp is None else self.stopwatch.elapsed(line.stamp)
            response = dispatch(caller, text, claimed)
        if not isinstance(response, Response):
            self._connection.wait_for(self._answer_later(identifier, response))
            return
        self._answer(identifier, response)
        if response is MOVED:
            self._allowance.left += 2  # its own, and one for the commands that go with quick games
            caller.services.metrics.move_seconds.observe(time.perf_counter() - began)

    def _refuse_unless_a_move(self, text: str) -> Response | None:
        self._refusals += 1
        if self._refusals > MOST_REFUSALS:
            log.warning("disconnecting %s for flooding", self._caller.player.name)
            self._hanging_up = True
            return Response(NO_FICS_CODE, "**** You sent too many commands. ****\nLogging you out.")
        return None if self._caller.player.games and spelling_of(text.strip()) else TOO_FAST

    async def _answer_later(self, identifier: int | None, response: Awaitable[Response]) -> None:
        self._answer(identifier, await response)

    def _answer(self, identifier: int | None, response: Response) -> None:
        """Writes the reply, and then the events that the command caused."""
        if response is not MOVED:
            self._dialect = Dialect.of(self._caller)
        if identifier is not None:
            reply = render.block_reply(identifier, response, self._dialect)
        else:
            reply = b"" if response is MOVED else render.plain_reply(response, self._dialect)
        connection = self._connection
        if reply:
            self._allowance.left -= len(reply) // REPLY_BYTES_A_COMMAND
            connection.write(reply if self._hanging_up else reply + render.PROMPT)
        written = len(connection.unsent)
        self._hall.deliver()
        if self._hanging_up:
            connection.close()
        elif not reply and len(connection.unsent) == written:  # an event brings its own prompt
            connection.write(render.PROMPT)

    async def ask_secret(self, prompt: str) -> str:
        if "block" in self._caller.ivars:
            raise UserError("Your client cannot be asked for a password. Give it in the command.")
        return await self._connection.ask_secret(prompt)

    async def become(self, account: Account) -> None:
        await Session.begin(self._connection, account)

    def hang_up_after_reply(self) -> None:
        self._hanging_up = True
