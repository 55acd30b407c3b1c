"""The ways to come by the next game: the pool, a seek, a challenge, or waiting for one."""

import itertools
import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ics.client.connection import BUSY, ServerConnection
from ics.client.filters import ChallengeFilter, describe_range
from ics.client.wire import OfferLine, TimeControl
from ics.errors import UserError
from ics.rules.variants import CHESS
from ics.text.reports import printable

# In seconds.
AFTER_ABSENCE, AFTER_REFUSAL = 5, 30  # before the next challenge
ANSWER_WAIT = 30  # for the answer to one, if there are others to challenge

USUAL_CLOCK = (3, 2)
USUAL_POOL = CHESS.name, USUAL_CLOCK
POOL_PLAYS = re.compile(r"The pool plays (\S+) (\d{1,3}) (\d{1,3})\.")
FINGER = re.compile(r"Finger of (\w+)(\S*)")


class Matchmaker:
    """Waits for challenges, and accepts those that pass the filter."""

    def __init__(self, say: Callable[[str], None], wanted: ChallengeFilter | None = None) -> None:
        self.say, self.wanted = say, wanted or ChallengeFilter()
        self.variant = self.wanted.variant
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

    def hears(self, name: str) -> bool:
        """Whether this player's challenges are considered at all."""
        return self.wanted.admits(name)

    async def accepts(self, link: ServerConnection, challenge: OfferLine) -> bool:
        """A challenger who could do better is told how."""
        name, from_computer = challenge.other, False
        if challenge.kind != "match" or not self.hears(name):
            return False
        if self.wanted.computers is not None:
            found = FINGER.match(await link.ask(f"finger {name}"))
            if not found or found[1] != name:  # the server is busy, or they have left
                return False
            from_computer = "(C)" in found[2]
        if objection := self.wanted.objection(challenge, from_computer):
            self.say(f"Declined a challenge from {name}: playing only {objection}.")
            link.send(f"tell {name} Sorry, I play only {objection}.")
        return not objection

    def note_offer(self, offer: OfferLine) -> None:
        """We have made this offer."""

    def note_offer_gone(self, number: int) -> None:
        """An offer has been accepted, declined or withdrawn."""

    def note_game(self, opponent: str) -> None:
        """A game has begun."""

    def _terms(self, clock: TimeControl) -> str:
        rated = {None: "", True: " rated", False: " unrated"}[self.wanted.rated]
        return f"{clock[0]} {clock[1]} {self.variant.name}{rated}"


class Seated(Matchmaker):
    """Seeks no game and accepts none: the server gives a hosted engine its own."""

    async def look(self, link: ServerConnection) -> None:
        self.due = math.inf

    def hears(self, name: str) -> bool:
        return False


class PoolEntry(Matchmaker):
    """Enters for one game at a time, so that no game begins before the engine is ready."""

    async def look(self, link: ServerConnection) -> None:
        if link.is_guest:
            raise UserError("the pool is for registered players")
        self.due = math.inf
        answer = await link.ask("211")
        news, entered = re.subn("^You are in the 211 pool.*", "Waiting in the 211 pool.", answer)
        plays = POOL_PLAYS.search(answer)
        name, clock = (plays[1], (int(plays[2]), int(plays[3]))) if plays else USUAL_POOL
        if entered and not (name == self.variant.name and self.wanted.takes(clock)):
            await self.stop(link)
            raise UserError(f'this pool is for --variant {name} --clock "{clock[0]} {clock[1]}"')
        self.say(news)
        if not entered:
            self.due = time.monotonic() + AFTER_REFUSAL

    async def stop(self, link: ServerConnection) -> None:
        await link.ask("211 leave")

    def hears(self, name: str) -> bool:
        return False


