"""Mark the mistakes in the games of a PGN file, with Bach as the judge. It needs no server.

A game that cannot be read is named, the others are still reviewed, and the status is then 1.
"""

import argparse
import asyncio
import io
import json
import sys

import chess
import chess.pgn
from tqdm import tqdm

import engine
from engine import Answer, Engine, Request
from ics.core.record import GameRecord, Ply, Side
from ics.core.terms import Terms
from ics.errors import UserError
from ics.review.formats import Json, as_json, as_lines, as_pgn
from ics.review.review import Review, judge
from ics.review.search import GameSearch, can_review
from ics.rules.pgn_files import find_games, read_game, start_of
from ics.text.files import read_unpacked
from ics.text.reports import printable
from ics.text.typed import whole_number

LARGEST_FILE_MB = 50
WRITTEN_AFRESH = ("Variant", "FEN", "SetUp")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE.pgn", help='the games, or "-" for standard input')
    parser.add_argument(
        "--format",
        choices=("table", "json", "pgn"),
        default="table",
        help="how to print (default: table)",
    )


def run(args: argparse.Namespace) -> int:
    games = list(find_games(read_unpacked(args.file, LARGEST_FILE_MB)))
    if not games:
        raise UserError(f"{args.file} holds no games")
    if args.format == "pgn" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    bach, found, status = Engine(), list[Json](), 0
    entries = tqdm(games, "Reviewing", unit="game", leave=False)
    for number, (line, text) in enumerate(entries, 1):
        try:
            record = record_of(game := read_game(text))
        except ValueError as error:
            fault = f"chess-ics: {args.file}, game {number} at line {line}: {str(error)[:200]}"
            tqdm.write(printable(fault), sys.stderr)
            status = 1
            continue
        if not engine.is_compiled(record.terms.variant.rules):
            tqdm.write("Compiling the engine, once; that takes a few minutes.", sys.stderr)
        review, result = asyncio.run(review_with(bach, record)), game.headers["Result"]
        if args.format == "json":
            found.append({"game": number, "result": result, **asyncio.run(as_json(review))})
        elif args.format == "pgn":
            tags = {k: v for k, v in game.headers.items() if k not in WRITTEN_AFRESH}
            tqdm.write(asyncio.run(as_pgn(review, tags, result)) + "\n")
        else:
            heading = f"Game {number}: {record.white.name} vs. {record.black.name}, {result}"
            tqdm.write("\n".join([printable(heading), *as_lines(review), ""]))
    if args.format == "json":
        print(json.dumps(found, indent=2))
    return status


def record_of(game: chess.pgn.Game) -> GameRecord:
    """Raises ValueError for a game that cannot be reviewed."""
    variant, fen = start_of(game)
    sides = {c: Side(game.headers[chess.COLOR_NAMES[c].capitalize()], None) for c in chess.COLORS}
    record = GameRecord(0, Terms(0, 0, variant=variant, fen=fen), sides, 0, {})
    if not can_review(record):
        raise ValueError(f"Bach does not play {variant.name}")
    board, (_, _, increment) = (
        variant.board(fen),
        game.headers.get("TimeControl", "").partition("+"),
    )
    for node in game.mainline():
        if not board.is_legal(node.move):
            raise ValueError(f"move {board.fullmove_number} is not legal: {node.move}")
        board.push(node.move)
        clock, spent = node.clock(), node.emt()
        if spent is None and clock is not None and len(record.plies) >= 2:
            spent = record.plies[-2].clock / 1000 - clock + (whole_number(increment) or 0)
        record.plies.append(
            Ply(node.move, round(max(spent or 0, 0) * 1000), round((clock or 0) * 1000))
        )
    return record


async def review_with(bach: Engine, record: GameRecord) -> Review:
    async def think(request: Request) -> Answer:
        return bach.think(request)

    bach.new_game()  # so that a game's review does not depend on those before it
    return await judge(record, await GameSearch(record, think).evaluate())
