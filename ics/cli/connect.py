"""Play on a server with your own engine: in the pool, by seeks or by challenges.

The password is taken from CHESS_ICS_PASSWORD, or asked for.
"""

import argparse
import asyncio
import contextlib
import signal
import ssl
import sys
import time
from pathlib import Path

from ics.arena.entrants import parse_limits
from ics.cli.engine_options import add_engine_arguments, directory_from
from ics.cli.game_choice import NAME, add_choice_arguments, choose_matchmaker
from ics.cli.password import read_password
from ics.client.book import CHOICES, USUAL_MOVES, OpeningBook
from ics.client.connection import Credentials
from ics.client.game import SearchOptions
from ics.client.reconnecting import ReconnectingClient
from ics.client.scorebook import Scorebook
from ics.drivers.dialogue import logging_dialogue
from ics.drivers.driver import Driver
from ics.drivers.program import Program
from ics.drivers.protocol import Limits
from ics.errors import UserError
from ics.rules.pgn import append_pgn
from ics.runtime.interrupts import on_interrupt
from ics.text.reports import printable

PORT, TLS_PORT = 5000, 5001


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
    add_engine_arguments(parser)
    add("--games", type=int, metavar="N", help="stop after N games (default: never)")
    add("--pgn", type=Path, metavar="FILE", help="add each game to this file (default: NAME.pgn)")
    add("--tls", action="store_true", help="encrypt the connection")
    add("--tls-ca", metavar="FILE", help="trust this PEM certificate; implies --tls")
    add("--tournament", type=int, action="append", metavar="N", help="sign up for this tournament")
    add_choice_arguments(parser)
    add = parser.add_argument_group("how it plays").add_argument
    add("--ponder", action="store_true", help="let the engine think on the opponent's time")
    add("--nodes", metavar="N", help="search at most so many nodes for a move")
    add("--depth", metavar="N", help="search at most so many plies deep")
    add("--book", type=Path, metavar="FILE", help="play the opening from this Polyglot book")
    add("--book-moves", type=int, metavar="N", help=f"up to this move (default: {USUAL_MOVES})")
    add("--book-choice", choices=CHOICES, help=f"among its moves (default: {CHOICES[0]})")


def run(args: argparse.Namespace) -> int:
    if args.games is not None and args.games < 1:
        raise UserError("--games is 1 or more")
    if args.engine is None:
        program = Program.from_python_file(args.python, directory_from(args))
    else:
        program = Program.from_command(args.engine, directory_from(args))
    driver = Driver(program.with_options(args.option), echo, ponders=args.ponder)
    matchmaker = choose_matchmaker(args, say)
    given = {key: vars(args)[key] for key in ("nodes", "depth") if vars(args)[key] is not None}
    limits = parse_limits(given) or Limits()
    if args.pgn:
        append_pgn(args.pgn, "")
    scorebook = Scorebook(args.pgn or Path(f"{args.user}.pgn"), say)
    with logging_dialogue(args.log), open_book(args) as book:
        login, search = read_login(args), SearchOptions(book, limits)
        client = ReconnectingClient(login, driver, matchmaker, scorebook, args.games, say, search)
        client.tournaments += args.tournament or ()
        status = asyncio.run(attend(client))
    if scorebook.games:
        say(f"Final score: {scorebook}. The games are in {scorebook.path}")
    return status


def open_book(args: argparse.Namespace) -> contextlib.AbstractContextManager[OpeningBook | None]:
    if args.book is None:
        if args.book_moves is not None or args.book_choice:
            raise UserError("--book-moves and --book-choice go with --book")
        return contextlib.nullcontext()
    if args.book_moves is not None and args.book_moves < 1:
        raise UserError("--book-moves is 1 or more")
    moves, choice = args.book_moves or USUAL_MOVES, args.book_choice or CHOICES[0]
    return contextlib.closing(OpeningBook(args.book, moves, choice))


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
