"""A course on antichess, with another clock."""

import pytest

from ics.config import load_settings
from ics.errors import UserError
from tests.course.school import School
from tests.variants import ANTICHESS

TERMS = {"variant": "antichess", "minutes": 1, "increment": 1}
RUBRIC = TERMS | {"bots": {"AntiBach": 9}}


async def test_the_pool_and_the_rubric_follow_their_settings(unstarted, web):
    server = await unstarted.start(bots=True, pool=TERMS, course=RUBRIC)
    school = School(server)
    await server.register("Ann")
    await school.enrol("id,handle\nann1,Ann\n", "--adopt")
    await school.games("Ann", "AntiBach", "+", variant=ANTICHESS, minutes=3, increment=2)
    await school.games("Ann", "AntiBach", "+", minutes=1, increment=1)
    await school.games("Ann", "AntiBach", "=", variant=ANTICHESS, minutes=1, increment=1)
    ann = await server.login("Ann")
    grade = await ann.ask("grade")
    assert "Grade of Ann: 4.5 of" in grade and "Rated 1 1 games of antichess count" in grade
    assert "rated 1+1 game of Antichess" in (await web.get("/play")).page

    assert "The pool plays antichess 1 1." in await ann.ask("211")
    await server.advance(20)
    heard = await ann.heard()
    assert "The game is antichess" in heard and "AntiBach (1500)" in heard
    assert "rated suicide 1 1" in heard and "among your last 10 against AntiBach" in heard
    assert "211 rating adjustment" in await ann.ask("resign", "date")


async def test_a_client_that_cannot_follow_the_pools_variant_is_kept_out(unstarted):
    server = await unstarted.start(pool={"variant": "horde"})
    old = await server.login("Old", "set interface xboard")
    assert "cannot follow horde" in await old.ask("211") and not server.hall.pool.entries


@pytest.mark.parametrize(
    ("toml", "complaint"),
    [
        ('[course]\nvariant = "antichess"', "BachChoy does not play antichess; .* AntiBach"),
        ('[pool]\nvariant = "bughouse"', "pool.variant should be .*'atomic'"),
        ("[pool]\nminutes = 0\nincrement = 0", "cannot both be 0"),
    ],
)
def test_settings_that_cannot_work_are_refused(tmp_path, toml, complaint):
    (config := tmp_path / "config.toml").write_text(toml)
    with pytest.raises(UserError, match=complaint):
        load_settings(config)
