"""Open invitations to a game."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import chess

from ics.core.challenges import check_willing
from ics.core.events import SeekPosted, SeeksRemoved
from ics.core.offer import Seek
from ics.core.player import Player
from ics.core.terms import Terms
from ics.errors import UserError

if TYPE_CHECKING:
    from ics.core.hall import Hall

MOST_COMPARED = 500  # a new seek is matched against so many on its terms, the oldest


class Seeks:
    """A house bot's seeks stay up when they are taken, since it can play any number of games."""

    def __init__(self, hall: Hall) -> None:
        self.hall = hall
        self.numbers = itertools.count(1)
        self._open: dict[int, Seek] = {}
        self._by_terms: dict[Terms, dict[int, Seek]] = {}

    def __iter__(self) -> Iterator[Seek]:
        return iter(self._open.values())

    def get(self, number: int) -> Seek:
        if number not in self._open:
            raise UserError('That seek is not available. "sought" lists those that are.')
        return self._open[number]

    def post(self, seek: Seek) -> bool:
        """Posts a seek; or, if another person is seeking the same game, starts that instead."""
        hall, seeker, limit = self.hall, seek.seeker, self.hall.settings.limits.seeks
        if not seeker.free:
            raise UserError("You are playing a game.")
        alike = itertools.islice(self._by_terms.get(seek.terms, {}).values(), MOST_COMPARED)
        if other := next((other for other in alike if _pair_up(seek, other)), None):
            self._start(other, seeker, other.terms, seek.color)
            return False
        if len(seeker.seeks) >= limit and not seeker.house:
            raise UserError(f"You can only have {limit} active seeks.")
        if not seeker.house:
            hall.events.check_room()
        self.add(seek)
        loud, quiet = SeekPosted(seek, advertise=True), SeekPosted(seek)

        def advertisement(player: Player) -> SeekPosted:
            wanted = player.account.preferences.seek and not seeker.house
            return loud if wanted and suits(seek, player) else quiet

        hall.broadcast([player for player in hall.presence if player is not seeker], advertisement)
        return True

    def add(self, seek: Seek) -> None:
        self._open[seek.number] = seek
        self._by_terms.setdefault(seek.terms, {})[seek.number] = seek
        seek.seeker.seeks.append(seek)

    def remove(self, seeks: Iterable[Seek], *, tell_seeker: bool = True) -> None:
        removed = list(seeks)
        for seek in removed:
            del self._open[seek.number], self._by_terms[seek.terms][seek.number]
            if not self._by_terms[seek.terms]:
                del self._by_terms[seek.terms]
            seek.seeker.seeks.remove(seek)
        if removed:
            untold = None if tell_seeker else removed[0].seeker
            told = [player for player in self.hall.presence if player is not untold]
            self.hall.broadcast(told, SeeksRemoved([seek.number for seek in removed]))

    def take(self, seek: Seek, player: Player) -> None:
        terms = terms_for(seek, player)
        if seek.manual:
            color = None if seek.color is None else not seek.color
            self.hall.challenges.issue(player, seek.seeker, terms, color, invited=True)
        else:
            self._start(seek, player, terms, None)

    def _start(self, seek: Seek, player: Player, terms: Terms, color: chess.Color | None) -> None:
        self.hall.games.check_room(terms, seek.seeker)
        if seek.color is not None:
            color = not seek.color
        terms = replace(terms, colors_picked=color is not None)
        self.hall.games.start_between(player, seek.seeker, terms, color)


def terms_for(seek: Seek, player: Player) -> Terms:
    """The game that `player` would get by taking the seek, or the reason why they cannot."""
    check_willing(player, seek.seeker)
    rating = player.account.rating(seek.terms.category).points
    if not seek.lowest <= rating <= seek.highest:
        raise UserError(
            f"That seek is for ratings {seek.lowest}-{seek.highest}, and yours counts as {rating}."
        )
    if seek.terms.rated and player.account.guest:
        if not seek.seeker.house:
            raise UserError("That seek is for a rated game, which a guest cannot play.")
        return replace(seek.terms, rated=False)
    return seek.terms


def suits(seek: Seek, player: Player) -> bool:
    try:
        terms_for(seek, player)
    except UserError:
        return False
    return True


def _pair_up(new: Seek, old: Seek) -> bool:
    # Not with a house bot, or two people seeking the same game would never meet.
    return (
        not (new.manual or old.manual or new.seeker.house or old.seeker.house)
        and (new.color is None or new.color != old.color)
        and suits(old, new.seeker)
        and suits(new, old.seeker)
    )
