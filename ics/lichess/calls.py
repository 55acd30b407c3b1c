"""Who makes a call, and what they send with it."""

from http import HTTPStatus
from typing import TypeVar

from aiohttp import web
from pydantic import ConfigDict

from ics.lichess.session import ApiSession
from ics.runtime.workload import OverBudget, charge_to
from ics.store.tokens import Token
from ics.web.credentials import bearer_token
from ics.web.refusals import Body, Refusal, read_json, validate
from ics.web.site import SITE
from ics.web.uploads import read_form

SESSIONS = web.AppKey("lichess_sessions", dict[int, ApiSession])
"""Those that are in the hall, by the account's id."""


class Fields(Body):
    """Clients send forms or JSON, and more fields than we have a use for."""

    model_config = ConfigDict(extra="ignore", strict=False)


F = TypeVar("F", bound=Fields)


async def read_fields(kind: type[F], request: web.Request) -> F:
    body = await request.read()
    sent = read_json(body) if body.lstrip().startswith(b"{") else await read_form(request)
    given = {**request.query, **sent}.items()
    return validate(kind, {key: value for key, value in given if value not in (None, "")})


def ok() -> web.Response:
    return web.Response(body=b'{"ok":true}', content_type="application/json")


async def session_of(request: web.Request, *, in_game: bool = False) -> ApiSession:
    """A call `in_game` with a token that is in use waits for no query."""
    site, secret = request.app[SITE], bearer_token(request)
    token: Token | None = site.store.tokens.remembered(secret) if in_game else None
    if secret and token is None:
        token = await site.store.tokens.find(secret)
    if token is None:
        reason = "No such token." if secret else 'Send the header "Authorization: Bearer TOKEN".'
        raise Refusal(HTTPStatus.UNAUTHORIZED, reason)
    sessions, key = request.app[SESSIONS], token.account_id
    if key not in sessions:
        charge_to(site.budget_of("player", token.handle), None)
        account = await site.store.accounts.load(key)
    session = sessions.get(key) or ApiSession(site.services, account, token, sessions)
    if session.account.banned:
        raise Refusal(HTTPStatus.FORBIDDEN, f"{token.handle} is banned from this server.")
    if session.player is None:
        session.account.address = site.address_of(request)
    session.token = token
    if not (in_game or session.commands.spend(site.hall.now())):
        raise OverBudget("That was too many calls at once.")
    return session
