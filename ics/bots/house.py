"""A house bot: a player like any other, who receives events and answers through the hall."""

import asyncio
import logging
from dataclasses import dataclass, replace

import chess

import engine
from engine import Answer, Clock
from ics.bots.analysis import request_for
from ics.bots.scheduler import FULL_STRENGTH, Job, Scheduler
from ics.bots.thinker import Skill
from ics.core.account import Account
from ics.core.events import (
    BoardShown,
    Event,
    Fate,
    GameEnded,
    GameStarted,
    OfferMade,
    Speech,
    Voice,
)
from ics.core.game import Game
from ics.core.hall import Hall
from ics.core.offer import Challenge, Offer, OfferKind, Seek
from ics.core.terms import Terms
from ics.core.timers import Timer
from ics.rules.outcome import Ending, Outcome
from ics.rules.variants import CHESS, VARIANTS, list_variants
from ics.settings import BotSettings

log = logging.getLogger(__name__)

SEEKS = (Terms(3, 2, rated=True), Terms(10, 0, rated=False))
UNHURRIED_MS = 4000  # for a move that costs no clock time
# Two house bots think for one part of their time in this many, and idle for the remainder.
HOUSE_GAME_PACE = 8
SHORTEST_REST_MS = 1000
CLEARLY_LOSING, SLIGHTLY_BETTER = -200, 25  # centipawns
LATE_MOVE = 40


@dataclass(slots=True)
class Seat:
    """What a bot keeps for one of its games."""

    game: Game
    job: Job | None = None
    rest: Timer | None = None
    answer: Answer | None = None
    """The engine's last."""
    waits_for_the_engine: bool = False


def skills_of(bot: BotSettings) -> set[Skill]:
    """Those that it needs before it can log in."""
    rules = (VARIANTS[name].rules for name in bot.plays)
    needed = {skill for each in rules for skill in Skill.needed_for(each, prove=bot.proves)}
    return needed - {Skill.VARIANTS}


