"""Puts the routes together, and serves them in the server's own event loop."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from typing import NoReturn

from aiohttp import web
from aiohttp.http import HttpProcessingError

from ics.app.connections import BACKLOG, SOCKETS_FOR_A_PAGE, ConnectionLimiter, SocketLimits
from ics.app.ports import opening
from ics.app.services import Services
from ics.runtime.rate_limits import is_loopback
from ics.web import (
    account_pages,
    analysis,
    api,
    engine_pages,
    grade_pages,
    installing,
    live,
    pages,
    people_pages,
    review_pages,
    signing_in,
    staff_forms,
    staff_pages,
    static_files,
    token_pages,
    tournament_api,
    tournament_pages,
)
from ics.web.connection import WebConnection
from ics.web.guard import add_headers, guard
from ics.web.refusals import LARGEST_BODY
from ics.web.rendering import load_templates
from ics.web.site import SITE, Site, TelnetPorts

log = logging.getLogger(__name__)

CLOSING_SECONDS = 1.0
ROUTES = (
    *(api, live, pages, tournament_pages, engine_pages, signing_in, static_files),
    *(grade_pages, staff_pages, staff_forms, review_pages, analysis, token_pages, tournament_api),
    *(people_pages, account_pages, installing),
)


class Website:
    def __init__(
        self,
        services: Services,
        limits: SocketLimits,
        *front_ends: Callable[[web.Application], None],
    ) -> None:
        """Each of `front_ends` adds routes of its own."""
        self.site = site = Site(services, limits.pages)
        app = web.Application(middlewares=[guard], client_max_size=LARGEST_BODY)
        app[SITE] = self.site
        app.on_response_prepare.append(add_headers)
        for module in ROUTES:
            app.add_routes(module.routes)
        for add_to in front_ends:
            add_to(app)
        app.router.add_route("*", r"/{path:[\s\S]*}", _no_such_route)
        self.router = app.router
        per_address = SOCKETS_FOR_A_PAGE * site.settings.limits.connections_per_address
        self._limiter = ConnectionLimiter(
            limits.web, per_address, lambda peer: is_loopback(peer) or peer in site.proxies
        )
        self._server: asyncio.Server | None = None
        log.addFilter(_is_our_fault)
        self._runner = web.AppRunner(
            app,
            access_log=None,
            logger=log,
            keepalive_timeout=services.hall.settings.limits.login_seconds,
            shutdown_timeout=CLOSING_SECONDS,
        )

    async def restore(self) -> None:
        """Comes before anyone can log in, since the API's seats must get their names back."""
        await self.site.seats.restore()
        await self.site.store.browser_logins.load(self.site.hall.wall())

    async def listen(self, telnet_port: int, tls_port: int | None) -> int:
        """Opens the web port, and returns its number."""
        host, port = self.site.settings.server.host, self.site.settings.web.port
        self.site.telnet = TelnetPorts(telnet_port, tls_port)
        load_templates()
        await self._runner.setup()
        http = self._runner.server
        assert http
        with opening(host, port, "--web-port"):
            self._server = await asyncio.get_running_loop().create_server(
                lambda: WebConnection(self._limiter, http), host, port, backlog=BACKLOG
            )
        return int(self._server.sockets[0].getsockname()[1])

    async def close(self) -> None:
        if self._server:
            self._server.close()
        senders = self.site.senders
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CLOSING_SECONDS):
                await asyncio.gather(*(sender.hang_up() for sender in senders))
        for sender in list(senders):
            sender.cut_off()
        await self._runner.cleanup()
        await self.site.seats.close()
        await self.site.store.browser_logins.close()


async def _no_such_route(request: web.Request) -> NoReturn:
    """In place of aiohttp's own answer, which leaves a reference cycle for each request."""
    others = list(request.app.router.resources())[:-1]
    allowed = set().union(*[(await each.resolve(request))[1] for each in others])
    raise web.HTTPMethodNotAllowed(request.method, allowed) if allowed else web.HTTPNotFound()


def _is_our_fault(record: logging.LogRecord) -> bool:
    """Bytes that are not HTTP get their 400; to log them might be to log a secret among them."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError)
