import pytest

from ics.client.engine_check import check_engine
from ics.drivers.driver import Driver
from ics.drivers.program import Program
from ics.errors import UserError
from ics.rules.variants import CHESS, VARIANTS
from tests.drivers import engines
from tests.variants import SUICIDE


async def check(folder, body, variant=CHESS):
    async with Driver(Program.parse(engines.python_file(folder, body))) as driver:
        return await check_engine(driver, variant)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("chess", "Board"),
        ("chess960", "Board"),
        ("suicide", "SuicideBoard"),
        ("antichess960", "AntichessBoard"),
    ],
)
async def test_a_sound_engine_gets_the_right_board_and_passes(name, kind, tmp_path):
    body = f"assert (type(board).__name__, board.chess960) == {(kind, name == 'chess960')}\n"
    assert await check(tmp_path, body + engines.FIRST_MOVE, VARIANTS[name]) is None


async def test_an_engine_that_declines_a_capture_is_caught_in_losing_chess(tmp_path):
    with pytest.raises(UserError, match="given a capture that must be made, mine played a2a3"):
        await check(tmp_path, "return min(board.pseudo_legal_moves, key=str)", SUICIDE)


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("pass", "the start position, mine played None"),
        ("return 'e4'", "after castling, mine played e4"),
        ("return min(board.pseudo_legal_moves, key=str)", "a check with one answer"),
        ("return [m for m in board.legal_moves if not board.is_en_passant(m)][0]", "en passant"),
    ],
)
async def test_a_common_bug_is_caught_and_shown(body, complaint, tmp_path):
    with pytest.raises(UserError, match=f"{complaint}.*\n  FEN: "):
        await check(tmp_path, body)
