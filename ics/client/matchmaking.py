"""Three ways to come by the next game: the pool, a challenge, or waiting for one."""

import math
import re
import time
from collections.abc import Callable

from ics.client.connection import BUSY, ServerConnection
from ics.client.wire import OfferLine
from ics.errors import UserError
from ics.rules.variants import CHESS, Variant
from ics.text.reports import printable

# Seconds before the next challenge.
AFTER_ABSENCE, AFTER_REFUSAL = 5, 30

TimeControl = tuple[int, int]  # minutes and increment


class Matchmaker:
    """Waits for challenges to one variant, on any clock unless one is given."""

    def __init__(
        self, say: Callable[[str], None], clock: TimeControl | None = None, variant: Variant = CHESS
    ) -> None:
        self.say, self.clock, self.variant = say, clock, variant
        self.due = 0.0
        """When `look` should next be called."""

    async def look(self, link: ServerConnection) -> None:
        self.due = math.inf
        await link.ask("set open 1")
        variant = "" if self.variant.usual else f" {self.variant.name}"
        self.say(f"Waiting for challenges: match {link.handle}{variant}")

    async def stop(self, link: ServerConnection) -> None:
        """Once this returns, any game that we are still bound to has been started."""
        await link.ask("date")

    def accepts(self, challenge: OfferLine) -> bool:
        return challenge.variant is self.variant and self.clock in (None, challenge.clock)

    def note_offer(self, offer: OfferLine) -> None:
        """We have made this offer."""

    def note_offer_gone(self, number: int) -> None:
        """An offer has been accepted, declined or withdrawn."""


class Seated(Matchmaker):
    """Seeks no game and accepts none: the server gives a hosted engine its own."""

    async def look(self, link: ServerConnection) -> None:
        self.due = math.inf

    def accepts(self, challenge: OfferLine) -> bool:
        return False


class PoolEntry(Matchmaker):
    """Enters for one game at a time, so that no game begins before the engine is ready."""

    async def look(self, link: ServerConnection) -> None:
        if link.is_guest:
            raise UserError("the pool is for registered players")
        self.due = math.inf
        answer = await link.ask("211")
        news, entered = re.subn("^You are in the 211 pool.*", "Waiting in the 211 pool.", answer)
        self.say(news)
        if not entered:
            self.due = time.monotonic() + AFTER_REFUSAL

    async def stop(self, link: ServerConnection) -> None:
        await link.ask("211 leave")

    def accepts(self, challenge: OfferLine) -> bool:
        return False


class Challenger(Matchmaker):
    def __init__(
        self,
        say: Callable[[str], None],
        opponent: str,
        clock: TimeControl,
        unrated: bool,
        variant: Variant,
    ) -> None:
        super().__init__(say, clock, variant)
        self.opponent, self.unrated = opponent, unrated
        self._terms = f"{clock[0]} {clock[1]} {variant.name}" + " unrated" * unrated
        self._pending: int | None = None
        self._excuse = ""
        self._exists = False

    async def look(self, link: ServerConnection) -> None:
        self.due = time.monotonic() + AFTER_ABSENCE
        excuse = await self._absence(link) or await link.ask(f"match {self.opponent} {self._terms}")
        if excuse and excuse != self._excuse:
            self.say(f"{excuse} Trying again every {AFTER_ABSENCE} s.")
        self._excuse = excuse

    async def _absence(self, link: ServerConnection) -> str | None:
        """With Bob away, `match Bob` would challenge Bobby."""
        finger = await link.ask(f"finger {self.opponent}")
        if BUSY.match(finger):
            return printable(finger)
        found = re.match(r"Finger of (\w+)", finger)
        if not self._exists:
            if not found:
                raise UserError(printable(finger))
            self.opponent, self._exists = found[1], True
        if self.opponent == link.handle:
            raise UserError("an engine cannot play itself on a server: use chess-ics arena")
        is_here = found and found[1] == self.opponent and "\nOn for: " in finger
        return None if is_here else f"{self.opponent} is not logged in."

    async def stop(self, link: ServerConnection) -> None:
        await link.ask(f"withdraw {self.opponent}")

    def accepts(self, challenge: OfferLine) -> bool:
        return (
            challenge.other.lower() == self.opponent.lower()
            and super().accepts(challenge)
            and not (self.unrated and " rated " in challenge.terms)
        )

    def note_offer(self, offer: OfferLine) -> None:
        if offer.kind == "match":
            self._pending, self.due = offer.number, math.inf
            self.say(f"Challenged {offer.other}.")

    def note_offer_gone(self, number: int) -> None:
        if number == self._pending:
            self._pending, self.due = None, time.monotonic() + AFTER_REFUSAL
