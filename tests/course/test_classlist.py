import csv
import io
import re
import zipfile

import openpyxl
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


# As each system saves its list, with the course id and the other ids that must come of it.
SYSTEMS = {
    "canvas with split names": (
        "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Team (101),Current Score\n"
        "    Points Possible,,,,,,10.00,(read only)\n"
        "Doe,Jane,51,0042,jdoe2,CS 211-A,10.00,100\nStudent,Test,53,,8c1f0e,CS 211-A,,\n",
        "jdoe2",
        {"canvas_id": "51", "student_number": "0042", "login": "jdoe2", "section": "CS 211-A"},
    ),
    "canvas without the right to see SIS ids": (
        "Student,ID,Section\nJane Doe,51,A\n",
        "51",
        {"canvas_id": "51", "section": "A"},
    ),
    "moodle's participants": (
        '"First name","Last name","Email address",Groups\nJane,Doe,jd@example.edu,"A, B"\n',
        "jd@example.edu",
        {"email": "jd@example.edu"},
    ),
    "moodle's grades, with no id numbers": (
        '"First name","Last name","ID number",Institution,"Email address","Quiz: Team (Real)"\n'
        "Jane,Doe,,,jd@example.edu,-\n",
        "jd@example.edu",
        {"email": "jd@example.edu"},
    ),
    "blackboard": (
        '"Last Name","First Name","Username","Student ID","Team [Total Pts: 10 Score] |81"\n'
        '"Doe","Jane","jdoe2","0042","Needs Grading"\n',
        "jdoe2",
        {"student_number": "0042", "login": "jdoe2"},
    ),
    "gradescope": (
        "First Name,Last Name,SID,Email,Role\nJane,Doe,0042,jd@example.edu,Student\n"
        "Tom,Asst,,ta@example.edu,TA\n",
        "0042",
        {"student_number": "0042", "email": "jd@example.edu"},
    ),
    "google classroom": (
        "Last Name,First Name,Email Address,Team\nDate,,,1 May 2027\nPoints,,,100\n"
        "Class average,,,90\nDoe,Jane,jd@example.edu,90\n",
        "jd@example.edu",
        {"email": "jd@example.edu"},
    ),
    "github classroom": (
        '"identifier","github_username","github_id","name"\n"jdoe2","octo-j","771","Jane Doe"\n',
        "jdoe2",
        {"github": "octo-j"},
    ),
}


def read(data, note=lambda _: None):
    return read_class_list(
        "class.csv", data if isinstance(data, bytes) else data.encode(), 10, note
    )


def as_xlsx(text):
    """With numbers as a spreadsheet keeps them, and a sheet of notes first."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Spring term"])
    sheet = book.create_sheet("Class")
    for row in csv.reader(io.StringIO(text)):
        sheet.append([float(c) if re.fullmatch(r"[1-9][0-9.]*", c) else c for c in row])
    book.save(file)
    return file.getvalue()


def as_ods(text):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = ("".join(map(cell.format, row)) for row in csv.reader(io.StringIO(text)))
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="A">{table}</table:table>')
    return file.getvalue()


def test_a_small_workbook_that_claims_a_vast_sheet_is_refused():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1000000"] = "id", "ann"
    book.save(file)
    with pytest.raises(UserError, match="over 1,000,000 cells"):
        read(file.getvalue())


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_systems_list_is_read_with_the_ids_that_it_needs_back(system):
    text, course_id, others = SYSTEMS[system]
    (entry,) = read(text)
    assert (entry.course_id, entry.details) == (course_id, {"name": "Jane Doe", **others})
    assert read(as_xlsx(text)) == read(as_ods(text)) == [entry]


@pytest.mark.parametrize("mark", ["n/a", "N/A", "-", "EX", "Needs Grading", "Missing"])
def test_a_mark_for_no_score_gives_no_points_and_a_note(mark):
    notes = []
    entries = read(f"id,manual\nann,{mark}\nbob,3\n", notes.append)
    assert [entry.details["manual"] for entry in entries] == [None, 3]
    assert notes == ["No manual points, since the cell has a mark for no score: line 2."]


@pytest.mark.parametrize("form", SAVED)
def test_a_list_reads_the_same_however_it_was_saved(form):
    entries = read(SAVED[form])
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
        ("name,team\nAnn,Rooks\n", "no header line with a column handle, username, id or email"),
        ("", "no header line"),
        ("id\n", "lists 0 students"),
        (b"PK\x03\x04....", r"no .xlsx, .xls or .ods that can be read"),
        (b"%PDF-1.7", "is a PDF"),
        ("id,deadline\nann,soon\n", "line 2: .*soon"),
        pytest.param("id\n" + "a\n" * 5001, "1 to 5000", id="too many"),
        pytest.param("id\n" + "a" * 1_000_000, "far too long", id="too long"),
    ],
)
def test_a_bad_list_is_refused_by_line_and_cause(data, complaint):
    with pytest.raises(UserError, match=complaint):
        read(data)


@pytest.mark.parametrize("cell", ["-", "--", "\N{EM DASH}", "?", "N/A", "#N/A", "TBD", "Solo"])
def test_a_placeholder_is_no_team(cell):
    entries = read(f"id,team\nann,{cell}\nbob,Nags\n")
    assert [entry.details["team"] for entry in entries] == ["", "Nags"]


@pytest.mark.parametrize(
    "data", ["id,name\nann,Ann\nsum,Sue Um\nTotal,2", "Last name,id\nLee,ann\nMean,sum\n"]
)
def test_the_last_student_is_not_taken_for_a_total(data):
    assert [entry.course_id for entry in read(data)] == ["ann", "sum"]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    names=st.lists(st.text('ab,;|"é李', max_size=8), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t"),
)
def test_any_name_survives_any_separator(names, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "name"), *enumerate(names)])
    entries = read(text.getvalue())
    assert [entry.details["name"] for entry in entries] == names


def test_what_is_passed_over_is_named():
    notes, text = [], "id,Group,Status\nann,1,Enrolled\nbob,1,Dropped\ncyd,2,Wait List\ndee"
    assert [entry.course_id for entry in read(text, notes.append)] == ["ann", "dee"]
    assert notes == ["Columns that are not read: Group.", "Left out for their status: line 3, 4."]
