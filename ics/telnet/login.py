"""The dialogue from the banner to the first prompt. Clients match on much of its wording."""

import re
from typing import Protocol

from ics import __version__
from ics.app.logins import WrongPassword
from ics.app.services import Services
from ics.commands import wording
from ics.commands.messages import LATEST_NEWS, headline
from ics.commands.replies import Part
from ics.commands.variables import INTERFACE_VARIABLES
from ics.core.account import Account
from ics.errors import UserError
from ics.rules.outcome import Status
from ics.store.accounts import Login
from ics.text.handles import check_handle, check_not_official
from ics.text.typed import clean, counted

INVALID_PASSWORD = "**** Invalid password! ****"
# The order of the switches that some clients send as `%b0101...` in place of a name.
SWITCHES = (
    *("compressmove", "audiochat", "seekremove", "defprompt", "lock", "startpos", "block"),
    *("gameinfo", "xdr", "pendinfo", "graph", "seekinfo", "extascii", "nohighlight"),
    *("vthighlight", "showserver", "pin", "ms", "pinginfo", "boardinfo", "extuserinfo", "seekca"),
    *("showownseek", "premove", "smartmove", "movecase", "suicide", "crazyhouse", "losers"),
    *("wildcastle", "fr", "nowrap", "allresults", "obsping", "singleboard"),
)


class LoginTerminal(Protocol):
    address: str
    ivars: set[str]
    hosted: int | None
    ended: bool
    closed: bool

    def say(self, text: str) -> None: ...

    async def ask(self, prompt: str) -> str: ...

    async def ask_secret(self, prompt: str) -> str: ...


async def log_in(terminal: LoginTerminal, services: Services) -> Account | None:
    """Who the terminal turns out to be, or None after too many failures."""
    settings = services.hall.settings
    guests = ', or "guest" to look around' if settings.server.guests else ""
    terminal.say(
        f"\nWelcome to {settings.server.name}, an Internet chess server (chess-ics {__version__})."
        f"\nType your name{guests}.\n\n"
    )
    failures = 0
    while failures < settings.limits.login_attempts:
        name = await _ask_name(terminal)
        try:
            if account := await _identify(terminal, services, name, retrying=failures > 0):
                return account
        except UserError as refusal:
            terminal.say(f"\n{refusal}\n\n")
            failures += 1
    terminal.say("Too many failed attempts. Goodbye.\n")
    return None


async def _ask_name(terminal: LoginTerminal) -> str:
    name = clean(await terminal.ask("login: "))
    while switches := re.fullmatch(r"%b([01]+)", name):
        on = {ivar for ivar, bit in zip(SWITCHES, switches[1], strict=False) if bit == "1"}
        terminal.ivars |= on.intersection(INTERFACE_VARIABLES)
        name = clean(await terminal.ask(""))
    return name


async def _identify(
    terminal: LoginTerminal, services: Services, name: str, *, retrying: bool
) -> Account | None:
    if not name:
        return None
    anonymous = name.lower() in ("g", "guest")
    if not anonymous and (login := await services.store.accounts.login(name)):
        return await _registered(terminal, services, login, retrying)
    if not services.hall.settings.server.guests:
        raise UserError(
            "That is not a registered name, and guest connections have been prevented.\n"
            "An administrator can make you an account.  Try again."
        )
    name = services.hall.presence.guest_name() if anonymous else name
    guest = services.hall.presence.new_guest(name, terminal.address)
    if anonymous:
        terminal.say(
            f'\nLogging you in as "{name}"; you may use this name to play unrated games.\n'
        )
    else:
        try:
            check_handle(name)
            check_not_official(name)
        except UserError as fault:
            raise UserError(f"No account has that name or id. {fault}  Try again.") from None
        terminal.say(
            f'\n"{name}" is not a registered name.  You may use this name to play unrated games.\n'
        )
    await terminal.ask(f'\nPress return to enter the server as "{name}":\n')
    # Only now: PyChess hangs if it is refused any sooner.
    if services.hall.presence.seated(name) or services.store.accounts.is_reserved(name):
        raise UserError(f"Sorry, {name} is already logged in.")
    return guest


