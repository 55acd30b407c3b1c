"""Makes the server's reviews in the background, each once, with the engine's spare time."""

import asyncio
import contextlib
import logging
from collections.abc import Iterable
from dataclasses import replace

import chess

from engine import Answer, Request
from engine.variants import plays
from ics.bots.analysis import consult, positions_in_play
from ics.bots.scheduler import Scheduler
from ics.core.account import Account
from ics.core.game import Game
from ics.core.hall import Hall
from ics.core.record import GameRecord
from ics.errors import UserError, suggestion
from ics.review.faults import faults_of
from ics.review.report import Report, report_on
from ics.review.review import Review, judge
from ics.review.search import Evaluation, GameSearch, can_review
from ics.rules.outcome import Status
from ics.rules.variants import VARIANTS
from ics.runtime.tasks import TaskSet
from ics.store.database import persistently
from ics.store.store import Store

log = logging.getLogger(__name__)

SECONDS = 5.0  # far more than a search's nodes take, so that a busy machine gives the same review
PATIENCE_MS = 3_600_000  # so long that it never presses ahead of a move
MOST_WAITING, MOST_AT_ONCE = 500, 8


class NotOver(UserError):
    pass


class Reviewer:
    def __init__(self, hall: Hall, store: Store) -> None:
        self._hall, self._store = hall, store
        self._scheduler: Scheduler | None = None
        self._waiting: dict[int, None] = {}
        """The last is next."""
        self._under_way: dict[int, asyncio.Task[None]] = {}
        self._failed: set[int] = set()
        self._may_be_due = hall.settings.engine.review_games
        self._tasks = TaskSet()
        self._news = asyncio.Condition()
        hall.games.on_end.append(self._note_end)

    def __len__(self) -> int:
        return len(self._waiting) + len(self._under_way)

    def use(self, scheduler: Scheduler) -> None:
        """Once it can think about every variant."""
        self._scheduler = scheduler
        self._go_on()

    async def close(self) -> None:
        self._scheduler = None
        await self._tasks.cancel()

    async def of(self, record: GameRecord, seconds: float = 0) -> Review | None:
        """None if it is not ready in so many seconds. To ask is to have it made next."""
        over = record.status in (Status.FINISHED, Status.ABORTED)
        if record.id in self._hall.games.live or not over:
            raise NotOver("game is not over")
        if not can_review(record):
            return Review(record)
        if (stored := await self._store.reviews.evaluations(record.id)) is not None:
            evaluations = list(map(Evaluation._make, stored))
            return await judge(record, evaluations, positions_in_play(self._hall))
        if record.id in self._failed:
            raise UserError("The engine has failed on this game. It has been logged.")
        self._waiting.pop(record.id, None)
        self._add({**self._waiting, record.id: None})
        if not seconds:
            return None
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds), self._news:
                await self._news.wait_for(
                    lambda: record.id not in self._waiting and record.id not in self._under_way
                )
        return await self.of(record)

    async def report(self, account: Account, engine: str | None = None) -> Report:
        """By default on the version that played last. Its games that have no review get one."""
        engines = [] if account.guest else await self._store.reviews.engines(account)
        if not engines:
            raise UserError(f"{account.name} has no stored games.")
        if engine is not None and (engine or None) not in engines:
            hint = suggestion(engine, list(filter(None, engines)))
            raise UserError(f"{account.name} has not lately played with that engine.{hint}")
        chosen = engines[0] if engine is None else engine or None
        games = await self._store.reviews.games_of(account, chosen, _variants())
        games = [game for game in games if game.id not in self._failed]
        unreviewed = (game.id for game in reversed(games) if game.faults is None)
        self._add([*(key for key in unreviewed if key not in self._waiting), *self._waiting])
        return await report_on(chosen, games, positions_in_play(self._hall))

    def _add(self, game_ids: Iterable[int]) -> None:
        """The whole queue. Whoever still wants one that is dropped will ask again."""
        wanted = [key for key in game_ids if key not in self._under_way]
        self._waiting = dict.fromkeys(wanted[-MOST_WAITING:])
        self._go_on()

    def _note_end(self, game: Game) -> None:
        players = [player for player in game.players.values() if not player.house]
        if any(player.engine or player.account.team is not None for player in players):
            self._may_be_due = self._hall.settings.engine.review_games
            self._go_on()

    def _go_on(self) -> None:
        if not self._scheduler:
            return
        while self._waiting and len(self._under_way) < min(self._scheduler.places, MOST_AT_ONCE):
            game_id, _ = self._waiting.popitem()
            self._under_way[game_id] = self._tasks.start(self._make(game_id))
        if self._may_be_due and not self:
            self._may_be_due = False
            self._tasks.start(self._add_those_due())

    async def _add_those_due(self) -> None:
        due = await persistently(lambda: self._store.reviews.due(_variants()))
        if due := [key for key in reversed(due) if key not in self._failed]:
            self._may_be_due = True  # there may be older ones
            self._add([*due, *self._waiting])

    async def _make(self, game_id: int) -> None:
        store = self._store
        try:
            record = await persistently(lambda: store.archive.game(game_id))
            if record and not await persistently(lambda: store.reviews.evaluations(game_id)):
                await self._review(record)
        except Exception:
            log.exception("game %d could not be reviewed", game_id)
            self._failed.add(game_id)
        del self._under_way[game_id]
        self._go_on()
        async with self._news:
            self._news.notify_all()

    async def _review(self, record: GameRecord) -> None:
        search = GameSearch(record, self._think)
        evaluations = await search.evaluate()
        review = await judge(record, evaluations)
        accuracies = [review.summary(color).accuracy for color in chess.COLORS]
        faults = [
            fault
            for color in chess.COLORS
            if record.sides[color].account_id
            for fault in await faults_of(review, color, search)
        ]
        add = self._store.reviews.add
        await persistently(lambda: add(record.id, evaluations, accuracies, faults))

    async def _think(self, request: Request) -> Answer:
        request = replace(request, seconds=SECONDS)
        if answer := await consult(self._hall, self._scheduler, request, PATIENCE_MS):
            return answer
        raise RuntimeError("the engine gave no answer")


def _variants() -> list[str]:
    return [name for name, variant in VARIANTS.items() if plays(variant.rules)]
