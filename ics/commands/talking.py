"""Talk among those who are logged in."""

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import Text, command
from ics.commands.replies import Reply
from ics.core.chat import check_channel
from ics.core.events import Voice
from ics.core.tables import Table
from ics.errors import UserError
from ics.runtime.workload import paced
from ics.text.typed import counted, whole_number

HEARER = "NAME|CHANNEL TEXT"


@command(code=132, aliases=["t"], usage=HEARER)
def tell(caller: Caller, to: str, text: Text) -> Reply:
    """Send a private message to a player, or talk in a numbered channel.

    After that, ". TEXT" goes to the same player and ", TEXT" to the same channel.
    """
    reply = xtell(caller, to, text)
    if (channel := whole_number(to)) is not None:
        caller.last_channel = channel
    else:
        caller.last_told = caller.online(to).name
    return reply


@command(code=150, usage=HEARER)
def xtell(caller: Caller, to: str, text: Text) -> Reply:
    """Tell, without changing where "." and "," go."""
    if (channel := whole_number(to)) is not None:
        told = caller.hall.chat.tell_channel(caller.player, check_channel(channel), text)
        return f"(told {counted(told, 'player')} in channel {channel})"
    hearer = caller.online(to)
    caller.hall.chat.tell(caller.player, hearer, text)
    return f"(told {hearer.name})"


@command(name=".", code=132)
def tell_again(caller: Caller, text: Text) -> Reply:
    """Tell the player whom you last told."""
    if caller.last_told is None:
        raise UserError('You have not told anyone anything yet. Start with "tell NAME TEXT".')
    if caller.hall.presence.get(caller.last_told) is None:
        raise UserError(f"{caller.last_told} is no longer logged in.")
    return xtell(caller, caller.last_told, text)


@command(name=",", code=132)
def tell_channel_again(caller: Caller, text: Text) -> Reply:
    """Talk in the channel that you last talked in."""
    if caller.last_channel is None:
        raise UserError('You have not talked in a channel yet. Start with "tell NUMBER TEXT".')
    return xtell(caller, str(caller.last_channel), text)


@command(code=107)
def say(caller: Caller, text: Text) -> Reply:
    """Talk to your opponent, or to your last one."""
    return f"(told {caller.say(text).name})"


@command(code=110, aliases=["!", "sh"])
def shout(caller: Caller, text: Text) -> Reply:
    """Talk to everyone. "set shout 0" stops your hearing shouts."""
    return _shout(caller, Voice.SHOUT, text, "shouted")


@command(code=31)
def cshout(caller: Caller, text: Text) -> Reply:
    """Talk to everyone about chess. "set cshout 0" stops your hearing these."""
    return _shout(caller, Voice.CHESS_SHOUT, text, "c-shouted")


@command(code=57, aliases=[":", "i"])
def it(caller: Caller, text: Text) -> Reply:
    """Shout what you are doing: "it waves" shows your name and then "waves"."""
    return _shout(caller, Voice.EMOTE, text, "it-shouted")


def _shout(caller: Caller, voice: Voice, text: str, verb: str) -> str:
    heard = caller.hall.chat.shout(caller.player, voice, text)
    return f"({verb} to {counted(heard, 'player')})"


@command(code=62, aliases=["*"])
def kibitz(caller: Caller, text: Text) -> Reply:
    """Talk to the players and observers of the game that you play or watch."""
    return _comment(caller, caller.table(), Voice.KIBITZ, text)


@command(code=145, aliases=["#"])
def whisper(caller: Caller, text: Text) -> Reply:
    """Talk to the observers of a game, and not to its players."""
    return _comment(caller, caller.table(), Voice.WHISPER, text)


@command(code=149)
def xkibitz(caller: Caller, game: str, text: Text) -> Reply:
    """Kibitz in one of the games that you watch, given by number or player."""
    return _comment(caller, caller.table(game), Voice.KIBITZ, text)


@command(code=151)
def xwhisper(caller: Caller, game: str, text: Text) -> Reply:
    """Whisper in one of the games that you watch, given by number or player."""
    return _comment(caller, caller.table(game), Voice.WHISPER, text)


def _comment(caller: Caller, table: Table, voice: Voice, text: str) -> str:
    me = caller.player
    if table not in (*me.games, *me.observing, me.examining):
        raise UserError(f"You are not playing or observing game {table.number}.")
    heard = caller.hall.chat.comment(me, table, voice, text)
    verb = "kibitzed" if voice is Voice.KIBITZ else "whispered"
    return f"({verb} to {counted(heard, 'player')})"


@command(code=53, aliases=["in"], usage="[CHANNEL | NAME]")
async def inchannel(caller: Caller, which: str | None = None) -> Reply:
    """List who is in a channel, or which channels a player is in.

    "+channel 50" joins one and "-channel 50" leaves it. See "help channel_list".
    """
    channels = caller.hall.chat.channels
    if which is None:
        rows = [_members(caller, n) async for n in paced(sorted(channels)) if channels[n]]
        return [line for row in rows for line in row] or "Every channel is empty."
    if (number := whole_number(which)) is not None:
        return _members(caller, check_channel(number))
    player = caller.online(which)
    joined = sorted(player.account.lists.channel, key=int)
    if not joined:
        return f"{player.name} is not in any channel."
    return [f"{player.name} is in the following channels:", *wording.columns(joined)]


def _members(caller: Caller, channel: int) -> list[str]:
    members = caller.hall.chat.channels[channel]
    if not members:
        return [f"Channel {channel} is empty."]
    total = "1 player is" if len(members) == 1 else f"{len(members)} players are"
    return [f"Channel {channel}: {wording.some_of(members)}", f"{total} in channel {channel}."]
