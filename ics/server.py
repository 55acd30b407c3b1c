"""Puts the parts together into a running server, and takes them down in order."""

import asyncio
import contextlib
import logging
import random
import socket
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial

from engine.variants import plays
from ics.app.connections import socket_limits
from ics.app.services import Services
from ics.app.shutdown import Countdown
from ics.arena.openings import book_of
from ics.bots.external import ExternalBot, check_program
from ics.bots.house import HouseBot, skills_of
from ics.bots.prover import ProvingBot
from ics.bots.scheduler import Scheduler
from ics.bots.thinker import Skill, Thinker, ThreadThinker, cores
from ics.commands.messages import ALL_NEWS
from ics.config import data_folder
from ics.core.account import Account
from ics.core.hall import Hall
from ics.core.timers import TimeSource
from ics.drivers.program import Program
from ics.errors import UserError
from ics.hosting.jobs import check_confinement
from ics.hosting.runner import LocalRunner, Runner
from ics.hosting.service import Hosting
from ics.lichess.routes import add_lichess_api
from ics.rules import eco
from ics.rules.variants import VARIANTS
from ics.runtime.stalls import LoopTime
from ics.settings import BotSettings, Settings
from ics.store.store import open_store
from ics.store.writer import CLOSING_SECONDS, Writer
from ics.telnet.listener import Listener, tls_context
from ics.telnet.websocket import add_fics_route
from ics.tournaments.director import Director
from ics.tournaments.storage import Tournaments
from ics.web.website import Website

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Server:
    services: Services
    writer: Writer
    listener: Listener
    website: Website
    port: int
    tls_port: int | None
    web_port: int | None
    stopping: asyncio.Event
    """Set by whoever wants the server to stop."""
    house: asyncio.Task[None]
    """Done once the house bots have logged in."""


@contextlib.asynccontextmanager
async def running(
    settings: Settings,
    *,
    time_source: TimeSource | None = None,
    thinker: Thinker | None = None,
    rng: random.Random | None = None,
) -> AsyncIterator[Server]:
    """A server that is listening. Leaving the block stores its games and stops it."""
    real_time, sockets = LoopTime(), socket_limits(settings)
    clock, tls = time_source or real_time, tls_context(settings.tls)
    thinker, runner = thinker or _thinker_for(settings), _runner_for(settings)
    programs = {name: _program_of(name, bot) for name, bot in settings.house_bots.items()}
    eco.catalogue()  # which takes too long to be left to the first request
    async with contextlib.AsyncExitStack() as stack:
        store = await stack.enter_async_context(open_store(settings, serving=True))
        writer = Writer(store.database)
        stack.push_async_callback(writer.close)
        next_id = max(await store.archive.next_id(), await store.bookings.next_id())
        hall = Hall(settings, clock, writer, next_id=next_id, rng=rng)
        if settings.pool.book or settings.pool.book_file:
            hall.pool.book = book_of(settings.pool.book_file, hall.pool.terms.variant, hall.rng)
        await store.accounts.note_handles()
        await store.tokens.note_owners()
        await store.news.load(ALL_NEWS)
        writer.on_trouble = hall.note_ledger_trouble
        for record in await store.archive.recover(clock.wall()):
            hall.adjournments.add(record)
        bots = {
            await store.accounts.house_bot(name, bot, clock.wall(), settings.pool.variant): bot
            for name, bot in settings.house_bots.items()
        }
        stopping = asyncio.Event()
        director = Director(hall, Tournaments(store.database))
        stack.push_async_callback(director.close)
        await director.take_up()
        countdown = Countdown(hall, stopping.set)
        hosting = Hosting(hall, store, director, runner)
        services = Services(hall, store, writer, countdown, clock.wall(), director, hosting)
        stack.push_async_callback(services.upkeep.close)
        await services.upkeep.start()
        if clock is real_time:
            stack.push_async_callback(_cancel, asyncio.create_task(_watch(real_time, services)))
        listener = Listener(services, sockets.telnet)
        fics_route = partial(add_fics_route, listener.new_connection)
        website = Website(services, sockets, add_lichess_api, fics_route)
        stack.push_async_callback(website.close)
        stack.push_async_callback(_close_the_hall, hall, writer, listener, thinker)
        await website.restore()
        port = await listener.listen(settings.server.host, settings.server.port)
        tls_port = (
            await listener.listen(settings.server.host, settings.tls.port, tls) if tls else None
        )
        web_port = await website.listen(port, tls_port) if settings.web.enabled else None
        services.web_port = web_port
        stack.push_async_callback(store.explorer.close)
        stack.push_async_callback(services.reviewer.close)
        house = asyncio.create_task(_open_the_house(services, thinker, bots, programs, stack))
        stack.push_async_callback(_cancel, house)
        if hosting.enabled:
            await hosting.start(_address_for_jobs(settings), port)
            stack.push_async_callback(_close_hosting, hall, hosting)
        _declare_gauges(services, writer, listener, thinker)
        yield Server(services, writer, listener, website, port, tls_port, web_port, stopping, house)


