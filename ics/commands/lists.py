"""A player's own lists of handles and channels."""

from dataclasses import fields

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import command, number_from
from ics.commands.replies import Reply
from ics.core.account import Lists
from ics.core.chat import check_channel
from ics.errors import UserError
from ics.runtime.workload import paced
from ics.text.handles import complete

NAMES = [field.name for field in fields(Lists)]


@command(code=12, aliases=["+"], usage="LIST ENTRY")
async def addlist(caller: Caller, list_name: str, entry: str) -> Reply:
    """Add to one of your lists. "+censor Bob" is short for "addlist censor Bob".

    censor    players whose talk, messages and challenges do not reach you
    noplay    players who cannot challenge you or take your seeks; the pool and
              tournaments pair you with them all the same
    notify    players whose arrival and departure you are told of
    channel   the channels that you hear, 0 to 255
    """
    name, entries = _list(caller, list_name)
    if name == "channel":
        entry = str(check_channel(number_from(entry, "A channel")))
    else:
        entry = (await caller.known(entry)).name
    if entry in entries:
        raise UserError(f"[{entry}] is already on your {name} list.")
    caller.own.set_listed(name, entry, listed=True)
    return f"[{entry}] added to your {name} list."


@command(code=129, aliases=["-"], usage="LIST ENTRY")
def sublist(caller: Caller, list_name: str, entry: str) -> Reply:
    """Remove from one of your lists. "-censor Bob" is short for it."""
    name, entries = _list(caller, list_name)
    found = entry if name == "channel" else complete(entry, entries)
    if found is None or found not in entries:
        raise UserError(f'"{entry}" is not on your {name} list.')
    caller.own.set_listed(name, found, listed=False)
    return f"[{found}] removed from your {name} list."


@command(code=111, aliases=["="], open_ended=True, usage="[LIST]")
async def showlist(caller: Caller, list_name: str | None = None) -> Reply:
    """Show one of your lists, or their names. "=censor" is short for it.

    "=computer" shows the computers that are logged in.
    """
    if list_name is None:
        return ["Lists:", "", *(f"{name:<9} is PERSONAL" for name in NAMES)]
    if len(list_name) > 1 and "computer".startswith(list_name.lower()):
        here = [p.name async for p in paced(list(caller.hall.presence)) if p.account.computer]
        return [f"-- computer list: {len(here)} names --", *wording.columns(sorted(here))]
    name, entries = _list(caller, list_name)
    noun = "channels" if name == "channel" else "names"
    ordered = sorted(entries, key=lambda entry: entry.zfill(3).lower())
    return [f"-- {name} list: {len(entries)} {noun} --", *wording.columns(ordered)]


@command(code=152, aliases=["znotl"])
def znotify(caller: Caller) -> Reply:
    """Show who on your notify list is here, and who here has you on theirs."""
    presence = caller.hall.presence
    mine = wording.some_of(filter(None, map(presence.get, caller.account.lists.notify)))
    theirs = wording.some_of(presence.notified_of(caller.player.name))
    return [
        f"Present company on your notify list:\n   {mine}"
        if mine
        else "No one from your notify list is logged on.",
        f"The following players have you on their notify list:\n   {theirs}"
        if theirs
        else "No one logged in has you on their notify list.",
    ]


def _list(caller: Caller, typed: str) -> tuple[str, set[str]]:
    name = complete(typed, NAMES)
    if name is None:
        raise UserError(f'There is no list "{typed}". The lists are: {", ".join(NAMES)}.')
    return name, getattr(caller.account.lists, name)
