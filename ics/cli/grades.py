"""Print the grades of the class, by the rubric under [course] in config.toml."""

import argparse
import asyncio
import sys
import time

from ics.cli.options import add_database_arguments, settings_from
from ics.cli.scope import add_scope_arguments, scope_from
from ics.course.grades import BotPart, Grade, Gradebook, Report, Scope
from ics.course.reports import ASSIGNMENT, GRADEBOOKS, figure, write_report
from ics.errors import UserError
from ics.settings import Settings
from ics.store.store import open_store
from ics.text.reports import Row, add_format_argument, printable, write_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scope_arguments(parser)
    add_format_argument(parser, *GRADEBOOKS)
    about = f"the title of a gradebook's column (default: {ASSIGNMENT})"
    parser.add_argument("--assignment", default=ASSIGNMENT, metavar="TITLE", help=about)
    add_database_arguments(parser)


def run(args: argparse.Namespace) -> int:
    report = asyncio.run(_report(settings_from(args), scope_from(args)))
    if args.format == "table":
        deductions = any(grade.student.deduction for grade in report.grades)
        rows = [_table_row(grade) for grade in report.grades]
        write_rows(rows, [c for c in rows[0] if deductions or c != "deduction"], "table")
        print(
            f"\nFull marks are {report.full_marks:g}, before extra credit. Against each bot: "
            f"points (score in the last {report.rubric.last_games} games; in all games)."
            "\nGames are listed by id. * marks one with no engine recorded, or partly by hand."
        )
    else:
        write_report(report, args.format, args.assignment)
    if report.term.ended_at:
        print(printable(f"These are the grades of {report.term.name}."), file=sys.stderr)
    elif args.at is not None and args.at > time.time():
        print("That time is still to come, so these grades may change.", file=sys.stderr)
    return 0


async def _report(settings: Settings, scope: Scope) -> Report:
    async with open_store(settings, create=False) as store:
        # A misspelt name would hand a student's place to an assistant, and nobody would see.
        if unknown := [n for n in settings.course.staff if not await store.accounts.login(n)]:
            print(f"course.staff names no account: {', '.join(unknown)}", file=sys.stderr)
        report = await Gradebook(store, settings.course).report(time.time(), scope)
    if not report.grades:
        raise UserError('nobody is enrolled; see "chess-ics roster import --help"')
    return report


def _table_row(grade: Grade) -> Row:
    student = grade.student
    return {
        "id": student.course_id,
        "handle": student.handle,
        "name": student.name,
        "team": "(staff)" if grade.staff else student.team,
        "total": figure(grade.total),
        **{part.bot: _scores(part) for part in grade.bots},
        "manual": figure(grade.manual),
        "place": grade.pool.place,
        "extra": figure(grade.pool.points),
        "deduction": student.deduction and figure(student.deduction),
        "games": "; ".join(_games(part, student.handle) for part in grade.bots if part.last),
    }


def _scores(part: BotPart) -> str:
    last, overall = len(part.last), len(part.overall)
    return f"{part.points:4g} ({part.score:g}/{last}; {part.overall_score:g}/{overall})"


def _games(part: BotPart, handle: str) -> str:
    by = "" if part.earned_by == handle else f" by {part.earned_by}"
    games = " ".join(f"{game.game_id}{'*' * game.marked}" for game in part.last)
    return f"{part.bot}{by}: {games}"
