"""Names openings by position, with lichess's names as the Open Chess Naming catalogue has them."""

import csv
import functools
import itertools
import re
from collections.abc import Iterable
from importlib import resources
from typing import NamedTuple

import chess

from ics.rules.position import GamePosition

LONGEST_LINE, LONGEST_GAP = 36, 10  # plies: of the catalogue's lines, and between two names in one


class Opening(NamedTuple):
    eco: str
    name: str

    def __str__(self) -> str:
        return f"{self.eco} {self.name}"


@functools.cache
def catalogue() -> dict[tuple[str, chess.Color], Opening]:
    """The library's own reader leaves out lichess's names, and gives several codes for one line."""
    names = {row["ocn1"]: row for row in _table("lichess-xref")}
    found: dict[tuple[str, chess.Color], Opening] = {}
    for row in _table("positions"):
        placement, turn, *_ = row["fen_key"].split()
        ranks = re.sub("[1-8]", lambda gap: "-" * int(gap[0]), placement).split("/")
        key, named = ("".join(reversed(ranks)), turn == "w"), names[row["ocn1"]]
        if named["match_kind"] == "exact" or key not in found:
            found[key] = Opening(named["lichess_eco"], named["lichess_name"])
    return found


def _table(name: str) -> Iterable[dict[str, str]]:
    with (resources.files("ocn") / "data" / f"ocn-1.{name}.tsv").open(encoding="utf-8") as file:
        yield from csv.DictReader(file, delimiter="\t")


def opening_at(position: GamePosition) -> Opening | None:
    diagram = position.diagram
    return catalogue().get((diagram.squares, diagram.turn)) if position.variant.usual else None


def opening_of(start: GamePosition, moves: Iterable[chess.Move]) -> Opening | None:
    """The last that is reached, by whatever order of moves. They are played on `start`."""
    found, named_at = opening_at(start), 0
    for move in itertools.islice(moves, LONGEST_LINE):
        if start.plies >= named_at + LONGEST_GAP:
            break
        start.push(move)
        if opening := opening_at(start):
            found, named_at = opening, start.plies
    return found