async def _watch(time: LoopTime, services: Services) -> None:
    def note_stall(ms: int) -> None:
        services.metrics.note_stall(ms)
        services.hall.note_stall(ms)

    await time.watch(services.metrics.loop_lag.observe, note_stall)


def _thinker_for(settings: Settings) -> Thinker:
    if not settings.cluster.scheduler:
        return ThreadThinker(settings.engine)
    from ics.cluster.thinker import ClusterThinker

    return ClusterThinker(settings.cluster, settings.engine)


def _runner_for(settings: Settings) -> Runner:
    self_test = partial(check_confinement, data_folder(settings).absolute())
    if settings.hosting.enabled and settings.cluster.scheduler:
        from ics.cluster.workers import WorkerPool

        return WorkerPool(settings.cluster, self_test)
    return LocalRunner(settings.hosting.slots or max(2, cores() - 1), self_test)


def _address_for_jobs(settings: Settings) -> str:
    if (host := settings.server.host) in ("0.0.0.0", "::"):
        host = socket.gethostname() if settings.cluster.scheduler else "localhost"
    return settings.hosting.address or host


def _program_of(name: str, bot: BotSettings) -> Program | None:
    for variant in () if bot.command else bot.plays:
        if not plays(VARIANTS[variant].rules):
            raise UserError(f"bots.{name}.plays: Bach does not play {variant}; give a command")
    try:
        return Program.parse(bot.command) if bot.command else None
    except UserError as error:
        raise UserError(f"bots.{name}.command: {error}") from None


async def _open_the_house(
    services: Services,
    thinker: Thinker,
    bots: dict[Account, BotSettings],
    programs: dict[str, Program | None],
    stack: contextlib.AsyncExitStack,
) -> None:
    """Each bot logs in as soon as its engine is ready for what it plays."""
    hall, scheduler = services.hall, Scheduler(services.hall, thinker)
    stack.push_async_callback(scheduler.close)
    needs = {account: skills_of(bot) for account, bot in bots.items() if not bot.command}
    for (account, bot), program in zip(bots.items(), programs.values(), strict=True):
        if program:
            name = await check_program(account.name, program, bot)
            stack.push_async_callback(
                ExternalBot(hall, scheduler, account, bot, program, name).close
            )
    for skill in Skill:
        if skill is Skill.PROVING and not needs:  # the others also serve for analysis
            continue
        if skill is Skill.VARIANTS and not thinker.has_compiled(skill):
            continue
        await thinker.prepare(skill)
        scheduler.skills.add(skill)
        services.scheduler = scheduler
        if skill is Skill.LOSING_CHESS:
            services.reviewer.use(scheduler)
        for account in [each for each, skills in needs.items() if skills <= scheduler.skills]:
            del needs[account]
            bot = bots[account]
            (ProvingBot if bot.proves else HouseBot)(hall, scheduler, account, bot)


def _declare_gauges(
    services: Services, writer: Writer, listener: Listener, thinker: Thinker
) -> None:
    hall, gauge = services.hall, services.metrics.gauge
    gauge("players", "Players logged in, house bots included", lambda: len(hall.presence))
    gauge("connections", "Open telnet connections", lambda: len(listener.limiter))
    gauge("games", "Games in progress", lambda: len(hall.games.live))
    gauge("pool_entrants", "Players in the 211 pool", lambda: len(hall.pool.entries))
    gauge("writer_backlog", "Changes that wait for the next commit", lambda: writer.backlog)
    gauge("database_failing", "1 while writes fail", lambda: bool(hall.results.fault))
    gauge(
        "bot_queue",
        "Requests to think that wait for a thread",
        lambda: services.scheduler.waiting if services.scheduler else 0,
    )
    gauge("reviews", "Games that wait for a review", lambda: len(services.reviewer))
    gauge("hosting_slots", "Slots for hosted engines", lambda: services.hosting.runner.slots)
    gauge("hosting_turns", "Hosted engines in a slot", lambda: len(services.hosting.turns.current))
    gauge("bot_threads", "Threads to think on, a cluster's included", lambda: thinker.places(True))


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])


async def _close_hosting(hall: Hall, hosting: Hosting) -> None:
    hall.games.close()  # first, so that its games end as the server's stop and not as a fault
    await hosting.close()


async def _close_the_hall(hall: Hall, writer: Writer, listener: Listener, thinker: Thinker) -> None:
    listener.stop_listening()
    hall.games.close()
    with contextlib.suppress(TimeoutError):  # players hear of their games' end before they go
        async with asyncio.timeout(CLOSING_SECONDS):
            await writer.flush()
    await thinker.close()
    await listener.hang_up()
