"""Import a class list, and keep it up to date. It works while the server runs."""

import argparse
import asyncio
import sys
from collections.abc import Sequence

from ics.app.passwords import new_password
from ics.app.staff import EDITABLE, Plan, Staff
from ics.cli.options import add_database_arguments, settings_from
from ics.course.classlist import read_class_list
from ics.course.enrolment import plan_import
from ics.course.reports import (
    LATER_COLUMNS,
    PASSWORD_COLUMNS,
    ROSTER_COLUMNS,
    describe,
    roster_row,
    tally,
)
from ics.errors import UserError
from ics.settings import Settings
from ics.store.database import Missing
from ics.store.roster import Change, Register
from ics.store.store import open_store
from ics.text.files import read_bytes
from ics.text.reports import Row, add_format_argument, printable, write_rows
from ics.text.sheets import LARGEST_FILE_MB

COLUMNS = (*ROSTER_COLUMNS, *LATER_COLUMNS)
MANY = 200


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
        help="CSV or a workbook with a column id, username, handle or email, and optionally "
        f"{', '.join(EDITABLE)}; - for standard input",
    )
    for flag, meaning in (
        ("--dry-run", "show what would change, and change nothing"),
        ("--drop-missing", "drop the enrolled students who are not in the file"),
        ("--adopt", "where a new id is the name of a registered account, enrol that account"),
    ):
        imports.add_argument(flag, action="store_true", help=meaning)
    action("list", _list, "list the enrolled students")
    change = action("set", _set, "change a student's details, such as their own deadline")
    change.add_argument("id", metavar="ID", help="a course id or a handle")
    for column in EDITABLE:
        change.add_argument(f"--{column}", metavar="VALUE", help='"" clears it')
    change.add_argument("--reason", default="", metavar="TEXT", help="for the audit log")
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
    async def act() -> None:
        async with open_store(settings, create=False) as store:
            await args.action(Staff(store, settings), args)

    settings = settings_from(args)
    asyncio.run(_import(settings, args) if args.action is _import else act())
    return 0


async def _import(settings: Settings, args: argparse.Namespace) -> None:
    raw = read_bytes(args.file, LARGEST_FILE_MB)
    entries = read_class_list(args.file, raw, settings.course.manual_points, _say)
    options = {"adopt": args.adopt, "drop_missing": args.drop_missing}
    if args.dry_run:
        register = await _register_so_far(settings)
        changes: Sequence[Change] = plan_import(entries, register, settings.bots, **options)
        _show_changes(changes, {}, args.format)
        _say_notes(changes)
    else:
        async with open_store(settings) as store:
            staff, register = Staff(store, settings), await store.roster.register(all_names=True)
            plan = await staff.plan_import(entries, **options)
            await _carry_out(staff, plan, args.format)
            changes = plan.changes
    counts = tally(changes, len(entries))
    if args.dry_run:
        _say(f"Dry run: {counts}. Nothing was imported.")
    else:
        once = " The passwords are not shown again." if plan.new_handles else ""
        _say(f"Imported into {store.database.place}: {counts}.{once}")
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


async def _set(staff: Staff, args: argparse.Namespace) -> None:
    cells = {name: text.strip() for name in EDITABLE if (text := getattr(args, name)) is not None}
    if not cells:
        raise UserError(f"give what is to change: --{', --'.join(EDITABLE)}")
    await _carry_out(staff, await staff.plan_update(args.id, cells, args.reason), args.format)


async def _link(staff: Staff, args: argparse.Namespace) -> None:
    await _carry_out(staff, await staff.plan_link(args.id, args.handle), args.format)


async def _drop(staff: Staff, args: argparse.Namespace) -> None:
    await _carry_out(staff, await staff.plan_drops(args.ids), args.format)


async def _list(staff: Staff, args: argparse.Namespace) -> None:
    students = (await staff.store.roster.register()).students
    write_rows([roster_row(each) for each in students if each.enrolled], COLUMNS, args.format)


async def _passwords(staff: Staff, args: argparse.Namespace) -> None:
    students = await staff.needing_passwords(None if args.unused else args.ids)
    if not students:
        _say("No enrolled student's account is unused, so no password was changed.")
    passwords = {student: new_password() for student in students}
    rows = [roster_row(student) | {"password": new} for student, new in passwords.items()]
    _show_first(rows, PASSWORD_COLUMNS, args.format)
    await staff.set_passwords(passwords)


async def _carry_out(staff: Staff, plan: Plan, form: str) -> None:
    passwords = {handle: new_password() for handle in plan.new_handles}
    _show_changes(plan.changes, passwords, form)
    if len(passwords) > MANY:
        _say(f"Storing {len(passwords)} passwords...")
    try:
        marked = await staff.carry_out(plan, passwords)
    except BaseException:
        _say("That did not go through, so disregard the rows and passwords just printed.")
        raise
    _say_notes(plan.changes)
    for handle in marked:
        _say(
            f"{handle} is now marked as a computer, and so cannot play from the browser. "
            f"To undo that: chess-ics user set {handle} --no-computer"
        )


def _show_changes(changes: Sequence[Change], passwords: dict[str, str], form: str) -> None:
    rows = [
        {**roster_row(c.after), "password": passwords.get(c.after.handle), "change": describe(c)}
        for c in changes
    ]
    _show_first(
        rows, [*COLUMNS[:2], "password", *ROSTER_COLUMNS[2:], "change", *LATER_COLUMNS], form
    )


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


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)
