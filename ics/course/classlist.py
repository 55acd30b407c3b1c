"""Reads a class list: finds its columns, and checks every row."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from ics.errors import UserError
from ics.text.handles import HANDLE
from ics.text.moments import read_moment
from ics.text.sheets import SheetRow, read_sheet

MOST_STUDENTS = 5000
LONGEST_CELL = 200
MOST_FAULTS_SHOWN = 10
MOST_DEDUCTED = 10_000

# The titles that each column goes by, best first, without spaces or signs.
LOGINS, NUMBERS = "username sisloginid loginid login netid", "studentid sisuserid idnumber"
TITLES = {
    "handle": "handle",
    "id": f"{LOGINS} user userid id courseid {NUMBERS} studentnumber sid orgdefinedid identifier",
    "login": LOGINS,
    "student_number": f"{NUMBERS} studentnumber sid orgdefinedid",
    "github": "githubusername",
    "name": "name fullname studentname student",
    "first": "firstname givenname first",
    "last": "lastname surname familyname last",
    "email": "email emailaddress mail",
    "team": "team teamname",
    "section": "section sectionname",
    "deadline": "deadline",
    "manual": "manual manualpoints manualpts manualscore",
    "deduction": "deduction",
    "status": "status enrollmentstatus enrolmentstatus",
    "role": "role roles",
}
SCORES = ("manual", "deduction")
TITLE_SUFFIX = re.compile(r"[(\[].*")
# How Canvas, Blackboard and Moodle end the title of an assignment, whatever it is called.
ASSIGNMENT = re.compile(r".*(\([0-9]+\)|\[Total Pts.*|\((Real|Percentage|Letter)\))")
POINTS_ROWS = {"points possible", "points"}
CANVAS_EXTRAS = {"points possible", "manual posting", "student, test"}
CLASSROOM_EXTRAS = {"date", "points", "class average"}
FOOTER = re.compile(r"(grand )?(totals?|sum|count|average|mean)(:.*| .*:.*)?")
# Taken for a name, any of these would make one team of all who have none.
NO_TEAM = re.compile(r"[-\u2013\u2014?]+|#?n/?a|none|null|no team|tb[ad]|solo|unassigned")
NO_SCORE = re.compile(
    r"[-\u2013\u2014?]+|#?n/?a|none|null|ex|excused|exempt|excluded|missing|mi|tb[ad]|muted|"
    r"ungraded|not (graded|submitted|assigned)|no grade|needs grading(.*)|in progress(.*)",
    re.IGNORECASE,
)
NOT_STUDENTS = {
    "status": re.compile(r"drop(ped)?|withdr[ae]wn?|wait[ -]?list(ed)?|inactive|deleted", re.I),
    "role": re.compile(
        r"ta|teaching assistant|instructor|(non-editing )?teacher|reader|grader|observer", re.I
    ),
}
COURSE_ID = re.compile(r"\w[\w.@+'/-]{0,63}")
POINTS = re.compile(r"\+?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?")


class Details(TypedDict, total=False):
    """What the file has a column for."""

    name: str
    email: str
    team: str
    section: str
    manual: float | None
    deduction: float | None
    deadline: float | None
    login: str
    student_number: str
    canvas_id: str
    github: str


@dataclass(frozen=True, slots=True)
class ListedStudent:
    line: int
    course_id: str
    handle: str
    """The one that the file asks for, if any."""
    details: Details


def id_key(course_id: str) -> str:
    """The same for two spellings of one id. Saving in a spreadsheet drops leading zeros."""
    return (course_id.lstrip("0") or "0") if course_id.isdigit() else course_id.lower()


def read_class_list(
    path: str, raw: bytes, most_manual: float, note: Callable[[str], None] = lambda _: None
) -> list[ListedStudent]:
    """Raises one UserError that names any bad rows. `note` is told what was passed over."""
    sheet = read_sheet(path, raw, _is_header)
    if not sheet:
        raise UserError(f"{path} has no header line with a column handle, username, id or email")
    header, *lines = sheet
    columns, width = _columns(path, header, lines[:3]), len(header.cells)
    lines = [line for line in lines if not _is_filler(line, header)]
    while lines and _is_footer(lines[-1]):
        lines.pop()
    if not 0 < len(lines) <= MOST_STUDENTS:
        raise UserError(f"{path} lists {len(lines)} students; a list has 1 to {MOST_STUDENTS}")
    if unread := [c for n, c in enumerate(header.cells) if c and n not in columns.values()]:
        note(f"Columns that are not read: {', '.join(unread)[:300]}.")
    rows = {
        line.number: {name: "".join(line.cells[at : at + 1]) for name, at in columns.items()}
        for line in lines
    }
    for column, pattern in NOT_STUDENTS.items():
        if gone := {n for n, cells in rows.items() if pattern.fullmatch(cells.get(column, ""))}:
            note(f"Left out for their {column}: line {_some(sorted(gone))}.")
            rows = {number: cells for number, cells in rows.items() if number not in gone}
    if marked := [n for n, cells in rows.items() if NO_SCORE.fullmatch(cells.get("manual", ""))]:
        note(f"No manual points, since the cell has a mark for no score: line {_some(marked)}.")
    entries, faults = [], []
    first_seen: dict[tuple[str, str], int] = {}
    for line in (line for line in lines if line.number in rows):
        try:
            if any(line.cells[width:]):
                raise UserError(
                    "it has more cells than the header; put quotes around any with a comma"
                )
            entry = listed_student(line.number, rows[line.number], most_manual)
            for kind, name in (("id", entry.course_id), ("handle", entry.handle)):
                earlier = first_seen.setdefault((kind, id_key(name)), line.number)
                if name and earlier != line.number:
                    raise UserError(f"{name} is also on line {earlier}")
            entries.append(entry)
        except UserError as fault:
            faults.append(f"line {line.number}: {fault}")
    if faults:
        more = len(faults) - MOST_FAULTS_SHOWN
        shown = faults[:MOST_FAULTS_SHOWN] + [f"and {more} more"] * (more > 0)
        raise UserError(f"{path}, {'; '.join(shown)}. Nothing was imported.")
    return entries


def check_course_id(course_id: str) -> None:
    if _is_rounded(course_id):
        raise UserError(
            f"a spreadsheet has rounded the id to {course_id}; format its column as text"
        )
    if not COURSE_ID.fullmatch(course_id):
        raise UserError(
            f"{course_id[:70]!r} is not an id, which is up to 64 letters, digits or . _ - @"
        )


def listed_student(line: int, cells: Mapping[str, str], most_manual: float) -> ListedStudent:
    details = read_details(cells, most_manual)
    handle, course_id = cells.get("handle", ""), _as_an_id(cells.get("id", ""))
    if "identifier" in cells:  # GitHub Classroom's may be a name
        details["name"] = cells["identifier"] if " " in course_id else details.get("name", "")
        course_id = re.sub(r"[\s,()]+", ".", course_id).strip(".")
    if not course_id:  # such as jdoe2, under the title "handle"
        course_id, handle = handle, handle if HANDLE.fullmatch(handle) else ""
    for column in ("student_number", "email", "canvas_id", "github"):
        course_id = course_id or _as_an_id(cells.get(column, ""))
    if not course_id:
        raise UserError("it has no id, and no email")
    check_course_id(course_id)
    return ListedStudent(line, course_id, handle, details)


def read_details(cells: Mapping[str, str], most_manual: float) -> Details:
    """From a row's cells, or from what the staff have typed."""
    for column, cell in cells.items():
        if len(cell) > LONGEST_CELL:
            raise UserError(f"the {column} is over {LONGEST_CELL} characters")
    details = Details()
    if "name" not in cells and ("first" in cells or "last" in cells):
        details["name"] = f"{cells.get('first', '')} {cells.get('last', '')}".strip()
    for text in ("name", "email", "section"):
        if text in cells:
            details[text] = cells[text]
    for kind in ("login", "student_number", "canvas_id", "github"):
        if (given := _as_an_id(cells.get(kind, ""))) and not _is_rounded(given):
            details[kind] = given
    if "team" in cells:
        details["team"] = "" if NO_TEAM.fullmatch(cells["team"].lower()) else cells["team"]
    if "manual" in cells:
        details["manual"] = _points(cells["manual"], "manual points are", most_manual)
    if "deduction" in cells:
        details["deduction"] = _points(cells["deduction"], "a deduction is", MOST_DEDUCTED) or None
    if "deadline" in cells:
        blank = not cells["deadline"] or NO_SCORE.fullmatch(cells["deadline"])
        details["deadline"] = None if blank else int(read_moment(cells["deadline"]))
        if not (blank or 0 < (details["deadline"] or 0) < 2**32):
            raise UserError(f"a deadline is from 1971 to 2105, not {cells['deadline']}")
    return details


