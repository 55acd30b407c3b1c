"""The book of open offers, whatever they propose."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

from ics.core.events import Fate, OfferGone, OfferMade
from ics.core.offer import Challenge, Offer, Request
from ics.core.player import Player
from ics.errors import UserError

if TYPE_CHECKING:
    from ics.core.hall import Hall


class Offers:
    def __init__(self, hall: Hall) -> None:
        self.hall = hall
        # Never reused, so that a late `accept 7` cannot take a different offer.
        self.numbers = itertools.count(1)

    def post(self, offer: Offer) -> None:
        if isinstance(offer, Request):
            offer.game.requests.append(offer)
        for player in (offer.sender, offer.recipient):
            player.offers.append(offer)
            self.hall.send(player, OfferMade(offer, received=player is offer.recipient))

    def close(self, offer: Offer, fate: Fate, reason: str = "") -> None:
        if isinstance(offer, Request):
            offer.game.requests.remove(offer)
        for player in (offer.sender, offer.recipient):
            player.offers.remove(offer)
            self.hall.send(player, OfferGone(offer, player is offer.recipient, fate, reason))

    def drop_all(self, player: Player, reason: str) -> None:
        for offer in list(player.offers):
            self.close(offer, Fate.LAPSED, reason)

    def accept(self, offer: Offer) -> None:
        """Carries the offer out. One that can no longer be met lapses, with the reason."""
        hall = self.hall
        try:
            if isinstance(offer, Challenge):
                hall.challenges.check_still_possible(offer)
        except UserError as error:
            self.close(offer, Fate.LAPSED, str(error).rstrip("."))
            return
        self.close(offer, Fate.ACCEPTED)
        if isinstance(offer, Challenge):
            hall.challenges.carry_out(offer)
        else:
            hall.requests.carry_out(offer)
