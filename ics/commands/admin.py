"""Running the server from its prompt. Each action goes into the audit log."""

import asyncio
import contextlib
import logging

import chess

from ics.app.passwords import hash_password, new_password
from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.past_games import decide_stored, once_stored
from ics.commands.registry import BadArguments, Rank, Rest, Text, command, number_from
from ics.commands.replies import Quote, Reply
from ics.core.account import Account
from ics.core.events import Notice
from ics.core.game import Game
from ics.errors import UserError
from ics.rules.outcome import Ending, Outcome
from ics.runtime.rate_limits import network_of

log = logging.getLogger(__name__)

VERDICTS = {
    "1-0": Outcome(Ending.ADJUDICATED_LOSS, chess.BLACK),
    "0-1": Outcome(Ending.ADJUDICATED_LOSS, chess.WHITE),
    "draw": Outcome(Ending.ADJUDICATED_DRAW),
    "abort": Outcome(Ending.ADJUDICATED_ABORT),
}
OTHER_SPELLINGS = {"white": "1-0", "black": "0-1", "1/2-1/2": "draw", "1/2": "draw"}
LONGEST_COUNTDOWN = 24 * 3600
AUDIT_WAIT_SECONDS = 2


def log_admin_action(caller: Caller, action: str) -> None:
    """It is stored when the database can take it, so that an outage stops no administrator."""
    log.info("admin %s: %s", caller.player.name, action)
    caller.hall.ledger.audit(caller.player.name, caller.hall.wall(), action)


async def _subject(caller: Caller, name: str) -> Account:
    """The player with exactly that name: an abbreviation could hit the wrong one."""
    player = caller.hall.presence.get(name)
    account = player.account if player else await caller.registered(name)
    sanctioned = caller.hall.presence.sanctioned_guests.values()
    account = account or next((g for g in sanctioned if g.name.lower() == name.lower()), None)
    if account is None:
        raise UserError(f'There is no player named "{name}". Here a name is typed in full.')
    if account.house:
        raise UserError(f"{account.name} is a house bot; those are set up in config.toml.")
    return account


async def _offender(caller: Caller, name: str) -> Account:
    account = await _subject(caller, name)
    if account.admin:
        raise UserError(f"{account.name} is an administrator; see: chess-ics user --help")
    return account


@command(rank=Rank.ADMIN, usage="NAME [computer]")
async def addplayer(caller: Caller, name: str, kind: str = "") -> Reply:
    """Make an account, and show its first password."""
    if kind.lower() not in ("", "computer"):
        raise BadArguments(f'"{kind}" is not "computer".')
    password = new_password()
    hashed = await hash_password(password)
    await caller.store.accounts.create(name, hashed, caller.hall.wall(), computer=bool(kind))
    if guest := caller.hall.presence.get(name):
        caller.hall.arrivals.dismiss(guest, f"The name {name} has just been registered.")
    log_admin_action(caller, f"addplayer {name} {kind}".strip())
    return f"{name} is registered, with the password {password}"


@command(rank=Rank.ADMIN, aliases=["asetpasswd"])
async def resetpassword(caller: Caller, name: str) -> Reply:
    """Give a player a new password, and show it.

    An administrator's is reset from the shell, with "chess-ics user password".
    """
    account, password = await _offender(caller, name), new_password()
    if account.id is None:
        raise UserError(f"{account.name} is a guest, and has no password.")
    await caller.store.accounts.update(account.id, password_hash=await hash_password(password))
    log_admin_action(caller, f"resetpassword {account.name}")
    return f"{account.name} now has the password {password}"


@command(rank=Rank.ADMIN, aliases=["nuke"])
async def kick(caller: Caller, name: str, reason: Text = Text("")) -> Reply:
    """Disconnect a player, who may log in again. The reason is for the audit log."""
    account = await _offender(caller, name)
    if not _disconnect(caller, account, "disconnected"):
        raise UserError(f"{account.name} is not logged in.")
    log_admin_action(caller, f"kick {account.name} {reason}".strip())
    return f"{account.name} has been disconnected."


@command(rank=Rank.ADMIN)
async def ban(caller: Caller, name: str, reason: Text = Text("")) -> Reply:
    """Disconnect a player, and refuse their logins.

    To ban or mute a guest is to do so to every guest who then comes from that
    address, until the server restarts. Registered players there are not affected.
    """
    account = await _offender(caller, name)
    _disconnect(caller, account, "banned")
    return _mark(caller, account, "banned", True, f"ban {account.name} {reason}")


@command(rank=Rank.ADMIN)
async def unban(caller: Caller, name: str) -> Reply:
    """Let a banned player log in again."""
    account = await _subject(caller, name)
    return _mark(caller, account, "banned", False, f"unban {account.name}")


