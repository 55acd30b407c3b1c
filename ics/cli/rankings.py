"""Print the ranking lists, as `best` shows them at the prompt, but in full."""

import argparse
import asyncio
import sys
import time
from typing import TextIO

from ics.cli.moments import add_at_argument
from ics.cli.options import add_database_arguments, settings_from
from ics.core.ratings import GAMES_TO_BE_RANKED
from ics.rules.variants import Category
from ics.store.rankings import NONE_PLAYED, Standing, why_empty
from ics.store.store import open_store
from ics.text.reports import add_format_argument, write_rows

COLUMNS = (
    "category",
    "rank",
    "handle",
    "rating",
    "rd",
    "games",
    "wins",
    "losses",
    "draws",
    "computer",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "category",
        nargs="?",
        type=str.lower,
        choices=[category.value for category in Category],
        help="one list (default: all)",
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help=f"also show, without a rank, those with fewer than {GAMES_TO_BE_RANKED} games",
    )
    add_at_argument(parser)
    add_format_argument(parser)
    add_database_arguments(parser)


def run(args: argparse.Namespace) -> int:
    rows, lists = [], asyncio.run(_lists(args))
    if not lists:
        print(NONE_PLAYED, file=_place_for_notes(args))
    for category, standings in lists.items():
        ranked = [standing for standing in standings if standing.ranked]
        if not ranked:
            print(why_empty(category, standings), file=_place_for_notes(args))
        rows += [_row(category, rank, standing) for rank, standing in enumerate(ranked, 1)]
        rows += [_row(category, None, s) for s in standings if args.all and not s.ranked]
    if rows or args.format != "table":
        write_rows(rows, COLUMNS, args.format)
    return 0


def _place_for_notes(args: argparse.Namespace) -> TextIO:
    return sys.stdout if args.format == "table" else sys.stderr


async def _lists(args: argparse.Namespace) -> dict[Category, list[Standing]]:
    when, past = (time.time(), False) if args.at is None else (args.at, True)
    async with open_store(settings_from(args), create=False) as store:
        categories = [Category(args.category)] if args.category else await store.rankings.played()
        return {c: await store.rankings.standings(c, when, past=past) for c in categories}


def _row(category: Category, rank: int | None, standing: Standing) -> dict[str, object]:
    rating = standing.rating
    return {
        "category": category.value,
        "rank": rank,
        "handle": standing.handle,
        "rating": rating.points,
        "rd": round(standing.rd, 1),
        "games": rating.games,
        "wins": rating.wins,
        "losses": rating.losses,
        "draws": rating.draws,
        "computer": standing.computer,
    }
