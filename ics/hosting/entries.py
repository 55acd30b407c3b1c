"""The engines that are to play, and what each has still to play, as the store has them."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field

from ics.core.account import Account
from ics.core.hall import Hall
from ics.course.grades import Counting, counting
from ics.hosting.queue import Contender
from ics.runtime.workload import paced
from ics.store.roster import Window
from ics.store.store import Store
from ics.store.versions import Version, Wishes


@dataclass(eq=False, kw_only=True)
class Entry(Contender):
    account: Account
    version: Version
    wishes: Wishes
    frozen: bool
    """Whether the deadline has passed, so that its owner can change nothing."""
    graded: dict[str, int] = field(default_factory=dict)
    """The games that the rubric still needs against each bot."""

    @property
    def paused(self) -> bool:
        return self.wishes.paused and not self.frozen


class Entries(dict[str, Entry]):
    """By handle."""

    def __init__(self, hall: Hall, store: Store) -> None:
        self._hall, self._store = hall, store
        self._reading = asyncio.Lock()  # or an older state could overwrite a newer

    async def reload(self, account_id: int = 0) -> None:
        """One account's, or all."""
        async with self._reading:
            found = await self._read(account_id)
            for name in [n for n, old in self.items() if account_id in (0, old.account.id)]:
                del self[name]
            self.update((entry.name, entry) for entry in found)

    async def _read(self, account_id: int) -> list[Entry]:
        store, settings = self._store, self._hall.settings
        rubric, choices = settings.course, await store.versions.choices(account_id)
        wishes, had = await store.versions.wishes(), await store.versions.games_had()
        students = {s.account_id: s for s in (await store.roster.register()).students if s.enrolled}
        entries, by_window = [], defaultdict[Window, dict[int, Entry]](dict)
        known = {entry.account.id: entry.account for entry in self.values()}
        async for key in paced(list(choices)):
            counts = counting(rubric, self._hall.wall(), choices[key]) if key in students else None
            frozen = bool(counts and counts.frozen)
            if not (version := counts.version if counts and frozen else choices[key].standing()):
                continue
            account = known.get(key) or await store.accounts.load(key)
            entry = Entry(
                account.name,
                had.get(key, 0),
                account=account,
                version=version,
                wishes=wishes.get(key, Wishes()),
                frozen=frozen,
            )
            entries.append(entry)
            by_window[_window_of(counts, version)][key] = entry
        for window, alike in by_window.items():
            await self._count_games(window, alike)
        return entries

    async def _count_games(self, window: Window, alike: dict[int, Entry]) -> None:
        rubric, bots = self._hall.settings.course, self._hall.settings.house_bots
        clock, played = (rubric.minutes, rubric.increment), set()
        for bot in (bot for bot in rubric.bots if bot in bots):
            results = await self._store.roster.games_against(bot, alike, clock, window, 0)
            for key, entry in alike.items():
                entry.graded[bot] = max(0, rubric.last_games - len(results[key].scores))
                played |= {key} if results[key].scores else set()
        for key, entry in alike.items():
            wish = entry.wishes
            asked = {wish.bot: wish.games} if wish.bot in bots and not entry.frozen else {}
            entry.owed = entry.graded | {bot: n for bot, n in asked.items() if bot and n}
            entry.new = key not in played and any(entry.graded.values())


def _window_of(counts: Counting | None, version: Version) -> Window:
    """Each version plays the rubric's games once, and the one that stands at a deadline anew."""
    if counts and counts.frozen:
        return counts.window
    return Window(lowest=version.number, highest=version.number)