class HouseBot:
    def __init__(
        self, hall: Hall, scheduler: Scheduler, account: Account, settings: BotSettings
    ) -> None:
        self._hall, self._scheduler, self._settings = hall, scheduler, settings
        self._seats: dict[int, Seat] = {}
        account.notes = [
            f"I am a house bot, playing at level {settings.level} of {FULL_STRENGTH}.",
            f'I can play many games at once. At the prompt, type "match {account.name}" for one.',
        ]
        if CHESS.name not in settings.plays:
            account.notes.append(f"I play only {list_variants(settings.plays)}.")
        if settings.proves:
            account.notes.append("I try to prove each position won, drawn or lost, and say which.")
        self.player = player = hall.arrivals.arrive(account, self)
        player.engine, player.bach = f"Bach {engine.VERSION}", not settings.command
        player.variants = tuple(VARIANTS[name] for name in settings.plays)
        hall.arrivals.make_ready(player)
        if hall.pool.terms.variant in player.variants and not (settings.proves or settings.command):
            hall.pool.add_house_bot(player)
        for terms in SEEKS:
            usual = replace(terms, variant=player.variants[0])
            hall.seeks.post(Seek(next(hall.seeks.numbers), player, usual))

    def receive(self, event: Event) -> None:
        match event:
            case GameStarted() if game := self._hall.games.live.get(event.record.id):
                seat = self._seats[event.number] = Seat(game)
                self._consider(seat)
            case BoardShown() if event.view.number in self._seats:
                seat = self._seats[event.view.number]
                if event.turn_begins or not self._to_move(seat.game):
                    self._consider(seat)
            case GameEnded() if event.number in self._seats:
                self._stop_thinking(self._seats.pop(event.number))
            case OfferMade(received=True) if event.offer in self.player.offers:
                self._answer(event.offer)
            case Speech(voice=Voice.TELL) if asker := self._hall.presence.get(event.speaker.name):
                self._hall.notify(asker, f"({self.player.name} is a house bot, and cannot chat.)")

    def _to_move(self, game: Game) -> bool:
        return not game.settling and game.players[game.turn] is self.player

    def _stop_thinking(self, seat: Seat) -> None:
        if seat.job:
            self._scheduler.cancel(seat.job)
        if seat.rest:
            seat.rest.cancel()
        seat.job = seat.rest = None

    def _consider(self, seat: Seat) -> None:
        """Drops any thought of an earlier position, and thinks about this one if it is to move."""
        self._stop_thinking(seat)
        game = seat.game
        compiling = self._scheduler.compiling_for(game.terms.variant.rules)
        if not self._to_move(game):
            return
        if compiling:
            self._wait_for(compiling, seat)
            return
        among_bots = game.opponent_of(self.player).house
        pace = HOUSE_GAME_PACE if among_bots else 1
        level = game.terms.level or self._settings.level
        limit = self._time_limit(game)
        clock = None
        if game.clock.running:
            remaining = game.clock.remaining(game.turn, self._hall.now())
            clock = Clock(remaining / 1000 / pace, game.terms.increment / pace)
        request = replace(
            request_for(game.position),
            level=level,
            prove=self._settings.proves,
            same_value=game.terms.variant.house_rules.same_value,
            clock=clock,
            seconds=None if clock else limit / 1000 / pace / 2,
            seed=self._hall.rng.getrandbits(32),
        )
        due = game.clock.turn_began + limit
        seat.job = Job(request, due, lambda answer: self._decided(seat, answer), among_bots)
        self._scheduler.submit(seat.job)

    def _wait_for(self, compiling: asyncio.Task[bool], seat: Seat) -> None:
        """With both clocks stopped, so that the wait costs nobody any time."""
        game, games = seat.game, self._hall.games
        pauses = game.terms.timed and not game.paused_until

        def go_on(_: object) -> None:
            seat.waits_for_the_engine = False
            if game.settling or compiling.cancelled():
                return
            if not compiling.result():
                games.end(game, Outcome(Ending.FAULT_ABORT))
            elif pauses and game.paused_until:
                games.set_paused(game, paused=False)
            else:
                self._consider(seat)

        if not seat.waits_for_the_engine:
            seat.waits_for_the_engine = True
            compiling.add_done_callback(go_on)
            what = f"{self.player.name}'s engine is being compiled for this variant"
            games.tell_table(game, f"{what}. That happens once, and takes a minute or two.")
        if pauses:
            games.set_paused(game, paused=True)

    def _time_limit(self, game: Game) -> int:
        """The most milliseconds that this move may take, with all its waiting."""
        if not game.clock.running:
            return min(UNHURRIED_MS, round(self._hall.settings.play.first_move_seconds * 250))
        banked = game.clock.banked[game.turn]
        return min(banked // 3, banked // 15 + game.terms.increment * 1000)

    def _decided(self, seat: Seat, answer: Answer | None) -> None:
        game, job, seat.job = seat.game, seat.job, None
        if job is None or not self._to_move(game):
            return
        if answer:
            self._heed(seat, answer)
        seat.answer = answer
        move = _legal_move(game, answer)
        if not game.opponent_of(self.player).house:
            self._play(game, move)
            return
        now = self._hall.now()
        rest = max(SHORTEST_REST_MS, (now - job.started) * (HOUSE_GAME_PACE - 1))
        seat.rest = self._hall.call_later(
            max(0, min(rest, job.due - now)), lambda: self._play(game, move)
        )

    def _heed(self, seat: Seat, answer: Answer) -> None:
        """For a bot that does more with the engine's answer than play its move."""

    def _play(self, game: Game, move: chess.Move) -> None:
        if self._to_move(game):
            self._hall.games.move(game, move)

    def _answer(self, offer: Offer) -> None:
        if isinstance(offer, Challenge):
            agreed = True
        elif offer.kind is OfferKind.DRAW:
            agreed = self._wants_a_draw(offer.game)
        else:
            agreed = not (offer.game.terms.rated or offer.game.terms.binding)
        if agreed:
            self._hall.accept(offer)
        else:
            self._hall.offers.close(offer, Fate.DECLINED)

    def _wants_a_draw(self, game: Game) -> bool:
        """Never early in a level game, which would hand out half points for the asking."""
        answer = self._seats[game.number].answer
        late = game.position.board.fullmove_number >= LATE_MOVE
        return answer is not None and answer.score <= (SLIGHTLY_BETTER if late else CLEARLY_LOSING)


def _legal_move(game: Game, answer: Answer | None) -> chess.Move:
    """The engine's move; or, rather than lose on time for a fault of ours, any."""
    board = game.position.board
    if answer and answer.move and board.is_legal(move := chess.Move.from_uci(answer.move)):
        return move
    log.error("the engine gave no legal move in %s", board.fen())
    return next(iter(board.legal_moves))
