"""The class list of the present term, and the terms before it."""

import asyncio
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

from sqlalchemy import bindparam, exists, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.errors import UserError
from ics.runtime.workload import paced
from ics.store.audit import AuditEntry, add_to_audit
from ics.store.database import Database
from ics.store.tables import accounts, course_terms, games, history, roster, submissions

BATCH = 250  # rows in one statement; more would hold the event loop


@dataclass(frozen=True, slots=True)
class Student:
    account_id: int | None
    """None until the account has been made."""
    handle: str
    course_id: str
    name: str = ""
    email: str = ""
    team: str = ""
    manual: float | None = None
    enrolled: bool = True
    """False once dropped. The entry is kept, so that enrolling again finds the same account."""
    section: str = ""
    deadline: float | None = None
    deduction: float | None = None
    # The ids by which gradebooks know the student, as far as the class lists gave them.
    login: str = ""
    student_number: str = ""
    canvas_id: str = ""
    github: str = ""


DETAILS = [field.name for field in fields(Student)][2:]
STUDENTS = select(roster.c.account_id, accounts.c.handle, *roster.c[*DETAILS]).join(accounts)
_WHO = accounts.c["id", "handle", "admin", "house", "assistant"]
ALL_NAMES = select(accounts.c.handle_key, accounts.c.login_key, *_WHO)
STUDENTS_NAMES = ALL_NAMES.join(roster)
SET_ACCOUNT = accounts.update().where(accounts.c.id == bindparam("key"))
SET_STUDENT = roster.update().where(roster.c.account_id == bindparam("key"))
FREE_LOGIN = accounts.update().filter_by(login_key=bindparam("wanted")).values(login_key=None)
IDS = select(accounts.c.handle, accounts.c.id).where(accounts.c.handle_key.in_(bindparam("keys")))
PEOPLE = select(accounts.c.handle).where(accounts.c.id.in_(bindparam("keys")), ~accounts.c.computer)
UNUSED = select(accounts.c.id).join(roster)
UNUSED = UNUSED.where(
    accounts.c.last_seen.is_(None),
    *(~exists().where(table.c.account_id == accounts.c.id) for table in (history, submissions)),
)


class Holder(NamedTuple):
    """The account that answers to some name."""

    account_id: int
    handle: str
    admin: bool
    house: bool
    assistant: bool


class Register(NamedTuple):
    students: list[Student]
    """By course id, the dropped among them."""
    names: dict[str, Holder]
    """The names that log in, in lower case."""


class Change(NamedTuple):
    before: Student | None
    after: Student
    login_key: str | None = None
    """A second name for the account to log in under from now on."""
    note: str = ""

    @property
    def takes_an_account(self) -> bool:
        return self.before is None or self.before.account_id != self.after.account_id


class CourseTerm(NamedTuple):
    number: int = 1
    name: str = "First term"
    started_at: float = 0
    first_game: int = 0
    ended_at: float | None = None

    def holds(self, when: float) -> bool:
        return when <= (math.inf if self.ended_at is None else self.ended_at)


