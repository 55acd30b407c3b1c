"""Who a call to an API says that it comes from."""

from http import HTTPStatus

from aiohttp import BasicAuth, web

from ics.app.logins import WrongPassword
from ics.core.account import Account
from ics.web.refusals import Refusal
from ics.web.site import SITE


def bearer_token(request: web.Request) -> str:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


async def basic_user(request: web.Request) -> Account:
    site = request.app[SITE]
    try:
        given = BasicAuth.decode(request.headers.get("Authorization", ""), "utf-8")
    except ValueError:
        raise Refusal(HTTPStatus.UNAUTHORIZED, "give a name and a password, as Basic") from None
    if (login := await site.store.accounts.login(given.login)) is None:
        raise Refusal(HTTPStatus.UNAUTHORIZED, "that is not a registered name")
    try:
        return await site.services.logins.check(
            login, given.password, site.address_of(request), has_left=lambda: not request.transport
        )
    except WrongPassword as refusal:
        raise Refusal(HTTPStatus.UNAUTHORIZED, str(refusal)) from None
