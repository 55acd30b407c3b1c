"""Games that have stopped and may go on: adjourned on purpose, or interrupted by the server."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import chess

from ics.core.account import Account
from ics.core.events import GameEnded
from ics.core.outcome import Outcome, Status
from ics.core.player import Player
from ics.core.position import CHECKPOINT_PLIES, Position
from ics.core.record import GameRecord
from ics.core.topics import Topic
from ics.errors import UserError

if TYPE_CHECKING:
    from ics.core.hall import Hall


class Adjournments:
    def __init__(self, hall: Hall) -> None:
        self.hall = hall
        self._by_player: dict[str, dict[int, GameRecord]] = {}
        self._interrupted: dict[str, dict[int, GameRecord]] = {}
        self._positions: dict[GameRecord, Position] = {}
        """Of the games that would take too long to replay when they are wanted."""

    def __contains__(self, record: GameRecord) -> bool:
        return record.id in self._by_player.get(record.white.name, ())

    def of(self, name: str) -> list[GameRecord]:
        """A player's stored games, oldest first."""
        return _oldest_first(self._by_player.get(name, {}))

    def all(self) -> set[GameRecord]:
        return {record for records in self._by_player.values() for record in records.values()}

    def between(self, name: str, opponent: str) -> GameRecord | None:
        # A house bot's stored games have no limit, so the shorter list is searched.
        name, opponent = sorted((name, opponent), key=lambda n: len(self._by_player.get(n, ())))
        return next((r for r in self.of(name) if r.opponent_of(name).name == opponent), None)

    def position_of(self, record: GameRecord) -> Position:
        return self._positions.get(record) or record.replay()

    def add(self, record: GameRecord, position: Position | None = None) -> None:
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

    def resume_interrupted(self, player: Player) -> None:
        """Takes up the interrupted games for which both players are now back and free."""
        for record in _oldest_first(self._interrupted.get(player.name, {})):
            opponent = self.hall.presence.get(record.opponent_of(player.name).name)
            if (
                not self.hall.closed
                and opponent
                and all(each.ready and each.free for each in (player, opponent))
            ):
                self.hall.games.resume(record, player, opponent)

    def decide(
        self,
        record: GameRecord,
        outcome: Outcome,
        accounts: dict[chess.Color, Account],
        then: Callable[[], None],
    ) -> None:
        """Ends a stored game without its being resumed."""
        hall = self.hall
        self.remove(record)

        def announce() -> None:
            game = f"Your stored game {record.white.name} vs. {record.black.name}"
            end = "is aborted" if outcome.status is Status.ABORTED else f"ends {outcome.result}"
            for side in record.sides.values():
                if player := hall.presence.get(side.name):
                    hall.notify(player, f"{game} {end}.")
            # It was at no table, so it has no number that a player's client could know.
            keepers = (r for r in hall.audience[Topic.GAME_ENDS] if not isinstance(r, Player))
            hall.broadcast(keepers, GameEnded(0, record, outcome))
            then()

        hall.results.settle(record, outcome, accounts, announce)


def _oldest_first(records: dict[int, GameRecord]) -> list[GameRecord]:
    return [records[game_id] for game_id in sorted(records)]
