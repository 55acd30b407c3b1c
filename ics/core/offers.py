"""The book of open offers, whatever they propose."""

import itertools
from dataclasses import dataclass

from ics.core.delivery import EventQueue
from ics.core.events import Fate, OfferGone, OfferMade
from ics.core.game import Game
from ics.core.offer import GameRequest, Offer, OfferKind
from ics.core.player import Player
from ics.core.terms import Terms
from ics.errors import Remediable, Remedy, UserError
from ics.rules.variants import list_variants


@dataclass
class Offers:
    events: EventQueue

    def __post_init__(self) -> None:
        # Never reused, so that a late `accept 7` cannot take a different offer.
        self.numbers = itertools.count(1)

    def post(self, offer: Offer) -> None:
        if isinstance(offer, GameRequest):
            offer.game.requests.append(offer)
        for player in (offer.sender, offer.recipient):
            player.offers.append(offer)
            self.events.send(player, OfferMade(offer, received=player is offer.recipient))

    def close(self, offer: Offer, fate: Fate, reason: str = "") -> None:
        if isinstance(offer, GameRequest):
            offer.game.requests.remove(offer)
        for player in (offer.sender, offer.recipient):
            player.offers.remove(offer)
            self.events.send(player, OfferGone(offer, player is offer.recipient, fate, reason))

    def drop_all(self, player: Player, reason: str) -> None:
        for offer in list(player.offers):
            self.close(offer, Fate.LAPSED, reason)

    def lapse_after_move(self, game: Game, mover: Player) -> None:
        """To move is to decline. One's own request stands, unless it counted the moves."""
        for request in list(game.requests):
            if request.recipient is mover:
                self.close(request, Fate.DECLINED)
            elif request.kind is OfferKind.TAKEBACK:
                self.close(request, Fate.WITHDRAWN)

    def lapse_all(self, game: Game) -> None:
        for request in list(game.requests):
            self.close(request, Fate.LAPSED)


def check_willing(player: Player, opponent: Player, terms: Terms) -> None:
    """Refuses, in words for `player`, a game that the two cannot or will not play."""
    if player is opponent:
        instead = '"examine" gives you a board of your own.'
        raise Remediable("You can't match yourself.", Remedy.ANALYSE, instead)
    if not player.free:
        raise UserError("You are playing a game.")
    if opponent.censors(player):
        raise UserError(f"{opponent.name} is censoring you.")
    if player.name in opponent.account.lists.noplay:
        raise UserError(f"You are on {opponent.name}'s noplay list.")
    if player.censors(opponent) or opponent.name in player.account.lists.noplay:
        raise UserError(f"{opponent.name} is on your censor or noplay list.")
    if not opponent.free:
        raise UserError(f"{opponent.name} is playing a game.")
    if player.called or opponent.called:
        who = "You are" if player.called else f"{opponent.name} is"
        raise UserError(f"{who} about to play a tournament game.")
    player.check_can_follow(terms)
    check_plays(opponent, terms)


def check_plays(player: Player, terms: Terms) -> None:
    variant = terms.variant
    if player.variants and variant.plain not in player.variants:
        plays = list_variants(each.name for each in player.variants)
        reason = f"{player.name} plays only {plays}."
        raise Remediable(reason, Remedy.READ_OF_THE_BOTS, 'See "help bots".')
    if player.variants and variant.house_rules.of_the_moves and not player.bach:
        raise UserError(f"{player.name} does not know {variant.house_rules.of_the_moves[0]}.")
    if not player.can_follow(terms):
        raise UserError(f"{player.name}'s client cannot follow {terms.kind_of_game}.")
