"""Who watches which table, and who follows whom from game to game."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ics.core.delivery import EventQueue
from ics.core.events import BoardShown, Notice, ObservationEnded, ObservationStarted, Role
from ics.core.game import Game
from ics.core.player import Player
from ics.core.tables import Table
from ics.errors import UserError
from ics.settings import LimitSettings


@dataclass
class Observers:
    limits: LimitSettings
    events: EventQueue

    def __post_init__(self) -> None:
        self._followers: defaultdict[str, set[Player]] = defaultdict(set)

    def start(self, player: Player, table: Table) -> ObservationStarted:
        limit = self.limits.observed_games
        if table in player.games or table is player.examining:
            raise UserError("You cannot observe a game that is your own.")
        if table in player.observing:
            raise UserError(f"You are already observing game {table.number}.")
        if isinstance(table, Game) and table.settling:
            raise UserError(f"Game {table.number} has just ended.")
        if len(player.observing) >= limit:
            raise UserError(_too_many(limit))
        player.check_can_follow(table.terms.variant)
        table.observers.add(player)
        player.observing.append(table)
        return ObservationStarted(table.record, BoardShown(table.view(), table.role_of(player)))

    def stop(self, player: Player, table: Table) -> ObservationEnded:
        table.observers.remove(player)
        player.observing.remove(table)
        return ObservationEnded(table.number)

    def stop_all(self, player: Player) -> None:
        for table in list(player.observing):
            self.events.send(player, self.stop(player, table))

    def dismiss(self, table: Table) -> None:
        """Sends the observers away from a table that is closing."""
        ended = ObservationEnded(table.number, abandoned=not isinstance(table, Game))
        self.events.broadcast(table.observers, ended)
        for player in table.observers:
            player.observing.remove(table)
        table.observers.clear()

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
            if followers := self._followers.get(followed.name):
                self.bring(followers, game)

    def bring(self, followers: Iterable[Player], game: Game) -> None:
        """Seats them all with one event, since they may be thousands."""
        if game.settling:
            return
        limit = self.limits.observed_games
        idle = [player for player in set(followers) - game.observers if not player.games]
        if not game.terms.variant.known_to_fics_clients:
            idle = [player for player in idle if player.can_follow(game.terms.variant)]
        coming = [player for player in idle if len(player.observing) < limit]
        game.observers.update(coming)
        for player in coming:
            player.observing.append(game)
        board = BoardShown(game.view(), Role.OBSERVER)
        self.events.broadcast(coming, ObservationStarted(game.record, board))
        self.events.broadcast(set(idle) - game.observers, Notice(_too_many(limit)))


def _too_many(limit: int) -> str:
    return f"You can observe {limit} games at once."
