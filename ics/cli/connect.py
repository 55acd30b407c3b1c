"""Play on a server with your own engine: in the pool, against one opponent, or all comers.

The password is taken from CHESS_ICS_PASSWORD, or asked for.
"""

import argparse
import asyncio
import contextlib
import re
import signal
import ssl
import sys
import time
from pathlib import Path

from ics.cli.password import read_password
from ics.client.connection import Credentials
from ics.client.matchmaking import Challenger, Matchmaker, PoolEntry, TimeControl
from ics.client.reconnecting import ReconnectingClient
from ics.client.scorebook import Scorebook
from ics.drivers.driver import Driver
from ics.drivers.program import Program
from ics.errors import UserError
from ics.rules.pgn import append_pgn
from ics.rules.variants import VARIANT_HELP, find_variant
from ics.runtime.interrupts import on_interrupt
from ics.text.reports import printable

PORT, TLS_PORT = 5000, 5001
USUAL_CLOCK, LONGEST_CLOCK = (3, 2), 300
NAME = re.compile(r"[^\s/\\]{1,100}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="the server (default: %(default)s)")
    add("--port", type=int, help=f"its port (default: {PORT}, or {TLS_PORT} with --tls)")
    add("--user", required=True, metavar="NAME", help="your handle or course id, or guest")
    engine = parser.add_mutually_exclusive_group(required=True).add_argument
    engine(
        "--engine",
        metavar="COMMAND",
        help="a UCI or XBoard engine, or an engine's folder",
    )
    engine("--python", metavar="FILE", help="a file that defines compute_move")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--pool", action="store_true", help="play in the 211 pool")
    mode("--match", metavar="NAME", help="play this opponent; with neither, wait for challenges")
    add("--variant", default="chess", metavar="NAME", help=VARIANT_HELP)
    add("--games", type=int, metavar="N", help="stop after N games (default: never)")
    add("--clock", metavar='"MIN INC"', help='minutes and increment (default for --match: "3 2")')
    add("--unrated", action="store_true", help="with --match: ask for unrated games")
    add("--option", action="append", default=[], metavar="NAME=VALUE", help="an engine option")
    add("--pgn", type=Path, metavar="FILE", help="add each game to this file (default: NAME.pgn)")
    add("--tls", action="store_true", help="encrypt the connection")
    add("--tls-ca", metavar="FILE", help="trust this PEM certificate; implies --tls")


def run(args: argparse.Namespace) -> int:
    if args.games is not None and args.games < 1:
        raise UserError("--games is 1 or more")
    if args.engine is None:
        program = Program.from_python_file(args.python)
    else:
        program = Program.from_command(args.engine)
    driver = Driver(program.with_options(args.option), echo)
    matchmaker = choose_matchmaker(args)
    if args.pgn:
        append_pgn(args.pgn, "")
    login = read_login(args)
    scorebook = Scorebook(args.pgn or Path(f"{args.user}.pgn"), say)
    status = asyncio.run(
        attend(ReconnectingClient(login, driver, matchmaker, scorebook, args.games, say))
    )
    if scorebook.games:
        say(f"Final score: {scorebook}. The games are in {scorebook.path}")
    return status


def read_clock(text: str) -> TimeControl:
    if found := re.fullmatch(r"(\d{1,3})(?:[\s+]+(\d{1,3}))?", text.strip()):
        clock = int(found[1]), int(found[2] or 0)
        if max(clock) <= LONGEST_CLOCK:
            return clock
    raise UserError(
        f'--clock is whole minutes and seconds of increment up to {LONGEST_CLOCK}, like "3 2"'
    )


def choose_matchmaker(args: argparse.Namespace) -> Matchmaker:
    clock = None if args.clock is None else read_clock(args.clock)
    variant = find_variant(args.variant)
    if args.match is not None:
        if not NAME.fullmatch(args.match):
            raise UserError(f"--match takes one player's name, not {args.match!r}")
        return Challenger(say, args.match, clock or USUAL_CLOCK, args.unrated, variant)
    if args.unrated:
        raise UserError("--unrated goes with --match")
    if args.pool and clock not in (None, USUAL_CLOCK):
        raise UserError('pool games are always "3 2"')
    if args.pool and not variant.usual:
        raise UserError("pool games are always ordinary chess")
    return PoolEntry(say) if args.pool else Matchmaker(say, clock, variant)


def read_login(args: argparse.Namespace) -> Credentials:
    if not NAME.fullmatch(args.user):
        raise UserError(f"--user takes one name, not {args.user!r}")
    tls = None
    if args.tls or args.tls_ca:
        try:
            tls = ssl.create_default_context(cafile=args.tls_ca)
        except OSError as error:
            raise UserError(f"cannot use the certificate {args.tls_ca}: {error.strerror}") from None
    port = (TLS_PORT if tls else PORT) if args.port is None else args.port
    if not 0 < port < 65536:
        raise UserError("--port is from 1 to 65535")
    return Credentials(args.host, port, args.user, read_password(args.user), tls)


async def attend(client: ReconnectingClient) -> int:
    """The first Ctrl-C lets the game finish. A second, or a request to terminate, does not."""
    work = asyncio.create_task(client.run())

    def interrupted(number: int) -> None:
        if number != signal.SIGINT or client.leaving or not client.leave_after_the_game():
            work.cancel()
        elif client.game or not client.link:
            say("Finishing this game first. Press Ctrl-C again to leave now.")

    async with client.driver:
        with on_interrupt(interrupted), contextlib.suppress(asyncio.CancelledError):
            await work
            return 0
    if client.left_a_game:
        say("Left in the middle of a game. Connect again within a minute to take it up.")
    return 130


def say(text: str) -> None:
    lines = "\n".join(map(printable, text.split("\n")))
    print(time.strftime("%b %d %H:%M:%S"), lines, flush=True)


def echo(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
