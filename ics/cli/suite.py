"""Run an engine on the positions of an EPD file, and count those in which it finds a good move.

Example: chess-ics suite mine.py mistakes.epd --move-time 0.5
"""

import argparse
import asyncio
import sys
from pathlib import Path

from tqdm import tqdm

from ics.arena.entrants import Entrant, make_entrant, parse_limits
from ics.drivers.driver import Driver
from ics.drivers.failures import EngineFailure
from ics.drivers.protocol import Limits
from ics.errors import UserError
from ics.review.suite import Problem, read_problem
from ics.rules.pgn_files import numbered_lines
from ics.rules.variants import VARIANT_HELP, Variant, find_variant, variant_of
from ics.text.files import read_unpacked
from ics.text.reports import Row, add_format_argument, write_rows

LARGEST_FILE_MB = 10
HANG_SECONDS = 60
LIMITS = {"move-time": "seconds a move (default: 1)", "nodes": "nodes a move", "depth": "plies"}
COLUMNS = ("id", "solved", "played", "wanted", "seconds", "fen")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("player", help="an engine's command or folder, a Python file, level:N or a Bach's name")
    add("file", type=Path, metavar="FILE.epd", help="positions with bm or am")
    for key, meaning in LIMITS.items():
        add(f"--{key}", dest=key, metavar="X", help=meaning)
    add("--option", action="append", default=[], metavar="NAME=VALUE", help="for the engine")
    add("--variant", default="chess", metavar="NAME", help=VARIANT_HELP)
    add_format_argument(parser)


def run(args: argparse.Namespace) -> int:
    given = {key: vars(args)[key] for key in LIMITS if vars(args)[key] is not None}
    entrant = make_entrant(args.player, {}, parse_limits(given) or Limits(move_time=1), args.option)
    rows = asyncio.run(attempt(entrant, read_suite(args.file, find_variant(args.variant))))
    table, solved = args.format == "table", sum(row["solved"] is True for row in rows)
    if shown := [row for row in rows if not (table and row["solved"])]:
        write_rows(shown, COLUMNS[:1] + COLUMNS[2:] if table else COLUMNS, args.format)
    print(f"Solved {solved} of {len(rows)}.", file=sys.stdout if table else sys.stderr)
    return 0


def read_suite(path: Path, variant: Variant) -> list[Problem]:
    problems = []
    for number, line in numbered_lines(read_unpacked(path, LARGEST_FILE_MB)):
        try:
            problem = read_problem(line, variant)
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {str(error)[:200]}") from None
        problems.append(problem._replace(name=problem.name or f"line {number}"))
    if not problems:
        raise UserError(f"{path} holds no positions")
    return problems


async def attempt(entrant: Entrant, problems: list[Problem]) -> list[Row]:
    rows: list[Row] = []
    patience = (entrant.limits.move_time or 0) + HANG_SECONDS
    async with Driver(entrant.program) as driver:
        for problem in tqdm(problems, "Solving", unit="position", leave=False):
            board, move, seconds = problem.board, None, None
            try:
                await driver.new_game(variant_of(board))
            except EngineFailure as failure:
                raise UserError(failure.explain(entrant.name)) from None
            try:
                reply = await driver.think(board, entrant.limits, patience)
                move, seconds = reply.move, round(reply.seconds, 2)
                played = board.san(move) if move else "resigns"
            except EngineFailure as failure:
                tqdm.write(failure.explain(entrant.name, board.fen()), sys.stderr)
                played = failure.ending.value
            cells = problem.name, problem.is_solved_by(move), played, problem.wanted, seconds
            rows.append(dict(zip(COLUMNS, (*cells, board.fen()), strict=True)))
    return rows
