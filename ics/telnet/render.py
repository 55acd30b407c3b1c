"""Turns events and replies into the bytes that go on the wire."""

from collections.abc import Callable, Iterator
from typing import Any

from ics.commands import wording
from ics.commands.replies import Label, MoveListing, Quote, Reply, Response
from ics.commands.who import who_row
from ics.core import events
from ics.core.events import Event, Voice
from ics.core.terms import Terms
from ics.rules.variants import Category
from ics.telnet import boards, movelist, quoting, render_games, render_offers
from ics.telnet.dialect import Dialect
from ics.telnet.timeseal import PINGS

NEWLINE, PROMPT, BELL = b"\n\r", b"fics% ", b"\x07"
PREFIXES = {
    Voice.TELL: "{name} tells you: ",
    Voice.SAY: "{name}{game} says: ",
    Voice.CHANNEL: "{name}({place}): ",
    Voice.SHOUT: "{name} shouts: ",
    Voice.CHESS_SHOUT: "{name} c-shouts: ",
    Voice.EMOTE: "--> {name} ",
    Voice.KIBITZ: "{name}({rating}){game} kibitzes: ",
    Voice.WHISPER: "{name}({rating}){game} whispers: ",
    Voice.ANNOUNCEMENT: "    **ANNOUNCEMENT** from {name}: ",
}


def _speech(event: events.Speech, dialect: Dialect) -> str:
    prefix = PREFIXES[event.voice].format(
        name=event.speaker.titled_name,
        place=event.place,
        game=f"[{event.place}]" if event.place else "",
        rating=wording.rating(event.speaker, event.terms.category) if event.terms else "",
    )
    return quoting.quote(prefix, event.text, dialect)


def _message(event: events.MessageLeft, dialect: Dialect) -> str:
    prefix = wording.message_prefix(event.number, event.author, event.when)
    message = quoting.quote(prefix, event.message, dialect)
    return f"{event.text}\nThe following message was received:\n{message}"


def _presence(event: events.PresenceChanged, dialect: Dialect) -> str:
    player = event.player
    if "pin" not in dialect.ivars:
        return f"[{player.name} has {'connected' if event.arrived else 'disconnected'}.]"
    if event.arrived:
        return f"<wa> {who_row(player, 'bslwBzSLx', player.active_at)}"
    return f"<wd> {player.name}"


def _availability(event: events.AvailabilityChanged, _dialect: Dialect) -> str:
    account, name = event.account, event.account.titled_name
    if not event.available:
        return f"{name} is no longer available for matches."
    blitz, standard, wild, lightning = (
        wording.rating(account, category)
        for category in (Category.BLITZ, Category.STANDARD, Category.WILD, Category.LIGHTNING)
    )
    return (
        f"{name} Blitz ({blitz}), Std ({standard}), Wild ({wild}), Light({lightning}), "
        "Bug(----)\n    is now available for matches."
    )


RENDERERS: dict[type[Event], Callable[[Any, Dialect], str]] = {
    events.BoardShown: boards.board,
    events.GameStarted: render_games.game_started,
    events.GameEnded: render_games.game_ended,
    events.ObservationStarted: render_games.observation_started,
    events.ObservationEnded: render_games.observation_ended,
    events.OfferMade: render_offers.offer_made,
    events.OfferGone: render_offers.offer_gone,
    events.SeekPosted: render_offers.seek_posted,
    events.SeeksRemoved: render_offers.seeks_removed,
    events.Speech: _speech,
    events.MessageLeft: _message,
    events.PresenceChanged: _presence,
    events.AvailabilityChanged: _availability,
    events.Notice: lambda e, _: f"**** {e.text} ****" if e.urgent else e.text,
    events.TableNotice: lambda e, _: f"Game {e.number}: {e.text}",
    events.Dismissed: lambda event, _: f"**** {event.reason} ****",
    events.ExaminerMade: lambda e, _: f"{e.by} has made you an examiner of game {e.number}.",
    events.ExaminationLeft: lambda e, _: f"You are no longer examining game {e.number}.",
    Quote: lambda part, dialect: quoting.quote(part.prefix, part.text, dialect),
    Label: lambda part, dialect: quoting.label(part.prefix, part.text, dialect) + part.suffix,
}


def _text(event: Event, dialect: Dialect) -> str:
    if not (dialect.fics_client and (terms := _unknown_game(event))):
        return RENDERERS[type(event)](event, dialect)
    # Silence would leave a player's clock running, or a request unanswered.
    own_game = isinstance(event, events.GameStarted) and event.board
    asked = isinstance(event, events.BoardShown) and event.role is events.Role.ONLOOKER
    if own_game or asked or isinstance(event, MoveListing):
        return f"Your client cannot follow that game of {terms.kind_of_game}. A browser can."
    return ""


def _unknown_game(event: Event) -> Terms | None:
    """Those of the event's game, if a FICS client would show it wrongly or fail on its name."""
    if isinstance(event, events.BoardShown):
        terms = event.view.terms
    elif isinstance(event, events.SeekPosted):
        terms = event.seek.terms
    elif isinstance(event, events.GameStarted | MoveListing):
        terms = event.record.terms
    else:
        return None
    return None if terms.known_to_fics_clients else terms


def encode(text: str, dialect: Dialect) -> bytes:
    encoding = "ascii" if dialect.seven_bit else "utf-8"
    return text.replace("\n", "\n\r").encode(encoding, "replace")


def begins_turn(event: Event) -> bool:
    shown = event.board if isinstance(event, events.GameStarted) else event
    return isinstance(shown, events.BoardShown) and shown.turn_begins


def unsolicited(event: Event, dialect: Dialect) -> bytes:
    """The event on lines of its own, and then a prompt; nothing if it means nothing here."""
    wire = event.rendered.get(dialect)
    if wire is None:
        text = _text(event, dialect)
        end = PROMPT
        if (dialect.timeseal or dialect.bell) and begins_turn(event):
            end = PINGS.get(dialect.timeseal, b"") + BELL * dialect.bell + end
        wire = NEWLINE + encode(text, dialect) + NEWLINE + end if text else b""
        event.rendered[dialect] = wire
    return wire


def lines_of(reply: Reply, dialect: Dialect) -> Iterator[bytes]:
    """A line or a few at a time, each with its end."""
    for part in [reply] if isinstance(reply, str | Event) else reply or ():
        if isinstance(part, MoveListing) and not (dialect.fics_client and _unknown_game(part)):
            yield from (encode(f"{line}\n", dialect) for line in movelist.lines(part, dialect))
        elif isinstance(part, str):
            yield encode(f"{part}\n", dialect)
        elif text := _text(part, dialect):
            yield encode(f"{text}\n", dialect)


def plain_reply(lines: bytes) -> bytes:
    # A line for programs, such as a board, must not start behind the last prompt.
    return NEWLINE + lines if lines.startswith(b"<") else lines


def block_reply(identifier: int, response: Response, lines: bytes) -> bytes:
    lines += PROMPT * response.open_ended
    if lines.startswith(b" "):  # PyChess trims every line but this one, and would miss a row
        lines = NEWLINE + lines
    return b"\x15%d\x16%d\x16%b\x17%b" % (identifier, response.code, lines, NEWLINE)