class Seeker(Matchmaker):
    """Posts a seek for each clock, and accepts challenges too."""

    async def look(self, link: ServerConnection) -> None:
        self.due, wanted = time.monotonic() + AFTER_REFUSAL, self.wanted
        await link.ask("set open 1")
        for clock in wanted.clocks or [USUAL_CLOCK]:
            terms = self._terms(clock)
            terms += f" {describe_range(wanted.ratings)}" if wanted.ratings else ""
            terms += " manual" * wanted.picks_players  # so that an answer comes as a challenge
            answer = await link.ask(f"seek {terms}")
            if "was seeking the same game" in answer:
                return
            _, posted, caveat = answer.partition("Your seek has been posted")
            if posted:
                self.due = math.inf
                self.say(" ".join([f"Seeking a game: {terms}.", *caveat.splitlines()[1:]]))
            else:
                self.say(f"Cannot seek {terms}: {answer}")

    async def stop(self, link: ServerConnection) -> None:
        await link.ask("unseek")


@dataclass
class Opponent:
    name: str
    clocks: Iterator[TimeControl]
    exists: bool = False
    excuse: str = ""  # the last reason why they could not be challenged
    not_before: float = 0


class Challenger(Matchmaker):
    """Challenges its opponents in turn, and passes over those who cannot or will not play."""

    def __init__(
        self, say: Callable[[str], None], wanted: ChallengeFilter, names: Sequence[str]
    ) -> None:
        super().__init__(say, wanted)
        self._opponents = [Opponent(name, itertools.cycle(wanted.clocks)) for name in names]
        self._asked: Opponent | None = None
        self._pending: int | None = None

    async def look(self, link: ServerConnection) -> None:
        await self.stop(link)  # a challenge that has had no answer
        self.due = time.monotonic() + AFTER_ABSENCE
        for opponent in self._opponents:  # so that a misspelt name is found before any game
            if not opponent.exists:
                await self._absence(link, opponent)
        for opponent in [each for each in self._opponents if each.not_before <= time.monotonic()]:
            excuse = await self._absence(link, opponent) or await link.ask(
                f"match {opponent.name} {self._terms(next(opponent.clocks))}"
            )
            if excuse and excuse != opponent.excuse:
                self.say(f"{excuse} Trying again every {AFTER_ABSENCE} s.")
            opponent.excuse = excuse
            if not excuse:
                self._asked = opponent
                self._send_to_the_back(opponent.name)
                return

    async def _absence(self, link: ServerConnection, opponent: Opponent) -> str | None:
        """With Bob away, `match Bob` would challenge Bobby."""
        finger = await link.ask(f"finger {opponent.name}")
        if BUSY.match(finger):
            return printable(finger)
        found = FINGER.match(finger)
        if not opponent.exists:
            if not found:
                raise UserError(printable(finger))
            opponent.name, opponent.exists = found[1], True
        if opponent.name == link.handle:
            raise UserError("an engine cannot play itself on a server: use chess-ics arena")
        is_here = found and found[1] == opponent.name and "\nOn for: " in finger
        return None if is_here else f"{opponent.name} is not logged in."

    def _send_to_the_back(self, name: str) -> None:
        self._opponents.sort(key=lambda each: each.name == name)

    async def stop(self, link: ServerConnection) -> None:
        asked, self._asked, self._pending = self._asked, None, None
        await link.ask(f"withdraw {asked.name}" if asked else "date")

    def hears(self, name: str) -> bool:
        return any(name.lower() == each.name.lower() for each in self._opponents)

    def note_offer(self, offer: OfferLine) -> None:
        if offer.kind == "match":
            wait = ANSWER_WAIT if len(self._opponents) > 1 else math.inf
            self._pending, self.due = offer.number, time.monotonic() + wait
            self.say(f"Challenged {offer.other}.")

    def note_offer_gone(self, number: int) -> None:
        if number == self._pending and self._asked:
            self._asked.not_before = time.monotonic() + AFTER_REFUSAL
            self._asked = self._pending = None
            self.due = min(each.not_before for each in self._opponents)

    def note_game(self, opponent: str) -> None:
        self._send_to_the_back(opponent)
        if self._opponents[-1].name == opponent:
            self._opponents[-1].not_before = 0