def _title(cell: str) -> str:
    return re.sub(r"[\W_]", "", TITLE_SUFFIX.sub("", unicodedata.normalize("NFKC", cell))).lower()


def _is_header(cells: list[str]) -> bool:
    known = " ".join(TITLES[column] for column in ("handle", "id", "email")).split()
    return any(_title(cell) in known for cell in cells)


def _columns(path: str, header: SheetRow, first_lines: Sequence[SheetRow]) -> dict[str, int]:
    titles, columns = [_title(cell) for cell in header.cells], {}
    possible = next((line.cells for line in first_lines if _first_cell(line) in POINTS_ROWS), [])
    assignments = {n for n, cell in enumerate(header.cells) if ASSIGNMENT.fullmatch(cell)}
    assignments |= {n for n, cell in enumerate(possible) if POINTS.fullmatch(cell)}
    facts = ["" if n in assignments else title for n, title in enumerate(titles)]
    for column, known in TITLES.items():
        among = titles if column in SCORES else facts
        if title := next((title for title in known.split() if title in among), None):
            if among.count(title) > 1:
                raise UserError(f"{path}, line {header.number}: two columns are called {title}")
            columns[column] = among.index(title)
    if {"id", "section"} <= set(facts) and facts[0] in ("student", "lastname"):
        columns["canvas_id"] = facts.index("id")
    if "id" in columns and facts[columns["id"]] == "identifier":
        columns["identifier"] = columns["id"]
    return columns


