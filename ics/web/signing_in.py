"""The forms to log in, register, change a password and log out."""

import re
import secrets
from http import HTTPStatus

from aiohttp import web

from ics.core.account import Account
from ics.errors import Busy, UserError
from ics.runtime.workload import never_refuse
from ics.text.typed import clean
from ics.web.refusals import LogInFirst
from ics.web.rendering import go_to, render
from ics.web.session import BrowserSession
from ics.web.site import SITE, Site
from ics.web.uploads import read_form

routes = web.RouteTableDef()

OWN_PAGE = re.compile(r"(/[A-Za-z0-9][A-Za-z0-9.]*)+(\?[!-~]*)?")


@routes.get("/login")
@routes.get("/register")
async def form(request: web.Request) -> web.Response:
    return await _form(request)


@routes.post("/login")
@routes.post("/register")
async def submit(request: web.Request) -> web.Response:
    site = request.app[SITE]
    fields = await read_form(request)
    name, password = clean(fields.get("name", "")), fields.get("password", "")
    session = await site.sessions.of(request)
    try:
        if session and session.player and session.player.games:
            raise UserError("Finish your game first.")
        if request.path == "/login":
            account, hashed = await _log_in(request, name, password)
        elif password != fields.get("again"):
            raise UserError("The two passwords differ.")
        else:
            account, hashed = await _register(site, name, password, site.address_of(request))
    except Busy:
        raise
    except UserError as refusal:
        return await _form(request, name, str(refusal))
    home = "/engine" if site.settings.hosting.enabled else f"/players/{account.name}"
    response = go_to(_next_page(request) or (home if account.computer else "/play"))
    await site.sessions.log_in(request, response, account, hashed)
    if account.last_seen is None:  # or its password could be reset as one that was never used
        account.last_seen = site.hall.wall()
        site.hall.ledger.remember(account, "last_seen")
    return response


@routes.get("/password")
@routes.post("/password")
async def change_password(request: web.Request) -> web.Response:
    site, error = request.app[SITE], ""
    session, fields = await site.sessions.of(request), await read_form(request)
    if not (session and session.user):
        raise LogInFirst
    if request.method == "POST":
        try:
            await _change_password(request, session, fields)
            return go_to("/password?done")
        except Busy:
            raise
        except UserError as refusal:
            error = str(refusal)
    status = HTTPStatus.FORBIDDEN if error else HTTPStatus.OK
    return await render(
        request,
        session,
        "password",
        status,
        error=error,
        once=secrets.token_hex(8),
        done="done" in request.query,
    )


async def _change_password(
    request: web.Request, session: BrowserSession, fields: dict[str, str]
) -> None:
    """The account's other browsers are logged out by it."""
    site, new = request.app[SITE], fields.get("password", "")
    if new != fields.get("again"):
        raise UserError("The two new passwords differ.")
    async with session.forms.turn:
        if session.user and session.forms.last != (sent := {"once": fields.get("once", "")}):
            await _log_in(request, session.user.name, fields.get("present", ""))
            never_refuse()
            hashed = await site.services.logins.hash(new, site.address_of(request))
            await site.services.logins.change_password(session.user, hashed)
            session.forms.last = sent if sent["once"] else None
            await site.sessions.note_password(request, session.user, hashed)


@routes.post("/logout")
async def log_out(request: web.Request) -> web.Response:
    response = go_to("/")
    request.app[SITE].sessions.end(request, response)
    await request.app[SITE].store.browser_logins.flush_briefly()
    return response


async def _log_in(request: web.Request, name: str, password: str) -> tuple[Account, str]:
    site = request.app[SITE]
    login = await site.store.accounts.login(name)
    if login is None:
        raise UserError("That is not a registered name.")
    if login.house:
        raise UserError(f"{login.handle} is a house bot.")
    account = await site.services.logins.check(
        login, password, site.address_of(request), has_left=lambda: request.transport is None
    )
    return account, login.password_hash or ""


async def _register(site: Site, name: str, password: str, address: str) -> tuple[Account, str]:
    accounts, settings = site.store.accounts, site.settings.server
    if not (settings.registration and settings.guests):  # on telnet, too, it is guests who register
        raise UserError("On this server, accounts are made by its administrators.")
    await accounts.check_available(name)
    hashed = await site.services.logins.hash(password, address)
    if holder := site.hall.presence.seated(name):
        raise UserError(f"A guest is using the name {holder.name}.")
    return await site.services.logins.register(name, hashed, address), hashed


async def _form(request: web.Request, name: str = "", error: str = "") -> web.Response:
    return await render(
        request,
        await request.app[SITE].sessions.of(request),
        "login",
        HTTPStatus.FORBIDDEN if error else HTTPStatus.OK,
        registering=request.path == "/register",
        next_page=_next_page(request),
        name=name,
        helpers=list(await request.app[SITE].store.accounts.staff_members())[:3],
        error=error,
    )


def _next_page(request: web.Request) -> str:
    """Only one of ours, so that a link to the form cannot lead elsewhere."""
    asked = request.query.get("next", "")
    return asked if OWN_PAGE.fullmatch(asked) else ""
