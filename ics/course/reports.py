"""The roster and the grades as rows: our own, and those that gradebooks take back."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TextIO

from ics.course.grades import Grade, Report
from ics.errors import UserError
from ics.store.roster import DETAILS, Change, Student
from ics.text.moments import local_moment
from ics.text.reports import Row, as_text, write_rows

ROSTER_COLUMNS = ("id", "handle", "name", "email", "team", "manual")
LATER_COLUMNS = ("section", "deadline", "deduction")
PASSWORD_COLUMNS = (*ROSTER_COLUMNS[:4], "password")
ASSIGNMENT = "Chess"


def roster_row(student: Student) -> dict[str, object]:
    row = {
        name: getattr(student, name) for name in DETAILS if name not in ("course_id", "enrolled")
    }
    deadline = student.deadline and local_moment(student.deadline)
    return {"id": student.course_id, "handle": student.handle, **row, "deadline": deadline}


def kind_of(change: Change) -> str:
    if not change.after.enrolled:
        return "dropped"
    if change.takes_an_account:
        return "linked" if change.after.account_id else "new"
    return "changed" if change.before and change.before.enrolled else "enrolled again"


def tally(changes: Sequence[Change], listed: int) -> str:
    """Of a class list with so many students."""
    kinds = Counter(map(kind_of, changes))
    kinds["unchanged"] = listed - len(changes) + kinds["dropped"]
    return ", ".join(f"{count} {kind}" for kind, count in kinds.items() if count)


def describe(change: Change, *, with_new_values: bool = False) -> str:
    before, after = roster_row(change.before or change.after), roster_row(change.after)
    were = [
        f"{column} was {_spelt(old)}" + f" and is {_spelt(after[column])}" * with_new_values
        for column, old in before.items()
        if old != after[column]
    ]
    return f"{kind_of(change)}: {', '.join(were)}" if were else kind_of(change)


def _spelt(cell: object) -> str:
    return as_text(figure(cell) if isinstance(cell, float) else cell) or "blank"


def grade_row(grade: Grade) -> Row:
    """One number a cell, since a spreadsheet would take 7/10 for a date."""
    student, pool = roster_row(grade.student), grade.pool
    row: dict[str, object] = {
        **{column: student[column] for column in ROSTER_COLUMNS[:-1]},
        "staff": grade.staff,
        "total": figure(grade.total),
        **{part.bot: figure(part.points) for part in grade.bots},
        "manual": figure(grade.manual),
        "extra_credit": figure(pool.points),
        "place": pool.place,
        "pool_rating": pool.rating.points or None,
        "pool_games": pool.rating.games,
        "pool_by": pool.handle,
    }
    for part in grade.bots:
        row |= {
            f"{part.bot}_score": figure(part.score),
            f"{part.bot}_played": len(part.last),
            f"{part.bot}_all_score": figure(part.overall_score),
            f"{part.bot}_all_played": len(part.overall),
            f"{part.bot}_by": part.earned_by,
            f"{part.bot}_games": [game.game_id for game in part.last],
            f"{part.bot}_no_engine": [game.game_id for game in part.last if game.marked],
        }
    return row | {column: student[column] for column in LATER_COLUMNS}


def _login(student: Student) -> str:
    """A list with a single column of ids does not say of which kind they are."""
    others = student.student_number, student.canvas_id, student.email, student.github
    return student.login or ("" if student.course_id in others else student.course_id)


GRADEBOOKS: dict[str, dict[str, Callable[[Student], str]]] = {
    "canvas": {
        "Student": lambda student: student.name or student.course_id,
        "ID": lambda student: student.canvas_id,
        "SIS User ID": lambda student: student.student_number,
        "SIS Login ID": lambda student: _login(student) or student.email,
        "Section": lambda student: student.section,
    },
    "moodle": {
        "Name": lambda student: student.name,
        "ID number": lambda student: student.student_number,
        "Username": _login,
        "Email address": lambda student: student.email,
    },
    "gradescope": {
        "Name": lambda student: student.name or student.course_id,
        "SID": lambda student: student.student_number or _login(student),
        "Email": lambda student: student.email,
    },
}


def gradebook_rows(report: Report, system: str, assignment: str) -> Iterator[Row]:
    """Without the staff, whom a gradebook does not list."""
    columns = GRADEBOOKS[system]
    if not assignment.strip() or assignment.lower() in map(str.lower, columns):
        raise UserError(f"an assignment cannot be called {assignment!r}")
    if system == "canvas":
        heading = dict.fromkeys(columns) | {"Student": "Points Possible"}
        yield heading | {assignment: figure(report.full_marks)}
    for grade in (each for each in report.grades if not each.staff):
        row = {title: cell(grade.student) for title, cell in columns.items()}
        yield row | {assignment: figure(grade.total)}


def write_report(report: Report, form: str, assignment: str, out: TextIO | None = None) -> None:
    """As "csv", "json" or one of the `GRADEBOOKS`."""
    if form in GRADEBOOKS:
        rows = list(gradebook_rows(report, form, assignment))
        write_rows(rows, [*GRADEBOOKS[form], assignment], "csv", out)
    else:
        rows = list(map(grade_row, report.grades))
        write_rows(rows, list(rows[0]) if rows else ROSTER_COLUMNS, form, out)


def figure(number: float) -> float:
    return int(number) if number == int(number) else number
