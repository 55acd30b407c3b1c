import pytest

from ics.client.driver import Driver
from ics.client.online.checkup import check_engine
from ics.client.program import Program
from ics.errors import UserError
from tests.client import engines


async def check(folder, body):
    async with Driver(Program.parse(engines.python_file(folder, body))) as driver:
        return await check_engine(driver)


async def test_a_sound_engine_passes(tmp_path):
    assert await check(tmp_path, engines.FIRST_MOVE) is None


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
