"""Write the finished games as PGN, with their clock times, to standard output."""

import argparse
import asyncio
import contextlib
import io
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import AsyncIterator
from concurrent.futures import ProcessPoolExecutor

from ics.cli.options import add_database_arguments, settings_from
from ics.errors import UserError, suggestion
from ics.store.export import batch_to_pgn
from ics.store.rows import Row
from ics.store.store import open_store
from ics.text.typed import whole_number
from ics.tournaments.storage import Tournaments

PROGRESS_EVERY = 500
MOST_WORKERS = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--player", metavar="NAME", help="only the games of this handle or id")
    parser.add_argument("--tournament", metavar="N", help="only the games of this tournament")
    add_database_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    asyncio.run(_export(args))
    return 0


async def _export(args: argparse.Namespace) -> None:
    settings, written = settings_from(args), 0
    async with open_store(settings, create=False) as store:
        login = await store.accounts.login(args.player) if args.player else None
        if args.player and login is None:
            hint = suggestion(args.player, await store.accounts.handles())
            raise UserError(f"there is no account {args.player!r}.{hint}")
        number = args.tournament and (whole_number(args.tournament) or 0)
        if args.tournament is not None and not await Tournaments(store.database).get(number or 0):
            raise UserError(f"there is no tournament {args.tournament[:40]!r}")
        async with contextlib.aclosing(
            store.archive.finished(login.id if login else None, number)
        ) as batches:
            async for game in _in_parallel(batches, settings.server.name):
                print(game, end="\n\n")
                written += 1
                if written % PROGRESS_EVERY == 0:
                    print(f"{written} games...", file=sys.stderr)
    print(f"{written} {'game' if written == 1 else 'games'} written.", file=sys.stderr)


async def _in_parallel(batches: AsyncIterator[list[Row]], site: str) -> AsyncIterator[str]:
    """Keeps their order, and reads only a little ahead of what has been printed."""
    loop, workers = asyncio.get_running_loop(), min(os.cpu_count() or 1, MOST_WORKERS)
    pending = deque[asyncio.Future[list[str]]]()
    ignore_ctrl_c = signal.signal, (signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), *ignore_ctrl_c) as pool:
        async for batch in batches:
            pending.append(loop.run_in_executor(pool, batch_to_pgn, batch, site))
            if len(pending) > 2 * workers:
                for game in await pending.popleft():
                    yield game
        for rest in pending:
            for game in await rest:
                yield game
