"""Challenges, and the answers to offers of any kind."""

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.proposal import read_proposal
from ics.commands.registry import Rank, Rest, command
from ics.commands.replies import Reply
from ics.core.offer import Challenge, OfferKind
from ics.core.player import Player
from ics.errors import UserError
from ics.text.handles import complete
from ics.text.typed import whole_number

WHICH = "[NUMBER | NAME | KIND]"


@command(
    code=73,
    aliases=["m"],
    usage="NAME [MINUTES [INCREMENT]] [rated|unrated] [white|black] [VARIANT] [level N] [fen FEN]",
)
def match(caller: Caller, name: Player, terms: Rest = Rest("")) -> Reply:
    """Challenge a player or a house bot to a game.

    By default it is 3 minutes plus 2 seconds a move, rated if both of you are
    registered, and colours alternate from your last game together. "0 0" is
    untimed. "level" sets a house bot's strength from 1 to 20, and "fen", which
    comes last, the start position; such games are unrated. With only a name,
    it takes up a game that the two of you have stored. See also "help variants".

    A second clock is your opponent's. Such time odds are unrated.

        match BachChoy
        match Bob 5 0 unrated white
        match Bob 2 0 10 5
        match JSBach 10 0 level 6
        match Bob 5 3 suicide
    """
    if not terms and (stored := caller.hall.adjournments.between(caller.player.name, name.name)):
        caller.resume(stored, name)
        return None
    return caller.challenge(name, read_proposal(terms, seeking=False))


@command(code=102, aliases=["rem"])
def rematch(caller: Caller) -> None:
    """Challenge your last opponent to a game on the same terms."""
    caller.rematch()


@command(code=104, rank=Rank.REGISTERED)
def resume(caller: Caller, name: Player | None = None) -> None:
    """Ask to go on with an adjourned game.

    Without a name, it asks every opponent in "stored" who is here and free.
    """
    me, asked = caller.player.name, False
    stored = caller.hall.adjournments.of(me)
    for other in dict.fromkeys(record.opponent_of(me).name for record in stored):
        opponent = caller.hall.presence.get(other)
        record = caller.hall.adjournments.between(me, other)
        if record and opponent and (opponent is name or (name is None and opponent.free)):
            caller.resume(record, opponent)
            asked = True
    if name and not asked:
        raise UserError(f"You have no stored game with {name.name}.")
    if not asked:
        raise UserError(
            'No opponent in your "stored" list is here and free.'
            if stored
            else "You have no stored games."
        )


@command(code=11, aliases=["a"], usage=WHICH)
def accept(caller: Caller, which: Rest = Rest("")) -> None:
    """Accept a challenge, or an offer such as a draw.

    If there are several, give the number that "pending" shows, the player's
    name, or the kind: match, draw, abort, adjourn, takeback, switch or pause.
    """
    caller.accept(*_numbers(caller, which, "accept"))


@command(code=33, usage="[NUMBER | NAME | KIND | all]")
def decline(caller: Caller, which: Rest = Rest("")) -> None:
    """Decline a challenge, or an offer such as a draw.

    Making a move also declines what your opponent has offered.
    """
    for number in _numbers(caller, which, "decline"):
        caller.decline(number)


@command(code=147, usage="[NUMBER | NAME | KIND | all]")
def withdraw(caller: Caller, which: Rest = Rest("")) -> None:
    """Take back a challenge or an offer that you made."""
    for number in _numbers(caller, which, "withdraw"):
        caller.withdraw(number)


@command(code=87)
def pending(caller: Caller) -> Reply:
    """List the offers that you have made, and those that wait for your answer."""
    lines = []
    for made, direction in ((True, "to"), (False, "from")):
        offers = [o for o in caller.player.offers if (o.sender is caller.player) == made]
        if not offers:
            lines.append(f"There are no offers pending {direction} other players.")
            continue
        lines.append(f"Offers {direction} other players:")
        for offer in offers:
            other = offer.recipient if made else offer.sender
            if isinstance(offer, Challenge):
                what = wording.challenge(offer, caller.player)
            else:
                what = f"{offer.kind} {offer.plies or ''}".strip()
            lines.append(f" {offer.number:4}  {other.name}: {what}")
    return lines


def _numbers(caller: Caller, which: str, verb: str) -> list[int]:
    """Of the offers that `which` picks, among those that the caller could `verb`; never none."""
    me, own = caller.player, verb == "withdraw"
    offers = {o: o.recipient if own else o.sender for o in me.offers if (o.sender is me) == own}
    word = which.lower().removeprefix("t ").strip()
    if word in ("", "all"):
        picked, missing = list(offers), f"There are no offers to {verb}."
    elif (number := whole_number(word)) is not None:
        return [number]
    elif word in list(OfferKind):
        picked = [offer for offer in offers if offer.kind == word]
        missing = f"There are no {word} offers to {verb}."
    else:
        name = complete(word, [other.name for other in offers.values()])
        picked = [offer for offer, other in offers.items() if other.name == name]
        missing = f'There is no offer {"to" if own else "from"} "{which}" to {verb}.'
    if not picked:
        raise UserError(missing)
    if len(picked) > 1 and (verb == "accept" or not which):
        raise UserError(f'There are several offers. See "pending", and type "{verb} NUMBER".')
    return [offer.number for offer in picked]
