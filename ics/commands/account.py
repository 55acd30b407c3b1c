"""Making an account, changing its password, and leaving."""

from ics.app.logins import WrongPassword
from ics.app.passwords import check_password
from ics.commands.caller import Caller
from ics.commands.registry import BadArguments, Rank, Rest, command
from ics.commands.replies import Reply
from ics.commands.variables import join_audiences
from ics.errors import UserError


@command(in_full=True)
async def register(caller: Caller, name: str | None = None, password: Rest | None = None) -> None:
    """Make an account, and go on as its player.

    An account has ratings and a history, and can enter the 211 pool. A handle is
    3 to 17 letters. Leave the password out, and you are asked for it unseen. If
    you logged in under a name of your own, "register" alone takes that.
    """
    accounts, name = caller.store.accounts, name or caller.player.name
    if not caller.account.guest:
        raise UserError("You are already registered.")
    if not caller.hall.settings.server.registration:
        raise UserError("On this server, accounts are made by its administrators.")
    if name == caller.player.name and name.startswith("Guest"):
        raise BadArguments("Choose a name for your account.")
    _check_can_take(caller, name)
    await accounts.check_available(name)
    hashed = await _hash(caller, password)
    _check_can_take(caller, name)
    account = await caller.services.logins.register(name, hashed, caller.terminal.address)
    guest = caller.account
    account.preferences, account.lists = guest.preferences, guest.lists
    account.notes, account.aliases, account.muted = guest.notes, guest.aliases, guest.muted
    caller.hall.ledger.remember(account, "preferences", "lists", "notes", "aliases", "muted")
    await caller.terminal.become(account)


def _check_can_take(caller: Caller, name: str) -> None:
    if caller.player.games:
        raise UserError("Finish your game first.")
    holder = caller.hall.presence.get(name)
    if holder and holder is not caller.player and holder.account.guest:
        raise UserError(f"Another guest is using the name {holder.name}.")


@command(code=85, rank=Rank.REGISTERED, in_full=True, usage="[OLD NEW]")
async def password(caller: Caller, old: str | None = None, new: Rest | None = None) -> Reply:
    """Change your password. Leave both out, and you are asked for them unseen."""
    login = await caller.store.accounts.login(caller.player.name)
    old = old or await caller.terminal.ask_secret("Present password: ")
    assert login  # accounts are never deleted
    try:
        await caller.services.logins.check(login, old, caller.terminal.address, retrying=True)
    except WrongPassword:
        raise UserError(
            "That is not your present password, which stays as it is. "
            'If it has spaces, type "password" alone.'
        ) from None
    await caller.services.logins.change_password(caller.account, await _hash(caller, new))
    return "Password changed."


async def _hash(caller: Caller, password: str | None) -> str:
    password = password or await _ask_new_password(caller)
    return await caller.services.logins.hash(password, caller.terminal.address)


async def _ask_new_password(caller: Caller) -> str:
    new = await caller.terminal.ask_secret("New password: ")
    check_password(new)
    if await caller.terminal.ask_secret("Repeat the password: ") != new:
        raise UserError("The two passwords differ, so nothing has changed.")
    return new


@command(in_full=True, rank=Rank.REGISTERED)
def takeover(caller: Caller) -> Reply:
    """Disconnect your engine, and play in its place.

    A login beside a connected engine can only chat, watch and read. If you take
    over during a game, that game is marked as partly played by hand.
    """
    caller.take_over()
    join_audiences(caller)
    return "Your engine is disconnected, and you play in its place."


@command(code=97, aliases=["exit", "logout", "bye"], in_full=True)
def quit_(caller: Caller) -> Reply:
    """Log out.

    To quit during a game is to be disconnected: your clock runs on, and you lose
    unless you are back within a minute. A guest loses at once.
    """
    caller.terminal.hang_up_after_reply()
    if caller.player.games and not caller.account.guest:
        seconds = caller.hall.settings.play.reconnect_seconds
        return [
            f"Your game goes on. You have {seconds:g} seconds to come back.",
            "Logging you out.",
        ]
    return "Logging you out."
