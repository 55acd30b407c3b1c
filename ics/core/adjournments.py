"""Games that have stopped and may go on: adjourned on purpose, or interrupted by the server."""

from collections.abc import Callable
from dataclasses import dataclass

import chess

from ics.core.account import Account
from ics.core.delivery import EventQueue
from ics.core.events import GameEnded, Topic
from ics.core.player import Player
from ics.core.presence import Presence
from ics.core.record import GameRecord
from ics.core.results import Results
from ics.errors import UserError
from ics.rules.outcome import Outcome, Status
from ics.rules.position import CHECKPOINT_PLIES, GamePosition


@dataclass
class Adjournments:
    events: EventQueue
    presence: Presence
    results: Results

    def __post_init__(self) -> None:
        self._by_player: dict[str, dict[int, GameRecord]] = {}
        self._interrupted: dict[str, dict[int, GameRecord]] = {}
        self._positions: dict[GameRecord, GamePosition] = {}
        """Of the games that would take too long to replay when they are wanted."""

    def __contains__(self, record: GameRecord) -> bool:
        return record.id in self._by_player.get(record.white.name, ())

    def of(self, name: str) -> list[GameRecord]:
        """A player's stored games, oldest first."""
        return _oldest_first(self._by_player.get(name, {}))

    def get(self, record: GameRecord) -> GameRecord | None:
        """The stored game of which that may be only a copy."""
        return self._by_player.get(record.white.name, {}).get(record.id)

    def all(self) -> set[GameRecord]:
        return {record for records in self._by_player.values() for record in records.values()}

    def between(self, name: str, opponent: str) -> GameRecord | None:
        # A house bot's stored games have no limit, so the shorter list is searched.
        name, opponent = sorted((name, opponent), key=lambda n: len(self._by_player.get(n, ())))
        return next((r for r in self.of(name) if r.opponent_of(name).name == opponent), None)

    def position_of(self, record: GameRecord) -> GamePosition:
        return self._positions.get(record) or record.replay()

    def add(self, record: GameRecord, position: GamePosition | None = None) -> None:
        if len(record.plies) > CHECKPOINT_PLIES:
            self._positions[record] = position or record.replay()
        for index in self._indexes_of(record):
            for side in record.sides.values():
                index.setdefault(side.name, {})[record.id] = record

    def remove(self, record: GameRecord) -> None:
        if record not in self:
            raise UserError("That game is no longer stored.")
        self._positions.pop(record, None)
        for index in self._indexes_of(record):
            for side in record.sides.values():
                del index[side.name][record.id]
                if not index[side.name]:
                    del index[side.name]

    def _indexes_of(self, record: GameRecord) -> list[dict[str, dict[int, GameRecord]]]:
        return [self._by_player] + [self._interrupted] * (record.status is Status.INTERRUPTED)

    def interrupted(self, name: str) -> list[GameRecord]:
        return _oldest_first(self._interrupted.get(name, {}))

    def decide(
        self,
        record: GameRecord,
        outcome: Outcome,
        accounts: dict[chess.Color, Account],
        then: Callable[[], None],
    ) -> None:
        """Ends a stored game without its being resumed."""
        self.remove(record)

        def announce() -> None:
            game = f"Your stored game {record.white.name} vs. {record.black.name}"
            end = "is aborted" if outcome.status is Status.ABORTED else f"ends {outcome.result}"
            for side in record.sides.values():
                if player := self.presence.get(side.name):
                    self.events.notify(player, f"{game} {end}.")
            # It was at no table, so it has no number that a player's client could know.
            keepers = (
                r for r in self.events.audience[Topic.GAME_ENDS] if not isinstance(r, Player)
            )
            self.events.broadcast(keepers, GameEnded(0, record, outcome))
            then()

        self.results.settle(record, outcome, accounts, announce)


def _oldest_first(records: dict[int, GameRecord]) -> list[GameRecord]:
    return [records[game_id] for game_id in sorted(records)]
