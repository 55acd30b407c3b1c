"""`arena --rate`, which rates the players of PGN files and plays nothing."""

import argparse
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from ics.arena import past_games
from ics.arena.entrants import parse_number
from ics.arena.past_games import NotCounted, PastGame
from ics.arena.standings import RATING_COLUMNS
from ics.errors import UserError
from ics.rules.pgn_files import find_games
from ics.rules.variants import CHESS
from ics.text.files import read_unpacked
from ics.text.reports import printable, write_rows
from ics.text.typed import counted

LARGEST_FILE_MB, MOST_NAMED = 200, 100
OPTIONS = {"run", "players", "rate", "anchor", "history", "variant", "format", "quiet"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("rating games that have been played").add_argument
    add("--rate", action="store_true", help="name PGN files in place of players")
    add("--anchor", metavar="NAME=ELO", help="a known rating, from which the others are reckoned")
    add("--history", type=Path, metavar="FILE", help="write the ratings after each game, as CSV")


def check_not_meant(args: argparse.Namespace) -> None:
    if args.anchor is not None or args.history:
        raise UserError("--anchor and --history go with --rate")
    if args.players[0].lower().endswith(".pgn") and Path(args.players[0]).is_file():
        raise UserError(f"to rate the players of {args.players[0]}, add --rate")


def run(args: argparse.Namespace, parser: argparse.ArgumentParser) -> int:
    """The parser is `arena`'s, for the defaults of the options that belong to a match."""
    for key, value in vars(args).items():
        if key not in OPTIONS and value != parser.get_default(key):
            raise UserError(f"--{key.replace('_', '-')} is for a match, and --rate plays none")
    name, anchor_elo = parse_anchor(args.anchor) if args.anchor is not None else (None, 0.0)
    files = {Path(path).resolve(): path for path in args.players}
    if args.history and (args.history.resolve() in files or args.history.suffix.lower() == ".pgn"):
        raise UserError(f"--history writes CSV, and would overwrite {args.history}")
    games, faults = read_files(files.values(), args.variant, args.quiet)
    table = past_games.crosstable(games)
    anchor = past_games.choose_anchor(table, name)
    if args.history:
        write_history(args.history, games, args.quiet)
    tell(
        f"Rating {len(table.names)} players on {counted(len(games), 'game')},"
        f" with {table.names[anchor]} at {anchor_elo:g}."
    )
    rows = list(table.ranking(anchor, anchor_elo).values())
    if unlinked := sum("elo" not in row for row in rows):
        tell(f"{unlinked} players have no Elo: no chain of games links them to that one.")
    if len(rows) == 2:
        out = sys.stdout if args.format == "table" else sys.stderr
        print(printable(table.pairings()[0]) + "\n", file=out)
    write_rows(rows, RATING_COLUMNS, args.format)
    return 1 if faults else 0


def parse_anchor(text: str) -> tuple[str, float]:
    name, _, elo = text.rpartition("=")
    if not name.strip():
        raise UserError('--anchor takes a name and a rating, as in "Lee, Ann=1850"')
    return " ".join(unicodedata.normalize("NFC", name).split()), parse_number(elo)


def read_files(paths: Iterable[str], variant: str, quiet: bool) -> tuple[list[PastGame], int]:
    """The games that count, in the order of play, and how many could not be read."""
    games, left_out, faults = list[PastGame](), Counter[str](), 0
    for path in paths:
        text = read_unpacked(path, LARGEST_FILE_MB)
        lines, hidden = text.count("\n"), quiet or None
        with tqdm(None, f"Reading {path}", lines, False, unit="line", disable=hidden) as progress:
            for number, (line, entry) in enumerate(find_games(text), 1):
                progress.update(line - progress.n)
                try:
                    games.append(past_games.read_past_game(entry))
                except NotCounted as why:
                    left_out[str(why)] += 1
                except ValueError as error:
                    if (faults := faults + 1) <= MOST_NAMED:
                        tell(f"chess-ics: {path}, game {number} at line {line}: {error!s:.200}")
                    left_out["faulty"] += 1
    variants = Counter(game.variant for game in games)
    if len(variants) > 1 or variant != CHESS.name:
        wanted = past_games.variant_name(variant)
        games = [game for game in games if game.variant == wanted]
        left_out.update({f"of {name}": n for name, n in variants.items() if name != wanted})
    if left_out:
        tell(f"Games left out: {', '.join(f'{n} {why}' for why, n in left_out.items())}.")
    if not games:
        raise UserError("there is no game to rate" + "; choose a --variant" * bool(variants))
    return past_games.in_order_of_play(games), faults


def write_history(path: Path, games: list[PastGame], quiet: bool) -> None:
    if undated := sum(not game.date for game in games):
        tell(f"No date such as 2026.05.31 in {counted(undated, 'game')}: the files' order is kept.")
    try:
        with path.open("w", encoding="utf-8") as file:
            progress = tqdm(games, "History", unit="game", leave=False, disable=quiet or None)
            write_rows(list(past_games.history(progress)), past_games.HISTORY_COLUMNS, "csv", file)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None


def tell(text: str) -> None:
    tqdm.write(printable(text), sys.stderr)
