"""Real XBoard, with Bach for its engine, against the house bots and their real thinking."""

import shlex
import sys

import pytest

from engine.cache import folder
from ics.bots.thinker import ThreadThinker
from ics.settings import EngineSettings
from tests.clients.test_xboard import moves_of

ZIPPY = (
    "-zp",
    "-xponder",
    "-zippyVariants",
    "normal,fischerandom,suicide",
    "-firstOptions",
    "SkillLevel=15",
)


@pytest.mark.parametrize(
    ("challenge", "variant"),
    [
        ("BachChoy 3 2", "chess"),
        ("BabyBach 3 2 wild fr", "chess960"),
        ("AntiBach 3 2 suicide level 3", "suicide"),
    ],
)
async def test_a_whole_game(unstarted, desktop, challenge, variant):
    unstarted.thinker = ThreadThinker(EngineSettings())
    server = await unstarted.start(bots=True)
    # XBoard has a home of its own here, in which the engine would compile anew.
    engine = shlex.join(
        ["env", f"NUMBA_CACHE_DIR={folder().parent}", sys.executable, "-m", "engine"]
    )
    xboard = await desktop.xboard(server, "Zip", *ZIPPY, "-fcp", engine)
    xboard.send(f"match {challenge}")
    await xboard.expect(r"rating adjustment|No ratings adjustment")

    record = await server.store.archive.game(1)
    assert record.terms.variant.name == variant
    assert record.replay().outcome() == record.outcome  # it ended on the board
    board = record.terms.variant.board(record.terms.fen)
    played = [board.san_and_push(ply.move).rstrip("+#") for ply in record.plies]
    assert [move.rstrip("+#") for move in moves_of(await desktop.saved_game())] == played
