"""Run the server, until Ctrl-C or SIGTERM. It needs no configuration."""

import argparse
import asyncio
import contextlib
import logging
import logging.handlers
import sys
from pathlib import Path

from ics.app.connections import socket_limits
from ics.app.ports import is_airplays
from ics.cli.options import add_database_arguments, settings_from
from ics.config import data_folder
from ics.errors import UserError
from ics.runtime.garbage import Collector
from ics.runtime.interrupts import on_interrupt
from ics.runtime.logs import RepeatFilter
from ics.runtime.loops import new_event_loop
from ics.server import Server, running
from ics.settings import Settings
from ics.store.disks import is_on_network_disk

log = logging.getLogger("ics")

LOG_FORMAT = logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")


def port_number(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"a port is a number up to 65535, not {text!r}")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=port_number, help="the telnet port (default: 5000)")
    parser.add_argument(
        "--web-port",
        type=port_number,
        help="the port of the pages and the API (default: 8000; with --port 0, any that is free)",
    )
    add_database_arguments(parser)


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args, host=args.host, port=args.port)
    if args.web_port is not None or args.port == 0:
        web = settings.web.model_copy(update={"port": args.web_port or 0})
        settings = settings.model_copy(update={"web": web})
    log.setLevel(logging.INFO)
    _log_to(logging.StreamHandler())
    _allow_many_sockets()
    sys.setswitchinterval(0.0005)  # or a busy loop makes SQLite's threads wait 5 ms at each step
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        runner.run(_serve(settings))
    return 0


async def _serve(settings: Settings) -> None:
    async with contextlib.AsyncExitStack() as signals, running(settings) as server:
        signals.enter_context(on_interrupt(lambda _: server.stopping.set()))
        host, folder = settings.server.host, data_folder(settings)
        _log_to(_log_file(folder / "server.log"))
        tls = f", and with TLS on port {server.tls_port}" if server.tls_port else ""
        place = server.services.store.database.place
        log.info("listening on %s port %d%s; the data is in %s", host, server.port, tls, place)
        if warning := socket_limits(settings).warning:
            log.warning("%s", warning)
        if not settings.database.url and is_on_network_disk(folder):
            log.warning(
                "%s is on a network disk, where using the database from a second machine can "
                "corrupt it; choose a local folder with --data",
                folder,
            )
        if settings.web.url and not settings.web.trusted_proxies:
            log.warning("behind a proxy, all browsers share its limits; see web.trusted_proxies")
        stopped = asyncio.create_task(server.stopping.wait())
        await asyncio.wait([server.house, stopped], return_when=asyncio.FIRST_COMPLETED)
        if server.house.done():
            server.house.result()
            print(f"chess-ics is ready. To play: {_ways_in(server, settings)}", flush=True)
        collecting = asyncio.create_task(Collector(lambda: _clients(server)).run())
        await stopped
        collecting.cancel()
        log.info("stopping")


def _clients(server: Server) -> int:
    return len(server.listener.limiter) + len(server.website.site.pages)


def _ways_in(server: Server, settings: Settings) -> str:
    host = settings.server.host
    host = "localhost" if host in ("0.0.0.0", "::", "127.0.0.1") else host
    telnet = f"telnet {host} {server.port}"
    if settings.server.host == "127.0.0.1" and is_airplays(server.port):
        telnet = f"telnet 127.0.0.1 {server.port}"  # localhost is ::1 first, where AirPlay answers
    if server.web_port is None:
        return telnet
    url = settings.web.url or f"http://{f'[{host}]' if ':' in host else host}:{server.web_port}"
    return f"open {url} or {telnet}"


def _log_to(handler: logging.Handler) -> None:
    handler.setFormatter(LOG_FORMAT)
    handler.addFilter(RepeatFilter())
    logging.getLogger().addHandler(handler)


def _log_file(path: Path) -> logging.Handler:
    try:
        return logging.handlers.RotatingFileHandler(
            path, maxBytes=10_000_000, backupCount=5, encoding="utf-8"
        )
    except OSError as error:
        raise UserError(f"cannot write the log {path}: {error.strerror}") from None


def _allow_many_sockets() -> None:
    """The usual limit of open files, 256 or 1,024, would be the limit of players."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 65_536 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
