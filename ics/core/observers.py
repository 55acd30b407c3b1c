"""Who watches which table, and who follows whom from game to game."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from ics.core.delivery import EventQueue
from ics.core.events import BoardShown, Notice, ObservationEnded, ObservationStarted, Role
from ics.core.game import Game
from ics.core.player import Player
from ics.core.tables import Table
from ics.errors import UserError
from ics.rules.variants import VARIANTS
from ics.settings import LimitSettings

TYPE_LETTERS = {*"lbsu", *(each.fics_letter for each in VARIANTS.values() if each.fics_letter)}


@dataclass
class Observers:
    limits: LimitSettings
    events: EventQueue

    def __post_init__(self) -> None:
        self._followers: defaultdict[str, set[Player]] = defaultdict(set)
        """By a player's name; or, for the strongest games, by a slash and their type letters."""
        self._by_type: dict[str, set[Game]] = {letter: set() for letter in TYPE_LETTERS}
        self._featured: dict[str, Game | None] = {}
        """The game that the followers of each set of types were last brought to."""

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
        player.check_can_follow(table.terms)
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
        if isinstance(table, Game):
            self._by_type[table.terms.type_letter].discard(table)
            self._feature([types for types, game in self._featured.items() if game is table])

    def follow(self, player: Player, name: str | None) -> None:
        if player.following:
            self._followers[player.following].remove(player)
            if not self._followers[player.following]:
                del self._followers[player.following]
                self._featured.pop(player.following, None)
        player.following = name
        if name:
            self._followers[name].add(player)

    def follow_strongest(self, player: Player, letters: str) -> None:
        """Among the games with those type letters; without any, among all."""
        known = TYPE_LETTERS.intersection(letters or TYPE_LETTERS)
        if not known:
            raise UserError('No game of that type is played here. "help games" lists the types.')
        self.follow(player, types := "/" + "".join(sorted(known)))
        if game := self._featured.get(types):
            self.bring([player], game)
        else:
            self._feature([types])

    def _feature(self, wanted: list[str]) -> None:
        letters, strength = (
            {letter for types in wanted for letter in types[1:]},
            attrgetter("strength"),
        )
        best = {
            letter: max(self._by_type[letter], key=strength, default=None) for letter in letters
        }
        for types in wanted:
            choices = [game for letter in types[1:] if (game := best[letter])]
            self._featured[types] = game = max(choices, key=strength, default=None)
            if game:
                self.bring(self._followers[types], game)

    def bring_followers(self, game: Game) -> None:
        """To a game that has just begun."""
        self._by_type[letter := game.terms.type_letter].add(game)
        self._feature([t for t, shown in self._featured.items() if letter in t and not shown])
        for followed in game.players.values():
            if followers := self._followers.get(followed.name):
                self.bring(followers, game)

    def bring(self, followers: Iterable[Player], game: Game) -> None:
        """Seats them all with one event, since they may be thousands."""
        if game.settling:
            return
        limit = self.limits.observed_games
        idle = [player for player in set(followers) - game.observers if not player.games]
        if not game.terms.known_to_fics_clients:
            idle = [player for player in idle if player.can_follow(game.terms)]
        coming = [player for player in idle if len(player.observing) < limit]
        game.observers.update(coming)
        for player in coming:
            player.observing.append(game)
        board = BoardShown(game.view(), Role.OBSERVER)
        self.events.broadcast(coming, ObservationStarted(game.record, board))
        self.events.broadcast(set(idle) - game.observers, Notice(_too_many(limit)))


def _too_many(limit: int) -> str:
    return f"You can observe {limit} games at once."