@command(rank=Rank.ADMIN)
async def mute(caller: Caller, name: str, reason: Text = Text("")) -> Reply:
    """Stop a player from talking to anyone but administrators. They can still play."""
    account = await _offender(caller, name)
    return _mark(caller, account, "muted", True, f"mute {account.name} {reason}")


@command(rank=Rank.ADMIN)
async def unmute(caller: Caller, name: str) -> Reply:
    """Let a muted player talk again."""
    account = await _subject(caller, name)
    return _mark(caller, account, "muted", False, f"unmute {account.name}")


def _disconnect(caller: Caller, account: Account, how: str) -> bool:
    return caller.hall.arrivals.evict(account.name, f"You have been {how} by an administrator.")


def _mark(caller: Caller, account: Account, flag: str, value: bool, action: str) -> str:
    if getattr(account, flag) == value:
        raise UserError(f"{account.name} is {'already' if value else 'not'} {flag}.")
    setattr(account, flag, value)
    caller.hall.ledger.remember(account, flag)
    if account.guest:
        caller.hall.presence.sanctioned_guests[network_of(account.address)] = account
    state = f"{'now' if value else 'no longer'} {flag}"
    if player := caller.hall.presence.get(account.name):
        caller.hall.notify(player, f"You are {state}.")
    log_admin_action(caller, action.strip())
    return f"{account.name} is {state}."


@command(rank=Rank.ADMIN)
def announce(caller: Caller, text: Text) -> None:
    """Say something to everyone who is logged in, whatever they have turned off."""
    log_admin_action(caller, f"announce {text}")
    caller.hall.chat.announce(caller.player, text)


@command(rank=Rank.ADMIN)
async def postnews(caller: Caller, text: Text) -> Reply:
    """Add an item to the "news", which players see when they next log in."""
    number = await caller.store.news.add(caller.player.name, caller.hall.wall(), text)
    log_admin_action(caller, f"postnews {text}")
    return f"Posted as news item {number}."


@command(rank=Rank.ADMIN)
async def removenews(caller: Caller, number: int) -> Reply:
    """Delete an item of news."""
    if not await caller.store.news.remove(number):
        raise UserError(f"There is no news item {number}.")
    log_admin_action(caller, f"removenews {number}")
    return f"News item {number} is removed."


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
        await decide_stored(caller, record, VERDICTS[verdict], committed)
    log_admin_action(caller, f"adjudicate game {record.id} ({players}) {verdict}")
    return await once_stored(caller, committed, f"{players} is adjudicated: {verdict}.")


@command(rank=Rank.ADMIN)
def pausepool(caller: Caller) -> Reply:
    """Stop the 211 pool from pairing, until "resumepool" or a restart. Its games go on."""
    return _pause_pool(caller, paused=True)


@command(rank=Rank.ADMIN)
def resumepool(caller: Caller) -> Reply:
    """Let the 211 pool pair again."""
    return _pause_pool(caller, paused=False)


def _pause_pool(caller: Caller, *, paused: bool) -> str:
    pool, state = caller.hall.pool, "paused" if paused else "running"
    if pool.paused == paused:
        raise UserError(f"The 211 pool is already {state}.")
    pool.paused = paused
    caller.hall.broadcast(pool.entries, Notice(f"The 211 pool is now {state}."))
    log_admin_action(caller, "pausepool" if paused else "resumepool")
    return f"The 211 pool is now {state}."


@command(rank=Rank.ADMIN, usage="SECONDS | now | cancel")
def shutdown(caller: Caller, when: str) -> Reply:
    """Stop the server after a countdown, of which everyone is told.

    Games between registered players resume when it is back; others are aborted.
    """
    countdown = caller.services.countdown
    if when.lower() == "cancel":
        if not countdown.cancel():
            raise UserError("No shutdown is counting down.")
        log_admin_action(caller, "shutdown cancel")
        return None
    seconds = 0 if when.lower() == "now" else number_from(when, "SECONDS")
    if seconds > LONGEST_COUNTDOWN:
        raise UserError(f"A countdown is at most {LONGEST_COUNTDOWN} seconds.")
    log_admin_action(caller, f"shutdown {seconds}")
    countdown.begin(seconds)
    return None


@command(rank=Rank.ADMIN)
async def audit(caller: Caller, count: int = 20) -> Reply:
    """Show the latest actions of the administrators, up to 1,000."""
    with contextlib.suppress(TimeoutError):  # for the very latest, unless the database is failing
        await asyncio.wait_for(caller.services.writer.flush(), AUDIT_WAIT_SECONDS)
    items = await caller.store.audit.latest(min(count, 1000))
    rows = [Quote(f"{wording.date(item.when)}  {item.author}: ", item.text) for item in items]
    return rows or "The audit log is empty."
