"""The options of the subcommands that run one engine."""

import argparse
from pathlib import Path

from ics.drivers.program import read_directory
from ics.errors import UserError
from ics.rules.variants import Variant, find_variant


def add_engine_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--option", action="append", default=[], metavar="NAME=VALUE", help="an engine option")
    add("--dir", metavar="FOLDER", help="run the engine in this folder (default: the current one)")
    add_log_argument(parser)


def add_log_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--log", type=Path, metavar="FILE", help="add each line to or from an engine to this file"
    )


def directory_from(args: argparse.Namespace) -> Path | None:
    return None if args.dir is None else read_directory(args.dir)


def offline_variant(args: argparse.Namespace) -> Variant:
    variant = find_variant(args.variant)
    if variant.house_rules.same_value:
        raise UserError('samevalue is for a house bot; here, give Bach its option "Same Value"')
    return variant
