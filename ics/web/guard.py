"""What stands before every handler: the origin check, protective headers, and plain refusals."""

import asyncio
import contextlib
import logging
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler

from ics.errors import UserError
from ics.store.database import Unavailable
from ics.web.refusals import LARGEST_BODY, Refusal
from ics.web.rendering import render
from ics.web.site import SITE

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
REASONS = {
    HTTPStatus.NOT_FOUND: "there is nothing at this address",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: f"the body is over {LARGEST_BODY} bytes",
}


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        _check_origin(request)
        if request.method == "OPTIONS" and _is_api(request):
            return web.Response(status=HTTPStatus.NO_CONTENT)
        await _read_body(request)
        return await handler(request)
    except web.HTTPClientError as error:
        status = HTTPStatus(error.status)
        response = await _refuse(request, status, REASONS.get(status, status.phrase.lower()))
        if "Allow" in error.headers:
            response.headers["Allow"] = error.headers["Allow"]
        return response
    except Unavailable:
        reason = "the server cannot use its database just now; try again shortly"
        return await _refuse(request, HTTPStatus.SERVICE_UNAVAILABLE, reason)
    except UserError as error:
        status = error.status if isinstance(error, Refusal) else HTTPStatus.BAD_REQUEST
        return await _refuse(request, status, str(error))
    except (web.RequestPayloadError, ConnectionError):
        return await _refuse(request, HTTPStatus.BAD_REQUEST, "the body could not be read")
    except web.HTTPException:
        raise
    except Exception:
        log.exception("%s %r failed", request.method, request.path)
        reason = "that failed, through a fault in the server, which has been logged"
        return await _refuse(request, HTTPStatus.INTERNAL_SERVER_ERROR, reason)


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
    static = request.path.startswith("/static/")
    response.headers["Cache-Control"] = "no-cache" if static else "no-store"
    if _is_api(request) and _is_listed(request):
        response.headers["Access-Control-Allow-Origin"] = request.headers["Origin"]
        response.headers["Access-Control-Allow-Headers"] = "Content-Type"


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


async def _read_body(request: web.Request) -> None:
    if request.can_read_body:
        try:
            await asyncio.wait_for(request.read(), request.app[SITE].settings.limits.login_seconds)
        except TimeoutError:
            raise Refusal(HTTPStatus.REQUEST_TIMEOUT, "the body took too long to come") from None


def _is_listed(request: web.Request) -> bool:
    return request.headers.get("Origin") in request.app[SITE].settings.web.api_origins


def _is_api(request: web.Request) -> bool:
    return request.path.startswith("/api/")


async def _refuse(request: web.Request, status: HTTPStatus, reason: str) -> web.Response:
    if _is_api(request):
        return web.json_response({"success": False, "error": reason}, status=status)
    visit = None
    if status < 500:
        with contextlib.suppress(Unavailable):
            visit = await request.app[SITE].visits.of(request)
    return render(request, visit, "refusal", status, heading=status.phrase, reason=reason)
