"""From a game's end to its stored result.

Until a result is committed it exists only here and in the ledger. The game's record and the
players' accounts change afterwards, so no command or page can show what a crash could take back.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import chess

from ics.core.account import Account
from ics.core.ratings import Rating
from ics.core.record import GameRecord
from ics.rules.outcome import Outcome, Status
from ics.rules.variants import Category

log = logging.getLogger(__name__)


class HistoryEntry(NamedTuple):
    """What a finished game adds to one player's account."""

    account: Account
    color: chess.Color
    number: int
    category: Category
    rating: Rating | None
    """After the game, if it was rated."""
    opponent_rd: float | None = None


class Ledger(Protocol):
    """Where the hall's changes are made lasting. No call waits."""

    def log_move(self, record: GameRecord) -> None:
        """A live game has one more ply."""

    def revise(self, record: GameRecord) -> None:
        """A game has begun, or a live one has changed in some other way."""

    def settle(
        self, record: GameRecord, entries: Sequence[HistoryEntry], then: Callable[[], None]
    ) -> None:
        """Commits a game's end and both players' entries as one, and only then calls back.

        One player's entries are committed in the order that they were given.
        """

    def remember(self, account: Account, *fields: str) -> None:
        """Those fields of an account have changed."""

    def audit(self, admin: str, when: float, action: str) -> None:
        """An administrator has done something."""


class Results:
    def __init__(self, ledger: Ledger, wall: Callable[[], float]) -> None:
        self._ledger, self._wall = ledger, wall
        self.fault: str | None = None
        """Why results cannot be stored, while they cannot."""
        self._uncommitted: defaultdict[Account, list[HistoryEntry]] = defaultdict(list)
        """Oldest first. A house bot may finish one game before the last has been committed."""

    def settle(
        self,
        record: GameRecord,
        outcome: Outcome,
        accounts: dict[chess.Color, Account],
        then: Callable[[], None],
    ) -> None:
        """Once that is committed, gives a game its end and its players their new ratings."""
        ended = record.copy()
        ended.outcome, ended.ended_at = outcome, self._wall()
        entries = self._score(ended, outcome, accounts) if outcome.status is Status.FINISHED else []

        def apply() -> None:
            record.outcome, record.ended_at, record.sides = outcome, ended.ended_at, ended.sides
            for account, color, _, category, rating, _ in entries:
                del self._uncommitted[account][0]
                if not self._uncommitted[account]:
                    del self._uncommitted[account]
                if rating:
                    account.ratings[category] = rating
                account.note_finished(record, accounts[not color])
            log.info("%s ends: %s %s", record.title, outcome.ending, outcome.result)
            then()

        self._ledger.settle(ended, entries, apply)

    def correct(self, account: Account, category: Category, rating: Rating, games: int) -> bool:
        """Sets a rating that was worked out from so many games, unless there are more by now."""
        if account in self._uncommitted or account.games_finished != games:
            return False
        account.ratings[category] = rating
        self._ledger.remember(account, "ratings")
        return True

    def _score(
        self, ended: GameRecord, outcome: Outcome, accounts: dict[chess.Color, Account]
    ) -> list[HistoryEntry]:
        category, when, entries = ended.terms.category, ended.ended_at or 0, []
        # As they are now, not as at the start: a house bot has finished other games since.
        before = {color: self._latest(account, category) for color, account in accounts.items()}
        for color in (color for color, account in accounts.items() if not account.house):
            before[color] = before[color].with_engine(ended.sides[color].engine)
        for color, account in accounts.items():
            after = None
            if ended.terms.rated:
                after = before[color].after(outcome.score(color), before[not color], when)
                side = ended.sides[color]
                side.rating, side.rating_after = before[color].value, after.value
            number = account.games_finished + len(self._uncommitted[account]) + 1
            opponent_rd = before[not color].rd_at(when)
            entries.append(HistoryEntry(account, color, number, category, after, opponent_rd))
            self._uncommitted[account].append(entries[-1])
        return entries

    def _latest(self, account: Account, category: Category) -> Rating:
        for entry in reversed(self._uncommitted[account]):
            if entry.rating and entry.category is category:
                return entry.rating
        return account.rating(category)
