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
WITH_OWN_MOVES = {
    "crazyhouse": Sample("3 2 zh", "crazyhouse", "e4 d5 exd5 Qxd5 Nc3 P@e4 Nxd5 Nf6 Q@e5 Nxd5"),
    "atomic": Sample("3 2 atomic", "atomic", "e4 d5 exd5 Nf6 a3 Ng4 a4 Nxh2"),
    "wild0": Sample("3 2 wild 0", "wild/0", "Nf3 Nc6 g3 b6 Bg2 Bb7 O-O O-O"),
}
each_kind_of_game = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
each_game_for_zippy = pytest.mark.parametrize(
    "sample", (SAMPLES | WITH_OWN_MOVES).values(), ids=SAMPLES | WITH_OWN_MOVES
)


async def finish(server, white):
    if server.hall.games.live:
        await white.ask("resign")
