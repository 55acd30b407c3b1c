"""Offers and seeks, in words and as the lines that clients parse."""

from ics.commands import wording
from ics.core.events import Fate, OfferGone, OfferMade, SeekPosted, SeeksRemoved
from ics.core.offer import Challenge, OfferKind
from ics.telnet.dialect import Dialect

# To the recipient, and to the sender.
REQUESTS = {
    OfferKind.DRAW: ("{name} offers you a draw.", "Draw request sent."),
    OfferKind.ABORT: (
        '{name} would like to abort the game; type "abort" to accept.',
        "Abort request sent.",
    ),
    OfferKind.ADJOURN: (
        '{name} would like to adjourn the game; type "adjourn" to accept.',
        "Adjourn request sent.",
    ),
    OfferKind.TAKEBACK: (
        "{name} would like to take back {plies} half move(s).",
        "Takeback request sent.",
    ),
    OfferKind.SWITCH: (
        '{name} would like to switch sides; type "switch" to accept.',
        "Switch request sent.",
    ),
    OfferKind.PAUSE: (
        '{name} would like to pause the game; type "pause" to accept.',
        "Pause request sent.",
    ),
    OfferKind.UNPAUSE: (
        '{name} would like to unpause the game; type "unpause" to accept.',
        "Unpause request sent.",
    ),
}
FATES = {
    Fate.ACCEPTED: ("You accept the {what} from {name}.", "{name} accepts the {what}."),
    Fate.DECLINED: ("You decline the {what} from {name}.", "{name} declines the {what}."),
    Fate.WITHDRAWN: ("{name} withdraws the {what}.", "You withdraw the {what} to {name}."),
    Fate.LAPSED: (
        "The {what} from {name} is gone: {reason}.",
        "Your {what} to {name} is gone: {reason}.",
    ),
}


def offer_made(event: OfferMade, dialect: Dialect) -> str:
    offer = event.offer
    other = offer.sender if event.received else offer.recipient
    if isinstance(offer, Challenge):
        parameter = wording.challenge(offer, offer.recipient if event.received else offer.sender)
        lines = [f"{'Challenge' if event.received else 'Issuing'}: {parameter}."]
        if event.received:
            lines.append('You can "accept" or "decline", or propose different parameters.')
        lines += wording.rules(offer.terms)
        if offer.terms.odds:
            lines.append(
                wording.odds({p.name: offer.clock_of(p) for p in (offer.sender, offer.recipient)})
            )
        if offer.terms.fen:
            lines.append(f"The game starts from {offer.terms.fen}")
    else:
        parameter = str(offer.plies or "#")
        lines = [
            REQUESTS[offer.kind][not event.received].format(name=other.name, plies=offer.plies)
        ]
    if "pendinfo" in dialect.ivars:
        tag = "<pf>" if event.received else "<pt>"
        lines.append(f"{tag} {offer.number} w={other.name} t={offer.kind} p={parameter}")
    return "\n".join(lines)


def offer_gone(event: OfferGone, dialect: Dialect) -> str:
    offer, lines = event.offer, []
    if event.fate is not Fate.LAPSED or event.reason:
        name = (offer.sender if event.received else offer.recipient).name
        what = "match offer" if isinstance(offer, Challenge) else f"{offer.kind} request"
        sentence = FATES[event.fate][not event.received]
        lines.append(sentence.format(what=what, name=name, reason=event.reason))
    if "pendinfo" in dialect.ivars:
        lines.append(f"<pr> {offer.number}")
    return "\n".join(lines)


def seek_posted(event: SeekPosted, dialect: Dialect) -> str:
    seek, terms, account = event.seek, event.seek.terms, event.seek.seeker.account
    if "seekinfo" in dialect.ivars:
        color = "?" if seek.color is None else "W" if seek.color else "B"
        return (
            f"{'<sn>' if event.own else '<s>'} {seek.number} w={account.name} "
            f"ti={wording.title_bits(account)} "
            f"rt={wording.flagged_rating(account, terms.category)} "
            f"t={terms.minutes} i={terms.increment} r={wording.rated(terms)[0]} "
            f"tp={terms.wire_name} c={color} rr={seek.lowest}-{seek.highest} "
            f"a={'f' if seek.manual else 't'} f={'t' if seek.formula else 'f'}"
        )
    if not event.advertise:
        return ""
    words = (
        f"{account.name}{'(C)' * account.computer} ({wording.seek_rating(seek)}) seeking",
        f"{terms.minutes} {terms.increment} {wording.rated(terms)} {terms.wire_name}",
        wording.color_box(seek.color),
        "m" if seek.manual else "",
        "f" if seek.formula else "",
        f'("play {seek.number}" to respond)',
    )
    return " ".join(word for word in words if word)


def seeks_removed(event: SeeksRemoved, dialect: Dialect) -> str:
    numbers = " ".join(map(str, event.numbers))
    if "seekinfo" in dialect.ivars:
        return f"<sr> {numbers}"
    return f"Ads removed: {numbers}" if "seekremove" in dialect.ivars else ""
