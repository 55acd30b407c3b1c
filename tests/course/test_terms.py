"""Terms, sections, extensions and deductions."""

from tests.course.school import spelt
from tests.store.postgres import on_both

pytestmark = on_both


async def totals(school, *options):
    return {key: row["total"] for key, row in (await school.rows("grades", *options)).items()}


async def test_an_old_term_keeps_its_roster_and_rubric_and_a_new_one_starts_afresh(school):
    await school.server.restart(course={"pool_games": 2})  # the term keeps the server's rubric
    school.configure("[course]\npool_games = 2")
    await school.enrol("id,team,manual\nann,Rooks,4\nbob,Rooks,\ncyd,,1")
    old_game, _ = await school.games("ann", "BachChoy", "++")
    await school.pool_games("ann", "++")
    in_the_autumn, autumn = spelt(school.server.clock.wall()), await school.rows("grades")
    assert [row["total"] for row in autumn.values()] == [38, 38, 1]

    school.server.clock.ms += 1000
    prof = await school.server.store.accounts.find(await school.server.register("Prof", admin=True))
    ended = await school.server.running.services.staff(prof).begin_term("Spring")
    school.configure("[course]\npool_games = 2\nbots = { BachChoy = 5 }")
    again = await school.enrol("id\nann\ndee")
    assert not again["ann"]["password"] and await totals(school) == {"ann": 0, "dee": 0}

    await school.games("ann", "BachChoy", "+")
    assert await totals(school) == {"ann": 5, "dee": 0}
    assert (await school.run("void", str(old_game), "--reason", "a slip"))[0] == 1
    assert "a term that has ended" in school.said
    assert await school.rows("grades", "--term", ended.name) == autumn
    assert await school.rows("grades", "--at", in_the_autumn) == autumn

    assert (await school.run("term", "new", "spring"))[0] == 1 and "already" in school.said
    assert (await school.run("grades", "--term", "Summer"))[0] == 1 and "Spring" in school.said


async def test_a_students_own_deadline_takes_the_place_of_the_courses(school):
    await school.enrol("id,section\nann,A\nbob,B")
    await school.games("ann", "BachChoy", "+")
    deadline = spelt(school.server.clock.wall())
    for name in ("ann", "bob"):
        await school.games(name, "BachChoy", "+")
    await school.enrol(f"id,deadline\nbob,{spelt(school.server.clock.wall() + 1)}")
    await school.games("bob", "BachChoy", "+")

    assert await totals(school, "--at", deadline) == {"ann": 7, "bob": 7}
    school.configure(f'[course]\ndeadline = "{deadline}"')
    assert await totals(school) == {"ann": 7, "bob": 7}
    assert await totals(school, "--section", "b") == {"bob": 7}
    assert (await school.run("grades", "--section", "C"))[0] == 1 and "A, B" in school.said


async def test_a_deduction_is_one_students_and_stops_at_zero(school):
    await school.enrol("id,team,deduction\nann,Rooks,2.5\nbob,Rooks,\ncyd,,30")
    await school.games("ann", "BachChoy", "+")
    assert await totals(school) == {"ann": 4.5, "bob": 7, "cyd": 0}


async def test_the_rubric_can_leave_out_pool_games_against_a_graded_bot(school):
    await school.enrol("id\nann")
    await school.games("ann", "BachChoy", "+" * 10)
    await school.games("ann", "BachChoy", "-" * 7, pool=True)
    assert await totals(school) == {"ann": 21}
    school.configure("[course]\ncount_pool_games = false")
    assert await totals(school) == {"ann": 70}


async def test_each_gradebook_gets_its_own_ids_back(school):
    await school.enrol(
        "Student,ID,SIS User ID,SIS Login ID,Section,Email,Manual (7)\n"
        '"Doe, Jörg",51,0042,jdoe2,A,jd@example.edu,7.5'
    )
    wanted = {
        "canvas": [
            "Student,ID,SIS User ID,SIS Login ID,Section,Project 3",
            "Points Possible,,,,,100",
            '"Doe, Jörg",51,0042,jdoe2,A,7.5',
        ],
        "moodle": [
            "Name,ID number,Username,Email address,Project 3",
            '"Doe, Jörg",0042,jdoe2,jd@example.edu,7.5',
        ],
        "gradescope": ["Name,SID,Email,Project 3", '"Doe, Jörg",0042,jd@example.edu,7.5'],
    }
    for system, lines in wanted.items():
        _, text = await school.run("grades", "--format", system, "--assignment", "Project 3")
        assert text.splitlines() == lines
