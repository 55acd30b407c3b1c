"""What stands before every handler: the origin check, the client's turn, and plain refusals."""

import asyncio
import contextlib
import logging
import re
from contextlib import nullcontext
from functools import partial
from http import HTTPStatus
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler

from ics.core.player import Player
from ics.errors import Busy, Forbidden, UserError
from ics.review.service import NotOver
from ics.runtime.rate_limits import network_of
from ics.runtime.workload import Budget, OverBudget, admit, never_refuse
from ics.store.database import Unavailable
from ics.text.typed import whole_number
from ics.web.connection import connection_of
from ics.web.credentials import bearer_token
from ics.web.refusals import LARGEST_BODY, LogInFirst, Refusal
from ics.web.rendering import go_to, render
from ics.web.site import SITE
from ics.web.uploads import is_upload

log = logging.getLogger(__name__)

HEADERS = {
    # For chessground: its pieces are data: images, and it sets the one style attribute that has
    # this hash, "color-scheme:light only".
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'; "
        "style-src 'self' 'unsafe-hashes' 'sha256-SyXRxMCl6H7Kgy9uTmu1UZqVBsRmMBF4sHRiTO3FQc0='"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
MONITORING = ("/healthz", "/metrics")
PLAYER_ID = re.compile(rb'"([0-9a-f]{32})"')
RETRY_SECONDS = 5
REASONS = {
    HTTPStatus.NOT_FOUND: "there is nothing at this address",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: f"the body is over {LARGEST_BODY} bytes",
}


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    site = request.app[SITE]
    try:
        body = await _read_body(request)
    except Exception as error:
        return await _refuse(request, error)
    secret, connection = bearer_token(request), connection_of(request)
    owner = site.store.tokens.owner_of(secret) if secret else None
    seat = _seat_claimed(request, body, owner)
    if seat:
        player: Player | None = seat
        budget = site.budget_of("player", seat.name)
    else:
        budget, player = _who_pays(request, owner)
    with connection.answering() if connection else nullcontext():
        answer = partial(_answer, request, handler, refusable=seat is None)  # a move is not
        return await site.services.workload.run(budget, answer, player)


async def _answer(request: web.Request, handler: Handler, *, refusable: bool) -> web.StreamResponse:
    try:
        _check_origin(request)
        if request.method == "OPTIONS" and _is_api(request):
            return web.Response(status=HTTPStatus.NO_CONTENT)
        if refusable:
            admit()
        return await handler(request)
    except Exception as error:
        return await _refuse(request, error)


def _seat_claimed(request: web.Request, body: bytes, owner: str | None) -> Player | None:
    """The player whose `playerID` or token comes with a call about their own game."""
    site, game_id = request.app[SITE], whole_number(request.match_info.get("id", ""))
    if not (game_id and request.method == "POST"):
        return None
    if owner:
        player = site.hall.presence.seated(owner)
        return player if player and player.game and player.game.record.id == game_id else None
    found = PLAYER_ID.search(body)
    return site.seats.holder(game_id, found[1].decode()) if found else None


def _who_pays(request: web.Request, owner: str | None) -> tuple[Budget, Player | None]:
    """A player if the request shows one, so that others at their address cost them nothing."""
    site, kind = request.app[SITE], _budgeted_apart(request)
    if owner:
        return site.budget_of("player", owner), site.hall.presence.seated(owner)
    if (session := site.sessions.remembered(request)) and session.account:
        kind = kind or ("staff" if session.account.staff else "player")
        return site.budget_of(kind, session.account.name), session.seated
    if handle := site.sessions.handle_of(request):
        return site.budget_of(kind or "player", handle), None
    return site.budget_of(kind or "address", network_of(site.address_of(request))), None


def _budgeted_apart(request: web.Request) -> str | None:
    """Pages must not use up what a hand-in needs, or the style of the page that refuses them."""
    if request.method == "POST" and is_upload(request):
        return "uploads"
    if request.path.startswith("/static/"):
        return "static"
    return "monitoring" if request.path in MONITORING else None


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    if _is_api(request) and _is_listed(request):
        response.headers["Access-Control-Allow-Origin"] = request.headers["Origin"]
        response.headers["Access-Control-Allow-Headers"] = "Content-Type, Authorization"


def _check_origin(request: web.Request) -> None:
    """A browser always names the page that posts or opens a socket, and that must be ours."""
    if request.method in ("GET", "HEAD") and request.path != "/live":
        return
    origin = request.headers.get("Origin")
    if _is_api(request) and (origin is None or _is_listed(request)):  # it uses no cookie
        return
    url = request.app[SITE].settings.web.url
    if not origin or origin not in (f"http://{request.host}", f"https://{request.host}", url):
        raise Refusal(HTTPStatus.FORBIDDEN, "that request did not come from this server's pages")


async def _read_body(request: web.Request) -> bytes:
    if not request.can_read_body or is_upload(request):
        return b""
    try:
        async with asyncio.timeout(request.app[SITE].settings.limits.login_seconds):
            return await request.read()
    except TimeoutError:
        raise Refusal(HTTPStatus.REQUEST_TIMEOUT, "the body took too long to come") from None


def _is_listed(request: web.Request) -> bool:
    return request.headers.get("Origin") in request.app[SITE].settings.web.api_origins


def _is_api(request: web.Request) -> bool:
    return request.path.startswith("/api/")


async def _refuse(request: web.Request, error: Exception) -> web.Response:
    if isinstance(error, LogInFirst) and request.method == "GET":
        return go_to(f"/login?next={quote(request.raw_path)}")
    status, reason = _explain(request, error)
    if _is_api(request) or request.path in MONITORING:
        response = web.json_response({"success": False, "error": reason}, status=status)
    else:
        never_refuse()
        session = None
        if status < 500 and not isinstance(error, Busy):
            with contextlib.suppress(Busy):
                session = await request.app[SITE].sessions.of(request)
        response = await render(
            request, session, "refusal", status, heading=status.phrase, reason=reason
        )
    if isinstance(error, web.HTTPMethodNotAllowed):
        response.headers["Allow"] = error.headers["Allow"]
    if status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        wait = error.retry_after if isinstance(error, Busy) else RETRY_SECONDS
        response.headers["Retry-After"] = str(wait)
    return response


def _explain(request: web.Request, error: Exception) -> tuple[HTTPStatus, str]:
    match error:
        case web.HTTPClientError():
            status = HTTPStatus(error.status)
            return status, REASONS.get(status, status.phrase.lower())
        case Unavailable():
            reason = "the server cannot use its database just now; try again shortly"
            return HTTPStatus.SERVICE_UNAVAILABLE, reason
        case OverBudget():
            return HTTPStatus.TOO_MANY_REQUESTS, str(error)
        case Busy():
            return HTTPStatus.SERVICE_UNAVAILABLE, str(error)
        case Refusal():
            return error.status, str(error)
        case NotOver():
            return HTTPStatus.CONFLICT, str(error)
        case Forbidden():
            return HTTPStatus.FORBIDDEN, str(error)
        case UserError():
            return HTTPStatus.BAD_REQUEST, str(error)
        case web.RequestPayloadError() | ConnectionError():
            return HTTPStatus.BAD_REQUEST, "the body could not be read"
    log.error("%s %r failed", request.method, request.path, exc_info=error)
    reason = "that failed, through a fault in the server, which has been logged"
    return HTTPStatus.INTERNAL_SERVER_ERROR, reason
