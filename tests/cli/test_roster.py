import os
import subprocess
import sys
from pathlib import Path

import pytest

from ics.app.passwords import hash_generated
from ics.course.classlist import ListedStudent
from ics.course.enrolment import plan_import
from ics.store.roster import Register
from ics.text.handles import check_handle
from tests.course.school import School
from tests.harness import PASSWORD
from tests.store.postgres import on_both

EXAMPLE = str(Path(__file__).parents[2] / "examples" / "roster.csv")


@pytest.fixture
def school(server):
    return School(server)


def column(rows, name):
    return {key: row[name] for key, row in rows.items()}


@on_both
async def test_students_log_in_under_handle_or_id_with_the_printed_password(school):
    rows = await school.rows("roster", "import", EXAMPLE)
    handles = {"jdoe2": "jdoe", "rroe": "rroe", "zmuller7": "zmuller", "00412345": "JoseNunez"}
    assert column(rows, "handle") == handles
    for key, handle in handles.items():
        for name in (key.upper(), handle):
            assert (await school.login(name, rows[key]["password"])).name == handle
    assert (await school.server.store.accounts.named("jdoe")).computer
    assert "marked as a computer" not in school.said
    assert await school.rows("roster", "import", EXAMPLE) == {}
    assert "4 unchanged" in school.said


async def test_the_rubric_can_make_them_people(school):
    school.configure("[course]\ncomputers = false")
    await school.enrol("id\nann")
    assert not (await school.server.store.accounts.named("ann")).computer


async def test_a_blank_cell_clears_and_a_missing_column_keeps(school):
    first = await school.enrol("id,name,team,manual\n007,Ann,Rooks,5\nbob,Bob,Rooks,6")
    changed = await school.enrol("id,team\n7,\nBOB,Rooks")
    assert column(changed, "change") == {"007": "changed: team was Rooks"}
    assert changed["007"]["password"] is None
    await school.enrol("handle,manual\nAnn,9.5")
    assert "Not in the file, and still enrolled: bob." in school.said
    listed = await school.rows("roster", "list")
    assert [(row["name"], row["team"], row["manual"]) for row in listed.values()] == [
        ("Ann", "", 9.5),
        ("Bob", "Rooks", 6),
    ]
    assert await school.login("007", first["007"]["password"])


@pytest.mark.parametrize("report", [("roster", "list"), ("grades",)])
async def test_a_report_imports_again_without_a_change(school, report):
    await school.enrol("id,name,manual\njdoe2,=1+1,3\n0042,Łukasz Żak,0")
    _, saved = await school.run(*report, "--format", "csv")
    assert await school.enrol(saved) == {}


async def test_a_dry_run_and_a_bad_row_import_nothing(school):
    rows = await school.enrol("id\nann\nbob2", "--dry-run")
    assert [(row["handle"], row["password"]) for row in rows.values()] == [
        ("ann", None),
        ("bob", None),
    ]
    assert await school.run("roster", "import", school.file("id,manual\nann,1\nbob,x")) == (1, "")
    assert "line 3" in school.said
    assert await school.server.store.accounts.handles() == []


@on_both
async def test_a_dry_run_makes_no_database(unstarted):
    school = School(unstarted)
    assert column(await school.enrol("id\nann", "--dry-run"), "change") == {"ann": "new"}
    assert (await school.run("roster", "list"))[0] == 1 and not unstarted.folder.exists()


async def test_a_registered_name_is_never_taken_over_unless_the_instructor_links_it(school):
    ann = await school.server.register("Ann")
    rows = await school.enrol("id,manual\nann,4")
    assert rows["ann"]["handle"] == "annB"
    assert "chess-ics roster link ann Ann" in school.said
    own = await school.login("ann", PASSWORD)
    assert "not enrolled" in await own.ask("grade")
    assert await school.enrol("id,manual\nann,4") == {}

    await school.rows("roster", "link", "ann", "Ann")
    assert "Grade of Ann: 4 of 100" in await own.ask("grade")
    assert await school.enrol("id,manual\nann,4") == {}
    assert [s.account_id for s in (await school.server.store.roster.register()).students] == [ann]


@on_both
async def test_a_link_takes_the_course_id_along_and_is_for_one_student_only(school):
    await school.server.register("DeepRook")
    await school.enrol("id\njdoe2\nrroe3")
    await school.rows("roster", "link", "jdoe2", "deeprook")
    assert "DeepRook is now marked as a computer" in school.said
    assert (await school.login("jdoe2", PASSWORD)).name == "DeepRook"
    assert (await school.run("roster", "link", "rroe3", "DeepRook"))[0] == 1
    assert "already on the roster, as jdoe2" in school.said


