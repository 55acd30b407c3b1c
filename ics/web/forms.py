"""What the handlers of players' forms share."""

from collections.abc import Awaitable, Mapping

from aiohttp import web

from ics.core.account import Account
from ics.errors import Busy, UserError
from ics.web.form_memory import Receipt
from ics.web.refusals import LogInFirst, in_the_pages_words
from ics.web.rendering import go_to
from ics.web.session import BrowserSession
from ics.web.site import SITE


async def logged_in(request: web.Request) -> tuple[BrowserSession, Account]:
    session = await request.app[SITE].sessions.of(request)
    if not (session and session.user):
        raise LogInFirst
    return session, session.user


async def with_a_receipt(
    session: BrowserSession, work: Awaitable[str], back: str, typed: Mapping[str, str] | None = None
) -> web.Response:
    """Leads back to a page, which says what came of the work."""
    try:
        session.flash = Receipt(await work)
    except Busy:
        raise
    except UserError as refusal:
        words = in_the_pages_words(refusal)
        text = " ".join(filter(None, (words["text"], words.get("remedy"))))
        session.flash = Receipt(text, refused=typed or {})
    return go_to(back)
