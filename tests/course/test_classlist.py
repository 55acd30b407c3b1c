import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ics.course.classlist import read_class_list
from ics.errors import UserError

CLEAN = "id,name,manual\njdoe2,Zoë Müller,7.5\n007,José,\n"
WANTED = [("jdoe2", "Zoë Müller", 7.5), ("007", "José", None)]
SAVED = {
    "clean": CLEAN.encode(),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows": CLEAN.encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "german excel": "sep=;\nID;Name;Manual\njdoe2;Zoë Müller;7,5\n007;José;\n;;\n".encode(),
    "titles and a total": f"CS 211, Spring\nID\n\n{CLEAN}\nTotal,,7.5\n".encode(),
    "padded": ' id ,name, manual \n jdoe2 , "Zoe\u0308\xa0Müller" , 7.5E+00\n="007",José'.encode(),
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Manual (4711)\n,,,,,Manual Posting\n"
        "    Points Possible,,,,,10.00\nZoë Müller,51,9001,jdoe2,A,7.50\nJosé,52,9002,007,A,\n"
        '"Student, Test",53,,8c1f0e,A,\n'
    ).encode(),
    "a count": f"{CLEAN}\nCount,2\nTotal students: 2\n".encode(),
    "brightspace": (
        "OrgDefinedId,Username,Name,Manual,End-of-Line Indicator\n"
        "#9001,#jdoe2,Zoë Müller,7.5,#\n#9002,#007,José,,#\n"
    ).encode(),
    "blackboard": (
        '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"manual [Total Pts: 10 Score] |81"\n'
        '"Müller"\t"Zoë"\t"jdoe2"\t"9001"\t"7.50"\n""\t"José"\t"007"\t"9002"\t""\n'
    ).encode("utf-16"),
}


def read(folder, data):
    path = folder / "class.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_class_list(str(path), 10)


@pytest.mark.parametrize("form", SAVED)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, form):
    entries = read(tmp_path, SAVED[form])
    assert [(e.course_id, e.details["name"], e.details["manual"]) for e in entries] == WANTED


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ("id\nann\n\nANN\n", "line 4: ANN is also on line 2"),
        ("id\n007\n7\n", "line 3: 7 is also on line 2"),
        ("id,handle\n1,Ann\n2,ann\n", "line 3: ann is also on line 2"),
        ('id,name\nann,"A\nB"\n,Bob\n', "line 4: it has no id"),
        ("id,name\nann,Doe, Ann\n", "line 2: it has more cells"),
        ('Title\nid,name\nann,"Ann\nbob,Bob\n', "line 3: a quotation mark is unmatched"),
        ("id,manual\nann,11\nbob,-1\n", "line 2: manual .* 0 to 10, not '11'; line 3: .*'-1'"),
        ("id,manual\nann,nan\n", "line 2: manual points"),
        ("id\n1.23457E+11\n", "line 2: a spreadsheet has rounded the id"),
        ("id\nAnn Lee\n", "line 2: 'Ann Lee' is not an id"),
        ("id,team,Team\nann,a,b\n", "two columns are called team"),
        ("name,email\nAnn,a@example.edu\n", "no header line with a column handle, username or id"),
        ("", "no header line"),
        ("id\n", "lists 0 students"),
        (b"PK\x03\x04....", r"a workbook \(.xlsx.*CSV UTF-8"),
        pytest.param("id\n" + "a\n" * 5001, "1 to 5000", id="too many"),
        pytest.param("id\n" + "a" * 5_000_000, "over 5 MB", id="too large"),
    ],
)
def test_a_bad_list_is_refused_by_line_and_cause(tmp_path, data, complaint):
    with pytest.raises(UserError, match=complaint):
        read(tmp_path, data)


@pytest.mark.parametrize("cell", ["-", "--", "\N{EM DASH}", "?", "N/A", "#N/A", "TBD", "Solo"])
def test_a_placeholder_is_no_team(tmp_path, cell):
    entries = read(tmp_path, f"id,team\nann,{cell}\nbob,Nags\n")
    assert [entry.details["team"] for entry in entries] == ["", "Nags"]


@pytest.mark.parametrize(
    "data", ["id,name\nann,Ann\nsum,Sue Um\nTotal,2", "Last name,id\nLee,ann\nMean,sum\n"]
)
def test_the_last_student_is_not_taken_for_a_total(tmp_path, data):
    assert [entry.course_id for entry in read(tmp_path, data)] == ["ann", "sum"]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    names=st.lists(st.text('ab,;|"é李', max_size=8), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t"),
)
def test_any_name_survives_any_separator(tmp_path_factory, names, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "name"), *enumerate(names)])
    entries = read(tmp_path_factory.getbasetemp(), text.getvalue())
    assert [entry.details["name"] for entry in entries] == names


def test_what_is_passed_over_is_named(tmp_path):
    path, notes = tmp_path / "list.csv", []
    path.write_text("id,Group,Status\nann,1,Enrolled\nbob,1,Dropped\ncyd,2,Wait List\ndee")
    assert [e.course_id for e in read_class_list(str(path), 10, notes.append)] == ["ann", "dee"]
    assert notes == ["Columns that are not read: Group.", "Left out for their status: line 3, 4."]
