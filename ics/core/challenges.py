"""One player's proposal of a game to another."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import chess

from ics.core.events import Fate
from ics.core.offer import Challenge
from ics.core.player import Player
from ics.core.record import GameRecord
from ics.core.terms import Terms
from ics.core.variants import Variant
from ics.errors import UserError

if TYPE_CHECKING:
    from ics.core.hall import Hall

MOST_OFFERS = 100  # since a game's start must close them all


class Challenges:
    def __init__(self, hall: Hall) -> None:
        self.hall = hall

    def issue(
        self,
        sender: Player,
        recipient: Player,
        terms: Terms,
        color: chess.Color | None = None,
        *,
        resumes: GameRecord | None = None,
        invited: bool = False,
    ) -> None:
        """Makes a challenge, in place of any between the two. One that mirrors it accepts it.

        `invited` says that the recipient asked for challenges with a seek, and so is open to this.
        """
        offers, limit = self.hall.offers, self.hall.settings.limits.challenges
        check_willing(sender, recipient)
        check_plays(recipient, terms.variant)
        self.hall.games.check_room(terms, recipient)
        challenge = Challenge(next(offers.numbers), sender, recipient, terms, color, resumes)
        mine = [offer for offer in sender.offers if isinstance(offer, Challenge)]
        earlier = next((old for old in mine if recipient in (old.sender, old.recipient)), None)
        answering = earlier is not None and earlier.sender is recipient
        if earlier and answering and _mirrors(challenge, earlier):
            offers.accept(earlier)
            return
        if not (recipient.account.preferences.open or invited or answering):
            raise UserError(f"{recipient.name} is not open to match requests.")
        if sum(old.sender is sender and old is not earlier for old in mine) >= limit:
            raise UserError(f'You can have {limit} challenges open. "withdraw" takes one back.')
        if len(recipient.offers) >= MOST_OFFERS and not earlier:
            raise UserError(f"{recipient.name} already has {MOST_OFFERS} offers waiting.")
        if earlier:
            offers.close(earlier, Fate.LAPSED, "a new one takes its place")
        offers.post(challenge)

    def check_still_possible(self, challenge: Challenge) -> None:
        check_willing(challenge.sender, challenge.recipient)
        self.hall.games.check_room(challenge.terms, challenge.recipient)
        if challenge.resumes and challenge.resumes not in self.hall.adjournments:
            raise UserError("That game is no longer stored.")

    def carry_out(self, challenge: Challenge) -> None:
        games, sender, recipient = self.hall.games, challenge.sender, challenge.recipient
        if challenge.resumes:
            games.resume(challenge.resumes, sender, recipient)
        else:
            terms = replace(challenge.terms, colors_picked=challenge.color is not None)
            games.start_between(sender, recipient, terms, challenge.color)


def check_willing(player: Player, opponent: Player) -> None:
    """Refuses, in words for `player`, a game that the two cannot or will not play."""
    if player is opponent:
        raise UserError('You can\'t play yourself. "examine" gives you a board of your own.')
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


def check_plays(player: Player, variant: Variant) -> None:
    if player.variants and variant not in player.variants:
        plays = ", ".join(each.name for each in player.variants)
        raise UserError(f'{player.name} plays only {plays}. See "help bots".')


def _mirrors(new: Challenge, old: Challenge) -> bool:
    colors_fit = new.color is None or (old.color is not None and new.color != old.color)
    return colors_fit and (new.terms, new.resumes) == (old.terms, old.resumes)
