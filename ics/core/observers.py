"""Who watches which table, and who follows whom from game to game."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from ics.core.events import BoardShown, ObservationEnded, ObservationStarted
from ics.core.game import Game
from ics.core.player import Player
from ics.core.tables import Table
from ics.errors import UserError

if TYPE_CHECKING:
    from ics.core.hall import Hall


class Observers:
    def __init__(self, hall: Hall) -> None:
        self.hall = hall
        self._followers: defaultdict[str, set[Player]] = defaultdict(set)

    def start(self, player: Player, table: Table) -> ObservationStarted:
        limit = self.hall.settings.limits.observed_games
        if table in player.games or table is player.examining:
            raise UserError("You cannot observe a game that is your own.")
        if table in player.observing:
            raise UserError(f"You are already observing game {table.number}.")
        if isinstance(table, Game) and table.settling:
            raise UserError(f"Game {table.number} has just ended.")
        if len(player.observing) >= limit:
            raise UserError(f"You can observe {limit} games at once.")
        table.observers.add(player)
        player.observing.append(table)
        return ObservationStarted(table.record, BoardShown(table.view(), table.role_of(player)))

    def stop(self, player: Player, table: Table) -> ObservationEnded:
        table.observers.remove(player)
        player.observing.remove(table)
        return ObservationEnded(table.number)

    def stop_all(self, player: Player) -> None:
        for table in list(player.observing):
            self.hall.send(player, self.stop(player, table))

    def dismiss(self, table: Table) -> None:
        """Sends the observers away from a table that is closing."""
        ended = ObservationEnded(table.number, abandoned=not isinstance(table, Game))
        self.hall.broadcast(table.observers, ended)
        for player in list(table.observers):
            self.stop(player, table)

    def follow(self, player: Player, name: str | None) -> None:
        if player.following:
            self._followers[player.following].remove(player)
            if not self._followers[player.following]:
                del self._followers[player.following]
        player.following = name
        if name:
            self._followers[name].add(player)

    def bring_followers(self, game: Game) -> None:
        for followed in game.players.values():
            for follower in self._followers.get(followed.name, ()):
                self.bring(follower, game)

    def bring(self, follower: Player, game: Game) -> None:
        if follower.games or game in follower.observing:
            return
        try:
            self.hall.send(follower, self.start(follower, game))
        except UserError as refusal:
            self.hall.notify(follower, str(refusal))
