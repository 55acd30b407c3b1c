"""Keeps what a running server holds in memory in step with the roster, rulings and tokens."""

import asyncio
import contextlib

from ics.core.events import Notice
from ics.core.game import Game
from ics.core.hall import Hall
from ics.core.terms import Origin, terms_set_by
from ics.errors import Busy
from ics.rules.variants import Category
from ics.runtime.tasks import TaskSet
from ics.store.database import Unavailable
from ics.store.messages import Item
from ics.store.rows import series
from ics.store.store import Store

POLL_SECONDS = 1.0  # for what the shell has changed
# A server that stopped just after a ruling may have stored a rating from before it.
RECOUNTED_AT_THE_START = 20


class Upkeep:
    def __init__(self, hall: Hall, store: Store) -> None:
        self._hall, self._store = hall, store
        self._seen, self._due = 0, set[tuple[int, Category]]()
        self._audited: list[Item] = []
        self._turn, self._tasks = asyncio.Lock(), TaskSet()
        hall.games.on_start.append(self._warn_of_a_graded_game)

    async def start(self) -> None:
        latest = await self._store.rulings.latest(RECOUNTED_AT_THE_START)
        self._seen = latest[-1].id - 1 if latest else 0
        self._tasks.start(self._poll())

    async def close(self) -> None:
        await self._tasks.cancel()

    async def catch_up(self) -> None:
        """What fails here is done at the next poll, and is no fault of the change before it."""
        with contextlib.suppress(Unavailable, Busy):
            async with self._turn:
                # Every change by the staff is audited, so one query shows whether there was any.
                if (audited := await self._store.audit.latest(1)) != self._audited:
                    await self._store.accounts.refresh_teams()
                    await self._store.tokens.refresh()
                    await self._note_rulings()
                    self._audited = audited
                await self._recount()

    async def _note_rulings(self) -> None:
        for ruling in await self._store.rulings.since(self._seen):
            self._seen = ruling.id
            self._store.careers.forget_tallies()
            for key in (ruling.white_id, ruling.black_id):
                if key and ruling.category:
                    self._due.add((key, Category(ruling.category)))

    async def _recount(self) -> None:
        """The ratings in memory would otherwise overwrite the stored ones that a ruling changed."""
        for key, category in list(self._due):
            account = await self._store.accounts.find(key)
            rating, games = await self._store.rulings.recount(key, category)
            if self._hall.results.correct(account, category, rating, games):
                self._due.remove((key, category))

    async def _poll(self) -> None:
        while True:
            await self.catch_up()
            await asyncio.sleep(POLL_SECONDS)

    def _warn_of_a_graded_game(self, game: Game) -> None:
        """The student did not ask for this opponent, and may not expect the game to count."""
        rubric, terms = self._hall.settings.course, game.terms
        graded = series(terms) == series(terms_set_by(rubric))
        if terms.origin is Origin.POOL and graded and rubric.count_pool_games:
            for player in game.players.values():
                bot = game.opponent_of(player).name
                if (
                    player.account.team is not None
                    and bot in rubric.bots
                    and not rubric.hosted_only
                ):
                    text = f"This game will be among your last {rubric.last_games} against {bot}"
                    self._hall.send(player, Notice(f"{text}, which are graded.", urgent=True))
