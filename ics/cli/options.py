"""The options of the subcommands that open the database."""

import argparse
from pathlib import Path

from ics.config import load_settings
from ics.settings import Settings


def add_database_arguments(parser: argparse.ArgumentParser, *, nested: bool = False) -> None:
    """`nested` is for an action's parser, so that the options may stand on either side of it."""
    default = argparse.SUPPRESS if nested else None
    parser.add_argument(
        "--config",
        type=Path,
        default=default,
        metavar="FILE",
        help="the settings (default: ./config.toml, if there is one)",
    )
    parser.add_argument(
        "--data",
        type=Path,
        default=default,
        metavar="DIR",
        help="the data folder (default: chess-ics in your user data folder)",
    )


def settings_from(args: argparse.Namespace, **server: object) -> Settings:
    """The file's settings, with `--data` and any other [server] values that were given on top."""
    settings = load_settings(args.config)
    server["data"] = args.data.expanduser() if args.data else None
    given = {key: value for key, value in server.items() if value is not None}
    return settings.model_copy(update={"server": settings.server.model_copy(update=given)})
