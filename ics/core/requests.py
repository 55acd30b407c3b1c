"""What a player may ask of the opponent during a game, and what follows if they agree."""

from dataclasses import dataclass

from ics.core.adjournments import Adjournments
from ics.core.events import Fate
from ics.core.game import Game
from ics.core.games import Games
from ics.core.offer import GameRequest, OfferKind
from ics.core.offers import Offers
from ics.core.player import Player
from ics.core.terms import Origin
from ics.errors import Remediable, Remedy, UserError
from ics.rules.outcome import Ending, Outcome
from ics.settings import LimitSettings

AGREED_ENDINGS = {
    OfferKind.DRAW: Ending.AGREED_DRAW,
    OfferKind.ABORT: Ending.AGREED_ABORT,
    OfferKind.ADJOURN: Ending.AGREED_ADJOURNMENT,
}
MOST_ADDED_SECONDS = 3600
FULLEST_CLOCK_MS = 9 * 3600 * 1000  # clients read one digit of hours


@dataclass
class Requests:
    limits: LimitSettings
    offers: Offers
    adjournments: Adjournments
    games: Games

    def ask(self, game: Game, player: Player, kind: OfferKind, plies: int = 0) -> None:
        """Makes a request, or agrees to the same one from the opponent."""
        offers = self.offers
        if kind is OfferKind.ABORT and not (game.both_have_moved or game.terms.binding):
            self.games.end(game, Outcome(Ending.EARLY_ABORT))
            return
        self._check_allowed(game, kind, plies)
        if earlier := next((old for old in game.requests if old.kind is kind), None):
            if earlier.plies != plies:
                offers.close(earlier, Fate.LAPSED, "a new one takes its place")
            elif earlier.sender is player:
                raise UserError(f"You have already asked {earlier.recipient.name} for that.")
            else:
                self.accept(earlier)
                return
        opponent = game.opponent_of(player)
        if not opponent.ready:
            raise UserError(f"{opponent.name} is not connected, and cannot answer.")
        offers.post(GameRequest(next(offers.numbers), player, opponent, game, kind, plies))

    def _check_allowed(self, game: Game, kind: OfferKind, plies: int) -> None:
        played = len(game.record.plies)
        if kind is OfferKind.TAKEBACK:
            if plies < 1:
                raise UserError("Give the number of half moves to take back, from 1.")
            if plies > played:
                moves = f"only {played} half moves" if played else "no moves"
                raise UserError(f"There are {moves} in your game.")
        elif kind is OfferKind.SWITCH and (game.terms.rated or game.terms.binding):
            raise UserError("You can switch sides only in an unrated game outside tournaments.")
        elif kind is OfferKind.ADJOURN:
            self._check_adjournable(game)
        elif kind is OfferKind.UNPAUSE and not game.paused_until:
            raise UserError("The clock is not paused.")
        elif kind is OfferKind.PAUSE and game.terms.binding:
            raise UserError("A game of the pool or of a tournament cannot be paused.")
        elif kind is OfferKind.PAUSE and game.paused_until:
            reason = "The clock is paused already."
            raise Remediable(reason, Remedy.UNPAUSE, '"unpause" asks to go on.')
        elif kind is OfferKind.PAUSE and not game.clock.running:
            raise UserError("The clock is not ticking yet.")

    def _check_adjournable(self, game: Game) -> None:
        limit = self.limits.stored_games
        if game.record.has_guest:
            reason = "A game with a guest cannot be adjourned."
            raise Remediable(reason, Remedy.ABORT, '"abort" ends it unscored.')
        if game.terms.origin is Origin.TOURNAMENT:
            raise UserError("A tournament game cannot be adjourned.")
        for player in game.players.values():
            if not player.house and len(self.adjournments.of(player.name)) >= limit:
                raise UserError(f"{player.name} already has {limit} stored games.")

    def accept(self, request: GameRequest) -> None:
        self.offers.close(request, Fate.ACCEPTED)
        games, game = self.games, request.game
        if request.kind in AGREED_ENDINGS:
            games.end(game, Outcome(AGREED_ENDINGS[request.kind]))
            return
        if request.kind in (OfferKind.PAUSE, OfferKind.UNPAUSE):
            games.set_paused(game, paused=request.kind is OfferKind.PAUSE)
            return
        self.offers.lapse_all(game)
        if request.kind is OfferKind.TAKEBACK:
            game.take_back(request.plies)
        else:
            game.switch_sides()
        games.changed(game)

    def give_time(self, game: Game, player: Player, seconds: int) -> None:
        """Adds to the opponent's clock."""
        opponent, color = game.opponent_of(player), not game.color_of(player)
        if not game.terms.timed:
            raise UserError("This game has no clock.")
        if not 1 <= seconds <= MOST_ADDED_SECONDS:
            raise UserError(f"You can give from 1 to {MOST_ADDED_SECONDS} seconds.")
        if opponent.house and game.terms.rated:
            raise UserError(f"{opponent.name} declines added time in a rated game.")
        if game.clock.banked[color] + seconds * 1000 > FULLEST_CLOCK_MS:
            raise UserError("A clock can be filled to 9 hours at most.")
        game.add_time(color, seconds * 1000)
        self.games.tell_table(game, f"{player.name} gives {opponent.name} {seconds} seconds.")
        self.games.changed(game, turn_begins=False)
