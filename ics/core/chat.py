"""Who hears what a player says."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ics.core.account import Account
from ics.core.delivery import AT_ONCE, EventQueue
from ics.core.events import Speech, Voice
from ics.core.game import Game
from ics.core.player import Player
from ics.core.presence import Presence
from ics.core.tables import Table
from ics.errors import UserError

CHANNELS = range(256)


@dataclass
class Chat:
    """A speaker in public hears their own words too, as clients expect, but is not counted."""

    events: EventQueue
    presence: Presence

    def __post_init__(self) -> None:
        self.channels: defaultdict[int, set[Player]] = defaultdict(set)

    def tune_in(self, player: Player) -> None:
        for channel in player.account.lists.channel:
            self.channels[int(channel)].add(player)

    def tune_out(self, player: Player) -> None:
        for channel in player.account.lists.channel:
            self.channels[int(channel)].discard(player)

    def tell(self, speaker: Player, hearer: Player, text: str, voice: Voice = Voice.TELL) -> None:
        if not hearer.account.admin:  # a muted player may still appeal
            check_not_muted(speaker.account)
        if hearer.censors(speaker) and not speaker.account.admin:
            raise UserError(f"{hearer.name} is censoring you.")
        if voice is Voice.TELL and speaker.account.guest and not hearer.account.preferences.tell:
            raise UserError(f"{hearer.name} is not listening to guests.")
        number = speaker.game.number if speaker.game and voice is Voice.SAY else None
        logins = filter(None, (hearer, self.presence.consoles.get(hearer.name.lower())))
        self.events.broadcast(logins, Speech(voice, speaker.account, text, number))

    def tell_channel(self, speaker: Player, channel: int, text: str) -> int:
        hearers = [p for p in self.channels[channel] if not p.account.preferences.chanoff]
        speech = Speech(Voice.CHANNEL, speaker.account, text, channel)
        return self._speak(speaker, _not_in_silence(hearers), speech)

    def shout(self, speaker: Player, voice: Voice, text: str) -> int:
        variable = "cshout" if voice is Voice.CHESS_SHOUT else "shout"
        hearers = [p for p in self.presence.everyone() if getattr(p.account.preferences, variable)]
        return self._speak(speaker, _not_in_silence(hearers), Speech(voice, speaker.account, text))

    def comment(self, speaker: Player, table: Table, voice: Voice, text: str) -> int:
        """A kibitz reaches everyone at the table; a whisper is kept from those who play."""
        hearers = list(table.observers)
        if not isinstance(table, Game):
            hearers += table.examiners
        elif voice is Voice.KIBITZ:
            hearers += [p for p in table.players.values() if p.account.preferences.kibitz]
        speech = Speech(voice, speaker.account, text, table.number, table.terms)
        heard = self._speak(speaker, hearers, speech)
        if isinstance(table, Game):
            self.events.broadcast(table.spectators, speech)
        return heard

    def announce(self, speaker: Account, text: str) -> None:
        self.events.broadcast(self.presence.everyone(), Speech(Voice.ANNOUNCEMENT, speaker, text))

    def _speak(self, speaker: Player, hearers: Iterable[Player], speech: Speech) -> int:
        check_not_muted(speaker.account)
        name = speaker.name
        others = [p for p in hearers if p is not speaker and name not in p.account.lists.censor]
        if len(others) > AT_ONCE:
            self.events.check_room()
        if speaker.account.preferences.echo:
            self.events.send(speaker, speech)
        self.events.broadcast(others, speech)
        return len([player for player in others if not player.account.house])


def _not_in_silence(hearers: Iterable[Player]) -> list[Player]:
    return [p for p in hearers if not (p.games and p.account.preferences.silence)]


def check_not_muted(speaker: Account) -> None:
    if speaker.muted:
        raise UserError("You are muted, and can talk only to administrators.")


def check_channel(number: int) -> int:
    if number not in CHANNELS:
        raise UserError(f"The channels are {CHANNELS[0]} to {CHANNELS[-1]}.")
    return number
