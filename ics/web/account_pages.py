"""A player's own messages, settings and lists. None of them needs the player to be in the hall."""

import dataclasses
import secrets

from aiohttp import web

from ics.app.account_actions import MOST_NOTES, AccountActions
from ics.core.account import Account, Lists
from ics.core.chat import check_channel
from ics.core.formula import VOCABULARY
from ics.errors import UserError
from ics.text.typed import LONGEST_TEXT, clean, user_text, whole_number
from ics.web.forms import logged_in, with_a_receipt
from ics.web.refusals import LogInFirst, Paging
from ics.web.rendering import go_to, render
from ics.web.session import BrowserSession
from ics.web.signing_in import OWN_PAGE
from ics.web.site import SITE, Site
from ics.web.uploads import read_form

routes = web.RouteTableDef()

SWITCHES = {
    "open": "Others may challenge me",
    "rated": "My challenges and seeks are rated, unless I say otherwise",
    "tell": "Guests may send me tells",
    "shout": "I hear shouts",
    "cshout": "I hear chess shouts",
    "kibitz": "I hear kibitzes while I play",
    "silence": "I hear no shout or channel while I play",
}
LISTS = [field.name for field in dataclasses.fields(Lists)]


@routes.get("/messages")
async def messages(request: web.Request) -> web.Response:
    site, (session, user) = request.app[SITE], await logged_in(request)
    store, paging = site.store.messages, Paging.of(request)
    items, unread = (await store.of(user))[::-1][paging.window], await store.unread(user)
    response = await render(
        request,
        session,
        "messages",
        items=items,
        unread=unread,
        paging=paging,
        to=request.query.get("to", ""),
        once=secrets.token_hex(8),
        longest=LONGEST_TEXT,
    )
    if shown := [item.id for item in items[: paging.size] if item.id in unread]:
        await store.mark_read(shown)
    await session.count_messages()
    return response


@routes.post("/messages")
async def send_or_delete(request: web.Request) -> web.Response:
    site, (session, user) = request.app[SITE], await logged_in(request)
    fields = await read_form(request)
    if "delete" not in fields:
        return await with_a_receipt(
            session, _send(site, session, user, fields), "/messages", fields
        )
    own = [item.id for item in await site.store.messages.of(user)]
    await site.store.messages.delete([key for key in own if fields["delete"] in (str(key), "all")])
    return go_to("/messages")


async def _send(site: Site, session: BrowserSession, user: Account, fields: dict[str, str]) -> str:
    recipient = await _known(site, fields.get("to", ""))
    if not (text := user_text(fields.get("text", ""))):
        raise UserError("The message is empty.")
    async with session.forms.turn:
        if fields != session.forms.last:
            await AccountActions(site.services, user).leave_message(recipient, text)
            session.forms.last = fields
    return f"Your message is left for {recipient.name}."


@routes.get("/settings")
async def settings(request: web.Request) -> web.Response:
    session = await request.app[SITE].sessions.of(request)
    account = session.account if session else None
    return await render(
        request,
        session,
        "settings",
        account=account,
        switches=SWITCHES,
        vocabulary=VOCABULARY,
        most_notes=MOST_NOTES,
    )


@routes.post("/settings")
async def change_settings(request: web.Request) -> web.Response:
    site, fields = request.app[SITE], await read_form(request)
    session = await site.sessions.of(request)
    if not (session and session.account):
        raise LogInFirst
    back = fields.get("back", "")
    work = _change(site, AccountActions(site.services, session.account), fields)
    return await with_a_receipt(
        session, work, back if OWN_PAGE.fullmatch(back) else "/settings", fields
    )


async def _change(site: Site, actions: AccountActions, fields: dict[str, str]) -> str:
    match fields.get("do"):
        case "preferences":  # a box that is not ticked is not sent
            actions.set_formula("formula", user_text(fields.get("formula", "")))
            actions.set_preferences({name: int(name in fields) for name in SWITCHES})
            return "Your settings are saved."
        case "notes":
            lines = fields.get("notes", "").splitlines()
            actions.set_notes([note for line in lines if (note := user_text(line))])
            return "Your notes are saved."
        case "add" if (name := fields.get("list", "")) in LISTS:
            entry = await _entry(site, name, fields.get("entry", ""))
            actions.set_listed(name, entry, listed=True)
            return f"{entry} is on your {name} list."
        case "remove" if (name := fields.get("list", "")) in LISTS:
            actions.set_listed(name, entry := clean(fields.get("entry", ""))[:40], listed=False)
            return f"{entry} is off your {name} list."
    raise UserError("The form does not say what to do.")


async def _entry(site: Site, list_name: str, typed: str) -> str:
    if list_name != "channel":
        return (await _known(site, typed)).name
    if (number := whole_number(typed.strip())) is None:
        raise UserError("A channel is a number.")
    return str(check_channel(number))


async def _known(site: Site, typed: str) -> Account:
    name = clean(typed)[:40]
    if account := await site.find_account(name):
        return account
    raise UserError(f'There is no player "{name}".')
