"""What the driver tells an engine of a variant, and what it refuses."""

import pytest

from ics.drivers.driver import Driver
from ics.drivers.failures import UnknownVariant
from ics.drivers.program import Program
from ics.drivers.protocol import Limits
from ics.rules.variants import CHESS
from tests.drivers import engines
from tests.variants import ANTICHESS, ANTICHESS960, CHESS960, SUICIDE

OPTIONS = (
    b"option name UCI_Chess960 type check default false\n"
    b"option name UCI_Variant type combo default chess var chess var giveaway"
)


async def test_a_uci_engine_is_told_of_each_change_of_rules(tmp_path):
    async with Driver(Program.parse(engines.uci(tmp_path, b"bestmove e2e3", OPTIONS))) as driver:
        for variant in (CHESS, ANTICHESS960, ANTICHESS, CHESS960, CHESS):
            await driver.think(variant.board(None), Limits(depth=1), None)
    losing = f"position fen {ANTICHESS.board(None).fen()}"
    assert [line for line in engines.heard(tmp_path) if line.startswith(("set", "position"))] == [
        "position startpos",
        "setoption name UCI_Variant value giveaway",
        *(losing, losing),
        "setoption name UCI_Variant value chess",
        "setoption name UCI_Chess960 value true",
        "position startpos",
        "setoption name UCI_Chess960 value false",
        "position startpos",
    ]


async def test_an_xboard_engine_castles_by_name_in_chess960(tmp_path):
    features = b'setboard=1 variants="normal,fischerandom"'
    board = CHESS960.board("rk6/8/8/8/8/8/8/5K1R w Ha - 0 1")
    board.push_san("O-O")
    async with Driver(Program.parse(engines.xboard(tmp_path, b"move O-O-O", features))) as driver:
        assert (await driver.think(board, Limits(depth=1), None)).move.uci() == "b8a8"
    heard = engines.heard(tmp_path)
    assert heard[heard.index("new") + 1] == "variant fischerandom"
    assert "setboard rk6/8/8/8/8/8/8/5K1R w Ha - 0 1" in heard
    assert "O-O" in heard


@pytest.mark.parametrize(
    ("speak", "variant", "complaint"),
    [
        (engines.uci, CHESS960, "chess960: it has no option UCI_Chess960"),
        (engines.uci, SUICIDE, "suicide: it has no option UCI_Variant with suicide"),
        (engines.xboard, ANTICHESS960, "antichess960: its feature .* does not list giveaway"),
    ],
)
async def test_an_undeclared_variant_is_refused(speak, variant, complaint, tmp_path):
    async with Driver(Program.parse(speak(tmp_path, b""))) as driver:
        with pytest.raises(UnknownVariant, match=f"cannot play {complaint}"):
            await driver.new_game(variant)
