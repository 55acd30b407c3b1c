"""Works out what a class list or an instructor's order changes. Nothing here writes."""

import itertools
import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ics.course.classlist import Details, ListedStudent, check_course_id, id_key
from ics.errors import UserError, suggestion
from ics.store.roster import Change, Register, Student
from ics.text.handles import HANDLE, check_handle

SHORTEST_HANDLE, LONGEST_HANDLE = 3, 17
# Letters that Unicode does not take apart into a plain one and an accent.
PLAIN_LETTERS = str.maketrans(
    dict(zip("øØłŁđĐ\u0131ðÐ", "oOlLdDidD", strict=True))
    | {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th"}
)


class Names:
    """Hands out the names that nobody logs in under yet."""

    def __init__(self, register: Register, bots: Collection[str]) -> None:
        self._taken = {*register.names, *(bot.lower() for bot in bots), "g"}

    def claim(self, name: str) -> bool:
        if HANDLE.fullmatch(name):
            try:
                check_handle(name)
            except UserError:
                return False
        free = name.lower() not in self._taken
        self._taken.add(name.lower())
        return free

    def handle_for(self, entry: ListedStudent) -> str:
        """Made from the id, or from the name if the id has too few letters."""
        sources = (
            entry.handle,
            entry.course_id.partition("@")[0],
            entry.details.get("name", ""),
            entry.details.get("email", "").partition("@")[0],
        )
        stems = [letters for letters in map(_letters, sources) if len(letters) >= SHORTEST_HANDLE]
        stem = stems[0] if stems else _letters(entry.course_id) + "Student"
        handles = (stem[: LONGEST_HANDLE - len(end)] + end for end in _endings())
        return next(handle for handle in handles if self.claim(handle))


def plan_import(
    entries: Sequence[ListedStudent],
    register: Register,
    bots: Collection[str],
    *,
    adopt: bool = False,
    drop_missing: bool = False,
) -> list[Change]:
    """The changes, in the file's order. `adopt` enrols accounts that bear a newcomer's name."""
    known = _recognise(entries, register.students)
    names, listed = Names(register, bots), {student.account_id for student in register.students}
    changes: dict[int, Change] = {}
    # First the names that are asked for, so that jdoe2 does not get the handle of jdoe.
    for entry in entries:
        wish = entry.handle or entry.course_id
        holder = register.names.get(wish.lower())
        if before := known.get(entry.line):
            after = _updated(before, entry.details)
            if entry.handle.lower() == before.handle.lower() != entry.course_id.lower() and (
                id_key(entry.course_id) != id_key(before.course_id)
            ):
                after = replace(after, course_id=entry.course_id)
        elif adopt and holder and not holder.house and holder.account_id not in listed:
            after = Student(holder.account_id, holder.handle, entry.course_id, **entry.details)
        else:
            handle = wish if HANDLE.fullmatch(wish) and names.claim(wish) else ""
            after = Student(None, handle, entry.course_id, **entry.details)
        new_id = before is None or before.course_id != after.course_id
        login_key = after.course_id.lower() if new_id and names.claim(after.course_id) else None
        changes[entry.line] = Change(before, after, login_key)
    for entry in entries:
        change = changes[entry.line]
        if not change.after.handle:
            after = replace(change.after, handle=names.handle_for(entry))
            note = _why_renamed(entry, after, register)
            changes[entry.line] = change._replace(after=after, note=note)
    missing = set(register.students).difference(known.values()) if drop_missing else set()
    drops = [plan_drop(s) for s in register.students if s in missing and s.enrolled]
    return [change for change in changes.values() if change.before != change.after] + drops


def _updated(before: Student, details: Details) -> Student:
    """An id keeps the leading zeros that a spreadsheet has dropped since."""
    after = replace(before, enrolled=True, **details)
    for kind in ("login", "student_number"):
        old, new = getattr(before, kind), getattr(after, kind)
        if id_key(old) == id_key(new) and len(new) < len(old):
            after = replace(after, **{kind: old})
    return after


def plan_update(student: Student, details: Details, note: str = "") -> list[Change]:
    after = replace(student, **details)
    return [Change(student, after, note=note)] * (after != student)


def plan_drop(student: Student) -> Change:
    return Change(student, replace(student, enrolled=False))


def plan_link(course_id: str, handle: str, register: Register, bots: Collection[str]) -> Change:
    """Makes a registered account the one that is graded under a course id."""
    check_course_id(course_id)
    holder = register.names.get(handle.lower())
    if holder is None:
        hint = suggestion(handle, (holder.handle for holder in register.names.values()))
        raise UserError(f"there is no account {handle!r}.{hint}")
    if holder.house:
        raise UserError(f"{holder.handle} is a house bot")
    before = next((s for s in register.students if id_key(s.course_id) == id_key(course_id)), None)
    for other in register.students:
        if other.account_id == holder.account_id and other is not before:
            raise UserError(f"{holder.handle} is already on the roster, as {other.course_id}")
    after = replace(
        before or Student(None, "", course_id),
        account_id=holder.account_id,
        handle=holder.handle,
        enrolled=True,
    )
    key = after.course_id.lower()
    answers = register.names.get(key)
    moves = before and answers and answers.handle == before.handle and key != before.handle.lower()
    note = f"{holder.handle} is on the staff, so takes no place and is left out of gradebook files."
    login_key = key if moves or Names(register, bots).claim(key) else None
    return Change(before, after, login_key, note if holder.admin or holder.assistant else "")


def find_student(typed: str, students: Sequence[Student]) -> Student:
    """By course id, or else by handle."""
    found = [s for s in students if id_key(s.course_id) == id_key(typed)]
    found += [s for s in students if s.handle.lower() == typed.lower()]
    if not found:
        hint = suggestion(typed, (student.course_id for student in students))
        raise UserError(f"{typed!r} is not on the roster.{hint}")
    return found[0]


def _recognise(entries: Sequence[ListedStudent], students: Sequence[Student]) -> dict[int, Student]:
    """Who is on the roster already, by line: by their id, by handle, or by another system's id."""
    by_id = {id_key(student.course_id): student for student in students}
    known = {
        e.line: by_id.pop(id_key(e.course_id)) for e in entries if id_key(e.course_id) in by_id
    }
    by_handle = {student.handle.lower(): student for student in by_id.values()}
    for entry in entries:
        student = by_handle.get(entry.handle.lower())
        # With two different ids, they are two people who want one handle.
        if student and entry.handle.lower() in (entry.course_id.lower(), student.course_id.lower()):
            known.setdefault(entry.line, student)
    # One list's main id may be among another's further ids. An id that two people share is none.
    taken = {student.account_id for student in known.values()}
    holders = defaultdict[tuple[bool, str], set[Student]](set)
    for student in (each for each in students if each.account_id not in taken):
        holders[True, id_key(student.course_id)].add(student)
        for other in filter(None, (student.login, student.student_number, student.email)):
            holders[False, id_key(other)].add(student)
    claims = defaultdict(list)
    for entry in (each for each in entries if each.line not in known):
        given = entry.details
        others = given.get("login"), given.get("student_number"), given.get("email")
        asked = [(False, entry.course_id), *((True, other) for other in others if other)]
        found = [holders[main, id_key(name)] for main, name in asked]
        if len(same := set().union(*(each for each in found if len(each) == 1))) == 1:
            claims[same.pop()].append(entry.line)
    return known | {lines[0]: student for student, lines in claims.items() if len(lines) == 1}


def _why_renamed(entry: ListedStudent, student: Student, register: Register) -> str:
    wish = entry.handle or entry.course_id
    outcome = f"so line {entry.line} gets the handle {student.handle}."
    if not HANDLE.fullmatch(wish):
        rule = f"{SHORTEST_HANDLE} to {LONGEST_HANDLE} letters"
        return f"The name {wish} is not {rule}, {outcome}" if entry.handle else ""
    note = f"The name {wish} is taken, {outcome}"
    holder = register.names.get(wish.lower())
    if holder is None or holder.house:
        return note
    if classmate := next((s for s in register.students if s.handle == holder.handle), None):
        note += f" If the line means {classmate.course_id}, who has that name, give that id."
    else:
        link = f"chess-ics roster link {entry.course_id} {holder.handle}"
        note += f" If the account is this student's own, run: {link}"
    return note


def _letters(text: str) -> str:
    return re.sub("[^A-Za-z]", "", unicodedata.normalize("NFKD", text.translate(PLAIN_LETTERS)))


def _endings() -> Iterator[str]:
    """Nothing, and then B to Z, AA, AB and so on."""
    yield ""
    yield from string.ascii_uppercase[1:]
    for length in itertools.count(2):
        yield from map("".join, itertools.product(string.ascii_uppercase, repeat=length))
