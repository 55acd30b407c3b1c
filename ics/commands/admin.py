"""Running the server from its prompt. Each action goes into the audit log."""

import asyncio

import chess

from ics.app.moderation import Moderation
from ics.app.passwords import new_password
from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.past_games import once_stored
from ics.commands.registry import BadArguments, Rank, Rest, Text, command, number_from
from ics.commands.replies import Quote, Reply
from ics.core.game import Game
from ics.errors import UserError
from ics.rules.outcome import Ending, Outcome

VERDICTS = {
    "1-0": Outcome(Ending.ADJUDICATED_LOSS, chess.BLACK),
    "0-1": Outcome(Ending.ADJUDICATED_LOSS, chess.WHITE),
    "draw": Outcome(Ending.ADJUDICATED_DRAW),
    "abort": Outcome(Ending.ADJUDICATED_ABORT),
}
OTHER_SPELLINGS = {"white": "1-0", "black": "0-1", "1/2-1/2": "draw", "1/2": "draw"}
LONGEST_COUNTDOWN = 24 * 3600


def moderation(caller: Caller) -> Moderation:
    return Moderation(caller.services, caller.account)


@command(rank=Rank.ADMIN, usage="NAME [computer]")
async def addplayer(caller: Caller, name: str, kind: str = "") -> Reply:
    """Make an account, and show its first password."""
    if kind.lower() not in ("", "computer"):
        raise BadArguments(f'"{kind}" is not "computer".')
    password = new_password()
    await caller.services.staff(caller.account).add_account(name, password, computer=bool(kind))
    if guest := caller.hall.presence.get(name):
        caller.hall.arrivals.dismiss(guest, f"The name {name} has just been registered.")
    return f"{name} is registered, with the password {password}"


@command(rank=Rank.ADMIN, aliases=["nuke"])
async def kick(caller: Caller, name: str, reason: Text = Text("")) -> Reply:
    """Disconnect a player, who may log in again. The reason is for the audit log."""
    return await moderation(caller).kick(name, reason)


@command(rank=Rank.ADMIN)
async def ban(caller: Caller, name: str, reason: Text = Text("")) -> Reply:
    """Disconnect a player, and refuse their logins.

    To ban or mute a guest is to do so to every guest who then comes from that
    address, until the server restarts. Registered players there are not affected.
    """
    return await moderation(caller).sanction("ban", name, reason)


@command(rank=Rank.ADMIN)
async def unban(caller: Caller, name: str) -> Reply:
    """Let a banned player log in again."""
    return await moderation(caller).sanction("ban", name, lift=True)


@command(rank=Rank.ADMIN)
async def mute(caller: Caller, name: str, reason: Text = Text("")) -> Reply:
    """Stop a player from talking to anyone but administrators. They can still play."""
    return await moderation(caller).sanction("mute", name, reason)


@command(rank=Rank.ADMIN)
async def unmute(caller: Caller, name: str) -> Reply:
    """Let a muted player talk again."""
    return await moderation(caller).sanction("mute", name, lift=True)


@command(rank=Rank.ADMIN)
def announce(caller: Caller, text: Text) -> None:
    """Say something to everyone who is logged in, whatever they have turned off."""
    moderation(caller).announce(text)


@command(rank=Rank.ADMIN)
async def postnews(caller: Caller, text: Text) -> Reply:
    """Add an item to the "news". It is announced now, and to others at their login."""
    return await moderation(caller).post_news(text)


@command(rank=Rank.ADMIN)
async def removenews(caller: Caller, number: int) -> Reply:
    """Delete an item of news."""
    return await moderation(caller).remove_news(number)


@command(rank=Rank.ADMIN, usage="(NUMBER | WHITE BLACK) (1-0 | 0-1 | draw | abort)")
async def adjudicate(caller: Caller, words: Rest) -> Reply:
    """Decide a game in progress, by its number, or any unfinished one, by its players."""
    *which, typed = words.split()
    verdict = OTHER_SPELLINGS.get(typed.lower(), typed.lower())
    if verdict not in VERDICTS or len(which) not in (1, 2):
        raise BadArguments("Give a game and then a result.")
    hall = caller.hall
    if len(which) == 1:
        table = hall.tables.get(number_from(which[0], "NUMBER"))
        records = [table.record] if isinstance(table, Game) else []
    else:
        white, black = [(await caller.known(name)).name for name in which]
        seated = hall.presence.seated(white)
        unfinished = [game.record for game in seated.games] if seated else []
        unfinished += hall.adjournments.of(white)
        records = [r for r in unfinished if (r.white.name, r.black.name) == (white, black)]
    game = hall.games.live.get(records[0].id) if records else None
    if not records or (game and game.settling):
        raise UserError("There is no such unfinished game. Name White first.")
    record = records[0]
    players = f"{record.white.name} vs. {record.black.name}"
    committed = asyncio.Event()
    if game:
        hall.games.end(game, VERDICTS[verdict], then=committed.set)
    else:
        await caller.decide_stored(record, VERDICTS[verdict], committed.set)
    moderation(caller).audit(f"adjudicate game {record.id} ({players}) {verdict}")
    return await once_stored(caller, committed, f"{players} is adjudicated: {verdict}.")


@command(rank=Rank.ADMIN)
def pausepool(caller: Caller) -> Reply:
    """Stop the 211 pool from pairing, until "resumepool" or a restart. Its games go on."""
    return moderation(caller).pause_pool(paused=True)


@command(rank=Rank.ADMIN)
def resumepool(caller: Caller) -> Reply:
    """Let the 211 pool pair again."""
    return moderation(caller).pause_pool(paused=False)


@command(rank=Rank.ADMIN, usage="SECONDS | now | cancel")
def shutdown(caller: Caller, when: str) -> Reply:
    """Stop the server after a countdown, of which everyone is told.

    Games between registered players resume when it is back; others are aborted.
    """
    countdown = caller.services.countdown
    if when.lower() == "cancel":
        if not countdown.cancel():
            raise UserError("No shutdown is counting down.")
        moderation(caller).audit("shutdown cancel")
        return None
    seconds = 0 if when.lower() == "now" else number_from(when, "SECONDS")
    if seconds > LONGEST_COUNTDOWN:
        raise UserError(f"A countdown is at most {LONGEST_COUNTDOWN} seconds.")
    moderation(caller).audit(f"shutdown {seconds}")
    countdown.begin(seconds)
    return None


@command(rank=Rank.ADMIN)
async def audit(caller: Caller, count: int = 20) -> Reply:
    """Show the latest actions of the staff, up to 1,000."""
    items = await moderation(caller).audit_log(min(count, 1000))
    rows = [Quote(f"{wording.date(item.when)}  {item.author}: ", item.text) for item in items]
    return rows or "The audit log is empty."
