"""Print a config.toml that shows every setting with its default and a comment."""

import argparse

from ics.config import shipped


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "To start your own: chess-ics config > config.toml"


def run(args: argparse.Namespace) -> int:
    print(shipped("config.toml").read_text(encoding="utf-8"), end="")
    return 0