async def _registered(
    terminal: LoginTerminal, services: Services, login: Login, retrying: bool
) -> Account | None:
    if login.house:
        raise UserError(f"{login.handle} is a house bot.  Try again.")
    terminal.say(
        f'\n"{login.name}" is a registered name.  If it is yours, type the password.\n'
        "If not, just hit return to try another name.\n"
    )
    # The line break comes after the telnet command: Scid needs the prompt alone on its line.
    password = await terminal.ask_secret("\npassword: ")
    if not password:
        return None
    if entry := services.hosting.turns.admit(login.handle, password):
        terminal.hosted = entry.version.number
        return await services.store.accounts.load(login.id)
    try:
        return await services.logins.check(
            login,
            password,
            terminal.address,
            retrying=retrying,
            has_left=lambda: terminal.ended or terminal.closed,
        )
    except WrongPassword:
        raise UserError(INVALID_PASSWORD) from None
    except UserError as refusal:  # PyChess would wait for ever on any other words
        raise UserError(f"{refusal} {INVALID_PASSWORD}") from None


async def greeting(services: Services, account: Account, *, timeseal: bool) -> list[Part]:
    """All that comes between the password and the first prompt."""
    settings, presence = services.hall.settings, services.hall.presence
    session_name = f"{account.name}(U)" if account.guest else account.name
    lines: list[Part] = ["", f"**** Starting FICS session as {session_name} ****", ""]
    lines += [
        "Things to type:",
        *(f"  {a:<18} {b}" for a, b in _first_steps(services, account)),
        "",
    ]
    if settings.house_bots and services.scheduler is None:
        lines += ["The engine is getting ready. The house bots will log in shortly.", ""]
    if account.admin and (fault := services.hall.results.fault):
        lines += [f"**** The server cannot write to its database: {fault} ****", ""]
    news = services.store.news.held[-LATEST_NEWS:]
    if fresh := [item for item in news if item.when > (account.last_seen or 0)]:
        lines += ["News:", *map(headline, fresh), ""]
    if not account.guest and (unread := await services.store.messages.unread(account)):
        waiting = counted(len(unread), "unread message")
        if timeseal:  # Free Chess Club knows only FICS's words, and `connect` only ours
            kept = await services.store.messages.of(account)
            waiting = f"{counted(len(kept), 'message')} ({len(unread)} unread)"
        lines += [f'You have {waiting}. Type "messages".', ""]
    if stored := services.hall.adjournments.of(account.name):
        lines.append(f'You have {counted(len(stored), "stored game")}. Type "stored".')
        if any(record.status is Status.INTERRUPTED for record in stored):
            lines.append("A game that the server interrupted resumes once both players are here.")
        lines.append("")
    if company := sorted(name for name in account.lists.notify if presence.get(name)):
        lines += [f"Present company includes: {wording.fit_on_a_line(company)}.", ""]
    return lines


def _first_steps(services: Services, account: Account) -> list[tuple[str, str]]:
    settings, steps = services.hall.settings, []
    if bots := settings.house_bots:
        bot = "BachChoy" if "BachChoy" in bots else min(bots, key=lambda name: bots[name].rating)
        steps.append((f"match {bot}", 'play a house bot ("help bots" lists them all)'))
    if not account.guest:
        steps.append(("211", "enter the pool, and be paired for a rated game"))
    elif settings.server.registration:
        steps.append(("register NAME", "make an account, for ratings and the 211 pool"))
    return [
        *steps,
        ("games, observe 1", "see what is being played, and watch"),
        ("who, best", "see who is here, and the rankings"),
        ("help intro, quit", "find your way around; leave"),
    ]
