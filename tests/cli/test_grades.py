import csv
import io
from datetime import UTC, datetime

import pytest

from ics.rules.variants import CHESS, VARIANTS
from tests.course.school import School
from tests.store.postgres import on_both

pytestmark = on_both


@pytest.fixture
def school(house):
    return School(house)


def now(school):
    return datetime.fromtimestamp(school.server.clock.wall(), UTC).isoformat()


async def test_only_the_last_ten_rated_games_at_3_2_with_drawn_colours_count(school):
    await school.enrol("id\nann")
    await school.games("ann", "BachChoy", "---")
    counted = await school.games("ann", "BachChoy", "++++=-+")
    counted += await school.games("ann", "BachChoy", "+", pool=True)
    for other in ({"rated": False}, {"minutes": 5}, {"increment": 0}, {"colors_picked": True}):
        await school.games("ann", "BachChoy", "+", **other)
    for variant in VARIANTS.values():
        if variant is not CHESS:
            await school.games("ann", "BachChoy", "+", variant=variant)
    await school.games("ann", "BachChoy", "a")
    await school.games("ann", "BabyBach", "+")
    bare = await school.games("ann", "BachChoy", "=-", engine=None)

    row = (await school.rows("grades"))["ann"]
    assert (row["BachChoy_score"], row["BachChoy"], row["total"]) == (7, 49, 49)
    assert (row["BachChoy_all_score"], row["BachChoy_all_played"]) == (7, 13)
    assert (row["BachChoy_games"], row["BachChoy_no_engine"]) == (counted + bare, bare)
    _, table = await school.run("grades")
    assert "49 (7/10; 7/13)" in table and f"{counted[-1]} {bare[0]}* {bare[1]}*" in table


async def test_twenty_places_earn_credit_and_a_tie_goes_by_the_handle(school):
    names = [f"kid{letter}" for letter in "abcdefghijklmnopqrstuv"]
    school.configure("[course]\npool_games = 1")
    await school.enrol("\n".join(["id", *names]))
    for name in names:
        await school.pool_games(name, "+")
    rows = await school.rows("grades")
    assert [rows[name]["extra_credit"] for name in names] == [*range(20, 0, -1), 0, 0]
    assert [rows[name]["place"] for name in names] == list(range(1, 23))


async def test_staff_take_no_place_and_earn_nothing_for_a_team(school):
    await school.server.register("Prof", admin=True)
    await school.enrol("id,team\nProf,\nta1,Rooks\nann,Rooks", "--adopt")
    school.configure('[course]\nstaff = ["TA1", "nobody"]\npool_games = 2')
    for name, results in (("Prof", "++"), ("ta1", "++"), ("ann", "--")):
        await school.pool_games(name, results)
    await school.games("ta1", "JackBach", "+")
    rows = await school.rows("grades")
    assert {key: (row["staff"], row["place"], row["total"]) for key, row in rows.items()} == {
        "Prof": (True, None, 0),
        "ta1": (True, None, 2),
        "ann": (False, 1, 20),
    }
    assert "course.staff names no account: nobody" in school.said


async def test_a_deadline_holds_whatever_is_played_since(school):
    await school.enrol("id\nann\nbob")
    await school.pool_games("ann", "+-" * 10)
    await school.pool_games("bob", "+" * 19)
    await school.games("ann", "BachChoy", "+++")
    deadline = now(school)  # the very instant at which the last game ended
    before = await school.rows("grades", "--at", deadline)
    assert (before["ann"]["total"], before["bob"]["total"]) == (41, 0)

    await school.pool_games("bob", "+")
    await school.games("ann", "BachChoy", "-" * 10)
    assert await school.rows("grades", "--at", deadline) == before
    after = await school.rows("grades", "--at", now(school))
    assert (after["ann"]["total"], after["bob"]["total"]) == (19, 20)


async def test_the_rubric_is_the_instructors(school):
    school.configure(
        "[course]\nminutes = 1\nincrement = 0\nlast_games = 3\nmanual_points = 50\n"
        "bots = { babybach = 0.1 }"
    )
    await school.enrol("id,manual\nann,40")
    await school.games("ann", "BabyBach", "-+++", minutes=1, increment=0)
    row = (await school.rows("grades"))["ann"]
    assert (row["BabyBach"], row["total"], "BachChoy" in row) == (0.3, 40.3, False)

    school.configure("[course]\nbots = { BachChoi = 7 }")
    assert (await school.run("grades"))[0] == 1
    assert 'there is no house bot BachChoi. Did you mean "BachChoy"?' in school.said


async def test_csv_holds_no_formula(school):
    await school.enrol('id,name,team\nann,"=HYPERLINK(""x"")",@home')
    _, text = await school.run("grades", "--format", "csv")
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["name"], row["team"]) == ('\'=HYPERLINK("x")', "'@home")


async def test_a_student_sees_only_their_own_grade(school):
    rows = await school.enrol("id,manual\nann1,3\nbob,8.25")
    await school.games("ann", "JackBach", "+=", engine=None)
    ann = await school.login("ann1", rows["ann1"]["password"])
    own = await ann.ask("grade")
    assert "Grade of ann: 6 of 100" in own and "+1*  =2*" in own
    assert "0 of the 20 games" in own and "Play 8 more games against JackBach" in own
    assert "{Game drawn by mutual agreement}" in await ann.ask("smoves ann 2")
    refused = await ann.ask("grade bob")
    assert "only your own" in refused and "8.25" not in own + refused
    assert "Only a registered player" in await (await school.server.guest()).ask("grade bob")
    prof = await school.server.login("Prof", admin=True)
    assert "Grade of bob: 8.25 of 100" in await prof.ask("grade bob")


async def test_no_roster_is_said_plainly(school):
    assert await school.run("grades") == (1, "")
    assert "nobody is enrolled" in school.said
