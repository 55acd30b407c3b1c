"""Play engines against each other on paired openings, and rate them.

Example: chess-ics arena mine.py BachChoy clock=180+2 --games 20 --clock 30+0.3

With --rate, nothing is played: chess-ics arena --rate games.pgn --history ratings.csv
"""

import argparse
import asyncio
import contextlib
import itertools
import logging
import os
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import chess

from ics.arena.contest import Contest, pairings, schedule
from ics.arena.entrants import DEFAULT_LIMITS, Entrant, parse_entrants, parse_limits
from ics.arena.openings import file_openings, own_openings
from ics.arena.referee import MatchRules, Verdict
from ics.arena.standings import COLUMNS, Fixture, Standings
from ics.arena.statistics import Sprt
from ics.arena.venue import LocalVenue, Venue
from ics.cli import arena_rate
from ics.cli.engine_options import add_log_argument, offline_variant
from ics.drivers.dialogue import logging_dialogue
from ics.errors import UserError
from ics.rules.pgn import append_pgn
from ics.rules.scoresheet import Scoresheet
from ics.rules.variants import VARIANT_HELP, Variant
from ics.runtime.interrupts import on_interrupt
from ics.text.reports import add_format_argument, printable, write_rows

GAMES, GAMES_FOR_A_TEST, MOST_GAMES = 20, 10_000, 100_000
LIMITS = {
    "clock": "[MOVES/]SECONDS[+INCREMENT], as in 5+0.05 or 40/1 (default: 10+0.1)",
    "move-time": "seconds a move",
    "nodes": "nodes a move",
    "depth": "plies a move",
}
TLS_FILES = {
    "authority": "for a tls:// cluster: the authority that signed its certificates, in PEM",
    "certificate": "this machine's certificate",
    "key": "its key, unless that is in the certificate's file",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "players",
        nargs="+",
        metavar="PLAYER [KEY=VALUE ...]",
        help="an engine's command or folder, a Python file, level:N or a Bach's name; then its own"
        " name=, dir=, clock=, move-time=, nodes=, depth=, elo= or option.NAME=",
    )
    add("--variant", default="chess", metavar="NAME", help=VARIANT_HELP)
    add("--games", type=int, metavar="N", help=f"for each two players; even (default: {GAMES})")
    for key, meaning in LIMITS.items():
        add(f"--{key}", dest=key, metavar="X", help=meaning)
    add("--option", action="append", default=[], metavar="NAME=VALUE", help="for every engine")
    add("--openings", type=Path, metavar="FILE", help="EPD, FEN or PGN (default: built in)")
    add("--in-order", action="store_true", help="take the file's openings from the top")
    add("--seed", type=int, metavar="N", help="choose the same openings as another run")
    add(
        "--concurrency",
        type=int,
        metavar="N",
        help="games at a time (default: half the cores, or all of a cluster's threads)",
    )
    add("--cluster", metavar="ADDRESS", help="play on the workers of this Dask scheduler")
    for key, meaning in TLS_FILES.items():
        add(f"--cluster-{key}", dest=key, type=Path, metavar="FILE", help=meaning)
    add("--gauntlet", action="store_true", help="the first player meets each of the others")
    add("--adjudicate", action="store_true", help="end games that both engines think decided")
    add("--margin", type=float, default=0, metavar="S", help="seconds a clock may be overstepped")
    add(
        "--hang-after",
        type=float,
        default=MatchRules.hang_after,
        metavar="S",
        help="seconds to wait for a move where there is no clock (default: %(default)s)",
    )
    add(
        "--sprt",
        type=float,
        nargs=2,
        metavar=("ELO0", "ELO1"),
        help="stop once it is clear which of these the first player's lead is nearer to",
    )
    add("--pgn", type=Path, metavar="FILE", help="add each game to this file")
    add_log_argument(parser)
    add("--quiet", action="store_true", help="print no line for a game, unless it was forfeited")
    add_format_argument(parser)
    arena_rate.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.rate:
        add_arguments(parser := argparse.ArgumentParser())
        return arena_rate.run(args, parser)
    arena_rate.check_not_meant(args)
    variant = offline_variant(args)
    given = {key: vars(args)[key] for key in LIMITS if vars(args)[key] is not None}
    entrants = parse_entrants(args.players, parse_limits(given) or DEFAULT_LIMITS, args.option)
    games = (GAMES_FOR_A_TEST if args.sprt else GAMES) if args.games is None else args.games
    check_numbers(args, games, len(entrants))
    venue = choose_venue(args, entrants, variant)
    meetings = pairings(entrants, args.gauntlet)
    fixtures = schedule(meetings, choose_openings(args, variant, games // 2), games)
    standings = Standings(entrants, Sprt(*args.sprt) if args.sprt else None)
    if args.pgn:
        append_pgn(args.pgn, "")

    def on_game(fixture: Fixture, verdict: Verdict, record: Scoresheet) -> None:
        result, reason = verdict.outcome.result, variant.reason(verdict.outcome)
        if args.pgn:
            append_pgn(args.pgn, record.pgn(result, reason))
        if verdict.forfeit or not args.quiet:
            tell(
                f"Game {fixture.number}/{games * len(meetings)}:"
                f" {fixture.white.name} - {fixture.black.name} {result}"
                f" {{{reason}}}  {standings.running_score()}".rstrip()
            )
        if verdict.forfeit:
            tell(verdict.forfeit)

    try:
        with logging_dialogue(args.log), news_of_the_cluster(args.quiet):
            finished = asyncio.run(until_interrupted(Contest(standings, venue, on_game), fixtures))
    finally:
        if standings.games:
            report(standings, args.format)
    return 0 if finished else 130


def check_numbers(args: argparse.Namespace, games: int, players: int) -> None:
    if games % 2 or not 0 < games <= MOST_GAMES:
        raise UserError(f"games come in pairs: --games is an even number from 2 to {MOST_GAMES}")
    if args.concurrency is not None and not 1 <= args.concurrency <= 256:
        raise UserError("--concurrency is from 1 to 256")
    if not (0 <= args.margin < 1e6 and 0 < args.hang_after < 1e6):
        raise UserError("--margin and --hang-after are numbers of seconds above 0")
    if args.sprt and players > 2:
        raise UserError("--sprt compares two players")
    if args.sprt and not -1000 <= args.sprt[0] < args.sprt[1] <= 1000:
        raise UserError("--sprt takes two Elo differences within 1000, the lower first: 0 20")


def choose_venue(args: argparse.Namespace, entrants: list[Entrant], variant: Variant) -> Venue:
    rules = MatchRules(args.adjudicate, args.margin, args.hang_after)
    files = {key: vars(args)[key] for key in TLS_FILES if vars(args)[key]}
    if args.cluster is None:
        if files:
            raise UserError(f"--cluster-{next(iter(files))} goes with --cluster")
        boards = args.concurrency or max(1, (os.cpu_count() or 1) // 2)
        return LocalVenue(entrants, variant, rules, boards)
    if args.log:
        raise UserError("--log is for games on this machine, and does not go with --cluster")
    from ics.cluster.venue import ClusterVenue
    from ics.settings import ClusterSettings

    settings = ClusterSettings(scheduler=args.cluster, **files)
    return ClusterVenue(settings, entrants, variant, rules, args.concurrency)


@contextlib.contextmanager
def news_of_the_cluster(quiet: bool) -> Iterator[None]:
    log, handler = logging.getLogger("ics.cluster"), logging.StreamHandler()
    level = log.level
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def choose_openings(
    args: argparse.Namespace, variant: Variant, count: int
) -> Iterable[chess.Board]:
    seed = random.randrange(1_000_000) if args.seed is None else args.seed
    rng = random.Random(seed)
    if not args.openings:
        openings: Iterable[chess.Board] = own_openings(rng, variant)
    else:
        boards = file_openings(args.openings, count, None if args.in_order else rng, variant, tell)
        if len(boards) < count and args.games:
            tell(f"{args.openings} has only {len(boards)} openings, so some will come again.")
        openings = itertools.cycle(boards)
    if args.seed is None and not (args.openings and args.in_order):
        tell(f"Openings chosen with --seed {seed}")
    return openings


async def until_interrupted(contest: Contest, fixtures: Iterator[Fixture]) -> bool:
    games = asyncio.create_task(contest.run(fixtures))
    with on_interrupt(lambda _: games.cancel()), contextlib.suppress(asyncio.CancelledError):
        await games
        return True
    tell("Interrupted. Games in progress do not count.")
    return False


def report(standings: Standings, form: str) -> None:
    summary = "\n".join(map(printable, standings.pairings() + standings.test_report()))
    print(summary + "\n", file=sys.stdout if form == "table" else sys.stderr)
    write_rows(standings.table(), COLUMNS, form)


def tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
