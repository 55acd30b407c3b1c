"""Import a class list, and keep it up to date. It works while the server runs."""

import argparse
import asyncio
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence

import argon2

from ics.app.passwords import new_password
from ics.cli.options import add_database_arguments, settings_from
from ics.course.classlist import read_class_list
from ics.course.enrolment import find_student, plan_drop, plan_import, plan_link
from ics.errors import UserError
from ics.settings import Settings
from ics.store.database import Missing
from ics.store.roster import Change, Register, Student
from ics.store.store import Store, open_store
from ics.text.reports import Row, add_format_argument, printable, write_rows

COLUMNS = ("id", "handle", "name", "email", "team", "manual")
FIELDS = dict(zip(COLUMNS, ("course_id", *COLUMNS[1:]), strict=True))
PROGRESS_EVERY = 100
# A password that is made here has 59 random bits, which no search can cover. So it can do without
# the costly hash that guards a chosen one, and a large class imports in seconds.
HASHER = argon2.PasswordHasher(time_cost=1, memory_cost=4096, parallelism=1)
Planner = Callable[[Register], Sequence[Change]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_database_arguments(parser)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def action(name: str, do: object, summary: str) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        added.set_defaults(action=do)
        add_format_argument(added)
        add_database_arguments(added, nested=True)
        return added

    imports = action("import", _import, "enrol a class list, and print the first passwords")
    imports.add_argument(
        "file",
        metavar="FILE",
        help="CSV with a column handle, username or id, and optionally name, email, team and "
        "manual; - for standard input",
    )
    for flag, meaning in (
        ("--dry-run", "show what would change, and change nothing"),
        ("--drop-missing", "drop the enrolled students who are not in the file"),
        ("--adopt", "where a new id is the name of a registered account, enrol that account"),
    ):
        imports.add_argument(flag, action="store_true", help=meaning)
    action("list", _list, "list the enrolled students")
    link = action("link", _link, "enrol an account that a student has registered")
    link.add_argument("id", metavar="ID", help="the student's course id")
    link.add_argument("handle", metavar="HANDLE", help="the account to grade under it")
    drop = action("drop", _drop, "take students out of the grades; their accounts stay")
    drop.add_argument("ids", nargs="+", metavar="ID", help="a course id or a handle")
    passwords = action("passwords", _passwords, "print new passwords in place of lost ones")
    whose = passwords.add_mutually_exclusive_group(required=True)
    whose.add_argument("ids", nargs="*", default=[], metavar="ID", help="a course id or a handle")
    whose.add_argument("--unused", action="store_true", help="for all who have never logged in")


def run(args: argparse.Namespace) -> int:
    asyncio.run(args.action(settings_from(args), args))
    return 0


async def _import(settings: Settings, args: argparse.Namespace) -> None:
    entries = read_class_list(args.file, settings.course.manual_points, _say)

    def plan(register: Register) -> Sequence[Change]:
        return plan_import(
            entries, register, settings.bots, adopt=args.adopt, drop_missing=args.drop_missing
        )

    if args.dry_run:
        register = await _register_so_far(settings)
        changes = plan(register)
        _show_changes(changes, {}, args.format)
        _say_notes(changes)
    else:
        async with open_store(settings) as store:
            register = await store.roster.register(all_names=True)
            changes = await _carry_out(store, settings, plan, args.format)
    kinds = Counter(_kind(change) for change in changes)
    kinds["unchanged"] = len(entries) - len(changes) + kinds["dropped"]
    tally = ", ".join(f"{count} {kind}" for kind, count in kinds.items() if count)
    if args.dry_run:
        _say(f"Dry run: {tally}. Nothing was imported.")
    else:
        once = " The passwords are not shown again." if kinds["new"] else ""
        _say(f"Imported into {store.database.place}: {tally}.{once}")
    dropping = plan_import(entries, register, settings.bots, drop_missing=True)
    missing = [change.after.course_id for change in dropping if not change.after.enrolled]
    if missing and not args.drop_missing:
        some = ", ".join(missing[:10]) + ", ..." * (len(missing) > 10)
        _say(f"Not in the file, and still enrolled: {some}. --drop-missing drops them.")


async def _register_so_far(settings: Settings) -> Register:
    try:
        async with open_store(settings, create=False) as store:
            return await store.roster.register(all_names=True)
    except Missing:
        return Register([], {})


async def _link(settings: Settings, args: argparse.Namespace) -> None:
    def plan(register: Register) -> list[Change]:
        return [plan_link(args.id, args.handle, register, settings.bots)]

    async with open_store(settings, create=False) as store:
        await _carry_out(store, settings, plan, args.format)


async def _drop(settings: Settings, args: argparse.Namespace) -> None:
    def plan(register: Register) -> list[Change]:
        return [plan_drop(student) for student in _named(args.ids, register)]

    async with open_store(settings, create=False) as store:
        await _carry_out(store, settings, plan, args.format)


async def _list(settings: Settings, args: argparse.Namespace) -> None:
    async with open_store(settings, create=False) as store:
        students = (await store.roster.register()).students
    write_rows([_row(student) for student in students if student.enrolled], COLUMNS, args.format)


async def _passwords(settings: Settings, args: argparse.Namespace) -> None:
    async with open_store(settings, create=False) as store:
        register = await store.roster.register()
        students = _named(args.ids, register)
        if args.unused:
            admins = {holder.account_id for holder in register.names.values() if holder.admin}
            unused = await store.roster.unused() - admins
            students = [s for s in register.students if s.enrolled and s.account_id in unused]
            if not students:
                _say("No enrolled student's account is unused, so no password was changed.")
        passwords = {student.handle: new_password() for student in students}
        hashes = _hashed(passwords)
        rows = [{**_row(student), "password": passwords[student.handle]} for student in students]
        _show_first(rows, [*COLUMNS[:4], "password"], args.format)
        await store.roster.set_passwords(hashes)


async def _carry_out(
    store: Store, settings: Settings, plan: Planner, form: str
) -> Sequence[Change]:
    changes = plan(await store.roster.register(all_names=True))
    new = [change.after.handle for change in changes if change.after.account_id is None]
    passwords = {handle: new_password() for handle in new}
    hashes = _hashed(passwords)
    _show_changes(changes, passwords, form)
    computers = settings.course.computers
    try:
        marked = await store.roster.apply(changes, plan, hashes, time.time(), computers=computers)
    except BaseException:
        _say("That did not go through, so disregard the rows and passwords just printed.")
        raise
    _say_notes(changes)
    for handle in marked:
        _say(
            f"{handle} is now marked as a computer, and so cannot play from the browser. "
            f"To undo that: chess-ics user set {handle} --no-computer"
        )
    return changes


def _show_changes(changes: Sequence[Change], passwords: dict[str, str], form: str) -> None:
    rows = [
        {**_row(c.after), "password": passwords.get(c.after.handle), "change": _describe(c)}
        for c in changes
    ]
    _show_first(rows, [*COLUMNS[:2], "password", *COLUMNS[2:], "change"], form)


def _say_notes(changes: Sequence[Change]) -> None:
    for change in changes:
        if change.note:
            _say(change.note)


def _show_first(rows: Sequence[Row], columns: Sequence[str], form: str) -> None:
    """Passwords go out before they are stored, so that none is in force that nobody has seen."""
    try:
        if rows or form != "table":
            write_rows(rows, columns, form)
        sys.stdout.flush()
    except OSError as error:
        sys.stdout = sys.stderr  # or Python would try the same output again as it exits
        raise UserError(f"cannot write the output ({error.strerror}); nothing changed") from None


def _hashed(passwords: dict[str, str]) -> dict[str, str]:
    hashes: dict[str, str] = {}
    for handle, password in passwords.items():
        hashes[handle] = HASHER.hash(password)
        if len(hashes) % PROGRESS_EVERY == 0:
            _say(f"{len(hashes)} of {len(passwords)} passwords made...")
    return hashes


def _named(ids: Sequence[str], register: Register) -> list[Student]:
    return list(dict.fromkeys(find_student(typed, register.students) for typed in ids))


def _row(student: Student) -> Row:
    return {column: getattr(student, field) for column, field in FIELDS.items()}


def _kind(change: Change) -> str:
    if not change.after.enrolled:
        return "dropped"
    if change.takes_an_account:
        return "linked" if change.after.account_id else "new"
    return "changed" if change.before and change.before.enrolled else "enrolled again"


def _describe(change: Change) -> str:
    before, after = _row(change.before or change.after), _row(change.after)
    were = [
        f"{column} was {'blank' if old in ('', None) else old}"
        for column, old in before.items()
        if old != after[column]
    ]
    return f"{_kind(change)}: {', '.join(were)}" if were else _kind(change)


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)
