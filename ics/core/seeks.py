"""Open invitations to a game."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ics.core.delivery import EventQueue
from ics.core.events import SeekPosted, SeeksRemoved
from ics.core.offer import Seek
from ics.core.offers import check_willing
from ics.core.player import Player
from ics.core.presence import Presence
from ics.core.terms import Terms
from ics.errors import UserError
from ics.settings import LimitSettings

MOST_COMPARED = 500  # a new seek is matched against so many on its terms, the oldest


@dataclass
class Seeks:
    """A house bot's seeks stay up when they are taken, since it can play any number of games."""

    limits: LimitSettings
    events: EventQueue
    presence: Presence

    def __post_init__(self) -> None:
        self.numbers = itertools.count(1)
        self._open: dict[int, Seek] = {}
        self._by_terms: dict[Terms, dict[int, Seek]] = {}

    def __iter__(self) -> Iterator[Seek]:
        return iter(self._open.values())

    def get(self, number: int) -> Seek:
        if number not in self._open:
            raise UserError('That seek is not available. "sought" lists those that are.')
        return self._open[number]

    def counterpart(self, seek: Seek) -> Seek | None:
        """Another person's seek of the same game."""
        alike = itertools.islice(self._by_terms.get(seek.terms, {}).values(), MOST_COMPARED)
        return next((other for other in alike if _pair_up(seek, other)), None)

    def post(self, seek: Seek) -> None:
        seeker, limit = seek.seeker, self.limits.seeks
        if len(seeker.seeks) >= limit and not seeker.house:
            raise UserError(f"You can only have {limit} active seeks.")
        if not seeker.house:
            self.events.check_room()
        self.add(seek)
        loud, quiet = SeekPosted(seek, advertise=True), SeekPosted(seek)

        def advertisement(player: Player) -> SeekPosted:
            wanted = player.account.preferences.seek and not seeker.house
            return loud if wanted and suits(seek, player) else quiet

        self.events.broadcast(
            [player for player in self.presence if player is not seeker], advertisement
        )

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
            told = [player for player in self.presence if player is not untold]
            self.events.broadcast(told, SeeksRemoved([seek.number for seek in removed]))


def terms_for(seek: Seek, player: Player) -> Terms:
    """The game that `player` would get by taking the seek, or the reason why they cannot."""
    check_willing(player, seek.seeker, seek.terms.variant)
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