def _is_filler(line: SheetRow, header: SheetRow) -> bool:
    """A comment, the header again, or one of the rows that a gradebook adds."""
    first, filled = _first_cell(line), [cell for cell in line.cells if cell]
    if first in CLASSROOM_EXTRAS and _title(header.cells[0]) in ("lastname", "firstname"):
        return not any("@" in cell for cell in filled)
    if "ID" in header.cells and (filled[:2] == ["Student", "Test"] or first == "test student"):
        return True
    return line.cells == header.cells or first in CANVAS_EXTRAS or first.startswith("# ")


def _is_footer(line: SheetRow) -> bool:
    """A label and its figures. Beside a name or a login, "Sum" or "Mean" is a student."""
    label, *rest = filter(None, line.cells)
    return bool(FOOTER.fullmatch(label.lower())) and not any(cell[0].isalpha() for cell in rest)


def _first_cell(line: SheetRow) -> str:
    return next(filter(None, line.cells)).lower()


def _as_an_id(cell: str) -> str:
    """Brightspace puts # before each, and a spreadsheet may have taken it for a number."""
    return re.sub(r"^([0-9]+)[.,]0{1,2}$", r"\1", cell.removeprefix("#"))


def _is_rounded(cell: str) -> bool:
    return bool(re.fullmatch(r"[0-9][.,][0-9]+E\+[0-9]+", cell, re.IGNORECASE))


def _points(cell: str, what: str, most: float) -> float | None:
    cell = unicodedata.normalize("NFKC", cell)
    if not cell or NO_SCORE.fullmatch(cell):
        return None
    if POINTS.fullmatch(cell) and (points := float(cell.replace(",", "."))) <= most:
        return points
    raise UserError(f"{what} a number from 0 to {most:g}, not {cell!r}")


def _some(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:30])) + ", ..." * (len(numbers) > 30)
