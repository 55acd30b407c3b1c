"""Attends to an engine on a server for as long as it takes, through lost connections."""

import asyncio
import contextlib
import html
import random
import time
from collections.abc import Callable

from ics import __version__
from ics.client import wire
from ics.client.connection import (
    SILENCE_IS_DEATH,
    Credentials,
    Disconnected,
    ServerBusy,
    ServerConnection,
)
from ics.client.engine_check import check_engine, positions
from ics.client.game import OnlineGame, SearchOptions
from ics.client.matchmaking import Matchmaker
from ics.client.scorebook import Scorebook
from ics.drivers.driver import Driver
from ics.errors import UserError
from ics.rules.variants import CHESS, Variant
from ics.text.reports import printable

# In seconds.
SHORTEST_PAUSE, LONGEST_PAUSE = 0.5, 60
EARLY_ON, LONGEST_EARLY_PAUSE = 120, 5  # while a game may still be waiting
STEADY = 5  # a connection that lasted so long starts the back-off afresh
AFTER_ABORT, AFTER_FAILED_CHECK = 5, 30

SETTINGS = [
    f"iset {name} 1" for name in ("ms", "pendinfo", "startpos", "nowrap", "allvariants", "lock")
]


class ReconnectingClient:
    def __init__(
        self,
        login: Credentials,
        driver: Driver,
        matchmaker: Matchmaker,
        scorebook: Scorebook,
        games: int | None,
        say: Callable[[str], None],
        search: SearchOptions | None = None,
    ) -> None:
        self.search = search or SearchOptions()
        self.login, self.driver, self.matchmaker = login, driver, matchmaker
        self.scorebook, self.games, self.say = scorebook, games, say
        self.variant = matchmaker.variant
        self.link: ServerConnection | None = None
        self.game: OnlineGame | None = None
        self.left_a_game = False  # which may be going on without us
        self.leaving = False
        self.tournaments: list[int] = []
        """Those for which it has yet to sign up."""
        self._attended = True  # by someone who will read what is printed
        self._last_game: OnlineGame | None = None
        self._announced: Variant = CHESS
        self._checked: str | None = None  # the engine, by name and version, that has passed

    @property
    def has_enough(self) -> bool:
        return self.leaving or (self.games is not None and self.scorebook.games >= self.games)

    def leave_after_the_game(self) -> bool:
        """Returns False if there is nothing to wait for."""
        self.leaving = True
        if self.link:
            self.link.wake()
        return bool(self.link or self.left_a_game)

    async def run(self) -> None:
        """Raises UserError for what no retry can mend."""
        await self._check_engine()
        try:
            link = await ServerConnection.open(self.login)
        except ServerBusy as error:
            self.say(f"The server is busy: {error} Trying on.")
            link, _ = await self._reconnect(SHORTEST_PAUSE)
        except Disconnected as error:
            raise UserError(f"cannot log in at {self.login.address}: {error}") from None
        pause = SHORTEST_PAUSE
        while True:
            began = time.monotonic()
            try:
                await self._attend(link)
                return
            except Disconnected as error:
                self.say(f"Lost the server: {error}. Reconnecting.")
            if self.has_enough and not self.left_a_game:
                return
            pause = SHORTEST_PAUSE if time.monotonic() - began > STEADY else pause
            link, pause = await self._reconnect(pause)

    async def play_until_dismissed(self, link: ServerConnection) -> None:
        """For an engine that has been checked already. It does not reconnect."""
        self._checked, self._attended = self.driver.name, False
        with contextlib.suppress(Disconnected):
            await self._attend(link)

    async def _reconnect(self, pause: float) -> tuple[ServerConnection, float]:
        since = tried_at = time.monotonic()
        last_error = ""
        while True:
            if time.monotonic() - since < EARLY_ON:
                pause = min(pause, LONGEST_EARLY_PAUSE)
            # A server that is stalled takes the connection and says nothing. The wait for it
            # counts as the pause, so that we are there as soon as it wakes and the clocks run.
            stalled = time.monotonic() - tried_at >= SILENCE_IS_DEATH
            if not stalled:
                await asyncio.sleep(pause * random.uniform(0.5, 1))  # so a class is spread out
            pause, tried_at = min(2 * pause, LONGEST_PAUSE), time.monotonic()
            try:
                return await ServerConnection.open(self.login), pause
            except Disconnected as error:
                if str(error) != last_error:
                    self.say(f"Still no server: {str(error).rstrip('.')}. Trying on.")
                last_error = str(error)

    async def _attend(self, link: ServerConnection) -> None:
        self.link, self.matchmaker.due = link, 0
        try:
            self.say(f"Logged in as {link.handle} at {self.login.address}.")
            for command in (*SETTINGS, f"set interface chess-ics connect {__version__}"):
                link.send(command)
            link.send(f"set engine {self.driver.name}")
            await self.scorebook.catch_up(link)
            link.send("style 12")
            await link.ask("date")  # by now, a game that was waiting for us has been handed over
            for item in wire.NEWS_ITEM.findall(link.greeting):
                self.say(printable(html.unescape(f"News {item}")))
            if wire.MAIL.search(link.greeting):
                self._fetch_messages(link)
            while self.tournaments:
                answer = printable(await link.ask(f"jointournament {self.tournaments[0]}"))
                if not answer.startswith(f"{link.handle} is in tournament"):
                    raise UserError(answer)
                self.say(answer)
                del self.tournaments[0]
            await self._play(link)
        finally:
            self.link = None
            link.close()
            if game := self.game:
                self.game, self.left_a_game = None, True
                await game.stop_thinking()
                self.driver.stop_pondering()

    async def _play(self, link: ServerConnection) -> None:
        withdrawn = False
        while True:
            if line := link.take_line():
                await self._hear(link, line)
                continue
            self.left_a_game = False
            if self.game:
                await link.wait()
            elif self.has_enough:
                if withdrawn:
                    return
                await self.matchmaker.stop(link)
                withdrawn = True
            elif (wait := self.matchmaker.due - time.monotonic()) <= 0:
                await self._look_for_a_game(link)
            else:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(min(wait, LONGEST_PAUSE)):
                        await link.wait()

    async def _check_engine(self) -> None:
        self._checked = None
        warning = await check_engine(self.driver, self.variant)
        self.driver.stop_pondering()
        self.driver.check_limits(self.search.limits)
        self._checked = self.driver.name
        count = len(positions(self.variant))
        self.say(f"{self._checked} ({self.driver.protocol}) passed {count} test positions.")
        if warning:
            self.say(warning)

    async def _look_for_a_game(self, link: ServerConnection) -> None:
        try:
            await self.driver.new_game(self.variant)
            if self._checked != self.driver.name:
                await self._check_engine()
                await self.driver.new_game(self.variant)
        except UserError as error:
            self._checked = None
            self.say(f"No games until the engine works again: {error}")
            self.matchmaker.due = time.monotonic() + AFTER_FAILED_CHECK
            return
        link.send(f"set engine {self.driver.name}")
        await self.matchmaker.look(link)

    async def _hear(self, link: ServerConnection, line: str) -> None:
        game = self.game
        match wire.parse(line, game.start.variant if game else CHESS, self._announced):
            case Variant() as variant:
                self._announced = variant
            case wire.BoardLine() as view if game and view.number == game.start.number:
                await game.show(view)
            case wire.Started() as start if link.handle in start.players:
                await self._begin(link, start)
            case wire.Ended() as end if game and end.number == game.start.number:
                await self._finish(game, end)
            case wire.Ended() as end if link.handle in (end.white, end.black):
                await self.scorebook.catch_up(link)
            case wire.OfferLine(received=True) as offer:
                free = self._checked and not (game or self.has_enough)
                agreed = free and await self.matchmaker.accepts(link, offer)
                link.send(f"{'accept' if agreed else 'decline'} {offer.number}")
            case wire.OfferLine() as offer:
                self.matchmaker.note_offer(offer)
            case wire.OfferRemoved(number):
                self.matchmaker.note_offer_gone(number)
            case None if wire.OUSTED.fullmatch(line):
                raise UserError(f"{link.handle} has logged in elsewhere, so this client stops")
            case None if wire.STYLE_1.fullmatch(line):  # the engine has changed the style
                link.send("style 12")
                await self._hear(link, (await link.ask("refresh")).partition("\n")[0])
            case None if wire.WORTH_SHOWING.fullmatch(line):
                self.say(line)
            case None if wire.MAIL.match(line):
                self._fetch_messages(link)

    def _fetch_messages(self, link: ServerConnection) -> None:
        def show(answer: asyncio.Future[str | None]) -> None:
            for message in wire.MESSAGE.findall(answer.result() or ""):
                self.say(printable(html.unescape(f"Message from {message}")))

        if self._attended:  # since they count as read from now on
            link.send("messages u").add_done_callback(show)

    async def _begin(self, link: ServerConnection, start: wire.Started) -> None:
        if self.game:
            await self.game.stop_thinking()
        self.game = game = OnlineGame(start, link, self.driver, self.search, self.say)
        self.matchmaker.note_game(start.black if game.color else start.white)
        earlier, self._last_game = self._last_game, self.game
        if earlier and earlier.start.continues_as(start):
            self.game.record, self.game.failures = earlier.record, earlier.failures
        kind = f"{'rated' if start.rated else 'unrated'} {start.title}"
        verb = "Taking up" if start.resumed else "Starting"
        players = f"{start.white} vs. {start.black}"

        def introduce(answer: asyncio.Future[str | None]) -> None:
            """Not awaited, so that the engine need not wait for it to start thinking."""
            found, host = wire.LINK.fullmatch(answer.result() or ""), self.login.host
            game.id, url = found.groups("") if found else ("", "")
            url = url.replace("//HOST:", f"//[{host}]:" if ":" in host else f"//{host}:")
            self.say(f"{verb} game{game.id and ' '}{game.id}: {players}, {kind}. {url}".strip())

        link.send("link").add_done_callback(introduce)

    async def _finish(self, game: OnlineGame, end: wire.Ended) -> None:
        await game.stop_thinking()
        self.driver.end_game(game.record.board, end.result, end.reason)
        self.game, self.matchmaker.due = None, 0
        if game.failures:
            self._checked = None
        if end.result == "*":
            self.say(f"No result: {end.reason}.")
            self.matchmaker.due = time.monotonic() + AFTER_ABORT
            return
        game.record.tags |= {"Site": self.login.host, **game.tags()}
        points = self.scorebook.add(end, game.color, game.record.pgn(end.result, end.reason))
        if points < 1 and (story := game.post_mortem(end.reason)):
            self.say(story)
