"""Games that have stopped and may go on: adjourned on purpose, or interrupted by the server."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

import chess

from ics.core.account import Account
from ics.core.events import GameEnded
from ics.core.outcome import Outcome, Status
from ics.core.player import Player
from ics.core.record import GameRecord
from ics.core.topics import Topic
from ics.errors import UserError

if TYPE_CHECKING:
    from ics.core.hall import Hall


class Adjournments:
    def __init__(self, hall: Hall) -> None:
        self.hall = hall
        self._by_player: defaultdict[str, list[GameRecord]] = defaultdict(list)

    def of(self, name: str) -> list[GameRecord]:
        """A player's stored games, oldest first."""
        return sorted(self._by_player.get(name, ()), key=lambda record: record.id)

    def all(self) -> set[GameRecord]:
        return {record for records in self._by_player.values() for record in records}

    def between(self, name: str, opponent: str) -> GameRecord | None:
        return next((r for r in self.of(name) if r.opponent_of(name).name == opponent), None)

    def add(self, record: GameRecord) -> None:
        for side in record.sides.values():
            self._by_player[side.name].append(record)

    def remove(self, record: GameRecord) -> None:
        if record not in self._by_player[record.white.name]:
            raise UserError("That game is no longer stored.")
        for side in record.sides.values():
            self._by_player[side.name].remove(record)

    def resume_interrupted(self, player: Player) -> None:
        """Takes up the interrupted games for which both players are now back and free."""
        for record in self.of(player.name):
            opponent = self.hall.presence.get(record.opponent_of(player.name).name)
            if (
                record.status is Status.INTERRUPTED
                and not self.hall.closed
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

        hall.games.settle(record, outcome, accounts, announce)