async def test_a_club_adopts_its_members_accounts_but_no_house_bot(house):
    school = School(house)
    await house.register("Ann")
    rows = await school.enrol("id\nann\nbachchoy", "--adopt")
    assert column(rows, "handle") == {"ann": "Ann", "bachchoy": "bachchoyB"}
    assert rows["ann"]["password"] is None
    assert await school.login("Ann", PASSWORD)


async def test_a_newcomer_whose_id_is_a_classmates_handle_is_someone_else(school):
    await school.enrol("id,name\njdoe2,Jane")
    rows = await school.enrol("id,name\njdoe,John")
    assert (rows["jdoe"]["handle"], rows["jdoe"]["change"]) == ("jdoeB", "new")
    assert "If the line means jdoe2" in school.said


async def test_a_handle_that_is_not_valid_does_not_displace_the_id(school):
    text = "id,handle\nab123,Deep Blue 2"
    assert column(await school.enrol(text), "handle") == {"ab123": "DeepBlue"}
    assert "Deep Blue 2 is not 3 to 17 letters, so line 2 gets the handle DeepBlue" in school.said
    assert await school.enrol(text) == {}
    awarded = await school.enrol("id,manual\nab123,4")
    assert column(awarded, "change") == {"ab123": "changed: manual was blank"}


@on_both
async def test_a_dropped_student_comes_back_to_the_same_account(school):
    first = await school.enrol("id,manual\nann1,3\nbob,4\ncyd,5")
    assert column(await school.enrol("id\nbob\ncyd", "--drop-missing"), "change") == {
        "ann1": "dropped"
    }
    await school.rows("roster", "drop", "cyd")
    assert list(await school.rows("grades")) == ["bob"]
    assert column(await school.enrol("id\nann1"), "change") == {"ann1": "enrolled again"}
    assert "3 of 100" in await (await school.login("ann", first["ann1"]["password"])).ask("grade")


@on_both
async def test_lost_passwords_are_replaced_only_for_those_who_never_used_theirs(school):
    first = await school.enrol("id\nann\nbob")
    await school.server.drop(await school.login("ann", first["ann"]["password"]))
    new = await school.rows("roster", "passwords", "--unused")
    assert list(new) == ["bob"]
    await school.server.drop(await school.login("bob", new["bob"]["password"]))
    assert await school.login("ann", first["ann"]["password"])
    assert await school.run("roster", "passwords", "--unused") == (0, "")
    assert "no password was changed" in school.said


def test_nothing_is_imported_if_the_passwords_cannot_be_written(tmp_path):
    command = [sys.executable, "-m", "ics", "roster", "import", EXAMPLE, "--data", str(tmp_path)]
    reader, writer = os.pipe()
    os.close(reader)
    failed = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert failed.returncode == 1
    assert failed.stderr.count("\n") == 1 and "nothing changed" in failed.stderr
    assert "4 new" in subprocess.run(command, capture_output=True, text=True).stderr


async def test_a_name_registered_during_the_import_stops_all_of_it(school, monkeypatch):
    async def slowly(passwords):
        add = [sys.executable, "-m", "ics", "user", "add", "Bob", "--password-stdin"]
        subprocess.run([*add, *school.options], input=b"secret", check=True, capture_output=True)
        return await hash_generated(passwords)

    monkeypatch.setattr("ics.app.staff.hash_generated", slowly)
    assert (await school.run("roster", "import", school.file("id\nann\nbob")))[0] == 1
    assert "disregard" in school.said and "run the command again" in school.said
    assert await school.server.store.accounts.handles() == ["Bob"]


def test_every_id_gets_a_valid_handle_of_its_own():
    ids = ["jdoe2", "jdoe", "guest", "guestabcd", "g", "x1", "李明", "søren.æ", "a@example.edu"]
    ids += [f"{'w' * 20}{n}" for n in range(30)] + [str(n) for n in range(60)] + ["JackBach"]
    entries = [ListedStudent(line, each, "", {}) for line, each in enumerate(ids)]
    changes = plan_import(entries, Register([], {}), ["JackBach"])
    handles = [change.after.handle for change in changes]
    assert handles[:9] == [
        *("jdoeB", "jdoe", "guestB", "guestabcdB", "gStudent", "xStudent", "Student"),
        *("sorenae", "aexampleeduStuden"),
    ]
    for handle in handles:
        check_handle(handle)
    logins = [name.lower() for name in handles] + [c.login_key for c in changes if c.login_key]
    assert len(set(logins)) == len(logins)
    assert not {"jackbach", "guest", "guestabcd", "g"}.intersection(logins)


async def test_a_list_past_the_limit_is_refused(school):
    assert (await school.run("roster", "import", school.file("id\n" + "a" * 5_000_000)))[0] == 1
    assert "over 5 MB" in school.said
