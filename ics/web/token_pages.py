"""The page on which a player makes and revokes tokens for the lichess API."""

import secrets
from http import HTTPStatus

from aiohttp import web

from ics.core.account import Account
from ics.errors import Busy, UserError
from ics.runtime.workload import never_refuse
from ics.store.tokens import LONGEST_LABEL
from ics.text.typed import whole_number
from ics.web.form_memory import FormMemory
from ics.web.refusals import LogInFirst
from ics.web.rendering import go_to, render
from ics.web.site import SITE, Site
from ics.web.uploads import read_form

routes = web.RouteTableDef()


@routes.get("/tokens")
@routes.post("/tokens")
async def tokens(request: web.Request) -> web.Response:
    site, error = request.app[SITE], ""
    session = await site.sessions.of(request)
    if not (session and session.user):
        raise LogInFirst
    if request.method == "POST":
        try:
            await _carry_out(site, session.user, session.forms, await read_form(request))
            return go_to("/tokens")
        except Busy:
            raise
        except UserError as refusal:
            error = str(refusal)
    listed = await site.store.tokens.listing(session.user.id)
    never_refuse()  # or the secret would be lost unseen
    secret, session.forms.secret = session.forms.secret, ""
    return await render(
        request,
        session,
        "tokens",
        HTTPStatus.BAD_REQUEST if error else HTTPStatus.OK,
        tokens=listed,
        secret=secret,
        error=error,
        once=secrets.token_hex(8),
        longest_label=LONGEST_LABEL,
        url=site.settings.web.url or f"{request.scheme}://{request.host}",
    )


async def _carry_out(site: Site, user: Account, forms: FormMemory, fields: dict[str, str]) -> None:
    async with forms.turn:
        if "revoke" in fields:
            await site.store.tokens.revoke(user.id or 0, whole_number(fields["revoke"]) or 0)
        elif fields != forms.last:
            label, pool = fields.get("label", ""), "pool" in fields
            forms.secret = await site.store.tokens.add(user.id or 0, label, pool, site.hall.wall())
            forms.last = fields
