"""Games played over plain HTTP. A seat is a guest who is always there, and a secret claims it."""

from __future__ import annotations

import asyncio
import hashlib
import hmac
import logging
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus

import chess

from ics.app.actions import Actions
from ics.app.services import Services
from ics.core.account import Account, Preferences
from ics.core.events import BoardShown, Event, GameEnded
from ics.core.game import Game
from ics.core.offers import check_plays
from ics.core.player import Player
from ics.core.record import GameRecord
from ics.core.terms import Terms
from ics.core.timers import Alarm
from ics.errors import UserError
from ics.rules.outcome import Ending, Outcome, Status
from ics.runtime.tasks import TaskSet
from ics.store.bookings import Booking
from ics.web.refusals import Refusal

log = logging.getLogger(__name__)


@dataclass(slots=True, eq=False)
class BookedGame:
    """Receives the events of its own seats."""

    booking: Booking
    expiry: Alarm
    on_event: Callable[[BookedGame, Event], None]
    seats: list[Player] = field(default_factory=list)

    def receive(self, event: Event) -> None:
        self.on_event(self, event)


class Seats:
    def __init__(self, services: Services) -> None:
        self._services, self._hall, self._store = services, services.hall, services.store
        self._settings = services.hall.settings.web
        self._booked: dict[int, BookedGame] = {}
        self._writes = TaskSet()
        self._joining = asyncio.Lock()

    def booking(self, game_id: int) -> Booking | None:
        """That of a game which is not over."""
        return self._booked[game_id].booking if game_id in self._booked else None

    async def restore(self) -> None:
        """Takes up the bookings that a stop left open. Their games resume like any other."""
        for booking in await self._store.bookings.current():
            booked = self._keep(booking)
            record = await self._store.archive.game(booking.game_id)
            if record and record.status is Status.INTERRUPTED:
                for side in record.sides.values():
                    if side.account_id is None:
                        self._seat(booked, side.name)
            elif record or (booking.full and booking.opponent):
                self._close(booked)
            elif booking.full:  # the stop came between the last join and the start
                self._start(booked)

    async def close(self) -> None:
        for booked in self._booked.values():
            booked.expiry.cancel()
        await asyncio.gather(*self._writes)

    def house_bot(self, name: str) -> Player:
        bots = self._hall.settings.house_bots
        if name.lower() not in map(str.lower, bots):
            raise UserError(f"opponent should be a house bot: {', '.join(bots) or 'there is none'}")
        if bot := self._hall.presence.get(name):
            return bot
        raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the house bots will log in shortly")

    async def create(self, terms: Terms, bot: Player | None) -> int:
        if not self._hall.settings.server.guests:
            raise Refusal(HTTPStatus.FORBIDDEN, "this server admits no guests")
        if len(self._booked) >= self._settings.api_games:
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, "too many games are open")
        if bot:
            check_plays(bot, terms)
            if terms.level and not bot.bach:
                raise UserError(f"{bot.name} has no levels")
            # Abandoned games linger, and must not keep a bot from those who are here.
            booked = sum(each.booking.opponent == bot.name for each in self._booked.values())
            if 2 * booked >= self._hall.settings.limits.games_per_bot:
                reason = f"too many games against {bot.name} are open"
                raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, reason)
        dealt = terms.dealt(self._hall.rng)
        booking = Booking(self._hall.games.reserve_id(), dealt, bot.name if bot else None)
        kept = self._keep(booking)  # at once, so that it counts against the limits
        try:
            await self._store.bookings.add(booking)
        except BaseException:
            del self._booked[booking.game_id]
            kept.expiry.cancel()
            raise
        return booking.game_id

    async def join(self, game_id: int, color: chess.Color | None) -> tuple[chess.Color, str]:
        """The seat taken, and its `playerID`. The last join starts the game."""
        async with self._joining:
            booked = self._booked.get(game_id)
            if booked is None or booked.booking.full:
                raise Refusal(HTTPStatus.CONFLICT, "game is full")
            booking = booked.booking
            if color in booking.keys:
                raise Refusal(HTTPStatus.CONFLICT, "player already joined")
            if booking.opponent:
                self._hall.games.check_room(booking.terms, self.house_bot(booking.opponent))
            color = chess.WHITE not in booking.keys if color is None else color
            secret = secrets.token_hex(16)
            self._put_off_expiry(booked)
            await self._store.bookings.take_seat(game_id, color, _hashed(secret))
            booking.keys[color] = _hashed(secret)
            if booking.full:
                self._start(booked)
            return color, secret

    def actions(self, game: Game, secret: str) -> Actions:
        if player := self.holder(game.record.id, secret):
            return Actions(self._services, player)
        raise wrong_player()

    def holder(self, game_id: int, secret: str) -> Player | None:
        """The player whose seat that is, in a game in progress."""
        booking, game = self.booking(game_id), self._hall.games.live.get(game_id)
        for color, key in booking.keys.items() if booking else ():
            if game and hmac.compare_digest(key, _hashed(secret)):
                return game.players[color]
        return None

    def _keep(self, booking: Booking) -> BookedGame:
        expiry = Alarm(self._hall, lambda: self._expire(self._booked[booking.game_id]))
        booked = self._booked[booking.game_id] = BookedGame(booking, expiry, self._heard)
        self._put_off_expiry(booked)
        return booked

    def _start(self, booked: BookedGame) -> None:
        booking, hall = booked.booking, self._hall
        white, black = (
            self._seat(booked, hall.presence.guest_name())
            if color in booking.keys
            else self.house_bot(booking.opponent or "")
            for color in chess.COLORS
        )
        hall.games.start(white, black, booking.terms, booking.game_id)
        self._put_off_expiry(booked)

    def _seat(self, booked: BookedGame, name: str) -> Player:
        seat = self._hall.arrivals.arrive(Account(name, preferences=Preferences(open=0)), booked)
        seat.interface = "JSON API"
        booked.seats.append(seat)
        self._hall.arrivals.make_ready(seat)
        return seat

    def _heard(self, booked: BookedGame, event: Event) -> None:
        if booked.booking.game_id not in self._booked:
            return
        if isinstance(event, BoardShown):
            self._put_off_expiry(booked)
        elif isinstance(event, GameEnded) and event.outcome.status is not Status.INTERRUPTED:
            self._close(booked)

    def _put_off_expiry(self, booked: BookedGame) -> None:
        settings = self._settings
        minutes = settings.api_idle_minutes if booked.booking.full else settings.api_join_minutes
        booked.expiry.set(self._hall.now() + minutes * 60_000)

    def _expire(self, booked: BookedGame) -> None:
        hall = self._hall
        if game := hall.games.live.get(booked.booking.game_id):
            if not game.terms.timed:  # or its clock will end it
                hall.games.abandon(game, game.players[game.turn])
            return
        if record := self._waiting_to_resume(booked):  # for a house bot that has been retired
            hall.adjournments.decide(record, Outcome(Ending.SHUTDOWN_ABORT), {}, lambda: None)
        self._close(booked)

    def _waiting_to_resume(self, booked: BookedGame) -> GameRecord | None:
        stored = (
            record for seat in booked.seats for record in self._hall.adjournments.of(seat.name)
        )
        return next((record for record in stored if record.id == booked.booking.game_id), None)

    def _close(self, booked: BookedGame) -> None:
        game_id = booked.booking.game_id
        del self._booked[game_id]
        booked.expiry.cancel()
        for seat in booked.seats:
            if seat.receiver:
                self._hall.arrivals.depart(seat)
        self._writes.start(self._forget(game_id))

    async def _forget(self, game_id: int) -> None:
        try:
            await self._store.bookings.close(game_id)
        except Exception:  # the next start finds that its game is over, and closes it then
            log.exception("could not close the booking of game %d", game_id)


def _hashed(secret: str) -> str:
    """A plain hash will do, since the secret is 128 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def wrong_player() -> Refusal:
    return Refusal(HTTPStatus.FORBIDDEN, "wrong playerid provided")
