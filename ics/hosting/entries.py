"""The engines that are to play, and what each has still to play, as the store has them."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field

from ics.core.account import Account
from ics.core.hall import Hall
from ics.course.grades import Counting, Gradebook, Scope, counting
from ics.hosting.queue import Contender
from ics.runtime.workload import paced
from ics.store.coursework import Window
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
        store, now = self._store, self._hall.wall()
        term, enrolled, rubric = await Gradebook(store, self._hall.settings.course).term(Scope())
        students = {student.account_id: student for student in enrolled}
        choices = await store.versions.choices(term.started_at, account_id)
        wishes, had = await store.versions.wishes(), await store.versions.games_had(term.first_game)
        entries, by_window = [], defaultdict[Window, dict[int, Entry]](dict)
        known = {entry.account.id: entry.account for entry in self.values()}
        async for key in paced(list(choices)):
            student = students.get(key)
            counts = (
                counting(rubric, term, student, choices[key], now, Scope()) if student else None
            )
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
            by_window[_window_of(counts, version, term.started_at)][key] = entry
        for window, alike in by_window.items():
            await self._count_games(window, alike)
        return entries

    async def _count_games(self, window: Window, alike: dict[int, Entry]) -> None:
        rubric, bots = self._hall.settings.course, self._hall.settings.house_bots
        played = set()
        for bot in (bot for bot in rubric.bots if bot in bots):
            results = await self._store.coursework.games_against(bot, alike, rubric, window)
            for key, entry in alike.items():
                entry.graded[bot] = max(0, rubric.last_games - len(results[key].scores))
                played |= {key} if results[key].scores else set()
        for key, entry in alike.items():
            wish = entry.wishes
            asked = {wish.bot: wish.games} if wish.bot in bots and not entry.frozen else {}
            entry.owed = entry.graded | {bot: n for bot, n in asked.items() if bot and n}
            entry.new = key not in played and any(entry.graded.values())


def _window_of(counts: Counting | None, version: Version, since: float) -> Window:
    """Each version plays the rubric's games once, and the one that stands at a deadline anew."""
    if counts and counts.frozen:
        return counts.window
    return Window(since, lowest=version.number, highest=version.number)
