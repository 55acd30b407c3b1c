"""Open invitations to a game."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import chess

from ics.core.delivery import EventQueue
from ics.core.events import SeekPosted, SeeksRemoved
from ics.core.formula import OutsideFormula, fits
from ics.core.offer import Seek
from ics.core.offers import check_willing
from ics.core.player import Player
from ics.core.presence import Presence
from ics.core.terms import Terms
from ics.errors import UserError
from ics.settings import LimitSettings

MOST_COMPARED = 500  # a new seek is matched against so many on its terms, the oldest
MOST_SCREENED = 30  # of those that it could meet, by the formulas
FORMULA_WEIGHT = 10  # the deliveries that could be made while the longest formulas are applied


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
            raise UserError("That seek is not available.")  # android-chess knows it only bare
        return self._open[number]

    def counterpart(self, seek: Seek) -> Seek | None:
        """Another person's seek of the same game."""
        alike = itertools.islice(self._by_terms.get(seek.terms, {}).values(), MOST_COMPARED)
        willing = itertools.islice((old for old in alike if _pair_up(seek, old)), MOST_SCREENED)
        return next((o for o in willing if _admit_each_other(seek, o)), None)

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
            return loud if wanted and appeals(seek, player) else quiet

        others = [player for player in self.presence if player is not seeker]
        plain = [player for player in others if not (seek.formula or player.account.formula)]
        screened = [player for player in others if seek.formula or player.account.formula]
        self.events.broadcast(plain, advertisement)
        self.events.broadcast(screened, advertisement, FORMULA_WEIGHT)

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
    terms = _terms_before_the_formula(seek, player)
    if not _admits(seek, player, terms):
        raise OutsideFormula(seek.seeker.account)
    return terms


def _admits(seek: Seek, player: Player, terms: Terms, color: chess.Color | None = None) -> bool:
    color = color if seek.color is None else not seek.color
    return not seek.formula or fits(seek.seeker.account, player, terms, color)


def _terms_before_the_formula(seek: Seek, player: Player) -> Terms:
    check_willing(player, seek.seeker, seek.terms)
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
    """Whether the player could take it."""
    terms = _terms_if_any(seek, player)
    return terms is not None and _admits(seek, player, terms)


def appeals(seek: Seek, player: Player) -> bool:
    """Whether it also fits the player's own formula."""
    terms = _terms_if_any(seek, player)
    return (
        terms is not None
        and _admits(seek, player, terms)
        and fits(player.account, seek.seeker, terms, seek.color)
    )


def _terms_if_any(seek: Seek, player: Player) -> Terms | None:
    try:
        return _terms_before_the_formula(seek, player)
    except UserError:
        return None


def _pair_up(new: Seek, old: Seek) -> bool:
    # Not with a house bot, or two people seeking the same game would never meet.
    return (
        not (new.manual or old.manual or new.seeker.house or old.seeker.house)
        and (new.color is None or new.color != old.color)
        and _terms_if_any(old, new.seeker) is not None
        and _terms_if_any(new, old.seeker) is not None
    )


def _admit_each_other(new: Seek, old: Seek) -> bool:
    return all(_admits(a, b.seeker, a.terms, b.color) for a, b in ((new, old), (old, new)))
