"""How two players come to a game: by a challenge, or by a seek."""

from dataclasses import dataclass, replace

import chess

from ics.core.adjournments import Adjournments
from ics.core.events import Fate
from ics.core.formula import OutsideFormula, fits
from ics.core.games import Games
from ics.core.offer import Challenge, Seek
from ics.core.offers import Offers, check_willing
from ics.core.player import Player
from ics.core.record import GameRecord
from ics.core.seeks import Seeks, terms_for
from ics.core.terms import Terms
from ics.errors import Remediable, Remedy, UserError
from ics.settings import LimitSettings

MOST_OFFERS = 100  # since a game's start must close them all


@dataclass
class Challenges:
    limits: LimitSettings
    offers: Offers
    seeks: Seeks
    adjournments: Adjournments
    games: Games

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
        offers, limit = self.offers, self.limits.challenges
        check_willing(sender, recipient, terms)
        self.games.check_room(terms, recipient)
        challenge = Challenge(next(offers.numbers), sender, recipient, terms, color, resumes)
        mine = [offer for offer in sender.offers if isinstance(offer, Challenge)]
        earlier = next((old for old in mine if recipient in (old.sender, old.recipient)), None)
        answering = earlier is not None and earlier.sender is recipient
        if earlier and answering and _mirrors(challenge, earlier):
            self.accept(earlier)
            return
        if not (recipient.account.preferences.open or invited or answering):
            raise UserError(f"{recipient.name} is not open to match requests.")
        if not (invited or resumes or fits(recipient.account, sender, terms, color)):
            notice = f"Your formula has declined a challenge from {sender.name}."
            offers.events.notify(recipient, notice)
            raise OutsideFormula(recipient.account)
        if sum(old.sender is sender and old is not earlier for old in mine) >= limit:
            reason = f"You can have {limit} challenges open."
            raise Remediable(reason, Remedy.WITHDRAW, '"withdraw" takes one back.')
        if len(recipient.offers) >= MOST_OFFERS and not earlier:
            raise UserError(f"{recipient.name} already has {MOST_OFFERS} offers waiting.")
        if earlier:
            offers.close(earlier, Fate.LAPSED, "a new one takes its place")
        offers.post(challenge)

    def accept(self, challenge: Challenge) -> None:
        """Starts the game. A challenge that can no longer be met lapses, with the reason."""
        games, sender, recipient = self.games, challenge.sender, challenge.recipient
        try:
            check_willing(sender, recipient, challenge.terms)
            games.check_room(challenge.terms, recipient)
            if challenge.resumes and challenge.resumes not in self.adjournments:
                raise UserError("That game is no longer stored.")
        except UserError as error:
            self.offers.close(challenge, Fate.LAPSED, str(error).rstrip("."))
            return
        self.offers.close(challenge, Fate.ACCEPTED)
        if challenge.resumes:
            games.resume(challenge.resumes, sender, recipient)
        else:
            terms = replace(challenge.terms, colors_picked=challenge.color is not None)
            games.start_between(sender, recipient, terms, challenge.color, challenge.game_id)

    def game_id(self, challenge: Challenge) -> int:
        """The id that the game will have if the challenge is accepted."""
        if challenge.game_id is None:
            resumes = challenge.resumes
            challenge.game_id = resumes.id if resumes else self.games.reserve_id()
        return challenge.game_id

    def seek(self, seek: Seek) -> bool:
        """Posts a seek; or, if another person is seeking the same game, starts that instead."""
        if not seek.seeker.free:
            raise UserError("You are playing a game.")
        seek.seeker.check_can_follow(seek.terms)
        if other := self.seeks.counterpart(seek):
            self._start(other, seek.seeker, other.terms, seek.color)
        else:
            self.seeks.post(seek)
        return other is None

    def take(self, seek: Seek, player: Player) -> None:
        terms = terms_for(seek, player)
        if seek.manual:
            color = None if seek.color is None else not seek.color
            self.issue(player, seek.seeker, terms, color, invited=True)
        else:
            self._start(seek, player, terms, None)

    def _start(self, seek: Seek, player: Player, terms: Terms, color: chess.Color | None) -> None:
        self.games.check_room(terms, seek.seeker)
        if seek.color is not None:
            color = not seek.color
        terms = replace(terms, colors_picked=color is not None)
        self.games.start_between(player, seek.seeker, terms, color)


def _mirrors(new: Challenge, old: Challenge) -> bool:
    colors_fit = new.color is None or (old.color is not None and new.color != old.color)
    terms = new.terms if new.resumes else new.terms.with_clocks_swapped()
    return colors_fit and (terms, new.resumes) == (old.terms, old.resumes)
