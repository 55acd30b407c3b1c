"""What the staff do to the class and to accounts, from the website, the prompt or the shell.

Each change is committed together with its entry in the audit log. An assistant can run the course,
but can neither act for an account outside it nor begin a term.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ics.app.passwords import hash_generated, hash_password, new_password
from ics.core.account import Account
from ics.course import enrolment
from ics.course.classlist import ListedStudent, id_key, listed_student, read_details
from ics.course.grades import with_its_staff
from ics.course.reports import describe
from ics.errors import Forbidden, UserError, suggestion
from ics.settings import Settings
from ics.store.accounts import Login
from ics.store.audit import AuditEntry
from ics.store.roster import Change, CourseTerm, Register, Student
from ics.store.rulings import Ruling
from ics.store.store import Store
from ics.store.tokens import Token
from ics.text.typed import counted, user_text

SHELL = "(shell)"
LONGEST_TERM_NAME = 60
EDITABLE = ("name", "email", "team", "section", "manual", "deduction", "deadline")

Planner = Callable[[Register], Sequence[Change]]


class Plan(NamedTuple):
    """Changes to the roster that have been worked out, and are yet to be made."""

    planner: Planner
    changes: Sequence[Change]
    reason: str = ""

    @property
    def new_handles(self) -> list[str]:
        return [change.after.handle for change in self.changes if change.after.account_id is None]


async def _nothing() -> None:
    pass


@dataclass(frozen=True, slots=True)
class Staff:
    store: Store
    settings: Settings
    member: Account | None = None
    """None for the shell, whose user has the database itself."""
    wall: Callable[[], float] = time.time
    after_a_change: Callable[[], Awaitable[None]] = _nothing

    def __post_init__(self) -> None:
        if self.member and not self.member.staff:
            raise Forbidden("this is for the staff")

    async def plan_import(
        self, entries: Sequence[ListedStudent], *, adopt: bool = False, drop_missing: bool = False
    ) -> Plan:
        if adopt:
            self._check_admin("enrol an account that is already registered")
        return await self._plan(
            lambda register: enrolment.plan_import(
                entries, register, self.settings.bots, adopt=adopt, drop_missing=drop_missing
            )
        )

    async def plan_addition(self, cells: Mapping[str, str]) -> Plan:
        entry = listed_student(1, cells, self.settings.course.manual_points)

        def planner(register: Register) -> Sequence[Change]:
            for student in register.students:
                if student.enrolled and id_key(student.course_id) == id_key(entry.course_id):
                    raise UserError(f"{student.course_id} is already enrolled, as {student.handle}")
            return enrolment.plan_import([entry], register, self.settings.bots)

        return await self._plan(planner)

    async def plan_update(self, typed: str, cells: Mapping[str, str], reason: str = "") -> Plan:
        """`cells` has text for some of `EDITABLE`, in which a blank clears."""
        if unknown := [name for name in cells if name not in EDITABLE]:
            raise UserError(f"{unknown[0][:40]!r} is not one of {', '.join(EDITABLE)}")
        details = read_details(cells, self.settings.course.manual_points)
        passed = (deadline := details.get("deadline")) and deadline < self.wall()
        note = "That deadline has passed, and games after it do not count." if passed else ""
        return await self._plan(
            lambda register: enrolment.plan_update(_named([typed], register)[0], details, note),
            user_text(reason),
        )

    async def plan_drops(self, typed: Sequence[str]) -> Plan:
        return await self._plan(lambda r: list(map(enrolment.plan_drop, _named(typed, r))))

    async def plan_link(self, course_id: str, handle: str) -> Plan:
        self._check_admin("enrol an account that is already registered")
        bots = self.settings.bots
        return await self._plan(lambda r: [enrolment.plan_link(course_id, handle, r, bots)])

    async def _plan(self, planner: Planner, reason: str = "") -> Plan:
        register = await self.store.roster.register(all_names=True)
        return Plan(planner, await asyncio.to_thread(planner, register), reason)

    async def carry_out(self, plan: Plan, passwords: Mapping[str, str]) -> list[str]:
        """With a password for each new handle. Returns the people who are now computers."""
        if not plan.changes:
            return []

        def entry(change: Change) -> AuditEntry:
            who, what = change.after, describe(change, with_new_values=True)
            why = f" ({plan.reason})" if plan.reason else ""
            return self._entry(f"roster {who.course_id} ({who.handle}) {what}{why}")

        hashes = await hash_generated(passwords)
        audited = await asyncio.to_thread(list, map(entry, plan.changes))
        marked = await self.store.roster.apply(
            plan.changes, plan.planner, hashes, audited, computers=self.settings.course.computers
        )
        await self.after_a_change()
        return marked

    async def needing_passwords(self, typed: Sequence[str] | None) -> list[Student]:
        """Those named, or for None every student who has never used their account."""
        register = await self.store.roster.register()
        staff = with_its_staff(self.settings.course, register).staff
        if typed is None:
            unused = await self.store.roster.unused()
            enrolled = (s for s in register.students if s.enrolled and s.handle not in staff)
            return [student for student in enrolled if student.account_id in unused]
        students = _named(typed, register)
        for student in students:
            self._check_may_reset(await self.store.accounts.find(student.account_id or 0))
        return students

    async def set_passwords(self, passwords: Mapping[Student, str]) -> None:
        if passwords:
            hashes = await hash_generated({s.account_id or 0: p for s, p in passwords.items()})
            ids = " ".join(student.course_id for student in list(passwords)[:20])
            entry = self._entry(f"passwords for {counted(len(passwords), 'student')}: {ids}")
            await self.store.roster.set_passwords(hashes, entry)

    async def account_named(self, name: str) -> Login:
        """By its handle or course id."""
        login = await self.store.accounts.login(name)
        if login is None:
            hint = suggestion(name, await self.store.accounts.handles(name[:1], 1000))
            raise UserError(f"there is no account {name[:40]!r}.{hint}")
        if login.house:
            raise UserError(f"{login.handle} is a house bot; those are set up in config.toml")
        return login

    async def add_account(self, handle: str, password: str, **flags: bool) -> None:
        self._check_admin("make an account outside the roster")
        entry = self._entry(" ".join(["addplayer", handle, *filter(flags.get, flags)]))
        hashed = await hash_password(password)
        await self.store.accounts.create(handle, hashed, self.wall(), audited=entry, **flags)

    async def reset_password(self, login: Login, password: str | None = None) -> str:
        self._check_may_reset(await self.store.accounts.find(login.id))
        password = new_password() if password is None else password
        entry, hashed = self._entry(f"resetpassword {login.handle}"), await hash_password(password)
        await self.store.accounts.update(login.id, entry, password_hash=hashed)
        return password

    async def set_flags(self, login: Login, **flags: bool) -> None:
        self._check_admin("change an account's role")
        words = (f"{'' if on else 'no-'}{flag}" for flag, on in flags.items())
        entry = self._entry(f"set {login.handle} {' '.join(words)}")
        await self.store.accounts.update(login.id, entry, **flags)
        await self.store.accounts.find(login.id)  # which brings one that is in use up to date

    async def rule(self, game_id: int, reason: str, *, void: bool) -> Ruling:
        """Takes a game out of grades and ratings, or puts it back."""
        if not (reason := user_text(reason)) and void:
            raise UserError("give a reason, which is kept with the ruling")
        entry = self._entry(f"{'void' if void else 'unvoid'} game {game_id} {reason}".strip())
        ruling = await self.store.rulings.rule(game_id, void, reason, entry)
        await self.after_a_change()
        return ruling

    async def begin_term(self, name: str) -> CourseTerm:
        """Returns the term that has ended."""
        self._check_admin("begin a term")
        if not 0 < len(name := user_text(name)) <= LONGEST_TERM_NAME:
            raise UserError(f"a term's name has 1 to {LONGEST_TERM_NAME} characters")
        ended = await self.store.roster.begin_term(
            name,
            lambda register: with_its_staff(self.settings.course, register).model_dump(),
            self._entry(f"new term {name}"),
        )
        await self.after_a_change()
        return ended

    def _check_may_reset(self, account: Account) -> None:
        if self.member and account.admin:
            raise Forbidden(f"{account.name} is an administrator; see: chess-ics user --help")
        if account.staff or account.team is None:
            self._check_admin("reset the password of someone who is no student")

    def _check_admin(self, action: str) -> None:
        if self.member and not self.member.admin:
            raise Forbidden(f"only an administrator can {action}")

    async def add_token(self, login: Login, label: str, *, pool: bool) -> str:
        self._check_admin("make a token for someone else")
        entry = self._entry(f"token add {login.handle}")
        return await self.store.tokens.add(login.id, label, pool, self.wall(), entry)

    async def revoke_token(self, token: Token) -> None:
        entry = self._entry(f"token revoke {token.id} of {token.handle}")
        await self.store.tokens.revoke(token.account_id, token.id, entry)

    def _entry(self, action: str) -> AuditEntry:
        return AuditEntry(self.member.name if self.member else SHELL, self.wall(), action)


def said_of(ruling: Ruling) -> str:
    game = f"Game {ruling.game_id} ({ruling.white} vs. {ruling.black}, {ruling.result})"
    return (
        f"{game} is void: it counts for no grade or rating."
        if ruling.void
        else f"{game} counts again."
    )


def _named(typed: Sequence[str], register: Register) -> list[Student]:
    return list(dict.fromkeys(enrolment.find_student(each, register.students) for each in typed))
