"""Reads a class list: finds its columns, and checks every row."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypedDict

from ics.errors import UserError
from ics.text.handles import HANDLE
from ics.text.sheets import SheetRow, read_sheet

MOST_STUDENTS = 5000
LONGEST_CELL = 200
MOST_FAULTS_SHOWN = 10

# The titles that each column goes by, best first, without spaces or signs.
TITLES = {
    "handle": "handle",
    "id": "username sisloginid loginid login netid user userid "
    "id courseid studentid sisuserid idnumber studentnumber",
    "name": "name fullname studentname student",
    "first": "firstname givenname first",
    "last": "lastname surname familyname last",
    "email": "email emailaddress mail",
    "team": "team teamname",
    "manual": "manual manualpoints manualpts manualscore",
    "status": "status enrollmentstatus enrolmentstatus",
}
# Canvas writes a column as "manual (1234)", Blackboard as "manual [Total Pts: 10] |1234".
TITLE_SUFFIX = re.compile(r"[(\[].*")
CANVAS_EXTRAS = {"points possible", "manual posting", "student, test"}
FOOTER = re.compile(r"(grand )?(totals?|sum|count|average|mean)(:.*| .*:.*)?")
# Taken for a name, any of these would make one team of all who have none.
NO_TEAM = re.compile(r"[-\u2013\u2014?]+|#?n/?a|none|null|no team|tb[ad]|solo|unassigned")
NOT_ENROLLED = re.compile(r"drop(ped)?|withdr[ae]wn?|wait[ -]?list(ed)?|inactive|deleted", re.I)
COURSE_ID = re.compile(r"\w[\w.@+'/-]{0,63}")
POINTS = re.compile(r"\+?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?")


class Details(TypedDict, total=False):
    """What the file has a column for."""

    name: str
    email: str
    team: str
    manual: float | None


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
    path: str, most_manual: float, note: Callable[[str], None] = lambda _: None
) -> list[ListedStudent]:
    """Raises one UserError that names any bad rows. `note` is told what was passed over."""
    sheet = read_sheet(path, _is_header)
    if not sheet:
        raise UserError(f"{path} has no header line with a column handle, username or id")
    header, *lines = sheet
    lines = [line for line in lines if not _is_filler(line, header)]
    while lines and _is_footer(lines[-1]):
        lines.pop()
    if not 0 < len(lines) <= MOST_STUDENTS:
        raise UserError(f"{path} lists {len(lines)} students; a list has 1 to {MOST_STUDENTS}")
    columns = _columns(path, header)
    if unread := [c for n, c in enumerate(header.cells) if c and n not in columns.values()]:
        note(f"Columns that are not read: {', '.join(unread)[:300]}.")
    if gone := [line for line in lines if _has_left(line, columns)]:
        note(f"Left out for their status: line {', '.join(str(line.number) for line in gone)}.")
        lines = [line for line in lines if line not in gone]
    entries, faults = [], []
    first_seen: dict[tuple[str, str], int] = {}
    for line in lines:
        try:
            entry = _entry(line, columns, len(header.cells), most_manual)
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
    if re.fullmatch(r"[0-9][.,][0-9]+E\+[0-9]+", course_id, re.IGNORECASE):
        raise UserError(
            f"a spreadsheet has rounded the id to {course_id}; format its column as text"
        )
    if not COURSE_ID.fullmatch(course_id):
        raise UserError(
            f"{course_id[:70]!r} is not an id, which is up to 64 letters, digits or . _ - @"
        )


def _title(cell: str) -> str:
    return re.sub(r"[\W_]", "", TITLE_SUFFIX.sub("", unicodedata.normalize("NFKC", cell))).lower()


def _is_header(cells: list[str]) -> bool:
    return any(_title(cell) in f"{TITLES['handle']} {TITLES['id']}".split() for cell in cells)


def _columns(path: str, header: SheetRow) -> dict[str, int]:
    titles, columns = [_title(cell) for cell in header.cells], {}
    for column, known in TITLES.items():
        if title := next((title for title in known.split() if title in titles), None):
            if titles.count(title) > 1:
                raise UserError(f"{path}, line {header.number}: two columns are called {title}")
            columns[column] = titles.index(title)
    return columns


def _is_filler(line: SheetRow, header: SheetRow) -> bool:
    """A comment, the header again, or one of the rows that Canvas adds to its gradebook."""
    first = _first_cell(line)
    return line.cells == header.cells or first in CANVAS_EXTRAS or first.startswith("# ")


def _is_footer(line: SheetRow) -> bool:
    """A label and its figures. Beside a name or a login, "Sum" or "Mean" is a student."""
    label, *rest = filter(None, line.cells)
    return bool(FOOTER.fullmatch(label.lower())) and not any(cell[0].isalpha() for cell in rest)


def _has_left(line: SheetRow, columns: dict[str, int]) -> bool:
    status = line.cells[columns["status"] :][:1] if "status" in columns else []
    return any(map(NOT_ENROLLED.fullmatch, status))


def _first_cell(line: SheetRow) -> str:
    return next(filter(None, line.cells)).lower()


def _entry(
    line: SheetRow, columns: dict[str, int], width: int, most_manual: float
) -> ListedStudent:
    if any(line.cells[width:]):
        raise UserError("it has more cells than the header; put quotes around any with a comma")
    padded = line.cells + [""] * width
    cells = {column: padded[index] for column, index in columns.items()}
    for column, cell in cells.items():
        if len(cell) > LONGEST_CELL:
            raise UserError(f"the {column} is over {LONGEST_CELL} characters")
    handle = cells.get("handle", "")
    course_id = cells.get("id", "").removeprefix("#")  # Brightspace marks each id so
    if not course_id:  # such as jdoe2, under the title "handle"
        course_id, handle = handle, handle if HANDLE.fullmatch(handle) else ""
    if not course_id:
        raise UserError("it has no id")
    course_id = re.sub(r"^([0-9]+)[.,]0{1,2}$", r"\1", course_id)  # taken for a number
    check_course_id(course_id)
    return ListedStudent(line.number, course_id, handle, _details(cells, most_manual))


def _details(cells: dict[str, str], most_manual: float) -> Details:
    details = Details()
    if "name" in cells:
        details["name"] = cells["name"]
    elif "first" in cells or "last" in cells:
        details["name"] = f"{cells.get('first', '')} {cells.get('last', '')}".strip()
    if "email" in cells:
        details["email"] = cells["email"]
    if "team" in cells:
        details["team"] = "" if NO_TEAM.fullmatch(cells["team"].lower()) else cells["team"]
    if "manual" in cells:
        details["manual"] = _points(cells["manual"], most_manual)
    return details


def _points(cell: str, most: float) -> float | None:
    cell = unicodedata.normalize("NFKC", cell)
    if cell in ("", "-"):
        return None
    if POINTS.fullmatch(cell) and (points := float(cell.replace(",", "."))) <= most:
        return points
    raise UserError(f"manual points are a number from 0 to {most:g}, not {cell!r}")
