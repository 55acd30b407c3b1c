"""A short game of each kind that goes on the wire, for every client to play and to watch."""

from typing import NamedTuple

import pytest

from tests.harness import FOOLS_MATE


class Sample(NamedTuple):
    terms: str
    wire_name: str
    moves: str
    """After these, White resigns unless the game is over."""


SAMPLES = {
    "chess": Sample("3 2", "blitz", FOOLS_MATE),
    "fen": Sample("3 2 fen 4k3/1P6/8/8/8/8/8/R3K2R w KQ - 0 500", "blitz", "O-O Ke7 b8=N Ke6"),
    "chess960": Sample(
        "3 2 chess960 fen rk5r/pppppppp/8/8/8/8/PPPPPPPP/RK5R w KQkq - 0 1", "wild/fr", "O-O O-O-O"
    ),
    "suicide": Sample("3 2 suicide", "suicide", "e3 b5 Bxb5 c6 Bxc6 dxc6"),
}
each_kind_of_game = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)


async def finish(server, white):
    if server.hall.games.live:
        await white.ask("resign")
