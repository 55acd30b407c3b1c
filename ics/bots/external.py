"""A house bot that is someone else's engine, with a process for each of its games."""

import asyncio
import logging

import chess

from engine import Answer
from ics.bots.house import HouseBot, Seat
from ics.bots.scheduler import Scheduler
from ics.core.account import Account
from ics.core.game import Game
from ics.core.hall import Hall
from ics.drivers.driver import Driver
from ics.drivers.failures import EngineFailure
from ics.drivers.program import Program
from ics.drivers.protocol import Limits, TimeLeft
from ics.errors import UserError
from ics.rules.outcome import Ending, Outcome
from ics.rules.variants import VARIANTS
from ics.runtime.tasks import TaskSet
from ics.settings import BotSettings

log = logging.getLogger(__name__)

TRIES = 2


async def check_program(name: str, program: Program, settings: BotSettings) -> str:
    """The name that the engine gives. Raises UserError if it cannot play all that the bot does."""
    async with Driver(program) as driver:
        try:
            for variant in settings.plays:
                await driver.new_game(VARIANTS[variant])
        except EngineFailure as failure:
            raise UserError(failure.explain(f"the engine of the house bot {name}")) from None
        return driver.name


def board_of(game: Game) -> chess.Board:
    fen, moves = game.position.recent_history()
    board = game.terms.variant.board(fen)
    for move in moves:
        board.push(move)
    return board


class ExternalBot(HouseBot):
    def __init__(
        self,
        hall: Hall,
        scheduler: Scheduler,
        account: Account,
        settings: BotSettings,
        program: Program,
        name: str,
    ) -> None:
        super().__init__(hall, scheduler, account, settings)
        account.notes[0], self.player.engine = f"I am a house bot, and my engine is {name}.", name
        self._program, self._tasks = program, TaskSet()
        self._changes: dict[Game, asyncio.Event] = {}

    async def close(self) -> None:
        await self._tasks.cancel()

    def _consider(self, seat: Seat) -> None:
        if seat.game not in self._changes:
            self._changes[seat.game] = asyncio.Event()
            self._tasks.start(self._play_game(seat))
        self._changes[seat.game].set()

    def _stop_thinking(self, seat: Seat) -> None:
        """The game is over."""
        if changed := self._changes.get(seat.game):
            changed.set()

    async def _play_game(self, seat: Seat) -> None:
        game, changed = seat.game, self._changes[seat.game]
        async with Driver(self._program) as driver:
            while await changed.wait() and not game.settling:
                changed.clear()
                if self._to_move(game):
                    await self._move(seat, driver)
            if outcome := game.record.outcome:
                driver.end_game(board_of(game), outcome.result, game.record.reason(outcome))
        del self._changes[game]

    async def _move(self, seat: Seat, driver: Driver) -> None:
        game, asked_about = seat.game, seat.game.position.diagram
        board = board_of(game)
        for _ in range(TRIES):
            try:
                reply = await driver.think(board, *self._limits(game))
            except UserError as error:
                log.warning("the engine of %s %s, in %s", self.player.name, error, board.fen())
                continue
            if game.position.diagram is asked_about and self._to_move(game):  # and no takeback came
                seat.answer = Answer(None, reply.score or 0, None, 0, 0, (), reply.seconds)
                if reply.move:
                    self._play(game, reply.move)
                else:
                    self._hall.games.end(game, Outcome(Ending.RESIGNATION, game.turn))
            return
        self._hall.games.end(game, Outcome(Ending.FAULT_ABORT))  # which hands nobody a grade

    def _limits(self, game: Game) -> tuple[Limits, float]:
        """What to tell the engine, and how long to wait for it."""
        if not game.clock.running:
            return Limits(move_time=self._time_limit(game) / 4000), self._time_limit(game) / 500
        now, turn = self._hall.now(), game.turn
        mine, theirs = (game.clock.remaining(color, now) / 1000 for color in (turn, not turn))
        base = game.terms.initial_ms / 1000
        return Limits(TimeLeft(mine, theirs, game.terms.increment, base)), mine / 2
