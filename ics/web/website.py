"""Puts the routes together, and serves them in the server's own event loop."""

import asyncio
import contextlib
import logging
from pathlib import Path

from aiohttp import web
from aiohttp.http import HttpProcessingError

from ics.commands.caller import Services
from ics.ports import opening
from ics.web import api, course_pages, live, pages, signing_in
from ics.web.guard import add_headers, guard
from ics.web.refusals import LARGEST_BODY
from ics.web.site import SITE, Site, TelnetPorts

log = logging.getLogger(__name__)

CLOSING_SECONDS = 1.0


class Website:
    def __init__(self, services: Services) -> None:
        self.site = Site(services)
        app = web.Application(middlewares=[guard], client_max_size=LARGEST_BODY)
        app[SITE] = self.site
        app.on_response_prepare.append(add_headers)
        for module in (api, live, pages, course_pages, signing_in):
            app.add_routes(module.routes)
        app.router.add_static("/static", Path(__file__).parent / "static")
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

    async def listen(self, telnet_port: int, tls_port: int | None) -> int:
        """Opens the web port, and returns its number."""
        host, port = self.site.settings.server.host, self.site.settings.web.port
        self.site.telnet = TelnetPorts(telnet_port, tls_port)
        await self._runner.setup()
        with opening(host, port, "--web-port"):
            await web.TCPSite(self._runner, host, port, backlog=1024).start()
        return int(self._runner.addresses[0][1])

    async def close(self) -> None:
        outlets = self.site.outlets
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CLOSING_SECONDS):
                await asyncio.gather(*(outlet.hang_up() for outlet in outlets))
        for outlet in list(outlets):
            outlet.cut_off()
        await self._runner.cleanup()
        await self.site.evaluations.close()
        await self.site.seats.close()


def _is_our_fault(record: logging.LogRecord) -> bool:
    """Bytes that are not HTTP get their 400; to log them might be to log a secret among them."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError)