class Roster:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def register(self, *, all_names: bool = False) -> Register:
        """With only the students' names, unless all are asked for, as a change needs them."""
        async with self._database.read() as connection:
            return await _register(connection, all_names=all_names)

    async def apply(
        self,
        changes: Sequence[Change],
        replan: Callable[[Register], Sequence[Change]],
        hashes: Mapping[str, str],
        audited: Sequence[AuditEntry],
        *,
        computers: bool,
    ) -> list[str]:
        """Makes all the changes or none. `hashes` has the password of each new handle.

        They were planned outside the transaction, to keep it short, so `replan` must confirm them.
        Returns the handles of the people's accounts that have thereby become computers.
        """
        async with self._database.write() as connection:
            register, marked = await _register(connection, all_names=True), list[str]()
            if await asyncio.to_thread(replan, register) != changes:
                raise UserError("the accounts changed meanwhile; run the command again")
            for first in range(0, len(changes), BATCH):
                some = changes[first : first + BATCH]
                taken = [c.after.account_id for c in some if computers and c.takes_an_account]
                marked += await connection.scalars(PEOPLE, {"keys": taken})
                await _apply(connection, some, hashes, audited[0].done_at, computers)
            for first in range(0, len(audited), BATCH):
                await add_to_audit(connection, *audited[first : first + BATCH])
        return sorted(marked, key=str.lower)

    async def set_passwords(self, hashes: Mapping[int, str], audited: AuditEntry) -> None:
        rows = [{"key": key, "password_hash": hashed} for key, hashed in hashes.items()]
        async with self._database.write() as connection:
            for first in range(0, len(rows), BATCH):
                await connection.execute(SET_ACCOUNT, rows[first : first + BATCH])
            await add_to_audit(connection, audited)

    async def unused(self) -> set[int]:
        """The students' accounts that have no game or submission, and have never logged in."""
        async with self._database.read() as connection:
            return set(await connection.scalars(UNUSED))

    async def terms(self) -> list[CourseTerm]:
        """The present one is the last."""
        async with self._database.read() as connection:
            return await _terms(connection)

    async def as_it_ended(self, term: CourseTerm) -> tuple[list[Student], dict[str, Any]]:
        """An earlier term's students and rubric."""
        query = select(*course_terms.c["students", "rubric"]).filter_by(number=term.number)
        async with self._database.read() as connection:
            students, rubric = (await connection.execute(query)).one()
        return [Student(**each) async for each in paced(students)], rubric

    async def begin_term(
        self, name: str, rubric_of: Callable[[Register], dict[str, Any]], audited: AuditEntry
    ) -> CourseTerm:
        """Puts the roster and the rubric away with the present term, and returns that."""
        when = audited.done_at
        async with self._database.write() as connection:
            terms, register = await _terms(connection), await _register(connection, all_names=False)
            if name.casefold() in (term.name.casefold() for term in terms):
                raise UserError(f"there is already a term called {name}")
            students = [asdict(s) async for s in paced(register.students) if s.enrolled]
            old = terms[-1]._replace(ended_at=when)
            kept = old._asdict() | {"students": students, "rubric": rubric_of(register)}
            first_game = (await connection.scalar(select(func.max(games.c.id))) or 0) + 1
            new = CourseTerm(old.number + 1, name, when, first_game)
            await connection.execute(course_terms.delete().filter_by(number=old.number))
            for row in (kept, new._asdict()):
                await connection.execute(course_terms.insert(), row)
            cleared = dict.fromkeys(("manual", "deadline", "deduction"))
            await connection.execute(
                roster.update().values(enrolled=False, team="", section="", **cleared)
            )
            await add_to_audit(connection, audited)
        return old


async def _terms(connection: AsyncConnection) -> list[CourseTerm]:
    query = select(*course_terms.c[*CourseTerm._fields]).order_by(course_terms.c.number)
    return [CourseTerm(*row) for row in await connection.execute(query)] or [CourseTerm()]


async def _register(connection: AsyncConnection, *, all_names: bool) -> Register:
    students = [Student(*row) async for row in paced(await connection.execute(STUDENTS))]
    names: dict[str, Holder] = {}
    async for row in paced(await connection.execute(ALL_NAMES if all_names else STUDENTS_NAMES)):
        names |= dict.fromkeys(filter(None, row[:2]), Holder(*row[2:]))
    return Register(sorted(students, key=lambda student: student.course_id.casefold()), names)


async def _apply(
    connection: AsyncConnection,
    changes: Sequence[Change],
    hashes: Mapping[str, str],
    when: float,
    computers: bool,
) -> None:
    """A few statements for them all, since results wait while this transaction lasts."""
    new = [change.after.handle for change in changes if change.after.account_id is None]
    if new:
        rows = [{"handle": h, "handle_key": h.lower(), "password_hash": hashes[h]} for h in new]
        await connection.execute(accounts.insert().values(created_at=when), rows)
    made = dict((await connection.execute(IDS, {"keys": [h.lower() for h in new]})).all())
    freed, named, marked, added, changed = [], [], [], [], []
    for change in changes:
        key = change.after.account_id or made[change.after.handle]
        if change.login_key:
            freed.append({"wanted": change.login_key})
            named.append({"key": key, "login_key": change.login_key})
        if computers and change.takes_an_account:
            marked.append({"key": key, "computer": True})
        row = {name: getattr(change.after, name) for name in DETAILS} | {"account_id": key}
        if change.before:
            changed.append(row | {"key": change.before.account_id})
        else:
            added.append(row)
    for statement, parameters in (
        (FREE_LOGIN, freed),
        (SET_ACCOUNT, named),
        (SET_ACCOUNT, marked),
        (SET_STUDENT, changed),
        (roster.insert(), added),
    ):
        if parameters:
            await connection.execute(statement, parameters)
